//! A YAML tree that knows where each part was written.

use std::sync::Arc;

use serde_json::Value as Json;

use crate::{Resolved, Scalar, Span};

/// A value and its place. The span of a block collection is that of its first key or item.
#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub enum Data {
    Scalar(Scalar),
    List(Vec<Node>),
    /// Keys are scalars, and each occurs once.
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Node,
    pub value: Node,
}

impl Entry {
    /// The key as typed.
    pub fn name(&self) -> &str {
        self.key.text().unwrap_or_default()
    }

    /// The key once it has passed through JSON: `on` becomes `true`.
    pub fn json_key(&self) -> Arc<str> {
        self.key.as_scalar().map(Scalar::key).unwrap_or_default()
    }
}

impl Node {
    pub fn is_null(&self) -> bool {
        self.as_scalar().is_some_and(|scalar| scalar.resolve() == Resolved::Null)
    }

    pub fn as_scalar(&self) -> Option<&Scalar> {
        match &self.data {
            Data::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.data {
            Data::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.data {
            Data::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// Calls `visit` for each item of a list, or each key and value of a map.
    pub fn for_each_part<'a>(&'a self, mut visit: impl FnMut(&'a Self)) {
        match &self.data {
            Data::Scalar(_) => {}
            Data::List(items) => items.iter().for_each(visit),
            Data::Map(entries) => entries.iter().for_each(|Entry { key, value }| {
                visit(key);
                visit(value);
            }),
        }
    }

    /// The text of a scalar of any type, as typed.
    pub fn text(&self) -> Option<&str> {
        self.as_scalar().map(Scalar::text)
    }

    /// The entry of a map with this key.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.as_map()?.iter().find(|entry| entry.name() == key)
    }

    /// The value of a map under this key.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The value as PyYAML would read it. A float that JSON cannot hold becomes null.
    pub fn to_json(&self) -> Json {
        match &self.data {
            Data::Scalar(scalar) => match scalar.resolve() {
                Resolved::Null => Json::Null,
                Resolved::Bool(value) => value.into(),
                Resolved::Int(value) => value.into(),
                Resolved::Float(value) => value.into(),
                Resolved::Text => scalar.text().into(),
            },
            Data::List(items) => items.iter().map(Self::to_json).collect(),
            Data::Map(entries) => {
                entries.iter().map(|it| (it.json_key().to_string(), it.value.to_json())).collect()
            }
        }
    }
}
