//! Works out what a heap of files is: rendered trees, lone templates, lone environments.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_hot::{Environment, Fault};
use heatgen_yaml::{Diagnostic, Document, Entry, Source, Span};

use super::{Checker, Expectations};
use crate::Deployment;
use crate::load::{Registry, beside, tidy};

const ENDINGS: [&str; 5] = ["yaml", "yml", "json", "template", "hot"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Template,
    Environment,
    /// It cannot be read, so nothing shows whether it is for Heat.
    Unknown,
}

impl Checker<'_> {
    /// Checks files that the user `named`, and those of the files `found` in a folder that are meant
    /// for Heat. A file in `env/` beside a `top.yaml` is a profile of it. Tells how many were checked.
    pub fn files(&mut self, named: &[String], found: &[String]) -> usize {
        let mut trees = BTreeMap::<_, Vec<_>>::new();
        let (mut templates, mut environments) = (BTreeSet::new(), BTreeSet::new());
        let found = found.iter().filter(|path| has_known_ending(path)).map(|path| (path, None));
        let named = named.iter().map(|path| (path, Some(Role::Template)));
        let (mut count, mut tops) = (0, BTreeMap::new());
        for (path, otherwise) in named.chain(found) {
            let path = tidy(path);
            let top = self.top_of(&path, &mut tops);
            let by_place = top.as_ref().map(|_| Role::Environment).or(otherwise);
            let role = self.role(&path);
            match (role.filter(|it| *it != Role::Unknown).or(by_place).or(role), top) {
                (Some(Role::Unknown), _) => self.findings.add(self.unread(&path)),
                (Some(Role::Template), _) => drop(templates.insert(path)),
                (Some(Role::Environment), Some(top)) => trees.entry(top).or_default().push(path),
                (Some(Role::Environment), None) => drop(environments.insert(path)),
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
        let top =
            Some(beside(path, "../top.yaml")).filter(|_| path.rsplit('/').nth(1) == Some("env"))?;
        let is_top =
            known.entry(top.clone()).or_insert_with(|| self.role(&top) == Some(Role::Template));
        is_top.then_some(top)
    }

    /// A template is known by its text, so that one with broken YAML is still reported.
    fn role(&self, path: &str) -> Option<Role> {
        let Ok(content) = self.library.peek(path) else { return Some(Role::Unknown) };
        // In UTF-16 every other byte of plain text is zero.
        let mut text = String::from_utf8_lossy(&content);
        if !text.is_ascii() || content.contains(&0) {
            text = text.replace(['\0', '\u{feff}', '\u{fffd}'], "").into();
        }
        let has_key = |keys: &[&str]| {
            text.lines().any(|line| {
                let unquoted = line.trim_start_matches([' ', '\t', '{']).strip_prefix(['"', '\'']);
                keys.iter().any(|key| unquoted.unwrap_or(line).starts_with(key))
            })
        };
        if has_key(&["heat_template_version", "HeatTemplateFormatVersion"]) {
            return Some(Role::Template);
        } else if has_key(&["resource_registry:", "parameter_defaults:"]) {
            return Some(Role::Environment);
        } else if content.contains(&0) {
            return Some(Role::Unknown);
        } else if !Environment::SECTIONS.iter().any(|section| text.contains(section)) {
            return None;
        }
        let Ok(Document { root, .. }) = heatgen_yaml::read(&Source::new(path, &*text)) else {
            return text
                .trim_start_matches(['-', '\n'])
                .starts_with("parameters:")
                .then_some(Role::Environment);
        };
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
