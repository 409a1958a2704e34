//! One template, as far as its own text tells.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use heatgen_hot::{Template, Value};
use heatgen_yaml::{Diagnostic, Node, Resolved, Span};

use super::is_upload;
use crate::Property;

/// A template, with all that was loaded for it.
#[derive(Debug)]
pub(crate) struct TemplateFile {
    template: Template,
    /// Its parameters, as the properties of a resource.
    pub(crate) schema: Property,
    /// The result of each `get_file`, by the path as written.
    pub(crate) contents: BTreeMap<String, Value>,
    /// The templates and other files that it names.
    pub(super) uploads: Vec<Upload>,
    /// Its size in the request, which holds it as JSON.
    pub(crate) size: usize,
}

impl Deref for TemplateFile {
    type Target = Template;

    fn deref(&self) -> &Template {
        &self.template
    }
}

/// A file that the client sends along with the template that names it.
#[derive(Debug)]
pub(super) struct Upload {
    /// As written.
    pub(super) name: String,
    /// In the library.
    pub(super) path: String,
    pub(super) named_at: Span,
    pub(super) is_template: bool,
}

impl TemplateFile {
    /// Leaves `contents` empty, and so needs no other file.
    pub(super) fn read(root: Arc<Node>, faults: &mut Vec<Diagnostic>) -> Option<Self> {
        let template = Template::read(root, faults)?;
        let mut uploads = Vec::new();
        gather_uploads(&template.root, &mut uploads);
        let (schema, size) = (Property::of_template(&template), json_size(&template.root));
        Some(Self { template, schema, contents: BTreeMap::new(), uploads, size })
    }
}

fn gather_uploads(node: &Node, uploads: &mut Vec<Upload>) {
    for entry in node.as_map().unwrap_or_default() {
        match entry.value.text().filter(|_| !entry.value.is_null()) {
            Some(name) if is_upload(entry.name(), name) => {
                let (name, named_at) = (name.to_owned(), entry.value.span.clone());
                let path = super::beside(named_at.source().name(), &name);
                uploads.push(Upload { name, path, named_at, is_template: entry.name() == "type" });
            }
            _ => gather_uploads(&entry.value, uploads),
        }
    }
    node.as_list().unwrap_or_default().iter().for_each(|item| gather_uploads(item, uploads));
}

/// The least that a node takes as JSON.
pub(crate) fn json_size(node: &Node) -> usize {
    const QUOTES: usize = 2;
    match node.as_scalar() {
        Some(scalar) if scalar.resolve() == Resolved::Text => scalar.text().len() + QUOTES,
        Some(scalar) => scalar.text().len(),
        None => {
            // A separator takes two bytes, as the brackets do.
            let mut size = 0;
            node.for_each_part(|part| size += json_size(part) + 2);
            size.max(2)
        }
    }
}
