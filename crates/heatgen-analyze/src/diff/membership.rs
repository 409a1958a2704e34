//! The members that a group loses, where their names are not known offline.

use std::ops::RangeInclusive;

use heatgen_hot::Value;

use super::change::UNKNOWN_MEMBERS;
use super::compare::Verdict;
use super::effect::Pair;
use crate::Resource;
use crate::expand::removed_names;

/// No cloud has larger groups, and each member that goes is an entry of the answer.
pub(super) const MOST_MEMBERS: i64 = 10_000;

const REMOVAL_KEYS: &[&str] = &["count", "removal_policies", "removal_policies_mode"];
const LATE_REMOVAL: &str = "Heat ignores a removal that names no member; if it ever makes that member, it deletes it at the next update";
const UNKNOWN_REMOVAL: &str = "which members it has is not known offline; one that is listed but absent, Heat may make now and delete at the next update";
const ROLLED_OUT: &str = "to keep `min_in_service`, Heat adds a member and then deletes the oldest";

const LAPSING_REMOVAL: &str =
    "in the mode `update`, a removal by id lapses: the member comes back, and the highest goes";

pub(super) struct Loss {
    /// How many members go for sure.
    pub(super) certain: usize,
    /// Why another may go.
    pub(super) doubt: Option<&'static str>,
    /// The properties that decide it.
    pub(super) properties: &'static [&'static str],
}

/// `is_scaled` says whether a scaling policy may have resized the group since it was made.
pub(super) fn loss(pair: &Pair<'_, '_>, is_scaled: bool) -> Option<Loss> {
    match pair.new.builtin_name() {
        "OS::Heat::ResourceGroup" => {
            Some(Loss { certain: 0, doubt: of_counted(pair), properties: REMOVAL_KEYS })
        }
        "OS::Heat::AutoScalingGroup" => {
            of_scaled(pair, is_scaled, &["min_size", "max_size", "desired_capacity", "resource"])
        }
        "AWS::AutoScaling::AutoScalingGroup" => {
            of_scaled(pair, is_scaled, &["MinSize", "MaxSize", "DesiredCapacity"])
        }
        "OS::Heat::InstanceGroup" => of_scaled(pair, false, &["Size", "Size", "Size"]),
        _ => None,
    }
}

/// What any update does to a group whose removed member Heat no longer knows by its id.
pub(super) fn lapse(old: &Resource, new: &Resource) -> Option<Loss> {
    let has_members = old.is("OS::Heat::ResourceGroup") && number(old, "count") != Some(0);
    let lapses = has_members && !removes_by_index(old) && !appends(new);
    lapses.then_some(Loss { certain: 0, doubt: Some(LAPSING_REMOVAL), properties: REMOVAL_KEYS })
}

/// Whether Heat may skip indexes that an earlier list named.
pub(super) fn may_remember_removals(group: &Resource) -> bool {
    let mode = group.property("removal_policies_mode").and_then(Value::as_text);
    group.written.get("removal_policies").is_some() && mode != Some("update")
}

fn appends(group: &Resource) -> bool {
    group.property("removal_policies_mode").is_none_or(|it| it.as_text() == Some("append"))
}

fn is_same(pair: &Pair<'_, '_>, key: &str) -> bool {
    pair.fates.compare_optional(pair.old.property(key), pair.new.property(key)) == Verdict::Same
}

fn number(group: &Resource, key: &str) -> Option<i64> {
    group.property(key)?.as_int()
}

/// Members that are expanded by name, or as one of unknown number, are paired by the walk.
fn of_counted(pair: &Pair<'_, '_>) -> Option<&'static str> {
    let Pair { old, new, .. } = *pair;
    let counts = number(old, "count").zip(number(new, "count"));
    if number(old, "count") == Some(0) {
        return late_removal(old, new);
    }
    let is_unread = old.is_unread() || new.is_unread();
    let may_shrink = !is_same(pair, "count") && counts.is_none_or(|(old, new)| new < old);
    // Members that an earlier list took out come back, and the highest go.
    let forgets = !is_same(pair, "removal_policies_mode") && !appends(new);
    let is_exact = counts.is_some() && !is_unread && [old, new].into_iter().all(removes_by_index);
    let removes_alike = is_same(pair, "removal_policies") || (appends(new) && only_drops(pair));
    match () {
        () if (is_unread && may_shrink) || forgets => Some(UNKNOWN_MEMBERS),
        () if is_exact => late_removal(old, new),
        () => (!removes_alike).then_some(UNKNOWN_REMOVAL),
    }
}

