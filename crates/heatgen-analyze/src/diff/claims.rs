//! Heat creates before it deletes, and updates unrelated resources side by side. So one resource
//! may ask for what another has not yet let go.

use std::collections::BTreeMap;

use heatgen_hot::Value;
use ipnet::IpNet;

use super::compare::{Fates, Verdict};
use super::in_use::comes_after;
use super::{Action, Change};
use crate::holdings::{ADDRESS, Claim, KEY_NAME, PLUG, RANGE, claims};
use crate::{Resource, Stack};

pub(super) fn mark(changes: &mut [Change], old: &Stack, new: &Stack, fates: &Fates<'_>) {
    let mut let_go = BTreeMap::<_, Vec<(Claim<'_>, Action)>>::new();
    for change in changes.iter().filter(|it| it.action >= Action::Update) {
        let stays = new.find(&change.path).filter(|_| change.action < Action::Replace);
        let kept = stays.map(claims).unwrap_or_default();
        for claim in old.find(&change.path).map(claims).unwrap_or_default() {
            if !kept.iter().any(|it| claim.meets(it, fates)) {
                let_go.entry(claim.key()).or_default().push((claim, change.action));
            }
        }
    }
    let asks = |change: &&mut Change| ![Action::Deferred, Action::Delete].contains(&change.action);
    for change in changes.iter_mut().filter(asks) {
        let Some(asker) = new.find(&change.path).filter(|_| !let_go.is_empty()) else { continue };
        for claim in claims(asker) {
            let held = let_go.get(&claim.key()).into_iter().flatten();
            for (held, action) in held.filter(|(held, _)| held.meets(&claim, fates)) {
                if let Some(certain) = fails(held, *action, asker, [old, new]) {
                    change.obstruct(claim.thing.still_held, certain);
                }
            }
        }
    }
}

/// Whether `asker` surely or perhaps fails on what is `held`, whose holder undergoes `action`.
fn fails(
    held: &Claim<'_>,
    action: Action,
    asker: &Resource,
    [old, new]: [&Stack; 2],
) -> Option<bool> {
    let holder = held.holder;
    let is_first_to_act = comes_after(&asker.path, &holder.path, new);
    // Heat frees these before it replaces their holder, but not before it deletes one.
    let is_freed = action == Action::Replace && [ADDRESS, PLUG, KEY_NAME].contains(&held.thing);
    if holder.path == asker.path {
        return (!is_freed).then_some(true);
    }
    if action >= Action::Replace && !is_freed {
        // Under another name, the old one may be gone in time.
        return Some(holder.is_retained());
    }
    let of = |stack: &'_ Stack, it: &Resource| {
        stack.find(&it.path).map(|it| claims(it).iter().map(Claim::key).collect::<Vec<_>>())
    };
    let (had, wanted) = (of(old, asker).unwrap_or_default(), of(new, holder).unwrap_or_default());
    let is_swap =
        held.thing == ADDRESS && wanted.iter().any(|it| it.0 == ADDRESS && had.contains(it));
    (is_swap || !is_first_to_act).then_some(is_swap)
}

impl Claim<'_> {
    fn meets(&self, other: &Self, fates: &Fates<'_>) -> bool {
        let mut names = self.names.iter().zip(&other.names);
        self.thing == other.thing
            && self.names.len() == other.names.len()
            && names.all(|(old, new)| fates.compare_optional(*old, *new) == Verdict::Same)
            && (self.thing != RANGE || overlap(self.holder, other.holder) == Some(true))
    }
}

fn overlap(one: &Resource, other: &Resource) -> Option<bool> {
    let (one, other) = (one.property("cidr")?, other.property("cidr")?);
    if one == other {
        return Some(true);
    }
    let parse = |cidr: &Value| cidr.as_text()?.parse::<IpNet>().ok();
    let (one, other) = (parse(one)?, parse(other)?);
    Some(one.contains(&other) || other.contains(&one))
}
