//! The one thing to do next, from what is observed and nothing else.

use std::fmt;

use crate::description::Rank;
use crate::fleet::Fleet;
use crate::hazard::Hazard;
use crate::node::{Due, StackNode};

#[derive(Clone, Debug)]
pub enum Step {
    /// Uncordons those that an earlier run has left so.
    Readmit(Vec<StackNode>),
    /// Takes those that the next update deletes out of the cluster.
    Retire(Vec<StackNode>),
    Replace(Vec<StackNode>),
    Resize(Vec<StackNode>),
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
    let is_left_cordoned =
        |node: &StackNode| node.is_cordoned() && node.due.is_none() && node.ailment.is_none();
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
        return Ok((!fleet.is_settled).then_some(Step::Update));
    };
    // Before any server goes, so that the new ones share the load, and a mistake costs none.
    if fleet.has_other_changes {
        return Ok(Some(Step::Prepare));
    }
    let nodes = batch(fleet, first)?;
    if first.due == Some(Due::Resize) {
        return Ok(Some(Step::Resize(nodes)));
    }
    survives_without(fleet, &nodes)?;
    Ok(Some(Step::Replace(nodes)))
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

/// `first`, and those that may go with it.
fn batch(fleet: &Fleet, first: &StackNode) -> Result<Vec<StackNode>, Hazard> {
    let stays = |node: &&StackNode| node.due != Some(Due::Remove);
    if first.role.rank.is_some() {
        all_up(fleet.managers().filter(stays))?;
    }
    let role = Vec::from_iter(fleet.nodes.iter().filter(stays).filter(|it| it.role == first.role));
    let is_proven = role.iter().any(|node| node.due.is_none() && node.is_up());
    let most = if is_proven && !first.manages() { first.role.max_unavailable } else { 1 };
    let others = role.iter().copied().filter(|node| node.path != first.path);
    let (up, down): (Vec<_>, Vec<_>) = others.partition(|node| node.is_up());
    let spare = first.role.max_unavailable.saturating_sub(down.len());
    // To take one that is down already costs the role nothing.
    if spare == 0 && first.is_up() {
        all_up(down)?;
    }
    let alike = up.into_iter().filter(|node| node.due == first.due);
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
            | Self::Resize(nodes) => nodes,
            Self::Prepare | Self::Update => &[],
        }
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
            Self::Prepare => write!(f, "change all else, and hold the servers as they are"),
            Self::Update => write!(f, "give Heat the tree as it is rendered"),
        }
    }
}
