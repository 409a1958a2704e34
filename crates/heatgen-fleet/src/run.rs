//! Looks, decides and acts, until the fleet is at its goal or something stops it.

use heatgen_yaml::Diagnostic;

use crate::fleet::Fleet;
use crate::hazard::Hazard;
use crate::next::{Step, next};
use crate::node::StackNode;
use crate::verbs::Verb;

/// Why a run has stopped short.
#[derive(Debug)]
pub enum Halt {
    /// It would not be safe to go on.
    Hazard(Hazard),
    /// The cloud or the cluster has said no.
    Refused(Diagnostic),
    /// The update has failed, and the stack's resources tell why.
    UpdateFailed,
    /// The cloud or the servers cannot be asked, or the input cannot be used.
    Unable(Vec<Diagnostic>),
}

impl From<Diagnostic> for Halt {
    fn from(error: Diagnostic) -> Self {
        Self::Unable(vec![error])
    }
}

/// The stack and its servers, with a goal.
pub trait Infrastructure {
    fn look(&self) -> Result<Fleet, Halt>;

    /// Deletes a node's server, so that the next update makes a new one. Left to itself, Heat would
    /// first unplug the old one, which a dead host never answers, and might bring it back unplugged.
    fn discard(&self, node: &StackNode) -> Result<(), Halt>;

    /// Gives Heat the goal, with the nodes of `fleet` held that `step` does not take, and waits.
    fn update(&self, fleet: &Fleet, step: &Step) -> Result<(), Halt>;
}

/// The cluster on those servers. Each call may be repeated.
pub trait Kubectl {
    /// Whether a manager has answered before.
    fn has_answered(&self) -> bool;

    /// Adds what a manager knows.
    fn inspect(&self, fleet: &mut Fleet) -> Result<(), Halt>;

    fn perform(&self, verb: Verb, nodes: &[StackNode], fleet: &Fleet) -> Result<(), Halt>;
}

/// Gives the fleet as it is in the end. With no `cluster`, it logs in to no server. `tell` hears of
/// each step beforehand, and may refuse it.
pub fn run(
    cloud: &dyn Infrastructure,
    cluster: Option<&dyn Kubectl>,
    tell: &mut dyn FnMut(&Step, &Fleet) -> Result<(), Halt>,
) -> Result<Fleet, Halt> {
    let (mut last, mut is_refitting) = (None, false);
    loop {
        let mut fleet = cloud.look()?;
        // Once Heat has the goal, only the cluster knows which nodes have yet to follow.
        is_refitting |= fleet.unfit().next().is_some();
        match cluster {
            Some(cluster) if fleet.needs_login() || (is_refitting && fleet.can_be_asked()) => {
                cluster.inspect(&mut fleet)?
            }
            // No step needs it, so a failure stops nothing.
            Some(cluster) if cluster.has_answered() => drop(cluster.inspect(&mut fleet)),
            _ => {}
        }
        is_refitting |= fleet.unfit().next().is_some();
        let Some(step) = next(&fleet).map_err(Halt::Hazard)? else { return Ok(fleet) };
        if last.replace(step.to_string()) == Some(step.to_string()) {
            return Err(Halt::Refused(Diagnostic::error(format!(
                "this step has had no effect: {step}"
            ))));
        }
        tell(&step, &fleet)?;
        let actor = Actor { cloud, cluster: cluster.filter(|_| fleet.is_logged_in), fleet: &fleet };
        actor.take(&step)?;
    }
}

struct Actor<'a> {
    cloud: &'a dyn Infrastructure,
    cluster: Option<&'a dyn Kubectl>,
    fleet: &'a Fleet,
}

