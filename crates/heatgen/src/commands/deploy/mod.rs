//! `heatgen deploy`.

mod parameters;
mod provisions;
pub(crate) mod restore;

use std::time::Duration;

use heatgen_cloud::{Errand, LiveStack, Session, StackName};
use heatgen_fleet::review::Review;
use heatgen_fleet::{
    Backup, Goal, Halt, Hazard, Phase, Prediction, Restoring, Running, StackNode, Step, Updater,
};
use heatgen_hot::quoted;
use heatgen_yaml::Diagnostic;

use self::provisions::Provisions;
use super::desired::Desired;
use super::options::SourceArgs;
use super::preflight;
use super::steps::{self, Remedy, StepArgs, Steps};
use crate::backups::Safekeeping;
use crate::console::{self, refuse};
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::login::Login;
use crate::parameters::ParameterArgs;
use crate::watch;

/// Create or update the stack of a profile or a template: show the plan, ask, and take its steps one at a time
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The stack's name [default: the profile's]
    #[arg(long, value_name = "NAME")]
    stack: Option<StackName>,
    #[command(flatten)]
    parameters: ParameterArgs,
    /// Return a parameter of an earlier command line to its default
    #[arg(long, value_name = "KEY")]
    forget: Vec<String>,
    /// Go on even if a server, a volume or an address is lost
    #[arg(long)]
    allow_destructive: bool,
    /// Do not check the cloud's names and quota first
    #[arg(long)]
    no_preflight: bool,
    /// Show the plan, and change nothing
    #[arg(long, conflicts_with = "take_over")]
    dry_run: bool,
    /// Give up an update that no longer moves, and go on from there
    #[arg(long)]
    take_over: bool,
    #[command(flatten)]
    steps: StepArgs,
    #[command(flatten)]
    login: Login,
}

const ADMINS: &str = "access.admins";
/// A refusal that only looks like an ended token would come again and again.
const MOST_NEW_TOKENS: usize = 5;

const EXAMPLES: &str = "\
Examples:
  heatgen deploy prod --os-cloud mine
  heatgen deploy prod --dry-run
  heatgen deploy prod --yes --allow-destructive
  heatgen deploy large --bundle
  heatgen deploy -t app.yaml -e prod.yaml --stack app";

struct Deployer<'a> {
    args: &'a Args,
    session: &'a Session,
    steps: Steps<'a>,
    desired: Desired,
    is_agreed: bool,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        self.run_from(folder, None)
    }

    /// With a `backup`, the managers are made anew from that.
    fn run_from(self, folder: &Folder, backup: Option<Backup>) -> Result<Answer, Failure> {
        let mut desired = Desired::of(&self.source, folder)?;
        let given = self.parameters.read()?;
        let lockout = desired.lockout.take().filter(|_| given.iter().all(|it| it.0 != ADMINS));
        if let Some(objection) = desired.drift.take().or(lockout) {
            return Ok(refuse(objection));
        }
        desired.name_stack(self.stack.as_ref())?;
        desired.goal.deployment.parameters = given;
        parameters::refuse_idle(&self, &mut desired.goal)?;
        console::report(&Vec::from_iter(desired.placeholder.take().map(Diagnostic::into_warning)));
        desired.goal.updater = Updater::Deploy { forget: self.forget.clone() };
        let (name, session) = (desired.goal.name.clone(), self.login.open()?);
        // To lose patience with a server is to fail it.
        let patience = if self.dry_run { Duration::MAX } else { desired.longest_boot };
        let steps = Steps::new(&self.steps, &session, &name, patience);
        let mut deployer =
            Deployer { args: &self, session: &session, steps, desired, is_agreed: false };

        let (mut remedy, mut new_tokens) = (None, 0);
        loop {
            // An attempt that has failed may have handed the backup over already.
            let is_unrestored = remedy.is_none() || deployer.is_restoring();
            deployer.hold_ready(backup.as_ref().filter(|_| is_unrestored).cloned())?;
            remedy = match deployer.attempt(remedy) {
                Ok(answer) => return Ok(answer),
                Err(halt) => deployer.steps.explain(halt, new_tokens < MOST_NEW_TOKENS)?,
            };
            match remedy {
                Some(Remedy::NewToken) => new_tokens += 1,
                Some(Remedy::NewServer) if deployer.offers_new_server() => {}
                _ => return Ok(Answer::No),
            }
        }
    }
}

