//! Finds the files and deployments that the arguments name.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use heatgen_analyze::{Deployment, Files, Library};
use heatgen_compile::{GENERATED_MARK, TOP, environment_path};
use heatgen_model::{Problems, Request};
use heatgen_project::{ExistingFiles, Project, Rendering, Selection};
use heatgen_yaml::Diagnostic;

use super::Args;
use super::environments::{Environment, add_environments};
use super::tree::{self, Fresh, Listable};
use crate::failure::Failure;
use crate::folder::Folder;
use crate::git::{self, Commit};
use crate::output_folder::OutputFolder;
use crate::project;
use crate::{console, files};

const IGNORED: &str = "git ignores its env file, so the commit does not show what runs";
const UNCOMMITTED: &str = "the commit lacks its template; if that was renamed, give `-t` twice";
const MISPLACED: &str = "the commit has a rendered tree in another folder; pass `-C` or `--out`";

/// What runs now, or what it is updated to.
pub(super) struct Side {
    /// As the user named it.
    pub(super) label: String,
    /// Two profiles share one, so that their templates are read once.
    pub(super) library: Rc<RefCell<Library>>,
    /// By the name of the env file.
    pub(super) stacks: BTreeMap<String, Deployed>,
    /// Whether its stacks are paired by name.
    pub(super) is_folder: bool,
}

#[derive(Default)]
pub(super) struct Deployed {
    pub(super) deployment: Deployment,
    /// The text of its env file, if that was found in a folder.
    pub(super) text: Vec<u8>,
    /// Whether the env file may be one of several that make a stack only together.
    pub(super) may_be_a_part: bool,
    /// Why it may be running already, though the old side lacks it.
    pub(super) may_run: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Profile,
    EnvFile,
    Template,
    Folder,
}

pub(super) fn load(args: &Args, folder: &Folder) -> Result<[Side; 2], Failure> {
    if let Some(revision) = &args.base {
        return match &args.template[..] {
            [] => against_revision(revision, args, folder),
            templates => files_against_revision(revision, templates, args, folder),
        };
    }
    let [old, new] = [&args.old, &args.new].map(|word| word.as_deref().unwrap_or_default());
    let kinds = [kind_of(old, folder)?, kind_of(new, folder)?];
    refuse_idle_options(args, kinds)?;

    let mut problems = Problems::default();
    let project = kinds.contains(&Operand::Profile).then(|| project::load(folder, &mut problems));
    let project = project.transpose()?;
    let request = |word: &str, kind, set| {
        project
            .as_ref()
            .filter(|_| kind == Operand::Profile)
            .map(|it| it.request(word, set))
            .transpose()
    };
    if kinds[1] == Operand::Profile && old == new && args.set.is_empty() {
        let warning = Diagnostic::warning(format!("both sides are `{new}` as it is now"));
        console::report(&[
            warning.help("to see what an edit of the profile does, pass `--base HEAD`")
        ]);
    }
    // What runs is what was rendered. What replaces it is what `render --profile` would write.
    let running = request(old, kinds[0], &[])?.zip(project.as_ref());
    let running = running.map(|(request, project)| project::as_rendered(request, project, folder));
    let coming = request(new, kinds[1], &args.set)?;
    if let (Some(project), Some(old), Some(new)) = (&project, &running, &coming)
        && (old.name != new.name || old == new)
    {
        let both = profiles(project, [old.clone(), new.clone()], &mut problems);
        return console::conclude(problems, Some(both));
    }
    let mut side = |word: &str, kind, template: Option<&String>, request| match (
        kind,
        project.as_ref().zip(request),
    ) {
        (_, Some((project, request))) => {
            let [side] = profiles(project, [request], &mut problems);
            Ok(side)
        }
        (Operand::Folder, _) if args.environment.is_empty() => {
            Side::of_tree(word, folder.clone(), &format!("{word}/"))
        }
        (Operand::Folder, _) => Ok(Side::of_one(word, folder, &format!("{word}/{TOP}"), None)),
        (Operand::Template, _) => Ok(Side::of_one(word, folder, word, None)),
        _ => {
            let beside = format!("{}../{TOP}", folder_of(word));
            Ok(Side::of_one(word, folder, template.unwrap_or(&beside), Some(word)))
        }
    };
    let old = side(old, kinds[0], args.template.first(), running)?;
    let new = side(new, kinds[1], args.template.last(), coming)?;
    let mut sides = console::conclude(problems, Some([old, new]))?;
    let named =
        Vec::from_iter(args.environment.iter().map(|it| Environment::among(&sides, it, folder)));
    add_environments(&mut sides, &named, [folder, folder])?;
    Ok(sides)
}

