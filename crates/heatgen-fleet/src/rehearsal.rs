//! A run against a stack in memory, in which all goes well. So the plan and the deed are one code.

use std::cell::RefCell;

use heatgen_yaml::Diagnostic;

use crate::fleet::{Fleet, Restoring};
use crate::hazard::Hazard;
use crate::next::Step;
use crate::node::{Ailment, Due, Fit, Membership, StackNode, State};
use crate::run::{Halt, Infrastructure, Kubectl, run};
use crate::verbs::Verb;

#[derive(Clone, Debug, Default)]
pub struct Rehearsal {
    /// Each with what it means for the cluster.
    pub steps: Vec<(Step, Vec<String>)>,
    /// What the run would stop at.
    pub stop: Option<Hazard>,
    /// The nodes that would still need a new server then. Their turn comes once that is mended.
    pub held_up: Vec<StackNode>,
}

impl Rehearsal {
    pub fn of(fleet: &Fleet, logs_in: bool) -> Self {
        let (stage, mut steps) = (Stage(RefCell::new(fleet.clone()), fleet.is_settled), Vec::new());
        let cluster = logs_in.then_some(&stage as &dyn Kubectl);
        let mut note = |step: &Step, fleet: &Fleet| {
            steps.push((step.clone(), effects(step, fleet)));
            Ok(())
        };
        let stop = match run(&stage, cluster, &mut note) {
            Err(Halt::Hazard(hazard)) => Some(hazard),
            _ => None,
        };
        let mut held_up = stage.0.into_inner().nodes;
        held_up
            .retain(|it| stop.is_some() && (it.due == Some(Due::Replace) || it.needs_new_server()));
        Self { steps, stop, held_up }
    }

    /// One for each step, unless a single update is all.
    pub fn lines(&self) -> Vec<String> {
        if self.stop.is_some() || matches!(self.steps[..], [(Step::Update, _)]) {
            return Vec::new();
        }
        let line = |(index, (step, effects)): (usize, &(Step, Vec<String>))| match &effects[..] {
            [] => format!("{}. {step}", index + 1),
            _ => format!("{}. {step} ({})", index + 1, effects.join("; ")),
        };
        self.steps.iter().enumerate().map(line).collect()
    }

    pub fn replaced(&self) -> impl Iterator<Item = &StackNode> {
        self.steps.iter().flat_map(|(step, _)| step.replaced())
    }

    /// Refuses a step that deletes a disk which the user has not agreed to lose.
    pub fn allows(&self, step: &Step) -> Result<(), Halt> {
        let is_news = |node: &&StackNode| self.replaced().all(|it| it.path != node.path);
        let Some(node) = step.replaced().iter().find(is_news) else { return Ok(()) };
        let why = node.ailment.map(|it| format!(": {it}")).unwrap_or_default();
        let title = format!("{} needs a new server, which was not in the plan{why}", node.title());
        Err(Halt::Refused(Diagnostic::error(title).help("run this again, to see a new plan")))
    }

    pub fn restores(&self) -> bool {
        self.steps.iter().any(|(step, _)| matches!(step, Step::Restore(_)))
    }
}

fn effects(step: &Step, fleet: &Fleet) -> Vec<String> {
    let nodes = match step {
        Step::Readmit(_) | Step::Renew(_) => &[],
        Step::Restore(_) => {
            let effects = [
                "the API is away for about five minutes",
                "what is written after the backup is lost",
            ];
            return effects.map(str::to_owned).into();
        }
        _ => step.nodes(),
    };
    let ailments = nodes.iter().filter_map(|node| Some(node.ailment?.to_string()));
    let moves_pods = !matches!(step, Step::Reconfigure(_));
    let has_pods = moves_pods && nodes.iter().any(|node| node.has_joined() && node.is_up());
    let drain =
        has_pods.then_some(if fleet.is_logged_in { "drained first" } else { "not drained" });
    let voters = fleet.voters().count();
    let up = fleet.voters().filter(|node| node.is_up() && !step.takes(node)).count();
    let etcd = (voters > 0 && nodes.iter().any(StackNode::manages)).then(|| match up {
        0 => "the API is down meanwhile".to_owned(),
        _ => format!("{up} of etcd's {voters} members stay up"),
    });
    let mut effects = Vec::from_iter(ailments.chain(drain.map(str::to_owned)).chain(etcd));
    effects.dedup();
    effects
}

/// With whether it was settled to begin with, as it is if servers are only made anew.
struct Stage(RefCell<Fleet>, bool);

impl Infrastructure for Stage {
    fn look(&self) -> Result<Fleet, Halt> {
        Ok(self.0.borrow().clone())
    }

    fn discard(&self, _: &StackNode) -> Result<(), Halt> {
        Ok(())
    }

    fn update(&self, seen: &Fleet, step: &Step) -> Result<(), Halt> {
        let mut fleet = self.0.borrow_mut();
        fleet.nodes.retain(|node| node.due != Some(Due::Remove));
        for node in &mut fleet.nodes {
            if step.takes(node) {
                (node.due, node.ailment, node.member) = (None, None, None);
                if !matches!(step, Step::Resize(_)) {
                    node.fit = Fit { version: node.fit.version, ..Fit::default() };
                }
            }
            node.state = State::Ready;
        }
        let coming = std::mem::take(&mut fleet.coming);
        fleet.nodes.extend(coming);
        fleet.is_settled = step.reaches_goal(seen) || self.1;
        (fleet.is_logged_in, fleet.restoring) = (false, Restoring::No);
        fleet.has_other_changes = false;
        Ok(())
    }
}

impl Kubectl for Stage {
    fn has_answered(&self) -> bool {
        true
    }

    fn inspect(&self, fleet: &mut Fleet) -> Result<(), Halt> {
        let is_member =
            |node: &&mut StackNode| node.has_joined() && node.ailment != Some(Ailment::Left);
        for node in fleet.nodes.iter_mut().filter(is_member) {
            node.member.get_or_insert_with(Membership::default);
        }
        fleet.is_logged_in = true;
        Ok(())
    }

    fn perform(&self, verb: Verb, nodes: &[StackNode], _: &Fleet) -> Result<(), Halt> {
        let mut fleet = self.0.borrow_mut();
        let version = fleet.wishes.version;
        for node in
            fleet.nodes.iter_mut().filter(|it| nodes.iter().any(|node| node.path == it.path))
        {
            match verb {
                Verb::Dismiss => (node.member, node.ailment) = (None, Some(Ailment::Left)),
                Verb::Uncordon => node.member = Some(Membership::default()),
                Verb::Seal => node.fit = Fit { version, ..Fit::default() },
                Verb::Renew | Verb::Refit => node.ailment = None,
                _ => {}
            }
        }
        Ok(())
    }
}
