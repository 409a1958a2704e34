//! What a stack is to become, and what it takes to get a running one there.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_analyze::diff::{Action, Diff, Health, Observed};
use heatgen_analyze::{Deployment, Library, MASK, Stack, Submission};
use heatgen_hot::{ResourcePath, quoted};
use heatgen_yaml::Diagnostic;

use crate::due::Sides;
use crate::expander::Expander;
use crate::fleet::{Fleet, Restoring};
use crate::hazard::Hazard;
use crate::hold;
use crate::next::Step;
use crate::node::Ailment;
use crate::order::Order;
use crate::outlook::{Outlook, aim};
use crate::running::Running;

pub struct Goal {
    pub name: String,
    pub library: Library,
    /// With the parameters that were given.
    pub deployment: Deployment,
    pub updater: Updater,
    pub timeout_minutes: u32,
    pub restoring: Restoring,
}

/// Who would send the update.
pub enum Updater {
    /// It keeps deploy-time parameters but these, and takes one step at a time.
    Deploy { forget: Vec<String> },
    /// `openstack stack update`, whose caller must repeat what has no default, and the secrets.
    Client,
}

/// The update of a stack that a cloud runs, or its creation.
pub struct Prediction {
    /// Empty if there is no stack yet.
    pub old: Stack,
    pub new: Stack,
    /// Those that were given, and those that the stack keeps.
    pub parameters: BTreeMap<String, String>,
    pub diff: Diff,
    pub fleet: Fleet,
    pub warnings: Vec<Diagnostic>,
    observed: Observed,
    takes_turns: bool,
}

impl Goal {
    pub fn predict(&mut self, running: Option<&Running>) -> Result<Prediction, Vec<Diagnostic>> {
        let mut expander = Expander::default();
        let mut parameters = BTreeMap::from_iter(self.deployment.parameters.clone());
        let (mut old, mut fleet, mut observed) = <(Stack, Fleet, Observed)>::default();
        if let Some(running) = running {
            old = self.expand(&mut expander, &running.submission)?;
            (fleet, observed) = (running.fleet(&old), running.observed());
            fleet.restoring = self.restoring;
            if fleet.is_to_be_restored() {
                for manager in
                    fleet.nodes.iter_mut().filter(|it| it.manages() && !it.needs_new_server())
                {
                    manager.ailment = Some(Ailment::Marked);
                }
            }
            self.keep_parameters(running, &mut parameters, &mut expander.warnings);
            if let Updater::Deploy { .. } = self.updater {
                doom(&fleet, running, &mut observed);
            }
            if let Some(builds) =
                hold::left_behind(&fleet, &old).filter(|_| running.is_unfinished())
            {
                let as_it_runs = hold::with_builds(&running.submission, &old, &builds);
                old = self.expand(&mut expander, &as_it_runs)?;
            }
        }
        let whole = Deployment {
            parameters: Vec::from_iter(parameters.clone()),
            stack_name: Some(self.name.clone()),
            ..self.deployment.clone()
        };
        let new = expander.expand(&mut self.library, &whole, Some(&old), &whole.template)?;
        let mut diff = match running {
            Some(_) => Diff::of_running(&old, &new, &observed),
            None => Diff::from_nothing(&new),
        };
        if running.is_none() {
            // That the stack is new is the cause of them all.
            diff.changes.iter_mut().for_each(|it| it.causes.clear());
        }
        let takes_turns = aim(&mut fleet, &old, &new, &diff);
        fleet.is_settled &= !observed.is_unfinished && !hold::has_table(&old);
        let warnings = expander.finish(&self.deployment.parameters);
        Ok(Prediction { old, new, parameters, diff, fleet, warnings, observed, takes_turns })
    }

    /// The parameters that no env file sets, and whether each has a default.
    pub fn open_parameters(&mut self) -> BTreeMap<String, bool> {
        self.library.open_parameters(&self.deployment)
    }

    /// What to send for `step`. Nodes of `fleet` that wait for their turn are held.
    pub fn order(
        &mut self,
        prediction: &Prediction,
        fleet: &Fleet,
        step: &Step,
    ) -> Result<Order, Vec<Diagnostic>> {
        let Prediction { old, new, diff, parameters, .. } = prediction;
        let rendered = self.library.submission(&self.deployment);
        let mut submission =
            rendered.ok_or_else(|| vec![Diagnostic::error("the tree cannot be read")])?;
        if !step.reaches_goal(fleet) && prediction.takes_turns && !new.is_bundle() {
            let sides = Sides::of(old, new, &diff.changes);
            let waiting = fleet.nodes.iter().filter(|node| node.is_held() && !step.takes(node));
            let waiting = Vec::from_iter(waiting.map(|node| &node.path));
            let builds =
                waiting.iter().filter_map(|path| Some(((*path).clone(), sides.hold(path)?)));
            submission = hold::with_builds(&submission, new, &builds.collect());
            self.check_holds(prediction, &submission, &waiting)?;
        }
        Ok(Order {
            submission,
            parameters: parameters.clone(),
            timeout_minutes: self.timeout_minutes,
        })
    }