/// A path wins over a profile of the same name.
fn kind_of(word: &str, folder: &Folder) -> Result<Operand, Failure> {
    let path = folder.join(word);
    let is_path = word.contains('/') || files::yaml_stem(word).is_some();
    match path.metadata() {
        Ok(found) if !found.is_dir() && is_template(&path) => Ok(Operand::Template),
        Ok(found) if !found.is_dir() => Ok(Operand::EnvFile),
        Ok(_) if path.join(TOP).exists() => Ok(Operand::Folder),
        Ok(_) if is_path || word.starts_with('.') => {
            let error = Diagnostic::error(format!("{} has no {TOP}", path.display()));
            Err(error.help("name a rendered folder, a template, or an env file with `-t`").into())
        }
        Err(error) if is_path => Err(Failure::io("read", &path, &error)),
        _ => Ok(Operand::Profile),
    }
}

/// Whatever is wrong with the file is told when it is loaded.
fn is_template(path: &Path) -> bool {
    let is_version =
        |line: &str| line.trim_start_matches(['{', '"', ' ']).starts_with("heat_template_version");
    path.is_file()
        && files::read(path).is_ok_and(|source| match heatgen_yaml::read(&source) {
            Ok(document) => document.root.get("heat_template_version").is_some(),
            Err(_) => source.text().lines().any(is_version),
        })
}

fn refuse_idle_options(args: &Args, kinds: [Operand; 2]) -> Result<(), Failure> {
    let env_files = kinds.iter().filter(|kind| **kind == Operand::EnvFile).count();
    let error = if args.template.len() > env_files {
        Diagnostic::error("there are more `-t` than env files")
            .help("a profile or a folder brings its own template")
    } else if !args.set.is_empty() && kinds[1] != Operand::Profile {
        Diagnostic::error("`--set` needs a profile as the new side")
            .help("give a profile's name as NEW, or edit the env file")
    } else if !args.environment.is_empty() && kinds.contains(&Operand::Profile) {
        Diagnostic::error("`-e` needs files on both sides")
            .help("render the profile, and name its env file")
    } else {
        return Ok(());
    };
    Err(error.into())
}

/// Renders profiles into one tree, which their sides share.
fn profiles<const N: usize>(
    project: &Project,
    requests: [Request; N],
    problems: &mut Problems,
) -> [Side; N] {
    let selection = Selection::Profiles(requests.to_vec());
    let rendering = Rendering::new(project, &selection, &ExistingFiles::new(), problems);
    // Without it there are errors, and nothing is compared.
    let library = rendering.verified.unwrap_or_else(|| Library::new(BTreeMap::<_, String>::new()));
    let library = Rc::new(RefCell::new(library));
    requests.map(|Request { name, .. }| {
        let stack = Deployed::of(TOP, Some(&environment_path(&name)));
        let (label, library) = (name.to_string(), Rc::clone(&library));
        Side { stacks: [(label.clone(), stack)].into(), label, library, is_folder: false }
    })
}

fn against_revision(revision: &str, args: &Args, folder: &Folder) -> Result<[Side; 2], Failure> {
    let mut problems = Problems::default();
    let project = project::load(folder, &mut problems)?;
    let OutputFolder { path, existing, .. } =
        OutputFolder::open(project::out(&project, folder, args.out.as_deref()))?;
    let committed = Commit::open(revision, &path)?;
    let is_missing = committed.read(TOP).is_err();
    let is_misplaced = is_missing && committed.mentions(TOP, GENERATED_MARK);
    // The built-in profiles are not what a repository of other templates runs.
    if is_missing && !is_misplaced && existing.is_empty() && !project::is_in(folder) {
        return Err(nothing_to_compare().into());
    }
    if is_missing {
        warn_of_missing_tree(revision, &path);
    }
    let selection = Selection::All(args.set.clone());
    let rendering = Rendering::new(&project, &selection, &existing, &mut problems);
    let rendering = console::conclude(problems, Some(rendering))?;
    let changes = rendering.changes(&existing).into_iter().map(|it| (it.path, it.new));
    // A checkout may have changed the line ends of a file that is otherwise up to date.
    let changed = changes.chain(rendering.files().map(|(path, text)| (path, Some(text))));
    let changed = changed.map(|(path, text)| (path.to_owned(), text.map(str::to_owned))).collect();
    let fresh = Fresh { disk: Folder::at(path.clone()), changed };

    let mut stacks = [stacks_in(&committed, "")?, stacks_in(&fresh, "")?];
    if !args.environment.is_empty() {
        for stacks in stacks.iter_mut().filter(|it| !it.is_empty()) {
            *stacks = [(TOP.to_owned(), Deployed::of(TOP, None))].into();
        }
    }
    let [old_stacks, mut new_stacks] = stacks;
    for (_, stack) in new_stacks.iter_mut().filter(|(name, _)| !old_stacks.contains_key(*name)) {
        let file = stack.deployment.environments.first().unwrap_or(&stack.deployment.template);
        let is_ignored = || git::ignores(&path.join(file)).then_some(IGNORED);
        stack.may_run = is_misplaced.then_some(MISPLACED).or_else(is_ignored);
    }
    let (committed, fresh) = (Arc::new(committed), Arc::new(fresh));
    let side = |label: &str, library, stacks| Side {
        label: label.to_owned(),
        library,
        stacks,
        is_folder: true,
    };
    let mut sides = [
        side(revision, library_of(Arc::clone(&committed)), old_stacks),
        side("the project", library_of(Arc::clone(&fresh)), new_stacks),
    ];
    let from_tree = |file: &str| {
        let [file, tree] =
            [folder.join(file), path.clone()].map(|it| std::path::absolute(it).unwrap_or_default());
        pathdiff::diff_paths(file, tree).unwrap_or_default().to_string_lossy().replace('\\', "/")
    };
    let named = args
        .environment
        .iter()
        .map(|it| Environment { beside: it.clone(), shared: Some(from_tree(it)) });
    add_environments(&mut sides, &Vec::from_iter(named), [&*committed, &*fresh])?;
    Ok(sides)
}

