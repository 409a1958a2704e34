//! The definition of a resource.

use std::sync::Arc;

use heatgen_yaml::Tree;

use super::{Condition, Expr, ResourceRef};

#[derive(Clone, Debug, Default)]
pub struct Resource {
    kind: String,
    condition: Option<Condition>,
    depends_on: Vec<ResourceRef>,
    policies: Vec<(&'static str, Tree)>,
    properties: Vec<(Arc<str>, Expr)>,
}

impl Resource {
    pub fn new(kind: impl Into<String>) -> Self {
        Self { kind: kind.into(), ..Self::default() }
    }

    /// A `ResourceGroup` of `count` copies of `member`.
    pub fn group(count: impl Into<Expr>, member: Self) -> Self {
        Self::new("OS::Heat::ResourceGroup")
            .with("count", count)
            .with("resource_def", member.into_tree())
    }

    pub fn with(mut self, property: &str, value: impl Into<Expr>) -> Self {
        self.properties.push((property.into(), value.into()));
        self
    }

    pub fn with_some(self, property: &str, value: Option<impl Into<Expr>>) -> Self {
        value.into_iter().fold(self, |resource, value| resource.with(property, value))
    }

    /// For a group: Heat brings one member up to date before it starts on the next.
    pub fn one_at_a_time(mut self) -> Self {
        let batch = Tree::map([("rolling_update", Tree::map([("max_batch_size", 1)]))]);
        self.policies.push(("update_policy", batch.inline()));
        self
    }

    /// Heat forgets it, instead of deleting it.
    pub fn retained(mut self) -> Self {
        self.policies.push(("deletion_policy", "Retain".into()));
        self
    }

    pub fn only_if<'a>(self, condition: impl Into<Option<&'a Condition>>) -> Self {
        Self { condition: condition.into().cloned(), ..self }
    }

    pub fn after<'a>(mut self, others: impl IntoIterator<Item = &'a ResourceRef>) -> Self {
        for other in others {
            if !self.depends_on.contains(other) {
                self.depends_on.push(other.clone());
            }
        }
        self
    }

    pub(super) fn into_tree(self) -> Tree {
        let mut entries = vec![("type", Tree::from(self.kind))];
        entries.extend(self.condition.map(|condition| ("condition", condition.0.into())));
        if !self.depends_on.is_empty() {
            let names = self.depends_on.into_iter().map(|resource| resource.0);
            entries.push(("depends_on", Tree::list(names).inline()));
        }
        entries.extend(self.policies);
        if !self.properties.is_empty() {
            // In one group, the long member definition reads best last.
            let mut properties = self.properties;
            properties.sort_by_key(|(name, _)| &**name == "resource_def");
            entries.push(("properties", Expr::map(properties).0));
        }
        Tree::map(entries)
    }
}
