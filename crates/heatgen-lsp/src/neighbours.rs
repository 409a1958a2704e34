//! What a file is, and which others belong with it. Nothing says so, but for where they lie.

use heatgen_analyze::Files;
use heatgen_analyze::check::{FileRole, TypeMap, top_of};
use heatgen_compile::TOP;

use crate::texts::{TOPOLOGY_FILES, Texts, profile_name};

/// How many folders are searched, from a file's own upwards.
const MOST_FOLDERS: usize = 3;
/// Where the environments of a folder's templates may be.
const ENVIRONMENT_FOLDERS: [&str; 4] = ["env/", "", "environments/", "heat-templates/env/"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Template,
    Environment,
    Profile,
    /// `heatgen.yaml`.
    Topology,
}

#[derive(Clone, Copy)]
pub(crate) struct Neighbours<'a> {
    pub(crate) path: &'a str,
    pub(crate) texts: &'a Texts,
}

impl<'a> Neighbours<'a> {
    /// `None` for a file that is none of ours.
    pub(crate) fn kind(self) -> Option<FileKind> {
        match self.project().map(|folder| &self.path[folder.len()..]) {
            Some(inside) if TOPOLOGY_FILES.contains(&inside) => Some(FileKind::Topology),
            Some(inside) if profile_name(inside).is_some() => Some(FileKind::Profile),
            _ => match self.role(self.path) {
                Some(FileRole::Template) => Some(FileKind::Template),
                // Other tools have files with nothing but `parameters` too.
                Some(FileRole::Environment)
                    if self.mentions(self.path, "resource_registry")
                        || self.mentions(self.path, "parameter_defaults")
                        || self.templates().next().is_some() =>
                {
                    Some(FileKind::Environment)
                }
                _ => self.top().map(|_| FileKind::Environment),
            },
        }
    }

    /// The folder of the project that has this file among its sources.
    pub(crate) fn project(self) -> Option<&'a str> {
        self.above().find(|folder| {
            let inside = &self.path[folder.len()..];
            let is_source = TOPOLOGY_FILES.contains(&inside)
                || profile_name(inside).is_some()
                || inside.starts_with("fragments/");
            // Other tools have a `profiles/` too.
            let mut marks = TOPOLOGY_FILES.into_iter().chain(["heat-templates/top.yaml"]);
            is_source && marks.any(|name| self.texts.has(&format!("{folder}{name}")))
        })
    }

    /// The `top.yaml` that this file is a profile of.
    pub(crate) fn top(self) -> Option<String> {
        let top = top_of(self.path).filter(|_| FileRole::is_possible(self.path))?;
        self.is_template(&top).then_some(top)
    }

    /// The profiles of the nearest `top.yaml`.
    pub(crate) fn deployments(self) -> Vec<String> {
        let tree = self.nearby().find(|folder| self.is_template(&format!("{folder}{TOP}")));
        tree.into_iter().flat_map(|folder| self.files_in(&format!("{folder}env/"))).collect()
    }

    pub(crate) fn templates(self) -> impl Iterator<Item = String> {
        self.nearby().flat_map(move |it| self.templates_in(it)).filter(move |it| it != self.path)
    }

    pub(crate) fn templates_in(self, folder: &str) -> impl Iterator<Item = String> {
        self.files_in(folder).into_iter().filter(move |path| self.is_template(path))
    }

    pub(crate) fn types(self) -> TypeMap {
        self.types_of_folder().inside(self.path)
    }

    /// The registries of the nearest environments that have any.
    pub(crate) fn types_of_folder(self) -> TypeMap {
        let has_registry = |path: &String| {
            self.mentions(path, "resource_registry")
                && self.role(path) == Some(FileRole::Environment)
        };
        let mut by_distance = self.nearby().map(|folder| {
            let files = ENVIRONMENT_FOLDERS.map(|it| self.files_in(&format!("{folder}{it}")));
            Vec::from_iter(files.into_iter().flatten().filter(has_registry))
        });
        let environments = by_distance.find(|it| !it.is_empty()).unwrap_or_default();
        TypeMap::of(&environments, self.texts)
    }

    pub(crate) fn folder(self) -> &'a str {
        self.above().next().unwrap_or_default()
    }

    /// The folders that hold the file, its own first.
    fn above(self) -> impl Iterator<Item = &'a str> {
        self.path.rmatch_indices('/').map(move |(at, _)| &self.path[..=at])
    }

    /// The first few of those, within the editor's folder.
    pub(crate) fn nearby(self) -> impl Iterator<Item = &'a str> {
        let root = self.texts.roots.iter().find(|root| self.path.starts_with(*root));
        let shortest = root.map_or(0, String::len);
        self.above().take(MOST_FOLDERS).filter(move |folder| folder.len() >= shortest)
    }

    fn files_in(self, folder: &str) -> Vec<String> {
        let paths = self.texts.list(folder).into_iter().map(|name| format!("{folder}{name}"));
        paths.filter(|path| FileRole::is_possible(path)).collect()
    }

    fn mentions(self, path: &str, word: &str) -> bool {
        self.texts.text(path).is_some_and(|it| it.body().contains(word))
    }

    fn is_template(self, path: &str) -> bool {
        self.role(path) == Some(FileRole::Template)
    }

    fn role(self, path: &str) -> Option<FileRole> {
        FileRole::of(&self.texts.read(Some(path).filter(|it| FileRole::is_possible(it))?).ok()?)
    }
}
