//! The one thing to do next, from what is observed and nothing else.

use std::fmt;

use crate::description::Rank;
use crate::fleet::Fleet;
use crate::hazard::Hazard;
use crate::node::{Ailment, Due, StackNode};
use crate::version::Release;

#[derive(Clone, Debug)]
pub enum Step {
    /// Uncordons those that an earlier run has left so.
    Readmit(Vec<StackNode>),
    /// Takes those that the next update deletes out of the cluster.
    Retire(Vec<StackNode>),
    Replace(Vec<StackNode>),
    Resize(Vec<StackNode>),
    /// Gives them a new version of Kubernetes, and the settings, in place.
    Upgrade(Vec<StackNode>, Release),
    /// Gives them the settings, which their pods outlast.
    Reconfigure(Vec<StackNode>),
    /// Gives managers new certificates.
    Renew(Vec<StackNode>),
    /// Makes all managers anew from a backup, which is made first unless one is at hand.
    Restore(Vec<StackNode>),
    /// Gives Heat all of the goal, but for the servers that wait for their turn.
    Prepare,
    /// Gives Heat the goal.
    Update,
}

/// None if the fleet is at its goal.
pub fn next(fleet: &Fleet) -> Result<Option<Step>, Hazard> {
    let those = |test: &dyn Fn(&StackNode) -> bool| {
        let nodes = Vec::from_iter(fleet.nodes.iter().filter(|node| test(node)).cloned());
        (!nodes.is_empty()).then_some(nodes)
    };
    if fleet.is_to_be_restored() {
        let managers = those(&StackNode::manages).filter(|_| fleet.wishes.can_restore);
        return managers.map(|it| Some(Step::Restore(it))).ok_or(Hazard::NoRestore);
    }
    if let Some(nodes) = those(&|node| node.ailment == Some(Ailment::Expired)) {
        return Ok(Some(Step::Renew(nodes)));
    }
    can_upgrade(fleet)?;
    let is_left_cordoned = |node: &StackNode| {
        let is_done = node.due.is_none() && fleet.unfit().all(|it| it.path != node.path);
        node.is_cordoned() && is_done && node.ailment.is_none()
    };
    if let Some(nodes) = those(&is_left_cordoned) {
        return Ok(Some(Step::Readmit(nodes)));
    }
    // Any update deletes those that leave, and waits for those that have failed. So these come first.
    if let Some(nodes) = leavers(fleet)? {
        return Ok(Some(Step::Retire(nodes)));
    }
    if let Some(nodes) = those(&StackNode::needs_new_server) {
        survives_without(fleet, &nodes)?;
        return Ok(Some(Step::Replace(nodes)));
    }
    let Some(first) = first_in_line(fleet) else {
        return if fleet.is_settled { refit(fleet) } else { Ok(Some(Step::Update)) };
    };
    // Before any server goes, so that the new ones share the load, and a mistake costs none.
    if fleet.has_other_changes {
        return Ok(Some(Step::Prepare));
    }
    if first.role.rank.is_some() {
        all_up(fleet.managers().filter(|node| node.due != Some(Due::Remove)))?;
    }
    let nodes = batch(fleet, first, |node| node.due)?;
    if first.due == Some(Due::Resize) {
        return Ok(Some(Step::Resize(nodes)));
    }
    let is_only_manager = first.role.rank == Some(Rank::Manager) && fleet.managers().count() == 1;
    if is_only_manager && fleet.wishes.can_restore && fleet.is_logged_in {
        return Ok(Some(Step::Restore(nodes)));
    }
    survives_without(fleet, &nodes)?;
    Ok(Some(Step::Replace(nodes)))
}

