//! One stack on a real cloud, on its way to a goal.

use std::cell::RefCell;
use std::collections::BTreeSet;

use heatgen_fleet::{
    Fleet, Goal, Halt, Infrastructure, Mending, Phase, Prediction, Restoring, Running, StackNode,
    Step,
};
use heatgen_hot::ResourcePath;
use heatgen_yaml::Diagnostic;

use crate::key_pairs::LentKeyPairs;
use crate::{CloudError, LiveStack, Session};

const GIVEN_UP: &str = "heatgen has given up waiting for it";

pub enum Errand<'a> {
    Reach(&'a mut Goal),
    /// The stack stays what it is, with new servers at these paths.
    Replace(Vec<ResourcePath>),
}

/// Follows a stack until it is done, given the servers that are to come. Gives it unless it is gone.
pub type Watch<'a> = dyn Fn(&LiveStack, &[ResourcePath]) -> Result<Option<LiveStack>, Halt> + 'a;

pub struct Rollout<'a> {
    session: &'a Session,
    name: &'a str,
    watch: &'a Watch<'a>,
    journey: RefCell<Journey<'a>>,
}

struct Journey<'a> {
    errand: Errand<'a>,
    /// As the plan or the last step has left it. Any other is someone else's doing.
    stack: Option<LiveStack>,
    running: Option<Running>,
    prediction: Option<Prediction>,
    /// A prediction cannot tell that a secret is the same again, so this run's own steps count too.
    renewed: BTreeSet<ResourcePath>,
    has_sent_goal: Option<bool>,
}

impl<'a> Rollout<'a> {
    /// `stack` is the one that the plan was made for.
    pub fn new(
        session: &'a Session,
        name: &'a str,
        stack: Option<LiveStack>,
        errand: Errand<'a>,
        watch: &'a Watch<'a>,
    ) -> Self {
        let (running, prediction, renewed, has_sent_goal) = Default::default();
        let journey = Journey { errand, stack, running, prediction, renewed, has_sent_goal };
        Self { session, name, watch, journey: journey.into() }
    }

    /// As of the last look.
    pub fn into_running(self) -> Option<Running> {
        self.journey.into_inner().running
    }

    fn refuse_if_changed(&self, expected: Option<&LiveStack>) -> Result<(), Halt> {
        if self.session.stack(self.name)?.as_ref() == expected {
            return Ok(());
        }
        let error = Diagnostic::error(format!("someone has changed {} meanwhile", self.name));
        Err(Halt::Refused(error.help("run this again, to see a new plan")))
    }

    /// Gives the request's tag.
    fn send(&self, journey: &mut Journey<'_>, fleet: &Fleet, step: &Step) -> Result<String, Halt> {
        let order = match (&mut journey.errand, &journey.prediction) {
            (Errand::Reach(goal), Some(prediction)) => {
                Some(goal.order(prediction, fleet, step).map_err(Halt::Unable)?)
            }
            _ => None,
        };
        let sent = match (journey.stack.as_ref().zip(journey.running.as_ref()), &order) {
            (Some((stack, running)), _) => {
                self.session.update(stack, &running.submission, order.as_ref())
            }
            (None, Some(order)) => self.session.create(self.name, order),
            (None, None) => return Err(self.deleted()),
        };
        sent.map_err(
            |error| if error.is_verdict() { Halt::Refused(error.into()) } else { error.into() },
        )
    }

    fn deleted(&self) -> Halt {
        Halt::Refused(Diagnostic::error(format!("someone has deleted {}", self.name)))
    }
}

