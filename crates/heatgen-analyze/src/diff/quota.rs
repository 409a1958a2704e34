//! What an update does to the project's quota.

use indexmap::IndexMap;

use super::{Action, Change, Observed};
use crate::{Quota, Resource, Stack, Usage};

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
    let going = changes.iter().filter(|it| matches!(it.action, Action::Replace | Action::Delete));
    let going = going.filter_map(|change| {
        old.find(&change.path).filter(|it| it.condition.is_known() || change.doubt.is_none())
    });
    let lingering = usage_of(going.filter(|it| observed.holds_quota(&it.path)));
    let absent = usage_of(
        old.walk().filter(|it| it.condition.is_known() && !observed.holds_quota(&it.path)),
    );
    let [old, new] = [old, new].map(|it| by_name(Usage::of(it)));
    let names = new.keys().chain(old.keys().filter(|name| !new.contains_key(*name)));
    let change = |name: &String| {
        let [old, new, absent, lingering] =
            [&old, &new, &absent, &lingering].map(|it| *it.get(name).unwrap_or(&0));
        let old = old.saturating_sub(absent);
        QuotaChange { name: name.clone(), old, new, peak: old.max(new.saturating_add(lingering)) }
    };
    names.map(change).filter(|it| it.old != it.new || it.peak > it.old).collect()
}

fn usage_of<'a>(resources: impl Iterator<Item = &'a Resource>) -> IndexMap<String, u64> {
    let mut usage = Usage::default();
    resources.for_each(|it| usage.add(it, 1));
    by_name(usage)
}

fn by_name(usage: Usage) -> IndexMap<String, u64> {
    let counts = usage.iter().filter(|(quota, _)| *quota != Quota::HeatResources);
    let flavors = usage.flavors.iter().map(|(name, count)| (format!("flavor {name}"), *count));
    counts.map(|(quota, count)| (quota.to_string(), count)).chain(flavors).collect()
}
