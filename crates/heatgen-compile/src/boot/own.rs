//! The files in a project's `fragments/boot/`.

use std::collections::BTreeMap;
use std::sync::Arc;

use heatgen_model::Problems;
use heatgen_yaml::{Diagnostic, Source, Span};

use super::module::{self, MODULES, Module, OPENING, PROGRAMS, place_and_name};
use super::need::Need;
use super::{SCRIPT_MARK, VALUES_MARK, template};
use crate::copies::ProjectFragments;

const USER_DATA_FILE: &str = "user_data.mime";

impl ProjectFragments {
    /// The files in `boot/`, but for unchanged copies of built-in ones, which make no difference.
    pub fn own_boot_files(&self) -> impl Iterator<Item = (&str, &Arc<Source>)> {
        let files = self.boot.iter().map(|(file, source)| (file.as_str(), source));
        files.filter(|(file, source)| {
            let lines = source.text().trim_end().lines();
            !module::original_of(file).is_some_and(|it| lines.eq(it.trim_end().lines()))
        })
    }
}

#[derive(Debug)]
pub(super) struct Step {
    pub(super) order: u8,
    /// With the built-in programs that it runs.
    pub(super) text: String,
    pub(super) own_text: String,
    source: Arc<Source>,
}

impl Step {
    /// Where a word on a line of `own_text` was written, or else that line.
    pub(super) fn place(&self, line: usize, word: &str) -> Span {
        // A template's notes take lines away, so the one sought is this or a later one.
        let wanted = self.own_text.lines().nth(line.saturating_sub(1));
        let mut later = (line..).map_while(|it| Some((it, self.source.line_text(it)?)));
        let same = later.find(|(_, text)| Some(*text) == wanted);
        let span = line_span(&self.source, same.map_or(line, |it| it.0));
        let is_name = |it: char| it.is_ascii_alphanumeric() || "_.-".contains(it);
        let mut found =
            span.text().match_indices(word).map(|(at, _)| at).filter(|_| !word.is_empty());
        let stands_alone = |at: &usize| {
            !span.text()[..*at].ends_with(is_name)
                && !span.text()[at + word.len()..].starts_with(is_name)
        };
        let at = found.find(stands_alone).map(|at| span.range().start + at);
        at.map_or(span, |at| Span::new(&self.source, at..at + word.len()))
    }
}

/// The project's steps, by name. Each takes the place of the built-in module of its name.
pub(super) fn steps(
    project: &ProjectFragments,
    can: impl Fn(&Need) -> bool,
    problems: &mut Problems,
) -> BTreeMap<String, Step> {
    let mut steps = BTreeMap::new();
    for (file, source) in project.own_boot_files().filter(|(file, _)| *file != USER_DATA_FILE) {
        if file == OPENING || file.starts_with(&format!("{PROGRAMS}/")) {
            problems.extend(irreplaceable(file, source));
            continue;
        }
        let script = file.strip_suffix(".hbs").unwrap_or(file);
        let Some((order, name)) = place_and_name(script) else {
            problems.report(about(source, "is not named as a boot step is").help(
                "name it like `65-backup.sh`: two digits for its place, a name, and `.sh` or `.sh.hbs`",
            ));
            continue;
        };
        let states_need = module::declared(source.text(), "Needed if").next().is_some();
        if states_need && Module::named(&name).is_some_and(|it| !can(&it.need)) {
            let unused = about(source, "is not used: no server of this project needs the step");
            let way_out = "to run it all the same, remove its line `# Needed if:`";
            problems.report(unused.into_warning().help(way_out));
            continue;
        }
        problems.extend(misplaced(&name, order, source));
        problems.extend(unsafe_character(source));
        let mut text = source.text_with_lf();
        if script != file {
            let expanded = template::expand(&name, &text).map_err(|it| explain(it, source));
            text = problems.take(expanded).unwrap_or_default();
        }
        let whole = module::programs_named_in(&text) + text.trim();
        let step = Step { order, text: whole, own_text: text, source: source.clone() };
        if let Some(other) = steps.insert(name.clone(), step) {
            let error = about(source, &format!("is a second step named `{name}`"));
            problems.report(
                error.also(&start_of(&other.source), "the other one").help("rename or remove one"),
            );
        }
    }
    steps
}