/// With two templates, the first is the one of the commit.
fn files_against_revision(
    revision: &str,
    templates: &[String],
    args: &Args,
    folder: &Folder,
) -> Result<[Side; 2], Failure> {
    let ([old @ new] | [old, new], [], None) = (templates, &args.set[..], &args.out) else {
        let error = Diagnostic::error("with `--base`, `-t` names the files of one stack");
        return Err(error
            .help("give it once, or twice if it was renamed, and no `--set` or `--out`")
            .into());
    };
    let committed = Arc::new(Commit::open(revision, &folder.join("."))?);
    let before = Side {
        library: library_of(Arc::clone(&committed)),
        ..Side::of_one(new, folder, old, None)
    };
    let mut sides = [before, Side::of_one(new, folder, new, None)];
    for path in &args.environment {
        let places: [&dyn Files; 2] = [&*committed, folder];
        let has_it = places.map(|it| it.read(path).is_ok());
        for (side, _) in sides.iter_mut().zip(has_it).filter(|it| it.1 || has_it == [false; 2]) {
            side.stacks.values_mut().for_each(|it| it.deployment.environments.push(path.clone()));
        }
    }
    if committed.read(old).is_err() {
        sides[0].stacks.clear();
        sides[1].stacks.values_mut().for_each(|it| it.may_run = Some(UNCOMMITTED));
    }
    sides[0].label = revision.to_owned();
    Ok(sides.map(|it| Side { is_folder: true, ..it }))
}

pub(super) fn nothing_to_compare() -> Diagnostic {
    Diagnostic::error("there is no stack to compare")
        .help("for templates of your own, name the files: `-t TEMPLATE -e ENVIRONMENT`")
        .help("for a project or a rendered tree elsewhere, pass `-C` or `--out`")
}

fn warn_of_missing_tree(revision: &str, path: &Path) {
    let title = format!("{revision} has no {}, so every stack is new", path.join(TOP).display());
    console::report(&[Diagnostic::warning(title).help("if the tree is elsewhere, pass `--out`")]);
}

impl Side {
    fn of_one(label: &str, folder: &Folder, template: &str, environment: Option<&str>) -> Self {
        let file = &label[folder_of(label).len()..];
        let name = files::yaml_stem(file).unwrap_or(file).to_owned();
        let stacks = [(name, Deployed::of(template, environment))].into();
        Self {
            label: label.to_owned(),
            library: library_of(folder.clone()),
            stacks,
            is_folder: false,
        }
    }

    fn of_tree(label: &str, tree: impl Listable + 'static, root: &str) -> Result<Self, Failure> {
        let stacks = stacks_in(&tree, root)?;
        Ok(Self { label: label.to_owned(), library: library_of(tree), stacks, is_folder: true })
    }
}

impl Deployed {
    fn of(template: &str, environment: Option<&str>) -> Self {
        let environments = environment.into_iter().map(str::to_owned).collect();
        let deployment =
            Deployment { template: template.to_owned(), environments, ..Deployment::default() };
        Self { deployment, ..Self::default() }
    }
}

/// One stack for each env file, or the template alone if there is none.
fn stacks_in(tree: &dyn Listable, root: &str) -> Result<BTreeMap<String, Deployed>, Failure> {
    let (top, env) = (format!("{root}{TOP}"), format!("{root}env"));
    let mut stacks = BTreeMap::new();
    if tree.read(&top).is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
        return Ok(stacks);
    }
    let mut paths = tree::env_files(tree, &env)?;
    // Of two files that differ only in their ending, the one in YAML gets the short name.
    paths.sort_by_key(|path| files::yaml_stem(path).is_none());
    for path in paths {
        let file = &path[env.len() + 1..];
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let name = if stacks.contains_key(stem) { file } else { stem };
        let stack = Deployed {
            text: tree.read(&path).unwrap_or_default(),
            may_be_a_part: file.contains('/') || files::yaml_stem(file).is_none(),
            ..Deployed::of(&top, Some(&path))
        };
        stacks.insert(name.to_owned(), stack);
    }
    if stacks.is_empty() {
        stacks.insert(TOP.to_owned(), Deployed::of(&top, None));
    }
    Ok(stacks)
}

/// With its final `/`.
pub(crate) fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

fn library_of(files: impl Files + 'static) -> Rc<RefCell<Library>> {
    Rc::new(RefCell::new(Library::new(files)))
}
