//! Loads files as `openstack stack create` does, each once.

mod again;
mod ahead;
mod files;
mod parse;
mod registry;
mod settings;
mod submission;
mod template_file;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Deref;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use heatgen_hot::{Environment, Fault, Kind, Origin, Shape, Symbol, Value};
use heatgen_yaml::{Diagnostic, Source, Span};

pub use files::{Files, beside};
pub(crate) use files::{is_template_name, is_upload, is_url, tidy};
use parse::parse;
pub(crate) use registry::{Registry, Target};
pub(crate) use settings::Inputs;
pub use submission::{MASK, Submission};
pub(crate) use template_file::TemplateFile;
use template_file::Upload;
pub(crate) use template_file::json_size;

/// What `openstack stack create` is given.
#[derive(Clone, Debug, Default)]
pub struct Deployment {
    pub template: String,
    /// Later ones win.
    pub environments: Vec<String>,
    /// The names and values of `--parameter`.
    pub parameters: Vec<(String, String)>,
    /// What `OS::stack_name` gives, if that is known.
    pub stack_name: Option<String>,
}

impl Deployment {
    /// A template with one environment.
    pub fn of(template: &str, environment: &str) -> Self {
        Self {
            template: template.to_owned(),
            environments: vec![environment.to_owned()],
            ..Self::default()
        }
    }
}

/// How many templates may name one another in a row.
pub(crate) const MAX_CHAIN: usize = 32;

/// The files read so far. Share one between deployments of the same tree.
pub struct Library {
    files: Arc<dyn Files>,
    /// `None` for one that cannot be used.
    templates: Arc<BTreeMap<String, Option<Arc<TemplateFile>>>>,
    texts: Arc<BTreeMap<String, Option<Arc<str>>>>,
    /// Templates that were read side by side, and have not been asked for yet.
    read_ahead: BTreeMap<String, ahead::Read>,
    /// The templates being loaded, outermost first.
    loading: Vec<String>,
    /// Those at which a circle closes. Expanding one would only find the same fault again.
    recursive: BTreeSet<String>,
    /// What has gone wrong since [`Self::take_faults`].
    faults: Vec<Diagnostic>,
}

impl Library {
    pub fn new(files: impl Files + 'static) -> Self {
        Self::of(Arc::new(files))
    }

    fn of(files: Arc<dyn Files>) -> Self {
        let (templates, texts, read_ahead, loading, recursive, faults) = Default::default();
        Self { files, templates, texts, read_ahead, loading, recursive, faults }
    }

