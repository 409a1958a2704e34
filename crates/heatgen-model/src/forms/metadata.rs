//! A server's Nova metadata, and the Kubernetes labels in it.

use heatgen_yaml::{Data, Diagnostic, Node, Resolved};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value as Json;

use crate::problems::{At, Problems, mistake};
use crate::reading::keys::{Field, fields};
use crate::reading::{Domain, Form, scalar};

const LABELS: &str = "labels";

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Metadata {
    /// Every entry but the labels.
    #[serde(flatten)]
    pub other: IndexMap<String, Json>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub labels: IndexMap<String, String>,
}

pub(crate) fn metadata() -> Form<Metadata> {
    Form::in_parts(Domain::Map(Domain::Any.into()), |node, problems| {
        let (before, mut metadata) = (problems.errors(), Metadata::default());
        MetadataEdits::read(node, problems).apply(&mut metadata);
        (problems.errors() == before).then_some(metadata)
    })
}

pub(crate) fn labels() -> Form<LabelEdits> {
    Form::in_parts(Domain::Map(Domain::Any.into()), |node, problems| {
        Some(read_labels(node, problems))
    })
}

/// Entries to set, or with `None` to remove.
type Edits<T> = Vec<(At<String>, Option<T>)>;

fn apply<T: Clone>(edits: &Edits<T>, entries: &mut IndexMap<String, T>) {
    for (key, value) in edits {
        match value {
            Some(value) => entries.insert(key.value.clone(), value.clone()),
            None => entries.shift_remove(&key.value),
        };
    }
}

pub(crate) type LabelEdits = Edits<String>;

fn key_of(field: &Field<'_>) -> At<String> {
    At::new(field.key.to_owned(), field.span)
}

fn read_labels(node: &Node, problems: &mut Problems) -> LabelEdits {
    let fields = fields(node, problems);
    let edit = |field| Ok((label_key(field)?, label_value(field.value)?));
    fields.iter().filter_map(|field| problems.take(edit(field))).collect()
}

#[derive(Clone, Debug, Default)]
pub(crate) struct MetadataEdits {
    pub(crate) labels: LabelEdits,
    pub(crate) other: Edits<Json>,
}

impl MetadataEdits {
    pub(crate) fn of_labels(labels: LabelEdits) -> Self {
        Self { labels, other: Vec::new() }
    }

    pub(crate) fn read(node: &Node, problems: &mut Problems) -> Self {
        let mut edits = Self::default();
        for field in fields(node, problems) {
            if field.key == LABELS {
                edits.labels = read_labels(field.value, problems);
            } else if let Some(key) = problems.take(metadata_key(&field)) {
                edits.other.push((key, metadata_value(field.value)));
            }
        }
        edits
    }

    pub(crate) fn apply(&self, metadata: &mut Metadata) {
        apply(&self.labels, &mut metadata.labels);
        apply(&self.other, &mut metadata.other);
    }
}

fn metadata_key(field: &Field<'_>) -> Result<At<String>, Diagnostic> {
    let allowed = |it: char| it.is_ascii_alphanumeric() || " -_:.".contains(it);
    if (1..=255).contains(&field.key.len()) && field.key.chars().all(allowed) {
        return Ok(key_of(field));
    }
    let title = format!("Nova refuses the metadata key `{}`", field.key);
    Err(mistake(field.span, title, "use 1 to 255 letters, digits, spaces and `-_:.`"))
}

/// Nova stores text, so a scalar keeps its spelling unless its typed form spells the same.
fn metadata_value(node: &Node) -> Option<Json> {
    let value = node.to_json();
    match &node.data {
        Data::Scalar(scalar) if matches!(scalar.resolve(), Resolved::Null) => None,
        Data::Scalar(scalar) if value.to_string().as_str() != scalar.text() => {
            Some(scalar.text().into())
        }
        _ => Some(value),
    }
}

const LABEL_NAME_RULE: &str =
    "use up to 63 letters, digits and `-_.`, with a letter or digit at each end";

pub(super) fn is_label_name(name: &str) -> bool {
    let is_edge = |it: char| it.is_ascii_alphanumeric();
    name.len() <= 63
        && name.starts_with(is_edge)
        && name.ends_with(is_edge)
        && name.chars().all(|it| is_edge(it) || "-_.".contains(it))
}

fn is_dns_subdomain(name: &str) -> bool {
    let is_part = |part: &str| {
        is_label_name(part) && !part.contains(|it: char| it == '_' || it.is_ascii_uppercase())
    };
    name.len() <= 253 && name.split('.').all(is_part)
}

/// The way out, if Kubernetes would refuse it.
pub(super) fn label_key_flaw(key: &str) -> Option<&'static str> {
    match key.split_once('/') {
        Some((prefix, _)) if !is_dns_subdomain(prefix) => {
            Some("before the `/` comes a DNS name in lower case, such as `example.com`")
        }
        parts if is_label_name(parts.map_or(key, |(_, name)| name)) => None,
        _ if key.contains([':', '=']) => Some("write `name: value`, with a space after the colon"),
        _ => Some(LABEL_NAME_RULE),
    }
}

fn label_key(field: &Field<'_>) -> Result<At<String>, Diagnostic> {
    let Some(way_out) = label_key_flaw(field.key) else { return Ok(key_of(field)) };
    Err(mistake(field.span, format!("`{}` is not a Kubernetes label name", field.key), way_out))
}

fn label_value(node: &Node) -> Result<Option<String>, Diagnostic> {
    const GIVE_ONE: &str =
        "write a value such as `enabled`, `\"\"` for an empty one, or `null` to remove it";
    let refuse = |title: &str, way_out| Err(mistake(&node.span, title, way_out));
    match scalar::text(node)? {
        "" if node.is_null() && node.text() == Some("") => {
            refuse("this label has no value", GIVE_ONE)
        }
        _ if node.is_null() => Ok(None),
        value if value.is_empty() || is_label_name(value) => Ok(Some(value.to_owned())),
        value => refuse(&format!("`{value}` is not a Kubernetes label value"), LABEL_NAME_RULE),
    }
}