/// Asked before any server is changed, so that a version which cannot be reached changes nothing.
fn can_upgrade(fleet: &Fleet) -> Result<(), Hazard> {
    let Some(to) = fleet.wishes.version else { return Ok(()) };
    for node in fleet.unfit().filter(|node| node.fit.version != Some(to)) {
        if let Some(from) = node.fit.version.filter(|from| !to.may_follow(*from)) {
            return Err(Hazard::Leap { node: node.title(), from, to });
        }
        let kept = node.fit.containerd.filter(|_| node.due != Some(Due::Replace));
        if let Some((has, least)) = kept.zip(to.least_containerd()).filter(|it| it.0 < it.1) {
            return Err(Hazard::OldContainerd { node: node.title(), has, least, to });
        }
    }
    Ok(())
}

/// Managers go first, since no kubelet may be newer than an API server.
fn refit(fleet: &Fleet) -> Result<Option<Step>, Hazard> {
    let order = |node: &&StackNode| {
        (node.role.rank == Some(Rank::Worker), node.is_up(), !node.is_cordoned(), node.role.rank)
    };
    let first = fleet.unfit().min_by_key(order).filter(|_| fleet.is_logged_in);
    let Some((first, wished)) = first.zip(fleet.wishes.version) else { return Ok(None) };
    // A setting that has made it sick is taken back like any other.
    let is_reached =
        |node: &StackNode| node.path == first.path && node.ailment != Some(Ailment::Stopped);
    all_up(fleet.managers().chain([first]).filter(|node| !is_reached(node)))?;
    let pending =
        |node: &StackNode| fleet.unfit().find(|it| it.path == node.path).map(|it| it.fit.version);
    let nodes = batch(fleet, first, pending)?;
    Ok(Some(match first.fit.version == Some(wished) {
        true => Step::Reconfigure(nodes),
        false => Step::Upgrade(nodes, wished),
    }))
}

/// The workers that leave, all together, or else one manager.
fn leavers(fleet: &Fleet) -> Result<Option<Vec<StackNode>>, Hazard> {
    let leaves = |node: &&StackNode| node.due == Some(Due::Remove);
    let (leaving, staying): (Vec<_>, Vec<_>) = fleet.voters().partition(leaves);
    if !leaving.is_empty() && staying.is_empty() {
        return Err(Hazard::ClusterLost);
    }
    if !fleet.is_logged_in {
        let up = staying.iter().filter(|node| node.is_up()).count();
        let keeps_majority = leaving.is_empty() || 2 * up > staying.len() + leaving.len();
        return if keeps_majority { Ok(None) } else { Err(Hazard::MajorityLeaves) };
    }
    let members = fleet.nodes.iter().filter(leaves).filter(|node| node.is_member());
    let (managers, workers): (Vec<_>, Vec<_>) = members.cloned().partition(StackNode::manages);
    if !workers.is_empty() {
        return Ok(Some(workers));
    }
    // One that is down adds nothing to the majority, so it goes first.
    let Some(manager) = managers.into_iter().min_by_key(StackNode::is_up) else { return Ok(None) };
    if manager.is_up() {
        all_up(fleet.voters().filter(|node| node.path != manager.path))?;
    }
    Ok(Some(vec![manager]))
}

/// One that a run has begun with; or else managers, workers and the rest, with the way in last.
fn first_in_line(fleet: &Fleet) -> Option<&StackNode> {
    let order = |node: &&StackNode| {
        (
            !node.is_cordoned(),
            node.role.is_bastion,
            node.role.rank.is_none(),
            node.role.rank,
            node.is_up(),
        )
    };
    fleet.nodes.iter().filter(|node| node.is_held()).min_by_key(order)
}