impl Infrastructure for Rollout<'_> {
    fn look(&self) -> Result<Fleet, Halt> {
        let journey = &mut *self.journey.borrow_mut();
        self.refuse_if_changed(journey.stack.as_ref())?;
        journey.running = journey.stack.as_ref().map(|it| self.session.running(it)).transpose()?;
        let mut fleet = match &mut journey.errand {
            Errand::Reach(goal) => {
                let prediction = goal.predict(journey.running.as_ref()).map_err(Halt::Unable)?;
                let mut fleet = journey.prediction.insert(prediction).fleet.clone();
                if let Some(has_sent_goal) = journey.has_sent_goal {
                    (fleet.is_settled, fleet.has_other_changes) = (has_sent_goal, false);
                }
                fleet
            }
            Errand::Replace(paths) => {
                let running = journey.running.as_ref().ok_or_else(|| self.deleted())?;
                let mut fleet = running.fleet(&running.expanded());
                fleet.choose(paths);
                fleet
            }
        };
        let is_done = |node: &&mut StackNode| journey.renewed.contains(&node.path);
        for node in fleet.nodes.iter_mut().filter(is_done) {
            (node.due, node.mending) = (None, Mending::Never);
        }
        Ok(fleet)
    }

    fn discard(&self, node: &StackNode) -> Result<(), Halt> {
        let journey = self.journey.borrow();
        self.refuse_if_changed(journey.stack.as_ref())?;
        let resources = &journey.running.as_ref().ok_or_else(|| self.deleted())?.resources;
        if let Some(awaited) = resources.awaited_signal(&node.path) {
            self.session.signal_failure(awaited, GIVEN_UP)?;
        }
        if let Some(server) = &node.server
            && !self.session.delete_server(&server.id)?
        {
            let error = Diagnostic::error(format!("Nova does not delete {}", node.name()));
            return Err(Halt::Refused(error.help("see to that, and run this again")));
        }
        let mut spent = resources.spent_with(&node.path).into_iter();
        Ok(spent.try_for_each(|(_, resource)| self.session.mark_unhealthy(resource))?)
    }

    fn update(&self, fleet: &Fleet, step: &Step) -> Result<(), Halt> {
        let journey = &mut *self.journey.borrow_mut();
        // A drain may have taken long.
        self.refuse_if_changed(journey.stack.as_ref())?;
        let lent = journey.running.as_ref().map(|it| self.session.borrow_key_pairs(it));
        let mut lent = lent.transpose()?;
        let mut give_back = || lent.take().into_iter().for_each(LentKeyPairs::give_back);
        let tag = self.send(journey, fleet, step).inspect_err(|_| give_back())?;
        self.session.be_patient();
        let coming = Vec::from_iter(fleet.coming.iter().map(|node| node.path.clone()));
        let sent = self.session.stack(self.name)?.ok_or_else(|| self.deleted())?;
        let end = (self.watch)(&sent, &coming)?.ok_or_else(|| self.deleted())?;
        give_back();
        if end.tags().all(|it| it != tag) {
            let error = Diagnostic::error(format!(
                "another update of {} has overwritten this one",
                self.name
            ));
            return Err(Halt::Refused(error.help("run this again, to see a new plan")));
        }
        if end.status.phase() == Phase::Failed || end.status.action() == "ROLLBACK" {
            return Err(Halt::UpdateFailed);
        }
        journey.stack = Some(end);
        if let Errand::Reach(goal) = &mut journey.errand {
            goal.restoring = Restoring::No;
        }
        journey.renewed.extend(step.nodes().iter().map(|node| node.path.clone()).chain(coming));
        journey.has_sent_goal = Some(step.reaches_goal(fleet));
        Ok(())
    }
}

impl Session {
    /// Ends an action that no longer moves. Heat cannot stop waiting for a server, so each is failed.
    pub fn take_over(&self, stack: &LiveStack) -> Result<(), CloudError> {
        let resources = self.resources(stack)?;
        let mut awaited =
            resources.servers().filter_map(|(path, _)| resources.awaited_signal(path)).peekable();
        match awaited.peek() {
            Some(_) => awaited.try_for_each(|it| self.signal_failure(it, GIVEN_UP)),
            None => self.cancel(stack),
        }
    }
}

impl From<CloudError> for Halt {
    fn from(error: CloudError) -> Self {
        Self::Unable(vec![error.into()])
    }
}
