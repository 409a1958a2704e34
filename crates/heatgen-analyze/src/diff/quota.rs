//! What an update does to the project's quota.

use indexmap::IndexMap;

use super::{Action, Change, Observed};
use crate::{Quota, Stack, Usage};

#[derive(Debug, PartialEq, Eq)]
pub struct QuotaChange {
    /// Such as `ports`, or `flavor m1.large`: only the cloud knows a flavor's cores and memory.
    pub name: String,
    pub old: u64,
    pub new: u64,
    /// The most that the update can hold at once, since Heat creates before it deletes.
    pub peak: u64,
}

pub(super) fn changes(
    old: &Stack,
    new: &Stack,
    observed: &Observed,
    changes: &[&Change],
) -> Vec<QuotaChange> {
    let usage_of = |counts: &dyn Fn(&Change) -> bool| {
        let mut usage = Usage::default();
        let chosen = changes.iter().filter(|it| counts(it));
        chosen.filter_map(|change| old.find(&change.path)).for_each(|it| usage.add(it, 1));
        by_name(usage)
    };
    let lingering = usage_of(&|it| matches!(it.action, Action::Replace | Action::Delete));
    let unmade = usage_of(&|it| it.action == Action::Create && observed.lacks(&it.path));
    let [old, new] = [old, new].map(|it| by_name(Usage::of(it)));
    let names = new.keys().chain(old.keys().filter(|name| !new.contains_key(*name)));
    let change = |name: &String| {
        let [old, new, unmade, lingering] =
            [&old, &new, &unmade, &lingering].map(|it| *it.get(name).unwrap_or(&0));
        let old = old.saturating_sub(unmade);
        QuotaChange { name: name.clone(), old, new, peak: old.max(new.saturating_add(lingering)) }
    };
    names.map(change).filter(|it| it.old != it.new || it.peak > it.old).collect()
}

fn by_name(usage: Usage) -> IndexMap<String, u64> {
    let counts = usage.iter().filter(|(quota, _)| *quota != Quota::HeatResources);
    let flavors = usage.flavors.iter().map(|(name, count)| (format!("flavor {name}"), *count));
    counts.map(|(quota, count)| (quota.to_string(), count)).chain(flavors).collect()
}
