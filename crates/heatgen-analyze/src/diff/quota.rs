//! What an update does to the project's quota.

use indexmap::IndexMap;

use super::{Action, Change};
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

pub(super) fn changes(old: &Stack, new: &Stack, changes: &[Change]) -> Vec<QuotaChange> {
    let going = changes.iter().filter(|it| matches!(it.action, Action::Replace | Action::Delete));
    let mut lingering = Usage::default();
    going.filter_map(|change| old.find(&change.path)).for_each(|it| lingering.add(it, 1));
    let [old, new, lingering] = [Usage::of(old), Usage::of(new), lingering].map(by_name);
    let names = new.keys().chain(old.keys().filter(|name| !new.contains_key(*name)));
    let change = |name: &String| {
        let [old, new, lingering] = [&old, &new, &lingering].map(|it| *it.get(name).unwrap_or(&0));
        QuotaChange { name: name.clone(), old, new, peak: old.max(new.saturating_add(lingering)) }
    };
    names.map(change).filter(|it| it.old != it.new || it.peak > it.old).collect()
}

fn by_name(usage: Usage) -> IndexMap<String, u64> {
    let counts = usage.iter().filter(|(quota, _)| *quota != Quota::HeatResources);
    let flavors = usage.flavors.iter().map(|(name, count)| (format!("flavor {name}"), *count));
    counts.map(|(quota, count)| (quota.to_string(), count)).chain(flavors).collect()
}
