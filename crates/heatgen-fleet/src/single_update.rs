//! The hazards of giving Heat a whole change at once.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_analyze::Stack;
use heatgen_analyze::diff::{Action, Change};
use heatgen_hot::ResourcePath;

use crate::description::Rank;
use crate::due::boots_otherwise;
use crate::fleet::Fleet;
use crate::fold::fold;
use crate::hazard::Hazard;
use crate::node::StackNode;

pub(crate) struct SingleUpdate<'a> {
    stacks: [&'a Stack; 2],
    fleet: &'a Fleet,
    servers: BTreeMap<&'a ResourcePath, &'a Change>,
}

impl<'a> SingleUpdate<'a> {
    pub(crate) fn of(stacks: [&'a Stack; 2], fleet: &'a Fleet, changes: &'a [Change]) -> Self {
        let servers = changes.iter().filter(|it| it.is_of_server()).map(|it| (&it.path, it));
        Self { stacks, fleet, servers: servers.collect() }
    }

    pub(crate) fn hazards(&self) -> Vec<Hazard> {
        [self.first_node_lost(), self.equal_managers_lost(), self.quorum_lost(), self.unawaited()]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The roles that lose more servers at once than they may.
    pub(crate) fn roles_down(&self) -> Option<Hazard> {
        let down = self.by_role(self.fleet.nodes.iter().filter(|node| node.is_up()), goes_down);
        let roles = down.iter().filter(|(_, (node, count))| *count > node.role.max_unavailable);
        let roles = Vec::from_iter(roles.map(|(name, _)| *name)).join(", ");
        (!roles.is_empty()).then_some(Hazard::RoleDown { roles })
    }

    fn action_on(&self, node: &StackNode) -> Option<Action> {
        self.servers.get(&node.path).map(|it| it.action)
    }

    fn first_node_lost(&self) -> Option<Hazard> {
        let is_lost = |node: &StackNode| self.action_on(node) >= Some(Action::Rebuild);
        let is_first = |node: &&StackNode| node.role.rank == Some(Rank::First);
        let first = self.fleet.members().find(is_first).filter(|node| is_lost(node))?;
        Some(match self.action_on(first) {
            Some(Action::Delete) => Hazard::FirstNodeDeleted,
            _ if self.fleet.members().all(is_lost) => Hazard::AllAfresh,
            _ => Hazard::SecondCluster,
        })
    }

    /// With no first node, the cluster lives in the managers' etcd, which takes a majority.
    fn equal_managers_lost(&self) -> Option<Hazard> {
        if self.managers().any(|node| node.role.rank == Some(Rank::First)) {
            return None;
        }
        let managers = self.managers().count();
        let deleted =
            self.managers().filter(|it| self.action_on(it) == Some(Action::Delete)).count();
        match self.managers_at_once(starts_afresh) {
            0 => (deleted > 0 && 2 * deleted >= managers).then_some(Hazard::MajorityLeaves),
            afresh => (2 * afresh >= managers - deleted).then_some(Hazard::ClusterLost),
        }
    }

    fn quorum_lost(&self) -> Option<Hazard> {
        let (managers, at_once) = (self.managers().count(), self.managers_at_once(goes_down));
        (at_once > 0 && 2 * at_once >= managers).then_some(match managers {
            1 => Hazard::OnlyManagerRestarts,
            _ => Hazard::ApiDown { at_once, managers },
        })
    }

    fn managers(&self) -> impl Iterator<Item = &'a StackNode> {
        self.fleet.members().filter(|node| node.manages())
    }

    fn managers_at_once(&self, goes: fn(&Change) -> bool) -> usize {
        self.by_role(self.managers(), goes).values().map(|(_, count)| *count).max().unwrap_or(0)
    }

    /// How many of each role go at once, with one of them. Heat updates the members of a group side
    /// by side, unless it is told to roll a new definition out.
    fn by_role(
        &self,
        nodes: impl Iterator<Item = &'a StackNode>,
        goes: fn(&Change) -> bool,
    ) -> BTreeMap<&'a str, (&'a StackNode, usize)> {
        let mut roles = BTreeMap::new();
        for node in nodes.filter(|node| self.servers.get(&node.path).is_some_and(|it| goes(it))) {
            roles.entry(node.role.name.as_str()).or_insert((node, 0)).1 += 1;
        }
        for (role, (node, count)) in &mut roles {
            let [old, new] = self.stacks.map(|stack| stack.resources.get(*role));
            let is_redefined = old.map(|it| it.property("resource_def"))
                != new.map(|it| it.property("resource_def"));
            let batch = new.and_then(|it| it.batch_size()).filter(|_| is_redefined);
            // Another fragment reaches all members with the first batch.
            let batch = batch.filter(|_| !boots_otherwise(self.stacks, &node.path));
            *count = batch.map_or(*count, |batch| batch.min(*count));
        }
        roles
    }

    fn unawaited(&self) -> Option<Hazard> {
        const NAMED: usize = 5;
        let unawaited = self.servers.values().filter(|it| it.is_unawaited).map(|it| &it.path);
        let unawaited = BTreeSet::from_iter(unawaited);
        let in_order =
            self.fleet.nodes.iter().map(|node| &node.path).filter(|it| unawaited.contains(it));
        let mut names = fold(&Vec::from_iter(in_order));
        if names.len() > NAMED {
            names.splice(NAMED.., ["others".to_owned()]);
        }
        (!names.is_empty()).then(|| Hazard::Unawaited { servers: names.join(", ") })
    }
}

fn starts_afresh(change: &Change) -> bool {
    matches!(change.action, Action::Rebuild | Action::Replace)
}

fn goes_down(change: &Change) -> bool {
    change.restarts || starts_afresh(change)
}
