//! Finds the files and deployments that the arguments name.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use heatgen_analyze::{Deployment, Files, Library};
use heatgen_compile::{TOP, environment_path};
use heatgen_model::{Override, Problems};
use heatgen_yaml::Diagnostic;

use super::{Args, git};
use crate::console;
use crate::failure::Failure;
use crate::files;
use crate::folder::Folder;
use crate::output_folder::{Existing, ExistingFiles, OutputFolder};
use crate::project::Project;
use crate::rendering::{Rendering, Selection};

/// Files in memory, by their path in a rendered tree.
pub(super) type Tree = BTreeMap<String, Vec<u8>>;

/// What runs now, or what it is updated to.
pub(super) struct Side {
    /// As the user named it.
    pub(super) label: String,
    /// Two profiles share one, so that their templates are read once.
    pub(super) library: Rc<RefCell<Library>>,
    /// By the name of the env file.
    pub(super) deployments: BTreeMap<String, Deployment>,
    /// Whether its deployments are paired by name.
    pub(super) is_folder: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Profile,
    EnvFile,
    Folder,
}

pub(super) fn load(args: &Args, folder: &Folder) -> Result<[Side; 2], Failure> {
    if let Some(revision) = &args.base {
        return against_revision(revision, args, folder);
    }
    let [old, new] = [&args.old, &args.new].map(|word| word.as_deref().unwrap_or_default());
    let kinds = [kind_of(old, folder)?, kind_of(new, folder)?];
    refuse_idle_options(args, kinds)?;

    let mut problems = Problems::default();
    let project = kinds.contains(&Kind::Profile).then(|| Project::load(folder, &mut problems));
    let project = project.transpose()?;
    if let (Some(project), [Kind::Profile, Kind::Profile], []) = (&project, kinds, &args.set[..]) {
        let both = profiles(project, [old, new], &[], &mut problems)?;
        return Failure::unless(problems, Some(both));
    }
    let mut side = |word, kind, template, set| match (kind, &project) {
        (Kind::Profile, Some(project)) => {
            profiles(project, [word], set, &mut problems).map(|[side]| side)
        }
        (Kind::Folder, _) => tree_on_disk(word, folder),
        _ => Ok(env_file(word, template, folder)),
    };
    let old = side(old, kinds[0], args.template.first(), &[])?;
    let new = side(new, kinds[1], args.template.last(), &args.set)?;
    Failure::unless(problems, Some([old, new]))
}

/// A path wins over a profile of the same name.
fn kind_of(word: &str, folder: &Folder) -> Result<Kind, Failure> {
    let path = folder.join(word);
    let is_path = word.contains('/') || files::yaml_stem(word).is_some();
    match path.metadata() {
        Ok(found) if !found.is_dir() => Ok(Kind::EnvFile),
        Ok(_) if path.join(TOP).exists() => Ok(Kind::Folder),
        Ok(_) if is_path || word.starts_with('.') => {
            let error = Diagnostic::error(format!("{} has no {TOP}", path.display()));
            Err(error
                .help("name a rendered folder, or an env file and its template with `-t`")
                .into())
        }
        Err(error) if is_path => Err(Failure::io("read", &path, &error)),
        _ => Ok(Kind::Profile),
    }
}

fn refuse_idle_options(args: &Args, kinds: [Kind; 2]) -> Result<(), Failure> {
    let env_files = kinds.iter().filter(|kind| **kind == Kind::EnvFile).count();
    let error = if args.template.len() > env_files {
        Diagnostic::error("there are more `-t` than env files")
            .help("a profile or a folder brings its own template")
    } else if !args.set.is_empty() && kinds[1] != Kind::Profile {
        Diagnostic::error("`--set` needs a profile as the new side")
            .help("give a profile's name as NEW, or edit the env file")
    } else {
        return Ok(());
    };
    Err(error.into())
}

/// Renders profiles into one tree, which their sides share.
fn profiles<const N: usize>(
    project: &Project,
    names: [&str; N],
    set: &[Override],
    problems: &mut Problems,
) -> Result<[Side; N], Failure> {
    let requests = names.iter().map(|name| project.request(name, set));
    let requests: Vec<_> = requests.collect::<Result<_, _>>()?;
    let selection = Selection::Profiles(requests.clone());
    let rendering = Rendering::new(project, &selection, &ExistingFiles::new(), problems);
    // Without it there are errors, and nothing is compared.
    let library = rendering.verified.unwrap_or_else(|| Library::new(Tree::new()));
    let library = Rc::new(RefCell::new(library));
    Ok(std::array::from_fn(|index| {
        let name = &requests[index].name;
        Side {
            label: name.to_string(),
            library: Rc::clone(&library),
            deployments: [(name.to_string(), deployment(TOP, Some(environment_path(name))))].into(),
            is_folder: false,
        }
    }))
}

