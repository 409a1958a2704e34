//! All servers of a stack, at one moment.

use heatgen_analyze::Stack;
use heatgen_hot::{ResourcePath, suggestion};
use heatgen_yaml::Diagnostic;

use crate::description::{self, Description, Rank};
use crate::node::{Ailment, Due, Fit, Mending, StackNode};
use crate::wishes::Wishes;

#[derive(Clone, Debug, Default)]
pub struct Fleet {
    pub nodes: Vec<StackNode>,
    /// Those that the next update adds.
    pub coming: Vec<StackNode>,
    /// Whether a manager has told what it knows of them.
    pub is_logged_in: bool,
    /// The disruption budgets that allow no eviction now.
    pub spent_budgets: Vec<String>,
    /// Whether more is to change than the nodes that are due.
    pub has_other_changes: bool,
    /// Whether Heat has exactly the goal, and is done with it.
    pub is_settled: bool,
    pub wishes: Wishes,
    pub restoring: Restoring,
}

/// Whether the managers are made anew from a backup that is at hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Restoring {
    #[default]
    No,
    /// If none is left: an earlier run has begun to replace the only one.
    IfLost,
    Yes,
}

impl Fleet {
    /// As its templates have it, with all well.
    pub fn planned(root: &Stack) -> Self {
        let (roles, wishes) = (Description::of(root), Wishes::of(root));
        let nodes = description::servers(root).map(|server| StackNode {
            path: server.path.clone(),
            role: roles.role_at(&server.path),
            fit: Fit { version: wishes.version, ..Fit::default() },
            ..StackNode::default()
        });
        Self { nodes: nodes.collect(), wishes, ..Self::default() }
    }

    pub fn managers(&self) -> impl Iterator<Item = &StackNode> {
        self.nodes.iter().filter(|node| node.manages())
    }

    /// The managers that etcd counts, as far as is known.
    pub fn voters(&self) -> impl Iterator<Item = &StackNode> {
        self.managers().filter(|node| node.has_booted() && node.ailment != Some(Ailment::Left))
    }

    pub fn has_cluster(&self) -> bool {
        self.nodes.iter().any(StackNode::has_joined)
    }

    pub fn ailing(&self) -> impl Iterator<Item = (&StackNode, Ailment)> {
        self.nodes.iter().filter_map(|node| Some((node, node.ailment?)))
    }

    /// Those that stay, and have yet to get the wished version or settings.
    pub fn unfit(&self) -> impl Iterator<Item = &StackNode> {
        let wished = self.wishes.version;
        let stays = |node: &&StackNode| node.has_joined() && node.due != Some(Due::Remove);
        let differs =
            move |node: &&StackNode| node.fit.version != wished || node.fit.lacks_settings;
        self.nodes.iter().filter(move |_| wished.is_some()).filter(stays).filter(differs)
    }

    pub fn is_to_be_restored(&self) -> bool {
        match self.restoring {
            Restoring::No => false,
            Restoring::IfLost => {
                self.managers().all(|it| it.needs_new_server() || !it.has_booted())
            }
            Restoring::Yes => true,
        }
    }

    pub(crate) fn can_be_asked(&self) -> bool {
        let lacks_way_in = self.nodes.iter().any(|it| it.role.is_bastion && it.needs_new_server());
        self.managers().any(StackNode::is_up) && !lacks_way_in && !self.is_to_be_restored()
    }

    /// Whether a member of the cluster is to be touched, and there is a way to ask about it.
    pub fn needs_login(&self) -> bool {
        let is_touched = |node: &StackNode| node.due.is_some() || node.needs_new_server();
        let mut stays = self.managers().filter(|node| node.due != Some(Due::Remove));
        let members = || self.nodes.iter().filter(|node| node.has_joined());
        let lacks_way_in = self.nodes.iter().any(|it| it.role.is_bastion && it.needs_new_server());
        // A bastion can be made anew first, unless that update would also delete members.
        let has_leavers = members().any(|node| node.due == Some(Due::Remove));
        (members().any(is_touched) || self.unfit().next().is_some())
            && stays.any(StackNode::is_up)
            && (has_leavers || !lacks_way_in)
            && !self.is_to_be_restored()
    }

    /// The managers to log in to, the best first: those that are up, and are not among `busy`.
    pub fn deputies(&self, busy: &[StackNode]) -> Vec<&StackNode> {
        let is_off = |node: &StackNode| {
            matches!(node.ailment, Some(Ailment::Stopped | Ailment::Unplugged | Ailment::Stray))
        };
        let mut managers = Vec::from_iter(self.managers().filter(|node| !is_off(node)));
        managers.sort_by_key(|node| {
            let is_busy = busy.iter().any(|it| it.path == node.path);
            (!node.is_up(), is_busy, node.due == Some(Due::Remove))
        });
        managers
    }

    /// Has `replace` make the servers at these paths anew, and no other that Heat lets be.
    pub fn choose(&mut self, paths: &[ResourcePath]) {
        for node in &mut self.nodes {
            let blocks_heat = [Ailment::Unbuilt, Ailment::FailedToBoot, Ailment::Marked];
            if paths.contains(&node.path) {
                (node.due, node.mending) = (Some(Due::Replace), Mending::Always);
            } else if node.ailment.is_none_or(|it| !blocks_heat.contains(&it)) {
                node.mending = Mending::Never;
            }
        }
        (self.is_settled, self.wishes.version) = (true, None);
    }

    /// The path of the server that a user means by `name`.
    pub fn find(&self, name: &str) -> Result<ResourcePath, Diagnostic> {
        let is_meant = |node: &&StackNode| {
            [node.name(), node.title(), node.path.to_string()].iter().any(|it| it == name)
                || node.server.as_ref().is_some_and(|it| it.id == name)
                // Nova has forgotten the name of one that is gone, which began so.
                || name.starts_with(&format!("{}-", node.title().replace('[', "-").replace(']', "")))
                    && node.server.is_none()
        };
        self.nodes.iter().find(is_meant).map(|node| node.path.clone()).ok_or_else(|| {
            let names = Vec::from_iter(self.nodes.iter().map(StackNode::name));
            Diagnostic::error(format!("the stack has no server `{name}`"))
                .help(suggestion(name, names.iter().map(String::as_str)))
        })
    }

    /// The managers that would go down with one hypervisor, if those are a majority.
    pub fn managers_on_one_host(&self) -> Vec<&StackNode> {
        let host = |node: &StackNode| {
            node.server.as_ref().map(|it| it.host.clone()).filter(|it| !it.is_empty())
        };
        let beside = |node: &StackNode| {
            Vec::from_iter(self.voters().filter(|it| host(it).is_some() && host(it) == host(node)))
        };
        let most = self.voters().map(beside).max_by_key(Vec::len).unwrap_or_default();
        if most.len() > 1 && 2 * most.len() >= self.voters().count() { most } else { Vec::new() }
    }

    /// How many more managers etcd can lose. Below 0, it has no majority.
    pub fn etcd_margin(&self) -> Option<isize> {
        let (all, up) = (self.voters().count(), self.voters().filter(|node| node.is_up()).count());
        (all > 0).then(|| up.cast_signed() - (all / 2 + 1).cast_signed())
    }

    /// Those of the cluster that runs. A first node that has not booted counts once others have.
    pub(crate) fn members(&self) -> impl Iterator<Item = &StackNode> {
        let has_cluster = self.has_cluster();
        let is_first = move |node: &StackNode| has_cluster && node.role.rank == Some(Rank::First);
        self.nodes.iter().filter(move |node| node.has_joined() || is_first(node))
    }
}
