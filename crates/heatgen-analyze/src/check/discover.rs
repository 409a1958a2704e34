//! Works out what a heap of files is: rendered trees, lone templates, lone environments.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use heatgen_hot::Fault;
use heatgen_yaml::{Diagnostic, Source, Span};

use super::{BATCH, Checker, Expectations, FileRole, top_of};
use crate::Deployment;
use crate::load::{Registry, tidy};

impl Checker<'_> {
    /// Checks files that the user `named`, and those of the files `found` in a folder that are meant
    /// for Heat. A file in `env/` beside a `top.yaml` is a profile of it. Tells how many were checked.
    pub fn files(&mut self, named: &[String], found: &[String]) -> usize {
        let mut trees = BTreeMap::<_, Vec<_>>::new();
        let (mut templates, mut environments) = (BTreeSet::new(), BTreeSet::new());
        let found =
            found.iter().filter(|path| FileRole::is_possible(path)).map(|path| (path, None));
        let named = named.iter().map(|path| (path, Some(FileRole::Template)));
        let (mut count, mut tops) = (0, BTreeMap::new());
        for (path, otherwise) in named.chain(found) {
            let path = tidy(path);
            let top = self.top_of(&path, &mut tops);
            let by_place = top.as_ref().map(|_| FileRole::Environment).or(otherwise);
            let role = self.role(&path);
            match (role.filter(|it| *it != FileRole::Unknown).or(by_place).or(role), top) {
                (Some(FileRole::Unknown), _) => self.findings.add(self.unread(&path)),
                (Some(FileRole::Template), _) => drop(templates.insert(path)),
                (Some(FileRole::Environment), Some(top)) => {
                    trees.entry(top).or_default().push(path)
                }
                (Some(FileRole::Environment), None) => drop(environments.insert(path)),
                (None, _) => continue,
            }
            count += 1;
        }
        self.library.read_ahead(templates.iter().cloned());
        tops.iter()
            .filter(|(_, is_top)| **is_top)
            .for_each(|(top, _)| drop(self.library.template(top, None)));
        trees.iter().for_each(|(top, profiles)| self.tree(top, profiles));
        environments.iter().for_each(|path| self.lone_environment(path));
        // Without an environment that can be read, a top.yaml would seem to have unknown types.
        templates.retain(|path| !trees.contains_key(path));
        templates.iter().for_each(|path| self.template(path));
        count
    }

    fn tree(&mut self, top: &str, profiles: &[String]) {
        let loaded = Vec::from_iter(profiles.iter().map(|it| self.load(&Deployment::of(top, it))));
        let mapped = loaded.iter().flatten().flat_map(|(_, settings)| settings.registry.names());
        let mapped = mapped.map(str::to_owned).collect();
        let expected =
            Expectations { values_later: true, custom_types: Some(&mapped), alone: false };
        for batch in loaded.chunks(BATCH) {
            self.with_values(batch, expected, |_, _| ());
        }
    }

    fn lone_environment(&mut self, path: &str) {
        if let Some(environment) = self.library.environment(path) {
            let mut registry = Registry::default();
            registry.extend(&environment.registry, self.library);
            Arc::make_mut(&mut self.mapped_nearby).extend(registry.names().map(str::to_owned));
        }
        self.findings.extend(self.library.take_faults());
    }

    fn unread(&self, path: &str) -> Diagnostic {
        let why = self
            .library
            .peek(path)
            .err()
            .map_or("it is not UTF-8 text".to_owned(), |it| it.to_string());
        let start = Span::whole(&Source::new(path, ""));
        Fault::NotChecked
            .at(&start, format!("{path} is not checked: {why}"))
            .help("if it is for Heat, mend that")
    }

    /// `known` says of each path that was tried whether it is a template.
    fn top_of(&self, path: &str, known: &mut BTreeMap<String, bool>) -> Option<String> {
        let top = top_of(path)?;
        let is_top =
            known.entry(top.clone()).or_insert_with(|| self.role(&top) == Some(FileRole::Template));
        is_top.then_some(top)
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        self.library.peek(path).map_or(Some(FileRole::Unknown), |content| FileRole::of(&content))
    }
}