    pub(crate) fn take_faults(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.faults)
    }

    pub(crate) fn load(&mut self, deployment: &Deployment) -> Option<(Arc<TemplateFile>, Inputs)> {
        if !self.has_met(&tidy(&deployment.template)) {
            self.read_ahead(self.first_templates(deployment));
        }
        let file = self.template(&tidy(&deployment.template), None);
        let settings = Inputs::load(deployment, file.as_deref().map(Deref::deref), self);
        file.zip(settings)
    }

    /// The content of a file. Nothing is kept or reported.
    pub(crate) fn peek(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.read(path)
    }

    /// The templates read so far.
    pub(crate) fn templates(&self) -> impl Iterator<Item = &TemplateFile> {
        self.templates.values().filter_map(Option::as_deref)
    }

    /// The names that any of them declares.
    pub(crate) fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.templates().flat_map(|file| file.parameters.keys()).map(|name| &**name)
    }

    /// The template at `path`, which is named at `named_at` unless the user named it.
    pub(crate) fn template(
        &mut self,
        path: &str,
        named_at: Option<&Span>,
    ) -> Option<Arc<TemplateFile>> {
        if let Some(known) = self.templates.get(path) {
            return known.clone();
        }
        if let Some(fault) = self.recursion(path) {
            self.report(fault, named_at);
            self.recursive.insert(path.to_owned());
            return None;
        }
        self.loading.push(path.to_owned());
        let file = self.load_template(path, named_at).map(Arc::new);
        self.loading.pop();
        Arc::make_mut(&mut self.templates).insert(path.to_owned(), file.clone());
        file
    }

    pub(crate) fn is_recursive(&self, path: &str) -> bool {
        self.recursive.contains(path)
    }

    /// Whether a template has been asked for.
    pub(crate) fn has_met(&self, path: &str) -> bool {
        self.templates.contains_key(path)
    }

    /// The client loads every template that is named, so no condition can end a recursion.
    fn recursion(&self, path: &str) -> Option<Diagnostic> {
        let Some(start) = self.loading.iter().position(|outer| outer == path) else {
            let title = || format!("templates nest more than {MAX_CHAIN} deep");
            return (self.loading.len() > MAX_CHAIN).then(|| Fault::HeatLimit.titled(title()));
        };
        let circle = format!("break the circle: {} -> {path}", self.loading[start..].join(" -> "));
        Some(Fault::RecursiveTemplate.titled(format!("{path} includes itself")).help(circle))
    }

    fn load_template(&mut self, path: &str, named_at: Option<&Span>) -> Option<TemplateFile> {
        let (file, faults) = match (self.read_ahead.remove(path), self.files.parsed(path)) {
            (Some(read), _) => read,
            (None, Some(root)) => ahead::of_tree(Some(root), Vec::new()),
            (None, None) => ahead::of_text(path, self.text(path, named_at)?),
        };
        self.faults.extend(faults);
        let mut file = file?;
        for Upload { name, path, named_at, is_template } in &file.uploads {
            if *is_template {
                self.template(path, Some(named_at));
            } else {
                file.contents.insert(name.clone(), self.content(path, named_at));
            }
        }
        Some(file)
    }

    fn content(&mut self, path: &str, named_at: &Span) -> Value {
        if !self.texts.contains_key(path) {
            let as_text = |bytes| {
                String::from_utf8(bytes).unwrap_or_else(|e| BASE64_STANDARD.encode(e.as_bytes()))
            };
            let text = self.bytes(path, Some(named_at)).map(as_text);
            Arc::make_mut(&mut self.texts).insert(path.to_owned(), text.map(Arc::from));
        }
        let unread = || Kind::unknown(Symbol::Opaque(path.into()), Shape::Text);
        let kind = self.texts.get(path).cloned().flatten().map_or_else(unread, Kind::Text);
        Value::new(kind, Origin::File { at: named_at.clone(), path: path.into() })
    }

    pub(crate) fn environment(&mut self, path: &str) -> Option<Environment> {
        let source = Source::new(path, self.text(path, None)?);
        Some(Environment::read(parse(&source, &mut self.faults)?, &mut self.faults))
    }

    fn bytes(&mut self, path: &str, named_at: Option<&Span>) -> Option<Vec<u8>> {
        let missing = |why: &str| Fault::MissingFile.titled(format!("cannot read {path}: {why}"));
        let fault = match (!is_url(path)).then(|| self.files.read(path)) {
            Some(Ok(bytes)) => return Some(bytes),
            Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => {
                missing("there is no such file").help("a path starts at the file that names it")
            }
            Some(Err(error)) => missing(&error.to_string()),
            None => Fault::NotChecked
                .titled(format!("{path} is not checked"))
                .help("a URL is never fetched; name a local copy to have it checked"),
        };
        self.report(fault, named_at);
        None
    }

    fn text(&mut self, path: &str, named_at: Option<&Span>) -> Option<String> {
        let text = as_yaml_text(self.bytes(path, named_at)?);
        if text.is_none() {
            let fault = Fault::InvalidYaml.titled(format!("{path} is not UTF-8 text"));
            let start = Span::whole(&Source::new(path, ""));
            self.report(
                fault.help("save it as UTF-8, or name another file"),
                named_at.or(Some(&start)),
            );
        }
        text
    }

    fn report(&mut self, fault: Diagnostic, at: Option<&Span>) {
        self.faults.push(at.into_iter().fold(fault, |fault, span| fault.at(span, "")));
    }

    /// The size of each file that is sent when those at `paths` are.
    pub(crate) fn upload_sizes(&self, paths: Vec<String>) -> Vec<(&str, usize)> {
        self.uploaded(paths).into_iter().map(|(path, _, size)| (path, size)).collect()
    }

    /// The text of each file that is sent when those at `paths` are.
    pub(crate) fn uploaded_texts(&self, paths: Vec<String>) -> impl Iterator<Item = String> {
        self.uploaded(paths).into_iter().map(|(_, text, _)| text.to_owned())
    }

    /// The paths of the files that a template names.
    pub(crate) fn uploads_of(&self, path: &str) -> impl Iterator<Item = &str> {
        let file = self.templates.get(path).and_then(Option::as_ref);
        file.into_iter().flat_map(|file| &file.uploads).map(|upload| upload.path.as_str())
    }

    fn uploaded(&self, paths: Vec<String>) -> Vec<(&str, &str, usize)> {
        let mut paths = Vec::from_iter(paths.iter().map(String::as_str));
        let (mut seen, mut files) = (BTreeSet::new(), Vec::new());
        while let Some(path) = paths.pop() {
            if !seen.insert(path) {
                continue;
            }
            if let Some((path, Some(file))) = self.templates.get_key_value(path) {
                paths.extend(self.uploads_of(path));
                files.push((&**path, file.root.span.source().text(), file.size));
            } else if let Some((path, Some(text))) = self.texts.get_key_value(path) {
                files.push((path, text, text.len()));
            }
        }
        files
    }
}

fn as_yaml_text(bytes: Vec<u8>) -> Option<String> {
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

/// The template that `text` is, if it has no fault and needs no other file.
pub(crate) fn self_contained(name: &str, text: &str) -> Option<TemplateFile> {
    let (file, faults) = ahead::of_text(name, text.to_owned());
    file.filter(|it| it.uploads.is_empty() && !faults.iter().any(Diagnostic::is_error))
}
