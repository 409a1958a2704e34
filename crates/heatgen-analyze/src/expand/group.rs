//! Expands the members of groups and chains.

use std::collections::BTreeSet;
use std::sync::Arc;

use heatgen_hot::{ByName, Conditions, Kind, Map, Origin, Piece, Shape, Symbol, Value};
use heatgen_yaml::Span;

use super::{Aim, Draft, Expander, Nulls, Site, empty_map};
use crate::{Quota, Resource, Stack, Usage};

/// The name of a member that stands for any.
pub(crate) const ANY_MEMBER: &str = "*";

/// How a type makes its members.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Members {
    /// `count` copies of one definition.
    Counted,
    /// Copies of one definition, whose number and names only the cloud knows.
    Scaled,
    /// One of each type, with the same properties.
    Chained,
}

impl Members {
    pub(super) fn of(resource: &Resource) -> Option<Self> {
        match resource.builtin()?.name {
            "OS::Heat::ResourceGroup" => Some(Self::Counted),
            "OS::Heat::AutoScalingGroup" => Some(Self::Scaled),
            "OS::Heat::ResourceChain" => Some(Self::Chained),
            _ => None,
        }
    }
}

type Made = ByName<Arc<Resource>>;

impl Expander<'_> {
    /// `None` if the members cannot be told.
    pub(super) fn group_stack(
        &mut self,
        group: &Resource,
        members: Members,
        site: &Site,
    ) -> Option<Stack> {
        let resources = match members {
            Members::Counted => self.counted(group, site)?,
            Members::Scaled => self.sample(&Pattern::of(group, members)?, None, site),
            Members::Chained => self.chained(group, site)?,
        };
        Some(Stack { resources, ..Stack::default() })
    }

    fn counted(&mut self, group: &Resource, site: &Site) -> Option<Made> {
        let pattern = Pattern::of(group, Members::Counted)?;
        let size = group.property("count")?;
        let count = size.as_int().and_then(|count| usize::try_from(count).ok());
        let Some(count) =
            count.filter(|&count| count > 0 || site.conditions == Conditions::Evaluated)
        else {
            return Some(self.sample(&pattern, Some(size), site));
        };
        let mut removed = removed_names(group);
        if group.property("removal_policies_mode").and_then(Value::as_text) != Some("update") {
            let earlier = self.plan.settings.removed_members.get(&group.path);
            removed.extend(earlier.into_iter().flatten().cloned());
        }
        let names =
            (0_usize..).map(|index| index.to_string()).filter(|name| !removed.contains(name));
        let is_shared = match self.plan.aim {
            Aim::Check => pattern.index.is_none() || self.plan.settings.has_alike_members,
            Aim::Measure => true,
            Aim::Compare | Aim::Flatten => false,
        };
        let mut made = Made::default();
        for name in names.take(count).map(Arc::<str>::from) {
            let member = match made.first() {
                Some((_, first)) if is_shared => Arc::clone(first),
                _ => Arc::new(self.resource(pattern.member(&name), site)),
            };
            if made.is_empty() {
                // Refuse a huge count before the members are made. Those made later take their own.
                let each = match self.plan.aim {
                    Aim::Measure => 1,
                    _ => Usage::of_resource(&member)[Quota::HeatResources] as usize,
                };
                let others = each.saturating_mul(count - 1);
                self.make_room(others, |fault| size.blame(fault, format!("{count} members")));
                self.room = Some(self.room? + if is_shared { 0 } else { others });
            }
            made.insert(name, member);
        }
        Some(made)
    }

    /// One member that stands for any number.
    fn sample(&mut self, pattern: &Pattern<'_>, size: Option<&Value>, site: &Site) -> Made {
        let unknown =
            || Kind::unknown(Symbol::Opaque("the size of the group".into()), Shape::Number);
        let size = size.filter(|size| !size.is_known()).cloned();
        let condition = size.unwrap_or_else(|| Value::new(unknown(), Origin::Heat));
        let draft = match self.plan.aim {
            Aim::Check | Aim::Measure => Draft { condition, ..pattern.member(&"0".into()) },
            Aim::Compare | Aim::Flatten => {
                let index = Kind::unknown(Symbol::Opaque("the member's index".into()), Shape::Text);
                let index = Piece::Unknown(Value::new(index, Origin::Heat));
                pattern.draft(&ANY_MEMBER.into(), &index, condition)
            }
        };
        let name = draft.name.clone();
        let member = self.resource(draft, site);
        Made::from_iter([(name, Arc::new(member))])
    }

    fn chained(&mut self, chain: &Resource, site: &Site) -> Option<Made> {
        let properties = chain.property("resource_properties").cloned();
        let properties = properties.unwrap_or_else(|| empty_map(&chain.span));
        let mut made = Made::default();
        for (index, type_name) in chain.property("resources")?.as_list()?.iter().enumerate() {
            let (span, properties) = (type_name.source()?, properties.clone());
            let pattern = Pattern {
                span,
                type_name,
                properties,
                metadata: None,
                index: None,
                indexed: Vec::new(),
                nulls: Nulls::Passed,
            };
            let name = Arc::from(index.to_string());
            let member = self.resource(pattern.member(&name), site);
            made.insert(name, Arc::new(member));
        }
        Some(made)
    }
}

