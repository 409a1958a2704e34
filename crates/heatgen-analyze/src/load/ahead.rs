//! Reads templates side by side, since that is half of a check. Their faults are told only once each
//! is asked for, so the findings do not depend on which thread read them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use heatgen_hot::side_by_side;
use heatgen_yaml::{Diagnostic, Node, Source};

use super::parse::parse_template;
use super::{
    Deployment, Library, TemplateFile, as_yaml_text, beside, is_template_name, is_url, tidy,
};

pub(super) type Read = (Option<TemplateFile>, Vec<Diagnostic>);

pub(super) fn of_text(path: &str, text: String) -> Read {
    let mut faults = Vec::new();
    of_tree(parse_template(path, text, &mut faults).map(Arc::new), faults)
}

pub(super) fn of_tree(root: Option<Arc<Node>>, mut faults: Vec<Diagnostic>) -> Read {
    (root.and_then(|root| TemplateFile::read(root, &mut faults)), faults)
}

/// Most twins have read nothing more, and then this costs nothing.
fn take_over<T: Clone>(own: &mut Arc<BTreeMap<String, T>>, other: Arc<BTreeMap<String, T>>) {
    if !Arc::ptr_eq(own, &other) {
        Arc::make_mut(own).append(&mut Arc::unwrap_or_clone(other));
    }
}

enum Unread {
    Text(String),
    Tree(Arc<Node>),
}

impl Library {
    /// The root, and those that the registries name outright.
    pub(super) fn first_templates(&self, deployment: &Deployment) -> Vec<String> {
        let registered = |path: &String| {
            let path = tidy(path);
            let root = heatgen_yaml::read(&Source::new(&*path, self.readable(&path)?)).ok()?.root;
            let names =
                root.get("resource_registry")?.as_map()?.iter().filter_map(|it| it.value.text());
            Some(Vec::from_iter(
                names.filter(|it| is_template_name(it)).map(|it| beside(&path, it)),
            ))
        };
        let registered = deployment.environments.iter().filter_map(registered).flatten();
        [tidy(&deployment.template)].into_iter().chain(registered).collect()
    }

    pub(crate) fn read_ahead(&mut self, paths: impl IntoIterator<Item = String>) {
        let is_new = |path: &String| !self.has_met(path) && !self.read_ahead.contains_key(path);
        let unread = |path: String| {
            let tree = self.files.parsed(&path).map(Unread::Tree);
            Some((tree.or_else(|| self.readable(&path).map(Unread::Text))?, path))
        };
        let mut all = Vec::from_iter(paths.into_iter().filter(is_new).filter_map(unread));
        all.sort_by_key(|(unread, _)| match unread {
            Unread::Text(text) => Reverse(text.len()),
            Unread::Tree(root) => Reverse(root.span.source().text().len()),
        });
        self.read_ahead.extend(side_by_side(all, |(), (unread, path)| match unread {
            Unread::Text(text) => (path.clone(), of_text(&path, text)),
            Unread::Tree(root) => (path, of_tree(Some(root), Vec::new())),
        }));
    }

    /// A library for another thread, which has all that this one has read.
    pub(crate) fn twin(&self) -> Self {
        let (templates, texts) = (self.templates.clone(), self.texts.clone());
        Self { templates, texts, recursive: self.recursive.clone(), ..Self::of(self.files.clone()) }
    }

    /// Takes over what a twin has read since.
    pub(crate) fn adopt(&mut self, twin: Self) {
        take_over(&mut self.templates, twin.templates);
        take_over(&mut self.texts, twin.texts);
        self.recursive.extend(twin.recursive);
    }

    fn readable(&self, path: &str) -> Option<String> {
        as_yaml_text(self.files.read(Some(path).filter(|it| !is_url(it))?).ok()?)
    }
}
