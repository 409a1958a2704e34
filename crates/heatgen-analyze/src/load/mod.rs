//! Loads files as `openstack stack create` does, each once.

mod files;
mod registry;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Deref;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use heatgen_hot::{Environment, Fault, Kind, Origin, Shape, Symbol, Template, Value};
use heatgen_yaml::{Diagnostic, Node, Source, Span};

pub use files::Files;
pub(crate) use files::{beside, is_template_name, is_url, tidy};
pub(crate) use registry::{Registry, Target};
pub(crate) use settings::Settings;

use crate::{Deployment, Property};

/// How many templates may name one another in a row.
pub(crate) const MAX_CHAIN: usize = 32;

/// A template, with all that was loaded for it.
#[derive(Debug)]
pub struct TemplateFile {
    template: Template,
    /// Its parameters, as the properties of a resource.
    pub(crate) schema: Property,
    /// The result of each `get_file`, by the path as written.
    pub(crate) contents: BTreeMap<String, Value>,
    /// The paths of the templates and other files that it names.
    pub(crate) uploads: Vec<String>,
    /// Its size in the request, which holds it as JSON.
    pub(crate) size: usize,
}

impl Deref for TemplateFile {
    type Target = Template;

    fn deref(&self) -> &Template {
        &self.template
    }
}

/// The files read so far. Share one between deployments of the same tree.
pub struct Library<'a> {
    files: &'a dyn Files,
    /// `None` for one that cannot be used.
    templates: BTreeMap<String, Option<Arc<TemplateFile>>>,
    texts: BTreeMap<String, Option<Arc<str>>>,
    /// The templates being loaded, outermost first.
    loading: Vec<String>,
    /// Those at which a circle closes. Expanding one would only find the same fault again.
    recursive: BTreeSet<String>,
    /// What has gone wrong since [`Self::take_faults`].
    faults: Vec<Diagnostic>,
}

impl<'a> Library<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let (templates, texts, loading, recursive, faults) = Default::default();
        Self { files, templates, texts, loading, recursive, faults }
    }

    pub(crate) fn take_faults(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.faults)
    }

    pub(crate) fn load(
        &mut self,
        deployment: &Deployment,
    ) -> Option<(Arc<TemplateFile>, Settings)> {
        let file = self.template(&tidy(&deployment.template), None);
        let settings = Settings::load(deployment, file.as_deref().map(Deref::deref), self);
        file.zip(settings)
    }

    /// The text of a file, if it has one. Nothing is kept or reported.
    pub(crate) fn peek(&self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.files.read(path).ok()?).into_owned())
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
        self.templates.insert(path.to_owned(), file.clone());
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
        // The client trims a template, so a block scalar at its end loses the newline.
        let source = Source::new(path, self.text(path, named_at)?.trim_end());
        let root = self.parse(&source)?;
        self.faults.extend(strict_json_fault(&source));
        let template = Template::read(root, &mut self.faults)?;
        let (mut contents, mut uploads) = (BTreeMap::new(), Vec::new());
        for_each_file_name(&template.root, &mut |key, name, node| {
            let upload = beside(path, name);
            if key == "type" {
                self.template(&upload, Some(&node.span));
            } else {
                contents.insert(name.to_owned(), self.content(&upload, node));
            }
            uploads.push(upload);
        });
        let (schema, size) = (Property::of_template(&template), json_size(&template.root));
        Some(TemplateFile { template, schema, contents, uploads, size })
    }

    fn content(&mut self, path: &str, named_by: &Node) -> Value {
        if !self.texts.contains_key(path) {
            let as_text = |bytes| {
                String::from_utf8(bytes).unwrap_or_else(|e| BASE64_STANDARD.encode(e.as_bytes()))
            };
            let text = self.bytes(path, Some(&named_by.span)).map(as_text);
            self.texts.insert(path.to_owned(), text.map(Arc::from));
        }
        let unread = || Kind::unknown(Symbol::Opaque(path.into()), Shape::Text);
        let kind = self.texts.get(path).cloned().flatten().map_or_else(unread, Kind::Text);
        Value::new(kind, Origin::File { at: named_by.span.clone(), path: path.into() })
    }

    pub(crate) fn environment(&mut self, path: &str) -> Option<Environment> {
        let source = Source::new(path, self.text(path, None)?);
        let root = self.parse(&source)?;
        Some(Environment::read(root, &mut self.faults))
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
        let text =
            String::from_utf8(self.bytes(path, named_at)?).ok().filter(|t| !t.contains('\0'));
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

    fn parse(&mut self, source: &Arc<Source>) -> Option<Node> {
        let refuse = |fault: Diagnostic| self.faults.push(fault.code(Fault::InvalidYaml.name()));
        let document = heatgen_yaml::read(source).map_err(refuse).ok()?;
        self.faults.extend(document.duplicates.iter().map(|twice| {
            Fault::DuplicateKey
                .titled(format!("`{}` is written twice", twice.key))
                .at(&twice.second, "this one wins")
                .also(&twice.first, "this one is lost")
                .help("remove or rename one")
        }));
        Some(document.root)
    }

    fn report(&mut self, fault: Diagnostic, at: Option<&Span>) {
        self.faults.push(at.into_iter().fold(fault, |fault, span| fault.at(span, "")));
    }

    /// The size of each file that is sent when those at `paths` are.
    pub(crate) fn upload_sizes(&self, mut paths: Vec<String>) -> Vec<(String, usize)> {
        let (mut seen, mut sizes) = (BTreeSet::new(), Vec::new());
        while let Some(path) = paths.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            if let Some(Some(file)) = self.templates.get(&path) {
                paths.extend(file.uploads.iter().cloned());
                sizes.push((path, file.size));
            } else if let Some(Some(text)) = self.texts.get(&path) {
                sizes.push((path, text.len()));
            }
        }
        sizes
    }
}

/// The client uploads what any `get_file` or `type` names, wherever in the template it stands.
fn for_each_file_name(node: &Node, visit: &mut impl FnMut(&str, &str, &Node)) {
    for entry in node.as_map().unwrap_or_default() {
        match (entry.name(), entry.value.text().filter(|_| !entry.value.is_null())) {
            (key @ "get_file", Some(name)) => visit(key, name, &entry.value),
            (key @ "type", Some(name)) if is_template_name(name) => visit(key, name, &entry.value),
            _ => for_each_file_name(&entry.value, visit),
        }
    }
    node.as_list().unwrap_or_default().iter().for_each(|item| for_each_file_name(item, visit));
}

/// The client reads a template that starts with `{` as JSON, and not as YAML.
fn strict_json_fault(source: &Arc<Source>) -> Option<Diagnostic> {
    let text = Some(source.text()).filter(|text| text.trim_start().starts_with('{'))?;
    let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
    let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let fault = Fault::InvalidYaml
        .titled("a template that starts with `{` must be strict JSON")
        .at(&Span::new(source, at..at + 1), error.to_string());
    Some(fault)
}

/// The least that a node takes as JSON.
pub(crate) fn json_size(node: &Node) -> usize {
    let items = node.as_list().unwrap_or_default().iter();
    let entries = node.as_map().unwrap_or_default().iter().flat_map(|e| [&e.key, &e.value]);
    let is_quoted = node.as_scalar().is_none_or(|s| s.resolve() == heatgen_yaml::Resolved::Text);
    let own = node.text().map_or(0, str::len) + if is_quoted { 2 } else { 0 };
    own + items.chain(entries).map(|part| json_size(part) + 2).sum::<usize>().saturating_sub(2)
}
