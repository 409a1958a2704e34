//! Matches the nested keys of a file against the dotted keys that it may hold.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use derive_more::Deref;
use heatgen_yaml::{Data, Diagnostic, Entry, Node, Source, Span};

use crate::Problems;
use crate::problems::{repeated, too_many, unknown};

/// The largest profile or `heatgen.yaml`.
const MOST_BYTES: usize = 1 << 20;
/// How many keys one of their maps may have.
const MOST_KEYS: usize = 1000;

/// Reads a file's YAML. A repeated key is an error, since one of its values would be lost.
pub(crate) fn read_document(source: &Arc<Source>, problems: &mut Problems) -> Option<Node> {
    if source.text().len() > MOST_BYTES {
        let title = format!("{} is larger than {} MiB", source.name(), MOST_BYTES >> 20);
        problems.report(Diagnostic::error(title).help("check that this is the right file"));
        return None;
    }
    let document = problems.take(heatgen_yaml::read(source))?;
    problems.extend(document.duplicates.iter().map(|it| repeated(&it.key, &it.first, &it.second)));
    Some(document.root)
}

/// One `key: value` of a map.
pub(crate) struct Field<'a> {
    pub(crate) key: &'a str,
    pub(crate) span: &'a Span,
    pub(crate) value: &'a Node,
}

/// The fields of a map. A key with nothing under it counts as an empty map.
pub(crate) fn fields<'a>(node: &'a Node, problems: &mut Problems) -> Vec<Field<'a>> {
    let field = |it: &'a Entry| Field { key: it.name(), span: &it.key.span, value: &it.value };
    match &node.data {
        Data::Map(entries) if entries.len() > MOST_KEYS => {
            problems.report(too_many("keys", MOST_KEYS, &entries[MOST_KEYS].key.span));
            Vec::new()
        }
        Data::Map(entries) => entries.iter().map(field).collect(),
        _ if node.is_null() => Vec::new(),
        _ => {
            let way_out = "write `key: value` on each line, with a space after the colon";
            problems.report(no_map("expected keys and values", node).help(way_out));
            Vec::new()
        }
    }
}

/// Dotted keys, each with what it stands for.
#[derive(Debug, Deref)]
pub(crate) struct Keys<T>(pub(crate) BTreeMap<String, T>);

pub(crate) enum Visit<'k, 'a, T> {
    Known(&'k T, Field<'a>),
    /// A key that is not among ours, under the section with the dotted path `parent`.
    Unknown {
        parent: String,
        field: Field<'a>,
    },
}

impl<T> Keys<T> {
    /// Every key under `node`, in file order. Letter case makes no difference.
    pub(crate) fn visit<'a>(
        &self,
        node: &'a Node,
        problems: &mut Problems,
    ) -> Vec<Visit<'_, 'a, T>> {
        let mut visits = Vec::new();
        self.visit_section("", node, &mut visits, problems);
        visits
    }

    fn visit_section<'k, 'a>(
        &'k self,
        parent: &str,
        node: &'a Node,
        visits: &mut Vec<Visit<'k, 'a, T>>,
        problems: &mut Problems,
    ) {
        if !parent.is_empty() && !node.is_null() && !matches!(node.data, Data::Map(_)) {
            let error = no_map(&format!("`{parent}` takes keys, not a value"), node);
            let keys = self.children(parent).join(", ");
            return problems
                .report(error.help(format!("put `key: value` under it; the keys are: {keys}")));
        }
        for field in fields(node, problems) {
            let path = join(parent, &field.key.to_lowercase());
            if let Some(meaning) = self.0.get(&path) {
                visits.push(Visit::Known(meaning, field));
            } else if self.is_section(&path) {
                self.visit_section(&path, field.value, visits, problems);
            } else {
                visits.push(self.deepest_unknown(parent, field));
            }
        }
    }

    /// Of a key written with dots, blames the first part that is wrong.
    fn deepest_unknown<'a>(&self, parent: &str, mut field: Field<'a>) -> Visit<'_, 'a, T> {
        let mut parent = parent.to_owned();
        while let Some((first, rest)) = field.key.split_once('.') {
            let path = join(&parent, &first.to_lowercase());
            if !self.is_section(&path) {
                field.key = if self.0.contains_key(&path) { field.key } else { first };
                break;
            }
            (parent, field.key) = (path, rest);
        }
        Visit::Unknown { parent, field }
    }

    pub(crate) fn unknown(&self, what: &str, parent: &str, field: &Field<'_>) -> Diagnostic {
        let error = unknown(what, field.key, field.span, self.children(parent));
        let suffix = format!(".{}", field.key);
        let mut elsewhere = self.0.keys().filter(|key| key.ends_with(&suffix) || *key == field.key);
        match elsewhere.next() {
            Some(key) => error.help(format!("check the indentation: there is a key `{key}`")),
            None => error,
        }
    }

    fn is_section(&self, path: &str) -> bool {
        self.below(path).next().is_some()
    }

    fn children(&self, section: &str) -> Vec<&str> {
        let mut names: Vec<_> = self.below(section).filter_map(|it| it.split('.').next()).collect();
        names.dedup();
        names
    }

    fn below(&self, section: &str) -> impl Iterator<Item = &str> + use<'_, T> {
        let prefix = join(section, "");
        let from = self.0.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        from.map_while(move |(key, _)| key.strip_prefix(&prefix))
    }
}

fn no_map(title: &str, node: &Node) -> Diagnostic {
    Diagnostic::error(title).at(&node.span, "this is not a map")
}

fn join(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.to_owned() } else { format!("{parent}.{key}") }
}
