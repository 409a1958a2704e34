//! Settles a role's metadata: the labels that the rest of the profile calls for, then its own edits.

use indexmap::IndexMap;

use super::layering::Merges;
use super::{Choice, Cluster};
use crate::topology::LabelRule;
use crate::{At, Origin, Role, RoleSetting, SettingId, Value};

/// What last set or removed each entry of a role's metadata.
#[derive(Debug, Default)]
pub struct MetadataOrigins {
    pub labels: IndexMap<String, Origin>,
    pub other: IndexMap<String, Origin>,
}

/// A profile's labels merge over the derived ones. A whole metadata parameter replaces those.
pub(super) fn settle(cluster: &mut Cluster<'_>, role: &Role, merges: &Merges<'_>) {
    let id = SettingId::Role(role.id, RoleSetting::Metadata);
    let merges = merges.get(&role.id).map_or(&[][..], Vec::as_slice);
    let before = cluster.metadata(role);
    let mut metadata = before.clone();
    let mut origins = MetadataOrigins::default();
    if let Some(place) = cluster.place(id) {
        let from_there = |key: &String| (key.clone(), Origin::Written(place.clone()));
        origins.labels.extend(before.labels.keys().map(from_there));
        origins.other.extend(before.other.keys().map(from_there));
    }
    let is_in_use = cluster.count(role) > 0 || !merges.is_empty();
    if is_in_use && cluster.written_at(id).is_none() {
        for rule in role.label_rules.iter().filter(|rule| holds(rule, cluster)) {
            rule.labels.apply(&mut metadata);
            for (key, _) in &rule.labels.0 {
                let origin = reason(rule, cluster).unwrap_or(Origin::Written(key.span.clone()));
                origins.labels.insert(key.value.clone(), origin);
            }
        }
    }
    for (edits, _) in merges {
        edits.apply(&mut metadata);
        let written = |key: &At<String>| (key.value.clone(), Origin::Written(key.span.clone()));
        origins.labels.extend(edits.labels.0.iter().map(|(key, _)| written(key)));
        origins.other.extend(edits.other.iter().map(|(key, _)| written(key)));
    }
    cluster.metadata_origins.insert(role.id, origins);
    let origin = match merges.last() {
        Some((_, origin)) => (*origin).clone(),
        None if metadata == before => return,
        None => Origin::Derived("the role's labels, given the rest of the profile".into()),
    };
    cluster.choices.insert(id, Choice { value: Value::Metadata(metadata), origin });
}

fn holds(rule: &LabelRule, cluster: &Cluster<'_>) -> bool {
    rule.if_empty.iter().all(|role| cluster.count(&cluster.topology[*role]) == 0)
        && rule.if_on.is_none_or(|feature| cluster.is_on(feature.setting()))
}

/// The rule's conditions in words, if it has any.
fn reason(rule: &LabelRule, cluster: &Cluster<'_>) -> Option<Origin> {
    let topology = cluster.topology;
    let empty = rule.if_empty.iter().map(|role| format!("{} has no servers", topology[*role].name));
    let feature = rule.if_on.and_then(|feature| topology.settings.get(feature.setting()));
    let conditions: Vec<_> =
        empty.chain(feature.map(|it| format!("{} is on", it.name()))).collect();
    (!conditions.is_empty()).then(|| Origin::Derived(conditions.join(" and ").into()))
}
