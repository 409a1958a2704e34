//! Reads a project: its `heatgen.yaml`, `profiles/` and `fragments/`, each of which may be missing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use heatgen_compile::{ProjectFragments, environment_path, recorded_request};
use heatgen_model::{Problems, ProfileName, Request};
use heatgen_project::{Project, Sources};
use heatgen_yaml::{Diagnostic, Source};

use crate::failure::Failure;
use crate::folder::Folder;
use crate::{console, files};

pub(crate) const DEFAULT_OUT: &str = "heat-templates";

/// A project may come back with errors in `problems`, so that one run finds the profiles' too.
pub(crate) fn load(folder: &Folder, problems: &mut Problems) -> Result<Project, Failure> {
    let sources = sources(folder)?;
    if sources.topology.is_none() && !folder.join("profiles").exists() {
        problems.extend(inside_a_project(folder));
    }
    Project::load(sources, problems).ok_or_else(|| Failure(std::mem::take(problems).into_sorted()))
}

pub(crate) fn sources(folder: &Folder) -> Result<Sources, Failure> {
    let topology = project_file(folder)?;
    let mut profiles = BTreeMap::new();
    read_profiles(&folder.join("profiles"), "", &[], &mut profiles)?;
    let carried = read_matching(&folder.join("fragments"), &[".yaml", ".yml", ".template", ".sh"])?;
    let mut boot = read_matching(&folder.join("fragments/boot"), &[".sh", ".hbs", ".mime"])?;
    let programs = read_matching(&folder.join("fragments/boot/python"), &[".py"])?;
    boot.extend(programs.into_iter().map(|(name, source)| (format!("python/{name}"), source)));
    let fragments = ProjectFragments { carried, boot };
    Ok(Sources { topology, profiles, fragments, others: Box::new(folder.clone()) })
}

/// The output folder: the one asked for, or else the project's.
pub(crate) fn out(project: &Project, folder: &Folder, asked: Option<&Path>) -> PathBuf {
    folder.join(asked.unwrap_or(Path::new(project.topology.out.as_deref().unwrap_or(DEFAULT_OUT))))
}

/// `request` with each `--set` that its env file has recorded, and that it does not give anew.
pub(crate) fn as_rendered(mut request: Request, project: &Project, folder: &Folder) -> Request {
    let path = out(project, folder, None).join(environment_path(&request.name));
    let source = path.is_file().then(|| files::read(&path).ok()).flatten();
    let earlier = source.and_then(|it| recorded_request(it.text())).map(|it| it.overrides);
    let mut kept = earlier.unwrap_or_default();
    kept.retain(|old| request.overrides.iter().all(|new| new.key() != old.key()));
    for change in &kept {
        console::note(format_args!("note: {} records --set {change}", path.display()));
    }
    request.overrides.splice(..0, kept);
    request
}

/// A folder with no project's files renders the built-in profiles, which is a surprise in this one.
fn inside_a_project(folder: &Folder) -> Option<Diagnostic> {
    let here = folder.join(".").canonicalize().ok()?;
    let has = |folder: &Path, name: &str| folder.join(name).exists();
    let has_file = |folder: &Path| has(folder, "heatgen.yaml") || has(folder, "heatgen.yml");
    let holds_profiles =
        files::list(&here).is_ok_and(|all| all.iter().any(|it| files::yaml_stem(&it.0).is_some()));
    let (root, is_in_its_sources) = here.ancestors().find_map(|inner| {
        let root = inner.parent()?;
        let is_source = ["profiles", "fragments", DEFAULT_OUT].iter().any(|it| inner.ends_with(it));
        let is_project = has_file(root)
            || (inner.ends_with(DEFAULT_OUT) && has(inner, heatgen_compile::TOP))
            || (inner.ends_with("profiles")
                && (has(root, DEFAULT_OUT) || inner == here && holds_profiles));
        is_project.then_some((root, is_source))
    })?;
    let title =
        format!("this folder is inside the project {}, whose files are not used", root.display());
    let diagnostic =
        if is_in_its_sources { Diagnostic::error(title) } else { Diagnostic::warning(title) };
    Some(diagnostic.help("run heatgen in the project's folder, or name that with `-C`"))
}

fn project_file(folder: &Folder) -> Result<Option<Arc<Source>>, Failure> {
    let paths = ["heatgen.yaml", "heatgen.yml"].map(|name| folder.join(name));
    // A link that leads nowhere is an error, not a project without the file.
    match paths.iter().filter(|path| path.symlink_metadata().is_ok()).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [path] => files::read(path).map(Some),
        _ => Err(two_files(&paths[0].display().to_string(), &paths[1])),
    }
}

/// `above` holds the real paths of the folders that the walk came through.
fn read_profiles(
    folder: &Path,
    prefix: &str,
    above: &[PathBuf],
    profiles: &mut BTreeMap<String, Arc<Source>>,
) -> Result<(), Failure> {
    let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    // A link that leads back would be followed for ever.
    if above.iter().any(|it| it.starts_with(&real)) {
        return Ok(());
    }
    let above = [above, &[real]].concat();
    for (name, path) in files::list(folder)? {
        if path.is_dir() {
            read_profiles(&path, &format!("{prefix}{name}/"), &above, profiles)?;
        } else if let Some(stem) = files::yaml_stem(&name) {
            if prefix.is_empty() && ProfileName::new(stem).is_none() {
                let error = Diagnostic::error(format!("{} cannot be a profile", path.display()));
                return Err(error.help(format!("rename it: {}", ProfileName::RULE)).into());
            }
            if let Some(other) = profiles.insert(format!("{prefix}{stem}"), files::read(&path)?) {
                return Err(two_files(other.name(), &path));
            }
        }
    }
    Ok(())
}

fn read_matching(
    folder: &Path,
    endings: &[&str],
) -> Result<BTreeMap<String, Arc<Source>>, Failure> {
    let entries = files::list(folder)?.into_iter();
    let wanted =
        entries.filter(|(name, _)| endings.iter().any(|it| name.to_lowercase().ends_with(it)));
    wanted.map(|(name, path)| Ok((name, files::read(&path)?))).collect()
}

fn two_files(one: &str, other: &Path) -> Failure {
    Diagnostic::error(format!("{one} and {} differ only in their ending", other.display()))
        .help("keep one of the two")
        .into()
}

/// Whether the folder has any file of a project.
pub(crate) fn is_in(folder: &Folder) -> bool {
    ["heatgen.yaml", "heatgen.yml", "profiles", DEFAULT_OUT]
        .iter()
        .any(|it| folder.join(it).exists())
}