/// The indexes that `removal_policies` skips.
pub(crate) fn removed_names(group: &Resource) -> BTreeSet<String> {
    let policies = group.items("removal_policies");
    let names =
        policies.iter().filter_map(|policy| policy.get("resource_list")).flat_map(Value::items);
    names.filter_map(|name| name.python_text().as_text().map(str::to_owned)).collect()
}

/// What the members of a group have in common.
struct Pattern<'a> {
    span: &'a Span,
    type_name: &'a Value,
    properties: Value,
    metadata: Option<&'a Value>,
    /// The placeholder for a member's name, if the properties hold it.
    index: Option<&'a str>,
    /// The properties that hold it. Another may be far too large to search for each member.
    indexed: Vec<String>,
    nulls: Nulls,
}

impl<'a> Pattern<'a> {
    fn of(group: &'a Resource, members: Members) -> Option<Self> {
        let (key, nulls) = match members {
            Members::Counted => ("resource_def", Nulls::Dropped),
            _ => ("resource", Nulls::Passed),
        };
        let (definition, span) = (group.property(key)?, group.properties.as_map()?.key_span(key)?);
        let properties = match definition.get("properties") {
            Some(properties) if nulls == Nulls::Dropped => without_nulls(properties),
            Some(properties) => properties.clone(),
            // They may be under a misspelt key, which is a fault of its own.
            None if has_unknown_key(group.written.get(key)?) => definition.failed(),
            None => empty_map(span),
        };
        let index = group.property("index_var").and_then(Value::as_text);
        let index = index.filter(|index| !index.is_empty() && properties.mentions(index));
        let entries = properties.as_map().into_iter().flat_map(Map::iter);
        let indexed = entries.filter(|(_, value)| index.is_some_and(|it| value.mentions(it)));
        Some(Self {
            indexed: indexed.map(|(key, _)| key.to_owned()).collect(),
            span,
            type_name: definition.get("type")?,
            properties,
            metadata: definition.get("metadata"),
            index,
            nulls,
        })
    }

    fn member(&self, name: &Arc<str>) -> Draft {
        self.draft(name, &Piece::Text(name.clone()), Value::new(Kind::Bool(true), Origin::Heat))
    }

    fn draft(&self, name: &Arc<str>, index: &Piece, condition: Value) -> Draft {
        let properties = &self.properties;
        Draft {
            name: name.clone(),
            span: self.span.clone(),
            type_name: self.type_name.clone(),
            condition,
            written: match (self.index, properties.as_map()) {
                (None, _) => properties.clone(),
                (Some(mark), None) => properties.replace_text(mark, index),
                (Some(mark), Some(map)) => properties.with_kind(map.map_values(|key, value| {
                    let is_indexed = self.indexed.iter().any(|it| it == key);
                    if is_indexed { value.replace_text(mark, index) } else { value.clone() }
                })),
            },
            metadata: self.metadata.cloned(),
            update_policy: None,
            deletion_policy: None,
            external_id: None,
            dependencies: Vec::new(),
            nulls: self.nulls,
        }
    }
}

fn has_unknown_key(definition: &Value) -> bool {
    let mut keys = definition.as_map().into_iter().flat_map(Map::keys);
    keys.any(|key| !matches!(key, "type" | "properties" | "metadata"))
}

fn without_nulls(properties: &Value) -> Value {
    let has_null = |map: &&Map| map.iter().any(|(_, value)| value.is_null());
    let Some(map) = properties.as_map().filter(has_null) else { return properties.clone() };
    let mut kept = Map::default();
    for (key, span, value) in map.entries().filter(|(.., value)| !value.is_null()) {
        kept.insert_at(key.clone(), span.clone(), value.clone());
    }
    properties.with_kind(kept)
}
