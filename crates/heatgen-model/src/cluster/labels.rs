//! Settles a role's metadata: the labels that the rest of the profile calls for, then its own edits.

use indexmap::IndexMap;

use super::Choices;
use crate::forms::MetadataEdits;
use crate::problems::At;
use crate::profile::Layer;
use crate::provenance::Provenance;
use crate::settings::{RoleSettings, SettingValue};
use crate::topology::{LabelRule, Role};

/// A profile's labels merge over the derived ones. A whole metadata parameter replaces those, and
/// what earlier layers merged.
pub(super) fn settle(choices: &mut Choices, role: &Role, layers: &[&Layer], defaults: &[Layer]) {
    let key = RoleSettings::metadata.of(role.id);
    let replaces = |layer: &&Layer| layer.edits_beside(defaults).any(|edit| edit.id == key.id);
    let later = layers[layers.iter().rposition(replaces).unwrap_or(0)..].iter();
    let merges = later.flat_map(|layer| &layer.merges).filter(|(of, _)| *of == role.id);
    let merges = Vec::from_iter(merges.map(|(_, edits)| edits));

    let before = choices.get(key).cloned().unwrap_or_default();
    let (mut metadata, mut labels, mut other) = (before.clone(), IndexMap::new(), IndexMap::new());
    if let Some(place) = choices.place(key.id) {
        let from_there = |key: &String| (key.clone(), Provenance::Written(place.clone()));
        labels.extend(before.labels.keys().map(from_there));
        other.extend(before.other.keys().map(from_there));
    }
    let mut apply = |edits: &MetadataEdits, reason: Option<Provenance>| {
        edits.apply(&mut metadata);
        let told = |key: &At<String>| {
            (key.value.clone(), reason.clone().unwrap_or(Provenance::Written(key.span.clone())))
        };
        labels.extend(edits.labels.iter().map(|(key, _)| told(key)));
        other.extend(edits.other.iter().map(|(key, _)| told(key)));
    };
    let is_in_use = choices.count(role) > 0 || !merges.is_empty();
    if is_in_use && choices.written_at(key).is_none() {
        for rule in role.label_rules.iter().filter(|rule| holds(rule, choices)) {
            apply(&MetadataEdits::of_labels(rule.labels.clone()), reason(rule, choices));
        }
    }
    merges.iter().for_each(|edits| apply(&edits.value, None));
    choices.entries.insert(role.id, [labels, other]);
    let provenance = match merges.last() {
        Some(edits) => Provenance::Written(edits.span.clone()),
        None if metadata == before => return,
        None => Provenance::Derived("the role's labels, given the rest of the profile".into()),
    };
    choices.set(key.id, SettingValue::new(metadata), provenance);
}

fn holds(rule: &LabelRule, choices: &Choices<'_>) -> bool {
    rule.if_empty.iter().all(|role| choices.count(&choices.topology[*role]) == 0)
        && rule.if_on.is_none_or(|feature| choices.is_on(feature.key()))
}

/// The rule's conditions in words, if it has any.
fn reason(rule: &LabelRule, choices: &Choices<'_>) -> Option<Provenance> {
    let topology = choices.topology;
    let empty = rule.if_empty.iter().map(|role| format!("{} has no servers", topology[*role].name));
    let feature = rule.if_on.and_then(|feature| topology.settings.get(feature.key()));
    let conditions: Vec<_> =
        empty.chain(feature.map(|it| format!("{} is on", it.name()))).collect();
    (!conditions.is_empty()).then(|| Provenance::Derived(conditions.join(" and ").into()))
}
