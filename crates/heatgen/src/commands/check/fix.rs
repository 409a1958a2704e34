//! `check --fix`: puts right the slips that are sure, and touches no other byte.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;

use heatgen_analyze::Files;
use heatgen_compile::GENERATED_MARK;
use heatgen_fleet::words::counted;
use heatgen_hot::Fault;
use heatgen_yaml::{Diagnostic, Slip};

use crate::commands::diff::tree::Fresh;
use crate::failure::Failure;
use crate::folder::Folder;
use crate::{console, new_files};

/// One slip may hide the next: a type's hides those of its properties.
const ROUNDS: usize = 5;

/// `judge` gives the findings of some files. Only errors are mended, since a warning may be meant.
pub(super) fn apply(
    folder: &Folder,
    judge: impl Fn(Fresh) -> Result<Vec<Diagnostic>, Failure>,
) -> Result<(), Failure> {
    let mut files = Fresh { disk: folder.clone(), changed: BTreeMap::new() };
    let (mut findings, mut counts) = (judge(files.clone())?, BTreeMap::<_, usize>::new());
    for _ in 0..ROUNDS {
        let mended = mended(&findings, &files);
        if mended.is_empty() {
            break;
        }
        let mut tried = files.clone();
        tried
            .changed
            .extend(mended.iter().map(|(path, (text, _))| (path.clone(), Some(text.clone()))));
        let after = judge(tried.clone())?;
        for (path, (text, count)) in mended {
            if broken_places(&after, &path) <= broken_places(&findings, &path) {
                *counts.entry(path.clone()).or_default() += count;
                files.changed.insert(path, Some(text));
            }
        }
        findings = if files.changed == tried.changed { after } else { judge(files.clone())? };
    }
    for (name, text) in &files.changed {
        write(folder, name, text.as_deref().unwrap_or_default())?;
        console::note(format_args!("fixed {} in {name}", counted(counts[name], "slip")));
    }
    Ok(())
}

/// By path: the new text, and how many slips it had.
fn mended(findings: &[Diagnostic], files: &Fresh) -> BTreeMap<String, (String, usize)> {
    let mut edits = BTreeMap::<_, BTreeMap<_, _>>::new();
    for finding in findings.iter().filter(|it| it.is_error()) {
        let Some((span, slip)) = finding.span().zip(finding.slip()) else { continue };
        if let Some(place) = slip.place(span.source().text(), span.range()) {
            edits.entry(span.source().name()).or_default().insert(place.start, (place, slip));
        }
    }
    let mend = |(path, edits): (&str, BTreeMap<_, (Range<_>, &Slip)>)| {
        let mut text = String::from_utf8(files.read(path).ok()?).ok()?;
        // `render` would undo it.
        (!text.contains(GENERATED_MARK)).then_some(())?;
        // Places count from after a byte order mark.
        let mark = text.len() - text.strip_prefix('\u{feff}').unwrap_or(&text).len();
        for (place, slip) in edits.values().rev() {
            let place = place.start + mark..place.end + mark;
            (text.get(place.clone())? == slip.typed).then_some(())?;
            text.replace_range(place, &slip.meant);
        }
        Some((path.to_owned(), (text, edits.len())))
    };
    edits.into_iter().filter_map(mend).collect()
}

/// A fix that makes a second key of one name would drop the first.
fn broken_places(findings: &[Diagnostic], path: &str) -> usize {
    let rules = [Fault::DuplicateKey, Fault::InvalidYaml].map(|it| Some(it.name()));
    let is_in_file = |it: &&Diagnostic| it.span().is_some_and(|it| it.source().name() == path);
    findings.iter().filter(is_in_file).filter(|it| rules.contains(&it.rule())).count()
}

/// A link stays a link, and the file keeps its permissions.
fn write(folder: &Folder, name: &str, text: &str) -> Result<(), Failure> {
    let failed = |error| Failure::io("write", &folder.join(name), &error);
    let path = folder.join(name).canonicalize().map_err(failed)?;
    let permissions = path.metadata().map_err(failed)?.permissions();
    new_files::replace_secret(&path, text.as_bytes())?;
    fs::set_permissions(&path, permissions).map_err(failed)
}