fn env_file(path: &str, template: Option<&String>, folder: &Folder) -> Side {
    let file_name = path.rsplit('/').next().unwrap_or(path);
    let beside = format!("{}../{TOP}", &path[..path.len() - file_name.len()]);
    let name = files::yaml_stem(file_name).unwrap_or(file_name).to_owned();
    Side {
        label: path.to_owned(),
        library: library_of(folder.clone()),
        deployments: [(name, deployment(template.unwrap_or(&beside), Some(path.to_owned())))]
            .into(),
        is_folder: false,
    }
}

fn tree_on_disk(path: &str, folder: &Folder) -> Result<Side, Failure> {
    let listing = files::list(&folder.join(path).join("env"))?;
    let names = listing.iter().map(|(name, _)| name.as_str());
    let deployments = deployments_in(&format!("{path}/"), names);
    Ok(Side {
        label: path.to_owned(),
        library: library_of(folder.clone()),
        deployments,
        is_folder: true,
    })
}

fn tree_in_memory(label: &str, tree: Tree) -> Side {
    let names = tree.keys().filter_map(|path| path.strip_prefix("env/"));
    let deployments = match tree.contains_key(TOP) {
        true => {
            deployments_in("", names.filter(|name| !name.contains('/') && !name.starts_with('.')))
        }
        false => BTreeMap::new(),
    };
    Side { label: label.to_owned(), library: library_of(tree), deployments, is_folder: true }
}

fn against_revision(revision: &str, args: &Args, folder: &Folder) -> Result<[Side; 2], Failure> {
    let mut problems = Problems::default();
    let project = Project::load(folder, &mut problems)?;
    let OutputFolder { path, existing, .. } =
        OutputFolder::open(project.out(folder, args.out.as_deref()))?;
    let committed = git::tree_at(revision, &path)?;
    if !committed.contains_key(TOP) {
        warn_of_missing_tree(revision, &path);
    }
    let selection = Selection::All(args.set.clone());
    let rendering = Rendering::new(&project, &selection, &existing, &mut problems);
    let rendering = Failure::unless(problems, Some(rendering))?;
    // `render` would leave these where they are.
    let foreign = existing.iter().filter(|(_, file)| matches!(file, Existing::Foreign(_)));
    let foreign = foreign.map(|(path, file)| (path.as_str(), file.text()));
    let fresh = tree_of(foreign.chain(rendering.files()));
    Ok([tree_in_memory(revision, committed), tree_in_memory("the project", fresh)])
}

fn warn_of_missing_tree(revision: &str, path: &Path) {
    let title = format!("{revision} has no {}, so every stack is new", path.join(TOP).display());
    console::report(&[Diagnostic::warning(title).help("if the tree is elsewhere, pass `--out`")]);
}

fn library_of(files: impl Files + 'static) -> Rc<RefCell<Library>> {
    Rc::new(RefCell::new(Library::new(files)))
}

fn tree_of<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> Tree {
    files.map(|(path, text)| (path.to_owned(), text.into())).collect()
}

/// One deployment for each env file, or the template alone if there is none.
fn deployments_in<'a>(
    root: &str,
    env_files: impl Iterator<Item = &'a str>,
) -> BTreeMap<String, Deployment> {
    let top = format!("{root}{TOP}");
    let named = |file| {
        Some((
            files::yaml_stem(file)?.to_owned(),
            deployment(&top, Some(format!("{root}env/{file}"))),
        ))
    };
    let mut deployments: BTreeMap<_, _> = env_files.filter_map(named).collect();
    if deployments.is_empty() {
        deployments.insert(TOP.to_owned(), deployment(&top, None));
    }
    deployments
}

fn deployment(template: &str, environment: Option<String>) -> Deployment {
    let environments = environment.into_iter().collect();
    Deployment { template: template.to_owned(), environments, ..Deployment::default() }
}