    /// A project's own fragment may build a server from more than the table stands in for.
    fn check_holds(
        &self,
        prediction: &Prediction,
        submission: &Submission,
        waiting: &[&ResourcePath],
    ) -> Result<(), Vec<Diagnostic>> {
        let (mut library, mut deployment) = submission.unpack();
        deployment.parameters = Vec::from_iter(prediction.parameters.clone());
        deployment.stack_name = Some(self.name.clone());
        let held = Expander::default().expand(
            &mut library,
            &deployment,
            Some(&prediction.old),
            &self.name,
        )?;
        let changes = Diff::between(&prediction.old, &held).changes;
        let disturbed = changes.iter().filter(|it| it.action >= Action::Rebuild || it.restarts);
        let disturbed =
            BTreeSet::from_iter(disturbed.map(|it| &it.path).filter(|it| waiting.contains(it)));
        if disturbed.is_empty() {
            return Ok(());
        }
        let title =
            format!("{} cannot be made to wait", quoted(disturbed.iter().map(ToString::to_string)));
        Err(vec![Diagnostic::error(title).help(
            "in your own fragment, take the image, flavor, zone and root volume from its parameters",
        )])
    }

    fn expand(
        &self,
        expander: &mut Expander,
        submission: &Submission,
    ) -> Result<Stack, Vec<Diagnostic>> {
        let (mut library, mut deployment) = submission.unpack();
        deployment.stack_name = Some(self.name.clone());
        expander.expand(&mut library, &deployment, None, &self.name)
    }

    fn keep_parameters(
        &mut self,
        running: &Running,
        parameters: &mut BTreeMap<String, String>,
        warnings: &mut Vec<Diagnostic>,
    ) {
        let open = self.open_parameters();
        for (name, value) in running.submission.deploy_time_parameters() {
            let Some(&has_default) = open.get(&name).filter(|_| !parameters.contains_key(&name))
            else {
                continue;
            };
            let overrides_the_tree = has_default && value != MASK;
            match &self.updater {
                Updater::Deploy { forget } if forget.contains(&name) => continue,
                Updater::Client if overrides_the_tree => continue,
                Updater::Deploy { .. } if overrides_the_tree => warnings.push(
                    Diagnostic::warning(format!(
                        "the stack keeps `{name}` = {value:?} from a command line"
                    ))
                    .help(format!(
                        "put it in the profile, or drop it with `deploy --forget {name}`"
                    )),
                ),
                _ => {}
            }
            parameters.insert(name, value);
        }
    }
}

impl Prediction {
    /// Of `deploy`. This also gives the diff the quota that those steps need.
    pub fn rehearse(&mut self, logs_in: bool) -> Outlook {
        let stacks = [&self.old, &self.new];
        let outlook = Outlook::of(&self.fleet, stacks, &self.diff, self.takes_turns, logs_in);
        outlook.delete_first(stacks, &mut self.diff, &self.observed);
        self.noting_what_is_left(outlook)
    }

    /// Of one update by the client.
    pub fn by_hand(&self) -> Outlook {
        self.noting_what_is_left(Outlook::by_hand(&self.fleet, [&self.old, &self.new], &self.diff))
    }

    fn noting_what_is_left(&self, mut outlook: Outlook) -> Outlook {
        outlook.hazards.extend(self.observed.is_unfinished.then_some(Hazard::Unfinished));
        outlook
    }
}

/// `deploy` has Heat replace the servers that are past mending, of which Heat may know nothing.
fn doom(fleet: &Fleet, running: &Running, observed: &mut Observed) {
    for (node, ailment) in fleet.ailing().filter(|(node, _)| node.needs_new_server()) {
        observed.gone.extend(node.server.is_none().then(|| node.path.clone()));
        let why = match ailment {
            Ailment::FailedToBoot => "it failed to boot, and is tried again",
            Ailment::Gone => "Nova no longer has it",
            Ailment::Unplugged => "it has lost a port",
            _ => "its server is made anew",
        };
        for (path, _) in running.resources.spent_with(&node.path) {
            let sighting = observed
                .resources
                .get_mut(path)
                .filter(|it| !matches!(it.health, Health::Doomed(_)));
            sighting.into_iter().for_each(|it| it.health = Health::Doomed(why));
        }
    }
}