impl Actor<'_> {
    fn take(&self, step: &Step) -> Result<(), Halt> {
        let nodes = step.nodes();
        match step {
            Step::Prepare | Step::Update => self.cloud.update(self.fleet, step),
            Step::Readmit(_) => self.readmit(nodes),
            Step::Retire(_) => self.dismiss(nodes),
            Step::Replace(_) => {
                self.dismiss(nodes)?;
                nodes.iter().try_for_each(|node| self.cloud.discard(node))?;
                self.cloud.update(self.fleet, step)?;
                self.perform(Verb::Await, nodes, StackNode::has_joined)
            }
            Step::Resize(_) => self.once_empty(nodes, || {
                self.cloud.update(self.fleet, step)?;
                self.perform(Verb::Await, nodes, StackNode::is_up)?;
                self.perform(Verb::Uncordon, nodes, StackNode::is_member)
            }),
            Step::Upgrade(..) => self.once_empty(nodes, || self.refit(nodes)),
            Step::Reconfigure(_) => {
                self.perform(Verb::Snapshot, nodes, StackNode::manages)?;
                self.step_down(nodes)
                    .and_then(|()| self.refit(nodes))
                    .inspect_err(|_| self.undo(nodes))
            }
            Step::Renew(_) => {
                self.perform(Verb::Renew, nodes, |_| true)?;
                self.perform(Verb::Await, nodes, |_| true)
            }
            Step::Restore(_) => {
                self.perform(Verb::Backup, nodes, |_| !self.fleet.is_to_be_restored())?;
                nodes.iter().try_for_each(|node| self.cloud.discard(node))?;
                self.cloud.update(self.fleet, step)
            }
        }
    }

    fn refit(&self, nodes: &[StackNode]) -> Result<(), Halt> {
        // An only manager that is down can note nothing, and has been unsealed by the try before.
        self.perform(Verb::Unseal, nodes, StackNode::is_up)?;
        [Verb::Refit, Verb::Await]
            .into_iter()
            .try_for_each(|it| self.perform(it, nodes, |_| true))?;
        self.perform(Verb::StepUp, nodes, StackNode::manages)?;
        [Verb::Seal, Verb::Uncordon]
            .into_iter()
            .try_for_each(|it| self.perform(it, nodes, |_| true))
    }

    /// After this there is nothing to undo: the next run makes them anew.
    fn dismiss(&self, nodes: &[StackNode]) -> Result<(), Halt> {
        self.once_empty(nodes, || self.perform(Verb::Dismiss, nodes, StackNode::is_member))
    }

    /// If anything fails, they get their work back.
    fn once_empty(
        &self,
        nodes: &[StackNode],
        act: impl FnOnce() -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.empty(nodes).and_then(|()| act()).inspect_err(|_| self.undo(nodes))
    }

    /// Moves all work off them.
    fn empty(&self, nodes: &[StackNode]) -> Result<(), Halt> {
        self.perform(Verb::Snapshot, nodes, |node| node.manages() && node.is_member())?;
        self.perform(Verb::Drain, nodes, StackNode::is_up)?;
        self.step_down(nodes)
    }

    fn step_down(&self, nodes: &[StackNode]) -> Result<(), Halt> {
        if nodes.iter().any(|node| self.has_deputy(node)) {
            let heirs =
                self.fleet.voters().filter(|it| nodes.iter().all(|node| node.path != it.path));
            self.perform(Verb::StepUp, &Vec::from_iter(heirs.cloned()), StackNode::is_up)?;
        }
        self.perform(Verb::StepDown, nodes, |node| self.has_deputy(node))
    }

    fn readmit(&self, nodes: &[StackNode]) -> Result<(), Halt> {
        self.perform(Verb::StepUp, nodes, |node| self.has_deputy(node))?;
        self.perform(Verb::Uncordon, nodes, StackNode::is_member)
    }

    /// The first failure is the one to tell. What cannot be undone now, the next run finds.
    fn undo(&self, nodes: &[StackNode]) {
        let _ = self.perform(Verb::Uncordon, nodes, StackNode::is_member);
        let _ = self.perform(Verb::StepUp, nodes, |node| self.has_deputy(node));
    }

    fn has_deputy(&self, node: &StackNode) -> bool {
        node.manages() && node.is_up() && self.fleet.voters().count() > 1
    }

    fn perform(
        &self,
        verb: Verb,
        nodes: &[StackNode],
        test: impl Fn(&StackNode) -> bool,
    ) -> Result<(), Halt> {
        let nodes = nodes.iter().filter(|node| node.role.rank.is_some() && test(node));
        let nodes = Vec::from_iter(nodes.cloned());
        let cluster = self.cluster.filter(|_| !nodes.is_empty());
        cluster.map_or(Ok(()), |cluster| cluster.perform(verb, &nodes, self.fleet))
    }
}