/// `first`, and those that may go with it, for whom the same is `pending`.
fn batch<T: PartialEq>(
    fleet: &Fleet,
    first: &StackNode,
    pending: impl Fn(&StackNode) -> Option<T>,
) -> Result<Vec<StackNode>, Hazard> {
    let stays = |node: &&StackNode| node.due != Some(Due::Remove);
    let role = Vec::from_iter(fleet.nodes.iter().filter(stays).filter(|it| it.role == first.role));
    let is_proven = role.iter().any(|node| pending(node).is_none() && node.is_up());
    let most = if is_proven && !first.manages() { first.role.max_unavailable } else { 1 };
    let others = role.iter().copied().filter(|node| node.path != first.path);
    let (up, down): (Vec<_>, Vec<_>) = others.partition(|node| node.is_up());
    let spare = first.role.max_unavailable.saturating_sub(down.len());
    // To take one that is down already costs the role nothing.
    if spare == 0 && first.is_up() {
        all_up(down)?;
    }
    let alike = up.into_iter().filter(|node| pending(node) == pending(first));
    Ok([first].into_iter().chain(alike).take(most.min(spare).max(1)).cloned().collect())
}

fn all_up<'a>(nodes: impl IntoIterator<Item = &'a StackNode>) -> Result<(), Hazard> {
    let Some(down) = nodes.into_iter().find(|node| !node.is_up()) else { return Ok(()) };
    Err(match down.ailment {
        Some(ailment) => Hazard::Down { node: down.title(), ailment },
        None => Hazard::NotUpYet { node: down.title() },
    })
}

/// Whether the cluster outlives the loss of these servers' disks.
fn survives_without(fleet: &Fleet, lost: &[StackNode]) -> Result<(), Hazard> {
    if !fleet.has_cluster() || !lost.iter().any(StackNode::manages) {
        return Ok(());
    }
    if lost.iter().any(|node| node.role.rank == Some(Rank::First)) {
        return Err(Hazard::SecondCluster);
    }
    let others =
        Vec::from_iter(fleet.voters().filter(|it| lost.iter().all(|node| node.path != it.path)));
    let voters = fleet.voters().count();
    if 2 * others.len() <= voters {
        return Err(Hazard::ClusterLost);
    }
    if 2 * others.iter().filter(|node| node.is_up()).count() <= voters {
        return all_up(others);
    }
    Ok(())
}

impl Step {
    pub fn nodes(&self) -> &[StackNode] {
        match self {
            Self::Readmit(nodes)
            | Self::Retire(nodes)
            | Self::Replace(nodes)
            | Self::Resize(nodes)
            | Self::Upgrade(nodes, _)
            | Self::Reconfigure(nodes)
            | Self::Renew(nodes)
            | Self::Restore(nodes) => nodes,
            Self::Prepare | Self::Update => &[],
        }
    }

    /// Those that lose their root disks.
    pub(crate) fn replaced(&self) -> &[StackNode] {
        if matches!(self, Self::Replace(_) | Self::Restore(_)) { self.nodes() } else { &[] }
    }

    /// Whether its update is the goal itself. A manager's never is: see `hold`.
    pub fn reaches_goal(&self, fleet: &Fleet) -> bool {
        let stands_in_the_way =
            |node: &StackNode| if self.takes(node) { node.manages() } else { node.is_held() };
        !fleet.nodes.iter().any(stands_in_the_way)
    }

    pub fn takes(&self, node: &StackNode) -> bool {
        self.nodes().iter().any(|it| it.path == node.path)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = Vec::from_iter(self.nodes().iter().map(StackNode::title)).join(", ");
        match self {
            Self::Readmit(_) => write!(f, "uncordon {nodes}"),
            Self::Retire(_) => write!(f, "take {nodes} out of the cluster"),
            Self::Replace(_) => write!(f, "replace {nodes}"),
            Self::Resize(_) => write!(f, "resize {nodes}"),
            Self::Upgrade(_, version) => write!(f, "upgrade {nodes} to {version}"),
            Self::Reconfigure(_) => write!(f, "give {nodes} the new settings"),
            Self::Renew(_) => write!(f, "renew the certificates of {nodes}"),
            Self::Restore(_) => write!(f, "make {nodes} anew from a backup"),
            Self::Prepare => write!(f, "change all else, and hold the servers as they are"),
            Self::Update => write!(f, "give Heat the tree as it is rendered"),
        }
    }
}