/// The entries of the removal lists, if the lists themselves are known.
fn removals(group: &Resource) -> Option<Vec<&Value>> {
    let Some(policies) = group.property("removal_policies") else { return Some(Vec::new()) };
    let lists = policies.as_list()?.iter().map(|policy| {
        policy.as_map()?;
        policy.get("resource_list").map_or(Some(&[][..]), Value::as_list)
    });
    Some(lists.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Any other text may be a member's id.
pub(super) fn removes_by_index(group: &Resource) -> bool {
    let is_index = |entry: &&Value| {
        entry.python_text().as_text().is_some_and(|it| it.bytes().all(|it| it.is_ascii_digit()))
    };
    removals(group).is_some_and(|entries| entries.iter().all(is_index))
}

fn only_drops(pair: &Pair<'_, '_>) -> bool {
    removals(pair.old).zip(removals(pair.new)).is_some_and(|(old, new)| {
        new.iter().all(|it| old.iter().any(|was| pair.fates.compare(was, it) == Verdict::Same))
    })
}

/// Only now can this be told. Later, nothing shows whether Heat took note of a listed index.
fn late_removal(old: &Resource, new: &Resource) -> Option<&'static str> {
    let (before, earlier) = (old.nested.as_ref()?, removed_names(old));
    let is_late = |name: &String| {
        name.parse::<usize>().is_ok()
            && !earlier.contains(name)
            && !before.resources.contains_key(name.as_str())
    };
    removed_names(new).iter().any(is_late).then_some(LATE_REMOVAL)
}

/// At each update Heat gives the group its desired size, or else keeps its size, within the bounds.
fn of_scaled(
    pair: &Pair<'_, '_>,
    is_scaled: bool,
    properties: &'static [&'static str],
) -> Option<Loss> {
    let [min, max, desired, ..] = *properties else { return None };
    let Pair { old, new, fates, .. } = *pair;
    let is_edited = old.metadata != new.metadata || old.update_policy != new.update_policy;
    if !is_edited && fates.compare(&old.properties, &new.properties) == Verdict::Same {
        return None;
    }
    let resized = |group: &Resource, size: i64| {
        let wanted = group.property(desired).map_or(Some(0), Value::as_int)?;
        let wanted = if wanted == 0 { size } else { wanted };
        Some(wanted.min(number(group, max)?).max(number(group, min)?))
    };
    let sizes = || -> Option<RangeInclusive<i64>> {
        let (least, most) = (number(old, min)?, number(old, max)?);
        match is_scaled {
            true => Some(least..=most),
            false => Some(resized(old, least)?..=resized(old, most)?),
        }
    };
    let lost = |size: &i64| Some((size - resized(new, *size)?).clamp(0, MOST_MEMBERS));
    let lost = sizes().and_then(|sizes| lost(sizes.start()).zip(lost(sizes.end())));
    let keeps_size = [min, max, desired].iter().all(|key| is_same(pair, key))
        && !(is_scaled && new.property(desired).is_some());
    let (certain, may_shrink) =
        lost.map_or((0, !keeps_size), |(least, most)| (least, most > least));

    let rolls = new.is("OS::Heat::AutoScalingGroup") && !is_same(pair, "resource");
    let rolls_out = rolls && rolls_out_oldest(new, sizes().map(|it| *it.start()));
    let doubt = may_shrink.then_some(UNKNOWN_MEMBERS).or(rolls_out.then_some(ROLLED_OUT));
    Some(Loss { certain: certain as usize, doubt, properties })
}

fn rolls_out_oldest(group: &Resource, least_size: Option<i64>) -> bool {
    let Some(policy) = group.property("rolling_updates") else { return false };
    let read = |key, default| {
        policy.as_map()?;
        policy.get(key).map_or(Some(default), Value::as_int)
    };
    match (read("min_in_service", 0), read("max_batch_size", 1), least_size) {
        (Some(0), ..) => false,
        (Some(kept), Some(batch), Some(size)) => kept.saturating_add(batch) > size,
        _ => true,
    }
}