impl Deployer<'_> {
    /// The one that was named, or else one that an earlier run has left in safekeeping.
    fn hold_ready(&mut self, named: Option<Backup>) -> Result<(), Failure> {
        let Goal { name, restoring, .. } = &mut self.desired.goal;
        let id = self.session.stack(name)?.map(|it| it.id);
        let (backup, when) = match (named, &id) {
            (Some(backup), _) => (backup, Restoring::Yes),
            (None, Some(id)) => match Safekeeping::of(id).get()? {
                Some(backup) => (backup, Restoring::IfLost),
                None => return Ok(()),
            },
            (None, None) => return Ok(()),
        };
        if id.is_none() || backup.stack != id {
            let error = Diagnostic::error(format!("this backup is of another cluster than {name}"));
            return Err(error
                .help("it fits only the stack of `base: kubernetes` that it was made of")
                .into());
        }
        let Some(ssh) = &self.steps.ssh else {
            let error = Diagnostic::error("a backup reaches the new manager by SSH");
            return Err(error.help("leave `--no-drain` out").into());
        };
        console::note(format_args!(
            "The backup is of {}, with Kubernetes {}.",
            backup.made, backup.version
        ));
        *restoring = when;
        ssh.to_deliver.replace(Some(backup));
        Ok(())
    }

    fn is_restoring(&self) -> bool {
        self.desired.goal.restoring == Restoring::Yes
    }

    fn offers_new_server(&self) -> bool {
        let is_wanted =
            !self.args.steps.yes && console::confirm("Try again with a new server", self.session);
        if !is_wanted {
            console::note(
                "A failed server stays, so that you can log in. To replace it and try again,\n\
                 run `deploy` again with `--allow-destructive`.",
            );
        }
        is_wanted
    }

    /// `remedy` is for the attempt before.
    fn attempt(&mut self, remedy: Option<Remedy>) -> Result<Answer, Halt> {
        let stack = self.idle_stack()?;
        if stack.is_none() {
            parameters::add_own_key(&mut self.desired)?;
        }
        let running = stack.as_ref().map(|it| self.session.running(it)).transpose()?;
        if let Some(refusal) = running.as_ref().and_then(Running::refusal) {
            return Ok(refuse(refusal));
        }
        let mut prediction = self.desired.goal.predict(running.as_ref()).map_err(Halt::Unable)?;
        console::report(&prediction.warnings);
        let mut outlook = prediction.rehearse(true);
        let goes_on = remedy == Some(Remedy::NewToken) && self.is_agreed;
        let is_unasked = goes_on && !outlook.rehearsal.replaced().any(StackNode::has_booted);
        // The user sees the plan for a new server, and is asked.
        let may_destroy = self.args.allow_destructive
            || self.args.dry_run
            || remedy == Some(Remedy::NewServer)
            || is_unasked;
        // What is refused anyway is no reason to log in.
        // But only the cluster knows its version.
        let is_leap = matches!(outlook.rehearsal.stop, Some(Hazard::Leap { .. }));
        if outlook.objection(&prediction.diff, may_destroy).is_none() || is_leap {
            let logs_in = self.steps.ask_cluster(&mut prediction.fleet)?;
            outlook = prediction.rehearse(logs_in);
        }
        steps::warn_of_ended_release(&prediction.fleet);
        let name = self.desired.goal.name.clone();
        let provisions = Provisions::of(&prediction, &self.desired.addons);
        if let Some(ssh) = self.steps.ssh.as_ref().filter(|_| !prediction.fleet.is_to_be_restored())
        {
            ssh.to_deliver.take();
            // The manager has its data, so a copy that stayed would only grow old.
            let is_outdated = prediction.fleet.is_logged_in && !self.args.dry_run;
            stack.iter().filter(|_| is_outdated).for_each(|it| Safekeeping::of(&it.id).clear());
        }
        if let Some(running) = running.as_ref().filter(|_| outlook.is_idle()) {
            if !self.args.dry_run {
                provisions.give(self.steps.ssh.as_ref(), &prediction.fleet)?;
            }
            let is_well = steps::is_well(running, &prediction.fleet);
            let state = if is_well { "is up to date" } else { "is not well" };
            console::print(format_args!("No change. {name} {state}.\n"))?;
            return Ok(is_well.into());
        }
        self.refuse_incomplete(&prediction, running.as_ref())?;
        if !self.args.no_preflight {
            let verdict = preflight::judge(self.session, &self.desired, &prediction)?;
            if preflight::tell(&verdict) == Answer::No {
                console::note("If that is wrong, pass `--no-preflight`.");
                return Ok(Answer::No);
            }
        }
        let objection = outlook.objection(&prediction.diff, may_destroy);
        let ssh = self.steps.ssh.as_ref();
        let objection = objection.or_else(|| {
            provisions.lockout(ssh.filter(|_| !self.args.allow_destructive), &prediction.fleet)
        });
        let rehearsal = outlook.rehearsal.clone();
        let plan = Review::of_one(&name, std::mem::take(&mut prediction.diff), outlook);
        console::print(plan.to_text(console::has_colour(&std::io::stdout())))?;
        if let Some(objection) = objection {
            return Ok(refuse(objection));
        }
        if self.args.dry_run {
            return Ok(Answer::Yes);
        }
        let action = format!("{} {name}", if stack.is_some() { "Update" } else { "Create" });
        if console::agree(&action, self.session, self.args.steps.yes || goes_on) == Answer::No {
            return Ok(Answer::No);
        }
        self.is_agreed = true;
        let errand = Errand::Reach(&mut self.desired.goal);
        self.steps.take(stack, &rehearsal, errand, |fleet| provisions.give(ssh, fleet))
    }

    /// The stack, if there is one, once Heat has nothing under way on it.
    fn idle_stack(&self) -> Result<Option<LiveStack>, Halt> {
        let busy = match self.session.stack(&self.desired.goal.name)? {
            Some(stack) if stack.status.phase() == Phase::InProgress => stack,
            idle => return Ok(idle),
        };
        let state = format!("{} is {}", busy.name, busy.status);
        let is_agreed = || {
            self.args.steps.yes || console::confirm(&format!("{state}. Give that up"), self.session)
        };
        let takes_over = self.args.take_over || (self.is_restoring() && is_agreed());
        if takes_over {
            console::note(format_args!("{state}; giving that up"));
            self.session.take_over(&busy)?;
        } else {
            console::note(format_args!("{state}; watching that first"));
        }
        // A backup that was named is for managers that are yet to come.
        let end = match self.is_restoring() || self.args.dry_run {
            true => watch::until_done(self.session, &busy, &[], self.steps.patience)?,
            false => self.steps.watch(&busy, &[])?,
        };
        match end {
            Some(end) if end.status.phase() == Phase::Failed && !takes_over => {
                Err(Halt::UpdateFailed)
            }
            end => Ok(end),
        }
    }

    fn refuse_incomplete(
        &mut self,
        prediction: &Prediction,
        running: Option<&Running>,
    ) -> Result<(), Failure> {
        parameters::refuse_missing(&mut self.desired, &prediction.parameters)?;
        let order = self.desired.goal.order(prediction, &Default::default(), &Step::Update)?;
        let stuck = running.map(|it| order.stuck_defaults(&it.submission)).unwrap_or_default();
        if stuck.is_empty() {
            return Ok(());
        }
        let title = format!("Heat cannot keep the stack's secrets, and drop {}", quoted(stuck));
        Err(Diagnostic::error(title).help("give each secret with `--parameter`, this once").into())
    }
}