/// The wrapper of the script, which may be the project's own.
pub(super) fn user_data(project: &ProjectFragments, problems: &mut Problems) -> String {
    let Some((_, source)) = project.own_boot_files().find(|(file, _)| *file == USER_DATA_FILE)
    else {
        return module::text_of(USER_DATA_FILE).replace("\r\n", "\n");
    };
    let missing = [SCRIPT_MARK, VALUES_MARK].into_iter().find(|it| !source.text().contains(it));
    problems.extend(missing.map(|mark| {
        about(source, &format!("has no place for `{mark}`"))
            .help("put that mark on a line of its own")
    }));
    source.text_with_lf()
}

/// For an edited copy of a built-in file that is no step.
fn irreplaceable(file: &str, source: &Arc<Source>) -> Option<Diagnostic> {
    module::original_of(file)?;
    let problem =
        about(source, &format!("differs from the built-in {file}, and cannot replace it"));
    Some(if file == OPENING {
        problem.help("remove it, and put your lines in a step such as `00-early.sh`")
    } else {
        // Format 1 accepts any file there.
        problem.into_warning().help("remove it, or have a step write your program to /opt/heatgen")
    })
}

fn misplaced(name: &str, order: u8, source: &Arc<Source>) -> Option<Diagnostic> {
    let last = MODULES.iter().map(|module| module.order).max()?;
    let Some(own) = Module::named(name).map(|module| module.order) else {
        let error = about(source, "would come after the steps have run");
        return (order >= last).then(|| error.help(format!("give it a number below {last}")));
    };
    // With another number, the author may not know that the name is taken.
    (own != order).then(|| {
        about(source, &format!("removes the built-in `{name}` from the script"))
            .into_warning()
            .help("to add a step, give the file another name")
            .help(format!("to replace the built-in one, give the file its number, {own:02}"))
    })
}

fn line_span(source: &Arc<Source>, line: usize) -> Span {
    let (start, length) = (source.line_start(line), source.line_text(line).map_or(0, str::len));
    Span::new(source, start..start + length)
}

fn explain((line, reason): (usize, String), source: &Arc<Source>) -> Diagnostic {
    Diagnostic::error("this boot step is not a valid template")
        .at(&line_span(source, line), reason.lines().next().unwrap_or_default())
        .help(
            "a template knows `{{step}}` and `{{values_file}}`; parameters reach a step as values",
        )
        .help("write a literal `{{` as `\\{{`, or drop `.hbs` from the file's name")
}

/// The user data declares the script as ASCII, so anything else may reach bash changed.
fn unsafe_character(source: &Arc<Source>) -> Option<Diagnostic> {
    let text = source.text();
    let is_safe = |at: usize, it: char| {
        matches!(it, ' '..='~' | '\t' | '\n') || text[at..].starts_with("\r\n")
    };
    let (at, character) = text.char_indices().find(|(at, it)| !is_safe(*at, *it))?;
    let place = Span::new(source, at..at + character.len_utf8());
    let error = Diagnostic::error("a boot step must be plain ASCII");
    let error = error.at(&place, format!("this is U+{:04X}", u32::from(character)));
    Some(error.help("retype it, or put the text in a parameter and read that with `value`"))
}

fn about(source: &Arc<Source>, problem: &str) -> Diagnostic {
    Diagnostic::error(format!("this file {problem}")).at(&start_of(source), "")
}

fn start_of(source: &Arc<Source>) -> Span {
    Span::new(source, 0..0)
}
