//! What only a cloud can tell of a stack: where it is not as its templates say.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_hot::ResourcePath;

use super::{Action, Cause, Change};
use crate::Stack;

/// The resources that exist, if a stack may be out of step with its templates.
#[derive(Debug, Default)]
pub struct Observed {
    pub resources: BTreeMap<ResourcePath, Sighting>,
    /// Those of them that their own service has deleted, and that the update makes anew.
    pub gone: BTreeSet<ResourcePath>,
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

    pub(super) fn holds_quota(&self, path: &ResourcePath) -> bool {
        !self.lacks(path) && !self.gone.contains(path)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::Diff;
    use crate::{Deployment, Library, Limits};

    const SERVER: &str = "{type: OS::Nova::Server, properties: {flavor: f, image: i}}";

    fn two_servers() -> Stack {
        let text =
            format!("heat_template_version: queens\nresources: {{a: {SERVER}, b: {SERVER}}}");
        let mut library = Library::new(BTreeMap::from([("t.yaml".to_owned(), text)]));
        let deployment = Deployment { template: "t.yaml".to_owned(), ..Deployment::default() };
        library.expand(&deployment, &Limits::default(), None).root.unwrap()
    }

    fn seen(resources: &[(&str, Health)], is_unfinished: bool) -> Observed {
        let sighting = |&(name, health): &(&str, Health)| {
            let type_name = "OS::Nova::Server".to_owned();
            (ResourcePath::default().child(&name.into()), Sighting { type_name, health })
        };
        let resources = resources.iter().map(sighting).collect();
        Observed { resources, is_unfinished, ..Observed::default() }
    }

    fn update_of(resources: &[(&str, Health)], is_unfinished: bool) -> Diff {
        Diff::of_running(&two_servers(), &two_servers(), &seen(resources, is_unfinished))
    }

    fn told(diff: &Diff) -> Vec<(&str, Action, bool)> {
        diff.changes.iter().map(|it| (it.path.name(), it.action, it.destructive)).collect()
    }

    #[test]
    fn the_same_templates_still_finish_what_a_failure_left() {
        let diff = update_of(&[("a", Health::Sound), ("stray", Health::Sound)], true);
        assert_eq!(told(&diff), [("b", Action::Create, false), ("stray", Action::Delete, true)]);
        assert_eq!((diff.quota[0].old, diff.quota[0].new), (1, 2));
    }

    #[test]
    fn a_server_that_is_not_there_needs_quota_even_if_it_would_be_deleted_first() {
        let (stack, b) =
            (two_servers(), BTreeSet::from([ResourcePath::default().child(&"b".into())]));
        let unbuilt = seen(&[("a", Health::Sound)], true);
        let doomed = seen(&[("a", Health::Sound), ("b", Health::Doomed("gone"))], false);
        for observed in [unbuilt, Observed { gone: b.clone(), ..doomed }] {
            let mut diff = Diff::of_running(&stack, &stack, &observed);
            diff.delete_first(&stack, &stack, &observed, &b);
            assert_eq!((diff.quota[0].old, diff.quota[0].peak), (1, 2));
        }
    }

    #[test]
    fn what_has_failed_is_replaced_or_may_be() {
        let diff = update_of(&[("a", Health::Doomed("gone")), ("b", Health::Ailing)], false);
        assert_eq!(told(&diff), [("a", Action::Replace, true), ("b", Action::Replace, true)]);
        assert_eq!(Vec::from_iter(diff.changes.iter().map(|it| it.doubt)), [None, Some(AILING)]);
    }
}
