//! The whole check: all that `check` and `render` would say of the open files and their trees.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_analyze::check::{Checker, Rule, TypeMap};
use heatgen_analyze::{Library, Limits};
use heatgen_model::{Problems, ProfileSource, Request};
use heatgen_project::{ExistingFiles, Project, Rendering, Selection};
use heatgen_yaml::Diagnostic;

use crate::findings::{Finding, Sorter};
use crate::neighbours::{FileKind, Neighbours};
use crate::texts::Texts;
use crate::vicinity::Vicinity;

/// What `heatgen check` takes as options.
#[derive(Clone, Default)]
pub struct Strictness {
    pub limits: Limits,
    /// These rules report nothing.
    pub allowed: Vec<&'static Rule>,
}

impl Strictness {
    pub(crate) fn checker<'a>(&self, library: &'a mut Library) -> Checker<'a> {
        Checker::new(library, self.limits, &self.allowed)
    }
}

/// It reads every file anew, and holds the open ones as they were when it was made.
pub struct Survey {
    pub(crate) revision: u64,
    pub(crate) texts: Texts,
    pub(crate) strictness: Strictness,
}

pub struct Surveyed {
    pub(crate) revision: u64,
    pub(crate) findings: BTreeMap<String, Vec<Finding>>,
    /// What it has read, and the types of each open template, for the checks between surveys.
    pub(crate) library: Library,
    pub(crate) types: BTreeMap<String, TypeMap>,
}

impl Survey {
    pub fn run(self) -> Surveyed {
        let Self { revision, texts, strictness } = &self;
        let (mut environments, mut types) = (BTreeSet::new(), BTreeMap::new());
        let (mut projects, mut in_a_tree) = (BTreeMap::new(), None);
        let (mut vicinity, mut folders) = (Vicinity::default(), BTreeSet::new());
        for path in texts.open.keys() {
            let file = Neighbours { path, texts };
            projects.extend(file.project().map(|folder| (folder, path)));
            match file.kind() {
                Some(FileKind::Template) => drop(types.insert(path.clone(), vicinity.types(file))),
                Some(FileKind::Environment) => drop(environments.insert(path.clone())),
                _ => continue,
            }
            if folders.insert(file.folder()) {
                environments.extend(file.deployments());
            }
            in_a_tree = Some(path);
        }

        let mut library = Library::new(texts.clone());
        let mut checker = strictness.checker(&mut library);
        checker.files(&[], &Vec::from_iter(environments));
        for (path, types) in &types {
            for path in vicinity.users(Neighbours { path, texts }, types) {
                checker.template_among(&path, &vicinity.types(Neighbours { path: &path, texts }));
            }
            checker.template_among(path, types);
        }

        let mut sorter = Sorter::new(texts);
        if let Some(path) = in_a_tree {
            checker.unfolded().iter().for_each(|it| sorter.add(it, "/", path));
        }
        for (folder, path) in projects {
            self.rendered(folder).iter().for_each(|it| sorter.add(it, folder, path));
        }
        Surveyed { revision: *revision, findings: sorter.by_file, library, types }
    }

    /// What `render` says of a project and each of its own profiles.
    fn rendered(&self, folder: &str) -> Vec<Diagnostic> {
        let mut problems = Problems::default();
        let sources = self.texts.project(folder).map_err(|errors| problems.extend(errors));
        if let Some(project) = sources.ok().and_then(|it| Project::load(it, &mut problems)) {
            let profiles = project.profiles.names(ProfileSource::Project);
            let all = Selection::Profiles(profiles.into_iter().map(Request::from).collect());
            Rendering::new(&project, &all, &ExistingFiles::new(), &mut problems);
        }
        let mut found = problems.into_sorted();
        found.retain(|it| self.strictness.allowed.iter().all(|rule| it.rule() != Some(rule.name)));
        found
    }
}
