//! What differs in a resource that both trees have, and the change that follows from it.

use heatgen_hot::{Map, Value};

use super::change::{UNKNOWN_CONTENTS, UNKNOWN_VALUE};
use super::compare::{Fates, Verdict};
use super::trace::explain;
use super::{Action, Change, paired, rules};
use crate::{Implementation, Resource};

/// A property, or another key of a resource's definition, that does not stay the same.
pub(super) struct Difference<'a> {
    pub(super) name: &'a str,
    values: (Option<&'a Value>, Option<&'a Value>),
    pub(super) verdict: Verdict,
    action: Action,
    /// Whether `action` follows for sure.
    certain: bool,
}

pub(super) fn between<'a>(
    fates: &Fates<'_>,
    old: &'a Resource,
    new: &'a Resource,
) -> Vec<Difference<'a>> {
    let is_stub = new.builtin().is_some_and(|builtin| builtin.stub);
    let is_adopted = old.external_id.is_some() && new.external_id.is_some();
    let mut candidates = vec![("external_id", old.external_id.as_ref(), new.external_id.as_ref())];
    if !is_stub && !is_adopted {
        match old.properties.as_map().zip(new.properties.as_map()) {
            Some((old, new)) => candidates.extend(paired(old, new)),
            None => candidates.push(("properties", Some(&old.properties), Some(&new.properties))),
        }
        let filled = |it: &'a Option<Value>| it.as_ref().filter(|it| !is_empty_map(it));
        candidates.extend([
            ("resource metadata", filled(&old.metadata), filled(&new.metadata)),
            ("update_policy", filled(&old.update_policy), filled(&new.update_policy)),
        ]);
        if rules::is_retained(old) != rules::is_retained(new) {
            let policies = (old.deletion_policy.as_ref(), new.deletion_policy.as_ref());
            candidates.push(("deletion_policy", policies.0, policies.1));
        }
    }
    if is_unread(old) || is_unread(new) {
        candidates.push(("type", Some(&old.type_name), Some(&new.type_name)));
    }
    candidates.retain(|(name, ..)| !is_passed_on(old, new, name));
    let difference = |(name, old_value, new_value)| {
        let verdict = fates.compare_optional(old_value, new_value);
        (verdict != Verdict::Same).then(|| {
            let (action, follows) = rules::action_for(new, name);
            let certain = verdict.min(follows) == Verdict::Changed;
            Difference { name, values: (old_value, new_value), verdict, action, certain }
        })
    };
    candidates.into_iter().filter_map(difference).collect()
}

pub(super) fn change(
    fates: &Fates<'_>,
    old: &Resource,
    new: &Resource,
    found: &[Difference<'_>],
) -> Option<Change> {
    let weight = |it: &&Difference<'_>| (!rules::is_policy(it.name), it.action, it.certain);
    let gravest = found.iter().max_by_key(weight)?;
    let mut change = Change::new(new, gravest.action, Vec::new());
    change.doubt = match is_unread(old) || is_unread(new) {
        true => Some(UNKNOWN_CONTENTS),
        false => (!gravest.certain).then_some(UNKNOWN_VALUE),
    };
    // What would have been an update does not matter to a resource that is surely replaced.
    let is_replaced = gravest.action == Action::Replace && gravest.certain;
    let mut relevant =
        Vec::from_iter(found.iter().filter(|it| !is_replaced || it.action == Action::Replace));
    relevant.sort_by_key(|it| std::cmp::Reverse(weight(it)));
    for difference in relevant {
        explain(fates, difference.name, difference.values, &mut change.causes);
    }
    let changed = Vec::from_iter(found.iter().map(|it| it.name));
    if changed.contains(&"external_id") {
        change.obstruct("Heat cannot change `external_id`", true);
    }
    rules::annotate(&mut change, old, new, &changed);
    Some(change)
}

/// Whether a template or group only hands the property on, so that it shows in what they hold.
fn is_passed_on(old: &Resource, new: &Resource, property: &str) -> bool {
    let is_own = match new.builtin().map(|builtin| builtin.name) {
        None => property == "external_id",
        Some("OS::Heat::AutoScalingGroup") => property != "resource",
        Some(_) => rules::action_for(new, property).0 == Action::Replace,
    };
    old.nested.is_some() && new.nested.is_some() && !is_own
}

/// Whether it is a stack whose resources could not be expanded.
fn is_unread(resource: &Resource) -> bool {
    let is_group = resource.is("OS::Heat::ResourceGroup") && resource.external_id.is_none();
    let is_remote = matches!(resource.implementation, Implementation::Unknown);
    resource.nested.is_none() && (is_group || is_remote)
}

fn is_empty_map(value: &Value) -> bool {
    value.is_null() || value.as_map().is_some_and(Map::is_empty)
}
