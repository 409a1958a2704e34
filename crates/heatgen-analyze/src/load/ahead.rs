//! Work on a second thread. Reading templates is half of a check. Their faults are told only once
//! each is asked for, so the findings do not depend on which thread read them.

use std::sync::{Arc, Mutex};
use std::thread;

use heatgen_yaml::{Diagnostic, Node, Source};

use super::parse::parse_template;
use super::{
    Deployment, Library, TemplateFile, as_yaml_text, beside, is_template_name, is_url, tidy,
};

/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;

pub(super) type Read = (Option<TemplateFile>, Vec<Diagnostic>);

pub(super) fn of_text(path: &str, text: String) -> Read {
    let mut faults = Vec::new();
    of_tree(parse_template(path, text, &mut faults).map(Arc::new), faults)
}

pub(super) fn of_tree(root: Option<Arc<Node>>, mut faults: Vec<Diagnostic>) -> Read {
    (root.and_then(|root| TemplateFile::read(root, &mut faults)), faults)
}

/// Runs `theirs` on another thread if there is one to be had, and else after `ours`.
pub(crate) fn side_by_side<A, B: Send>(
    ours: impl FnOnce() -> A,
    theirs: impl Fn() -> B + Sync,
) -> (A, B) {
    thread::scope(|scope| {
        let helper = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &theirs);
        let result = ours();
        (result, helper.ok().and_then(|it| it.join().ok()).unwrap_or_else(&theirs))
    })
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
        let is_new = |path: &String| {
            !self.has_met(path)
                && !self.read_ahead.contains_key(path)
                && self.files.parsed(path).is_none()
        };
        let texts =
            paths.into_iter().filter(is_new).filter_map(|path| Some((self.readable(&path)?, path)));
        let mut texts = Vec::from_iter(texts);
        if texts.len() < 2 {
            return;
        }
        // The longest first, so that both end at about the same time.
        texts.sort_by_key(|(text, _)| text.len());
        let texts = Mutex::new(texts);
        let work = || {
            let next = std::iter::from_fn(|| texts.lock().ok()?.pop());
            Vec::from_iter(next.map(|(text, path)| (path.clone(), of_text(&path, text))))
        };
        let (ours, theirs) = side_by_side(work, work);
        self.read_ahead.extend(ours.into_iter().chain(theirs));
    }

    /// A library for another thread, which has all that this one has read.
    pub(crate) fn twin(&self) -> Self {
        let (templates, texts) = (self.templates.clone(), self.texts.clone());
        Self { templates, texts, recursive: self.recursive.clone(), ..Self::of(self.files.clone()) }
    }

    /// Takes over what a twin has read since.
    pub(crate) fn adopt(&mut self, twin: Self) {
        self.templates.extend(twin.templates);
        self.texts.extend(twin.texts);
        self.recursive.extend(twin.recursive);
    }

    fn readable(&self, path: &str) -> Option<String> {
        as_yaml_text(self.files.read(Some(path).filter(|it| !is_url(it))?).ok()?)
    }
}
