//! A whole template, and its layout as text.

use std::collections::BTreeSet;
use std::sync::Arc;

use heatgen_yaml::{Node, Source, Tree, Writer, locate};

use super::{Condition, Expr, Param, Parameter, Resource, ResourceRef};

const VERSION: &str = "queens";

#[derive(Debug)]
struct Declaration {
    heading: Option<String>,
    comment: Option<String>,
    name: Arc<str>,
    body: Tree,
}

#[derive(Debug, Default)]
pub struct Template {
    description: String,
    parameters: Vec<Declaration>,
    conditions: Vec<Declaration>,
    resources: Vec<Declaration>,
    outputs: Vec<Declaration>,
    next_heading: Option<String>,
    next_comment: Option<String>,
}

impl Template {
    pub fn describe(&mut self, description: impl Into<String>) {
        self.description = description.into();
    }

    /// Starts a group at the next declaration.
    pub fn heading(&mut self, text: impl Into<String>) {
        self.next_heading = Some(text.into());
    }

    /// Puts a comment right above the next declaration.
    pub fn comment(&mut self, text: impl Into<String>) {
        self.next_comment = Some(text.into());
    }

    pub fn parameter(&mut self, name: &str, parameter: Parameter) -> Param {
        let declaration = self.declaration(name, parameter.into_tree());
        self.parameters.push(declaration);
        Param(name.into())
    }

    pub fn condition(&mut self, name: &str, test: Expr) -> Condition {
        let declaration = self.declaration(name, test.0);
        self.conditions.push(declaration);
        Condition(name.into())
    }

    pub fn resource(&mut self, name: &str, resource: Resource) -> ResourceRef {
        let declaration = self.declaration(name, resource.into_tree());
        self.resources.push(declaration);
        ResourceRef(name.into())
    }

    pub fn output(&mut self, name: &str, description: &str, value: impl Into<Expr>) {
        self.output_if(None, name, description, value);
    }

    /// An output that is null unless `condition` holds.
    pub fn output_if(
        &mut self,
        condition: Option<&Condition>,
        name: &str,
        description: &str,
        value: impl Into<Expr>,
    ) {
        let mut body = vec![("description", Expr::from(description))];
        body.extend(condition.map(|condition| ("condition", condition.into())));
        body.push(("value", value.into()));
        let declaration = self.declaration(name, Expr::map(body).0);
        self.outputs.push(declaration);
    }

    /// Puts `comment` above each parameter that nothing declared so far reads.
    pub fn comment_unread_parameters(&mut self, comment: &str) {
        let mut read = BTreeSet::new();
        for declaration in self.conditions.iter().chain(&self.resources).chain(&self.outputs) {
            collect_read_parameters(&declaration.body, &mut read);
        }
        for parameter in &mut self.parameters {
            if !read.contains(&*parameter.name) {
                parameter.comment = Some(comment.to_owned());
            }
        }
    }

    /// Names declared twice. Heat keeps parameters and resources in one namespace.
    pub fn clashes(&self) -> Vec<&str> {
        let namespaces: [&[&Vec<Declaration>]; 3] =
            [&[&self.parameters, &self.resources], &[&self.conditions], &[&self.outputs]];
        let mut clashes = Vec::new();
        for sections in namespaces {
            let mut seen = BTreeSet::new();
            let names = sections.iter().copied().flatten().map(|declared| &*declared.name);
            clashes.extend(names.filter(|name| !seen.insert(*name)));
        }
        clashes
    }

    /// The root of the template as written. Its source has the text, under the name `path`.
    pub fn into_yaml(self, path: &str, header: &str, writer: &mut Writer) -> Node {
        writer.comment(header);
        let mut root = vec![
            ("heat_template_version", Tree::from(VERSION)),
            ("description", self.description.into()),
        ];
        for (key, value) in &root {
            writer.empty_line();
            writer.top(key, value);
        }
        let sections = [
            ("parameters", self.parameters),
            ("conditions", self.conditions),
            ("resources", self.resources),
            ("outputs", self.outputs),
        ];
        for (name, mut entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
            // All else is written on one line, if it fits.
            let is_dense = name != "resources";
            for entry in entries.iter_mut().filter(|_| is_dense) {
                entry.body = std::mem::replace(&mut entry.body, Tree::Null).inline();
            }
            write_section(writer, name, &entries, is_dense);
            root.push((name, Tree::map(entries.into_iter().map(|it| (it.name, it.body)))));
        }
        locate(Tree::map(root), &Source::new(path, super::finish(writer)))
    }

    fn declaration(&mut self, name: &str, body: Tree) -> Declaration {
        let (heading, comment) = (self.next_heading.take(), self.next_comment.take());
        Declaration { heading, comment, name: name.into(), body }
    }
}

fn write_section(writer: &mut Writer, name: &'static str, entries: &[Declaration], is_dense: bool) {
    writer.empty_line();
    writer.section(name);
    for (position, entry) in entries.iter().enumerate() {
        if position > 0 && (!is_dense || entry.heading.is_some()) {
            writer.empty_line();
        }
        if let Some(heading) = &entry.heading {
            writer.comment(&format!("{:-<76}", format!("--- {heading} ")));
        }
        if let Some(comment) = &entry.comment {
            writer.comment(comment);
        }
        writer.entry(&entry.name, &entry.body);
    }
}

fn collect_read_parameters<'a>(tree: &'a Tree, read: &mut BTreeSet<&'a str>) {
    match tree {
        Tree::Map(entries) => match entries.as_slice() {
            [(function, Tree::Text(name))] if &**function == "get_param" => {
                read.insert(name);
            }
            [(function, Tree::List(path))] if &**function == "get_param" => {
                if let Some(Tree::Text(name)) = path.first() {
                    read.insert(name);
                }
                path.iter().for_each(|step| collect_read_parameters(step, read));
            }
            _ => entries.iter().for_each(|(_, value)| collect_read_parameters(value, read)),
        },
        Tree::List(items) => items.iter().for_each(|item| collect_read_parameters(item, read)),
        Tree::Inline(tree) => collect_read_parameters(tree, read),
        Tree::Null | Tree::Bool(_) | Tree::Number(_) | Tree::Text(_) => {}
    }
}
