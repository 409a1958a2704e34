//! What only a cloud can tell of a stack: where it is not as its templates say.

use std::collections::BTreeMap;

use heatgen_hot::ResourcePath;

use super::{Action, Cause, Change};
use crate::Stack;

/// The resources that exist, if a stack may be out of step with its templates.
#[derive(Debug, Default)]
pub struct Observed {
    pub resources: BTreeMap<ResourcePath, Sighting>,
    /// Whether the last action failed, and so may have left its work half done.
    pub is_unfinished: bool,
}

#[derive(Debug)]
pub struct Sighting {
    pub type_name: String,
    pub health: Health,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Sound,
    /// Heat replaces it at the next update, for this reason.
    Doomed(&'static str),
    /// It has failed, and Heat replaces it if its own service says so too.
    Ailing,
}

pub(super) const AILING: &str = "Heat replaces it if it is gone or in error";

impl Observed {
    pub(super) fn health(&self, path: &ResourcePath) -> Health {
        self.resources.get(path).map_or(Health::Sound, |it| it.health)
    }

    pub(super) fn lacks(&self, path: &ResourcePath) -> bool {
        self.can_tell(path) && !self.resources.contains_key(path)
    }

    /// The members of a scaling group have random names, and a remote stack's are not listed.
    fn can_tell(&self, path: &ResourcePath) -> bool {
        const OPAQUE: [&str; 2] = ["OS::Heat::AutoScalingGroup", "OS::Heat::Stack"];
        let owners = std::iter::successors(path.parent(), ResourcePath::parent);
        let mut owners = owners.filter_map(|owner| self.resources.get(&owner));
        self.is_unfinished && owners.all(|it| !OPAQUE.contains(&it.type_name.as_str()))
    }

    /// What a failed update did not get to delete. The next one does.
    pub(super) fn leftovers(&self, old: &Stack, new: &Stack) -> Vec<Change> {
        let is_left = |path| self.can_tell(path) && old.find(path).or(new.find(path)).is_none();
        let change = |(path, sighting): (&ResourcePath, &Sighting)| {
            let is_stack = self.resources.keys().any(|it| it.parent().as_ref() == Some(path));
            let causes = vec![Cause::plain("left by an update that failed", None)];
            Change {
                destructive: !is_stack && !sighting.type_name.starts_with("OS::Heat::"),
                is_stack,
                ..Change::at(path.clone(), sighting.type_name.clone(), Action::Delete, causes)
            }
        };
        self.resources.iter().filter(|(path, _)| is_left(path)).map(change).collect()
    }
}
