//! Which servers an update disturbs, and whether they can be made to take turns.

use std::collections::BTreeMap;

use heatgen_analyze::Stack;
use heatgen_analyze::diff::{Action, Change};
use heatgen_hot::ResourcePath;

use crate::hold::Build;
use crate::live::beside;
use crate::node::Due;

/// The properties of a server whose change the table keeps from it, or that do it no harm.
const HELD: [&str; 5] = ["image", "flavor", "user_data", "user_data_update_policy", "metadata"];
const ROOT_DISKS: [&str; 2] = ["block_device_mapping", "block_device_mapping_v2"];

/// The two sides of an update, and what changes between them.
pub(crate) struct Sides<'a> {
    pub(crate) old: &'a Stack,
    pub(crate) new: &'a Stack,
    changes: BTreeMap<&'a ResourcePath, &'a Change>,
}

impl<'a> Sides<'a> {
    pub(crate) fn of(old: &'a Stack, new: &'a Stack, changes: &'a [Change]) -> Self {
        Self { old, new, changes: changes.iter().map(|it| (&it.path, it)).collect() }
    }

    pub(crate) fn due(&self, server: &ResourcePath) -> Option<Due> {
        let change = self.changes.get(server);
        let [old, new] = self.builds(server);
        // Cinder cannot grow a volume that a server runs from.
        let has_other_root = old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| {
            let sizes = old.get("root_volume_size").zip(new.get("root_volume_size"));
            sizes.is_some_and(|(old, new)| old != new)
        });
        match change.map(|it| it.action) {
            Some(Action::Create) => None,
            Some(Action::Delete) if self.new.find(server).is_none() => Some(Due::Remove),
            Some(Action::Rebuild | Action::Replace | Action::Delete) => Some(Due::Replace),
            _ if has_other_root || self.keeps_old_script(server) => Some(Due::Replace),
            _ => change.filter(|it| it.restarts).map(|_| Due::Resize),
        }
    }

    /// The row of the table that keeps the server as it is, if one can.
    pub(crate) fn hold(&self, server: &ResourcePath) -> Option<Build> {
        let [old, new] = self.builds(server);
        let (old, new) = old.zip(new)?;
        let changed = self.changes.get(server).map_or(&[][..], |it| &it.properties);
        let can_be_held = |property: &String| {
            HELD.iter().chain(&ROOT_DISKS).any(|it| it == property)
                || old.get(property).and(new.get(property)).is_some()
        };
        let is_replaced_whole = self.changes.get(server).is_some_and(|it| it.part_of.is_some())
            || boots_otherwise([self.old, self.new], server);
        let gets_new_script = new.follows_script() && changed.iter().any(|it| it == "user_data");
        let has_old_script = gets_new_script || self.keeps_old_script(server);
        (!is_replaced_whole && changed.iter().all(can_be_held))
            .then(|| old.kept(new, has_old_script))
    }

    pub(crate) fn loses_root_volume(&self, server: &ResourcePath) -> Option<ResourcePath> {
        let path = beside(server, "root_volume");
        self.old.find(&path).map(|_| path)
    }

    fn keeps_old_script(&self, server: &ResourcePath) -> bool {
        let [old, new] = self.builds(server);
        old.is_some_and(|it| it.has_old_script()) && new.is_some_and(|it| it.follows_script())
    }

    fn builds(&self, server: &ResourcePath) -> [Option<Build>; 2] {
        [self.old, self.new].map(|root| Build::of(root, server))
    }
}

/// Heat replaces a server that gains or loses the property, even as null.
pub(crate) fn boots_otherwise(stacks: [&Stack; 2], server: &ResourcePath) -> bool {
    let names_disk = |root: &Stack| {
        let written = root.find(server)?.written.as_map()?;
        Some(ROOT_DISKS.map(|name| written.keys().any(|it| it == name)))
    };
    let [old, new] = stacks.map(names_disk);
    old != new
}
