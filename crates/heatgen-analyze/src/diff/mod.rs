//! Predicts what `openstack stack update` does to a running stack.
//!
//! `walk` pairs the resources of two expanded trees, each after those that it reads, and
//! `difference` goes through each pair. `compare` says whether a value changes, given the fates so
//! far; `effect` and `membership` say what Heat does about it; `trace` finds the edit behind it.
//! Last, `claims`, `in_use` and `routers` look for what the cloud will refuse.
//!
//! A change is harmless only where a rule says so. Any other is in doubt, and counts as destructive.

mod cause;
mod change;
mod claims;
mod compare;
mod difference;
mod effect;
mod in_use;
mod membership;
mod observed;
mod openings;
mod quota;
mod retention;
mod routers;
mod rules;
mod trace;
mod waiting;
mod walk;

use std::collections::BTreeSet;

use heatgen_hot::{Map, ResourcePath, Value};

pub use cause::Cause;
pub use change::{Action, Change, Obstacle};
pub use observed::{Health, Observed, Sighting};
pub use openings::{Opening, Openings, opened_and_closed};
pub use quota::QuotaChange;

use self::compare::{Fates, Verdict};
use crate::Stack;

/// All that one update does.
#[derive(Debug, Default)]
pub struct Diff {
    /// A template or group that stays is not listed, but what changes inside it is.
    pub changes: Vec<Change>,
    /// Why Heat refuses the update, apart from the obstacles of single resources.
    pub refusals: Vec<String>,
    pub parameters: Vec<ValueChange>,
    pub outputs: Vec<ValueChange>,
    pub quota: Vec<QuotaChange>,
}

/// A parameter or output of the root stack. Its values are in short form, and never hidden ones.
#[derive(Debug, PartialEq, Eq)]
pub struct ValueChange {
    pub name: String,
    /// What the user calls it.
    pub key: String,
    /// `None` if it is added.
    pub old: Option<String>,
    /// `None` if it is removed.
    pub new: Option<String>,
    /// Whether both values are known offline, and so worth reading.
    pub known: bool,
}

impl Diff {
    /// The update of a stack that was made from `old`.
    pub fn between(old: &Stack, new: &Stack) -> Self {
        Self::of_running(old, new, &Observed::default())
    }

    /// The same, given what the cloud reports of that stack.
    pub fn of_running(old: &Stack, new: &Stack, observed: &Observed) -> Self {
        let walk::Walk { mut changes, refusals, fates, .. } = walk::Walk::over(old, new, observed);
        changes.extend(observed.leftovers(old, new));
        claims::mark(&mut changes, old, new, &fates);
        in_use::mark(&mut changes, old, new, &fates);
        routers::mark(&mut changes, old, new, &fates);
        waiting::mark(&mut changes, new, &fates);
        for change in &mut changes {
            change.settle_doubt();
            let changed = fates.of(&change.path).into_iter().flat_map(|it| &it.changed_properties);
            change.properties = changed.map(|(name, _)| (*name).to_owned()).collect();
        }
        Self {
            parameters: value_changes(&old.parameters, &new.parameters, &fates, |it| {
                fates.key_of(it).to_owned()
            }),
            outputs: value_changes(&old.outputs, &new.outputs, &fates, str::to_owned),
            quota: quota::changes(old, new, observed, &Vec::from_iter(&changes)),
            changes,
            refusals,
        }
    }

    /// For an update before which the resources at `paths` are deleted, so that it makes them anew.
    pub fn delete_first(
        &mut self,
        old: &Stack,
        new: &Stack,
        observed: &Observed,
        paths: &BTreeSet<ResourcePath>,
    ) {
        if paths.is_empty() {
            return;
        }
        for resource in paths.iter().filter_map(|path| new.find(path)) {
            let known = self.changes.iter().position(|it| it.path == resource.path);
            let at = known.unwrap_or_else(|| {
                let cause = Cause::plain("it is made anew in its turn", None);
                self.changes.push(Change::new(resource, Action::Update, vec![cause]));
                self.changes.len() - 1
            });
            let change = &mut self.changes[at];
            change.obstacle = None;
            if [Action::Deferred, Action::Update].contains(&change.action) {
                (change.action, change.destructive, change.notes) =
                    (Action::Replace, true, Vec::new());
            }
        }
        let others = Vec::from_iter(self.changes.iter().filter(|it| !paths.contains(&it.path)));
        self.quota = quota::changes(old, new, observed, &others);
    }

    /// The creation of a stack.
    pub fn from_nothing(new: &Stack) -> Self {
        let Self { changes, quota, .. } = Self::between(&Stack::default(), new);
        Self { changes, quota, ..Self::default() }
    }

    /// A stack that cannot be compared, for this reason.
    pub fn in_doubt(doubt: &'static str) -> Self {
        let stack = "OS::Heat::Stack".to_owned();
        let change = Change::at(Default::default(), stack, Action::Delete, Vec::new());
        let change = Change { destructive: true, doubt: Some(doubt), ..change };
        Self { changes: vec![change], ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.parameters.is_empty() && self.outputs.is_empty()
    }

    /// Whether something may be lost, or the update may fail.
    pub fn is_dangerous(&self) -> bool {
        !self.refusals.is_empty() || self.changes.iter().any(Change::is_dangerous)
    }
}

fn value_changes(
    old: &Map,
    new: &Map,
    fates: &Fates<'_>,
    key_of: impl Fn(&str) -> String,
) -> Vec<ValueChange> {
    let changed = |(name, old, new): (&str, Option<&Value>, Option<&Value>)| {
        (fates.compare_optional(old, new) != Verdict::Same).then(|| {
            let hidden = old.into_iter().chain(new).any(Value::is_hidden);
            let shown = |value: &Value| value.clone().hidden_if(hidden).to_string();
            let known = !hidden && old.into_iter().chain(new).all(Value::is_known);
            ValueChange {
                name: name.to_owned(),
                key: key_of(name),
                old: old.map(shown),
                new: new.map(shown),
                known,
            }
        })
    };
    paired(old, new).filter_map(changed).collect()
}

/// Every key of either map, with its values.
fn paired<'a>(
    old: &'a Map,
    new: &'a Map,
) -> impl Iterator<Item = (&'a str, Option<&'a Value>, Option<&'a Value>)> {
    let gone = old.keys().filter(|key| new.get(key).is_none());
    new.keys().chain(gone).map(|key| (key, old.get(key), new.get(key)))
}
