//! What differs in a resource that both trees have, and the change that follows from it.

use heatgen_hot::{Map, Value};

use super::change::UNKNOWN_VALUE;
use super::compare::Verdict;
use super::effect::{Effect, METADATA, Pair, REACH};
use super::trace::explain;
use super::{Action, Cause, Change, paired, rules};

/// A property, or another key of a resource's definition, that does not stay the same.
pub(super) struct Difference<'a> {
    pub(super) name: &'a str,
    values: (Option<&'a Value>, Option<&'a Value>),
    pub(super) verdict: Verdict,
    effect: Effect,
}

pub(super) fn between<'a>(pair: &Pair<'a, '_>) -> Vec<Difference<'a>> {
    let Pair { old, new, fates, .. } = *pair;
    let is_adopted = old.external_id.is_some() && new.external_id.is_some();
    let mut candidates = vec![("external_id", old.external_id.as_ref(), new.external_id.as_ref())];
    if !new.is("OS::Heat::None") && !is_adopted {
        match old.properties.as_map().zip(new.properties.as_map()) {
            Some((old, new)) => candidates.extend(paired(old, new)),
            None => candidates.push(("properties", Some(&old.properties), Some(&new.properties))),
        }
        let filled = |it: &'a Option<Value>| it.as_ref().filter(|it| !is_empty_map(it));
        candidates.extend([
            (METADATA, filled(&old.metadata), filled(&new.metadata)),
            ("update_policy", filled(&old.update_policy), filled(&new.update_policy)),
        ]);
        if old.is_retained() != new.is_retained() {
            let policies = (old.deletion_policy.as_ref(), new.deletion_policy.as_ref());
            candidates.push(("deletion_policy", policies.0, policies.1));
        }
    }
    if old.is_unread() || new.is_unread() {
        candidates.push(("type", Some(&old.type_name), Some(&new.type_name)));
        candidates.push((REACH, old.within_reach.as_ref(), new.within_reach.as_ref()));
    }
    candidates.retain(|(name, ..)| !shows_inside(pair, name));
    let difference = |(name, old_value, new_value)| {
        let verdict = fates.compare_optional(old_value, new_value);
        (verdict != Verdict::Same).then(|| {
            let mut effect = pair.effect_of(name);
            effect.doubt = effect.doubt.or((verdict == Verdict::Maybe).then_some(UNKNOWN_VALUE));
            Difference { name, values: (old_value, new_value), verdict, effect }
        })
    };
    candidates.into_iter().filter_map(difference).collect()
}

pub(super) fn change(pair: &Pair<'_, '_>, found: &[Difference<'_>]) -> Option<Change> {
    let weight = |it: &&Difference<'_>| {
        let Effect { action, loses, doubt, .. } = it.effect;
        (!rules::is_policy(it.name), action, loses, doubt.is_none())
    };
    let gravest = found.iter().max_by_key(weight)?.effect;
    let mut change = Change::new(pair.new, gravest.action, Vec::new());
    (change.destructive, change.doubt) = (gravest.loses, gravest.doubt);
    // A stack's own loss is told by nothing inside it.
    change.is_stack &= !gravest.loses;

    // What would have been an update does not matter to a resource that is surely replaced.
    let is_replaced = gravest.action == Action::Replace && gravest.doubt.is_none();
    let relevant = found.iter().filter(|it| !is_replaced || it.effect.action == Action::Replace);
    let mut relevant = Vec::from_iter(relevant);
    relevant.sort_by_key(|it| std::cmp::Reverse(weight(it)));
    for difference in relevant {
        match difference.name {
            REACH if change.causes.is_empty() => {
                change.causes.push(Cause::plain(format!("{REACH} is edited"), None));
            }
            REACH => {}
            name => explain(pair.fates, name, difference.values, &mut change.causes),
        }
        let note = difference.effect.note.filter(|it| !change.notes.iter().any(|old| old == it));
        change.notes.extend(note.map(str::to_owned));
    }
    let changed = Vec::from_iter(found.iter().map(|it| it.name));
    if changed.contains(&"external_id") {
        change.obstruct("Heat cannot change `external_id`", true);
    }
    rules::annotate(&mut change, pair.old, pair.new, &changed);
    Some(change)
}

/// Whether the property of a template or group has its effect on what they hold, and is told there.
fn shows_inside(Pair { old, new, .. }: &Pair<'_, '_>, property: &str) -> bool {
    let is_expanded = old.nested.is_some() && new.nested.is_some();
    match (new.builtin_name(), property) {
        ("OS::Heat::ResourceGroup", "count" | "removal_policies" | "removal_policies_mode") => true,
        _ if !is_expanded => false,
        (_, "external_id") => false,
        ("", _) | (_, METADATA) => true,
        ("OS::Heat::AutoScalingGroup", _) => property == "resource",
        ("OS::Heat::Stack", _) => matches!(property, "template" | "parameters"),
        _ => matches!(property, "resource_def" | "resources") || rules::is_policy(property),
    }
}

fn is_empty_map(value: &Value) -> bool {
    value.is_null() || value.as_map().is_some_and(Map::is_empty)
}
