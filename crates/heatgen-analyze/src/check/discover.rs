//! Works out what a heap of files is: rendered trees, lone templates, lone environments.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_hot::Environment;
use heatgen_yaml::{Entry, Source};

use super::{Checker, Expectations};
use crate::Deployment;
use crate::load::{Registry, beside, tidy};

const ENDINGS: [&str; 5] = ["yaml", "yml", "json", "template", "hot"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Template,
    Environment,
}

impl Checker<'_> {
    /// Checks files that the user `named`, and those of the files `found` in a folder that are meant
    /// for Heat. A file in `env/` beside a `top.yaml` is a profile of it. Tells how many were checked.
    pub fn files(&mut self, named: &[String], found: &[String]) -> usize {
        let mut trees = BTreeMap::<_, Vec<_>>::new();
        let (mut templates, mut environments) = (BTreeSet::new(), BTreeSet::new());
        let found = found.iter().filter(|path| has_known_ending(path)).map(|path| (path, None));
        let named = named.iter().map(|path| (path, Some(Role::Template)));
        let mut count = 0;
        for (path, otherwise) in named.chain(found) {
            let path = tidy(path);
            let top = self.top_of(&path);
            match (self.role(&path).or(top.as_ref().map(|_| Role::Environment)).or(otherwise), top)
            {
                (Some(Role::Template), _) => drop(templates.insert(path)),
                (Some(Role::Environment), Some(top)) => trees.entry(top).or_default().push(path),
                (Some(Role::Environment), None) => drop(environments.insert(path)),
                (None, _) => continue,
            }
            count += 1;
        }
        trees.iter().for_each(|(top, profiles)| self.tree(top, profiles));
        environments.iter().for_each(|path| self.lone_environment(path));
        // Without an environment that can be read, a top.yaml would seem to have unknown types.
        templates.retain(|path| !trees.contains_key(path));
        templates.iter().for_each(|path| self.template(path));
        count
    }

    fn tree(&mut self, top: &str, profiles: &[String]) {
        let loaded: Vec<_> =
            profiles.iter().filter_map(|path| self.load(&Deployment::of(top, path))).collect();
        let mapped = loaded.iter().flat_map(|(_, settings)| settings.registry.names());
        let mapped = mapped.map(str::to_owned).collect();
        let expected =
            Expectations { values_later: true, custom_types: Some(&mapped), alone: false };
        for (file, settings) in &loaded {
            self.with_values(file, settings, expected);
        }
    }

    fn lone_environment(&mut self, path: &str) {
        if let Some(environment) = self.library.environment(path) {
            Registry::default().extend(&environment.registry, self.library);
        }
        self.findings.extend(self.library.take_faults());
    }

    fn top_of(&mut self, path: &str) -> Option<String> {
        let top = beside(path, "../top.yaml");
        let is_in_env = path.rsplit('/').nth(1) == Some("env");
        let is_top = || self.library.has_met(&top) || self.role(&top) == Some(Role::Template);
        (is_in_env && is_top()).then(|| {
            self.library.template(&top, None);
            top
        })
    }

    /// A template is known by its text, so that one with broken YAML is still reported.
    fn role(&self, path: &str) -> Option<Role> {
        let content = self.library.peek(path)?;
        let is_version = |line: &[u8]| {
            let line = String::from_utf8_lossy(line);
            let line = line.trim_start_matches('\u{feff}');
            let unquoted = line.trim_start_matches([' ', '\t', '{']).strip_prefix('"');
            unquoted.unwrap_or(line).starts_with("heat_template_version")
        };
        if content.split(|byte| *byte == b'\n').any(is_version) {
            return Some(Role::Template);
        }
        let source = Source::new(path, String::from_utf8_lossy(&content));
        if !Environment::SECTIONS.iter().any(|section| source.text().contains(section)) {
            return None;
        }
        let root = heatgen_yaml::read(&source).ok()?.root;
        let keys = || root.as_map().into_iter().flatten().map(Entry::name);
        let is_section = |key| Environment::SECTIONS.contains(&key);
        let only_here = |key| is_section(key) && key != "parameters";
        match keys().next() {
            Some(_) if keys().any(|key| key == "heat_template_version") => Some(Role::Template),
            Some(_) if keys().all(is_section) || keys().any(only_here) => Some(Role::Environment),
            _ => None,
        }
    }
}

/// A Jinja source such as `net.j2.yaml` is not YAML yet.
fn has_known_ending(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(stem, ending)| {
        ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending)) && !stem.ends_with(".j2")
    })
}
