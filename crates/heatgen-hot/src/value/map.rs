//! Maps that remember where their keys were written.

use std::sync::Arc;

use heatgen_yaml::Span;

use super::Value;
use crate::ByName;

/// A map in the order written. Keys are text, as they are once a template has passed through JSON.
#[derive(Clone, Debug, Default)]
pub struct Map(ByName<(Option<Span>, Value)>);

impl Map {
    pub fn with_capacity(entries: usize) -> Self {
        Self(ByName::with_capacity_and_hasher(entries, Default::default()))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).map(|(_, value)| value)
    }

    /// Where the key was written, or failing that its value.
    pub fn key_span(&self, key: &str) -> Option<&Span> {
        self.0.get(key).and_then(|(span, value)| span.as_ref().or(value.span()))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|key| &**key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, (_, value))| (&**key, value))
    }

    /// Each entry with all that [`Self::insert_at`] needs to copy it.
    pub fn entries(&self) -> impl Iterator<Item = (&Arc<str>, &Option<Span>, &Value)> {
        self.0.iter().map(|(key, (span, value))| (key, span, value))
    }

    pub fn insert_at(&mut self, key: Arc<str>, span: Option<Span>, value: Value) {
        self.0.insert(key, (span, value));
    }

    /// Adds the entries of `other`, which win.
    pub fn overlay(&mut self, other: &Self) {
        self.0.extend(other.0.iter().map(|(key, entry)| (key.clone(), entry.clone())));
    }

    #[must_use]
    pub fn map_values(&self, mut change: impl FnMut(&str, &Value) -> Value) -> Self {
        let mut changed = self.clone();
        for (key, (_, value)) in &mut changed.0 {
            *value = change(key, value);
        }
        changed
    }
}

impl FromIterator<(Arc<str>, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Arc<str>, Value)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (key, (None, value))).collect())
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}
