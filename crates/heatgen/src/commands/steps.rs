//! What `deploy` and `replace` share: looking at the cluster, taking the steps, and the last word.

use std::time::{Duration, SystemTime};

use heatgen_cloud::{Errand, LiveStack, Rollout, Session};
use heatgen_fleet::words::counted;
use heatgen_fleet::{Fleet, Halt, Kubectl, Phase, Rehearsal, Running, Step, failures, run};
use heatgen_hot::ResourcePath;

use crate::backups::Safekeeping;
use crate::failure::{Answer, Failure};
use crate::ssh::{Ssh, SshArgs};
use crate::{console, watch};

const SKIP: &str = "to go on without logging in to any server, pass `--no-drain`";

#[derive(clap::Args)]
pub(super) struct StepArgs {
    /// Do not ask
    #[arg(long, short)]
    pub(super) yes: bool,
    /// Log in to no server: take nodes down without draining them, or asking etcd
    #[arg(long)]
    no_drain: bool,
    #[command(flatten)]
    ssh: SshArgs,
}

/// What might get a failed update through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Remedy {
    NewServer,
    NewToken,
}

pub(super) struct Steps<'a> {
    pub(super) session: &'a Session,
    name: &'a str,
    pub(super) ssh: Option<Ssh<'a>>,
    /// How long an update may stand still.
    pub(super) patience: Duration,
}

impl<'a> Steps<'a> {
    pub(super) fn new(
        args: &'a StepArgs,
        session: &'a Session,
        name: &'a str,
        patience: Duration,
    ) -> Self {
        Self { session, name, ssh: (!args.no_drain).then(|| args.ssh.open()), patience }
    }

    /// Adds what the cluster says, if there is one. Gives whether the steps will log in.
    pub(super) fn ask_cluster(&self, fleet: &mut Fleet) -> Result<bool, Halt> {
        let has_manager = fleet.voters().any(|node| node.is_up());
        let Some(ssh) = self.ssh.as_ref().filter(|_| has_manager) else { return Ok(false) };
        match ssh.inspect(fleet) {
            Err(Halt::Unable(errors)) if fleet.needs_login() => {
                return Err(Halt::Unable(errors.into_iter().map(|it| it.help(SKIP)).collect()));
            }
            Err(halt) if fleet.needs_login() => return Err(halt),
            Err(_) => console::note(
                "note: the cluster cannot be asked, so nothing in it is checked or applied",
            ),
            Ok(()) => {}
        }
        Ok(fleet.is_logged_in)
    }

    /// Follows the stack until it is done, and hands a new manager the backup that it waits for.
    pub(super) fn watch(
        &self,
        stack: &LiveStack,
        coming: &[ResourcePath],
    ) -> Result<Option<LiveStack>, Halt> {
        let deliver = |stack: &LiveStack| {
            if let Some(ssh) = self.ssh.as_ref().filter(|it| it.to_deliver.borrow().is_some())
                && let Ok(running) = self.session.running(stack)
            {
                ssh.deliver(&running.fleet(&running.expanded()));
            }
        };
        let end = watch::until_done_with(self.session, stack, coming, self.patience, &deliver)?;
        if end.as_ref().is_some_and(|it| it.status.phase() == Phase::Complete) {
            Safekeeping::of(&stack.id).clear();
        }
        Ok(end)
    }

    /// `stack` is the one that `plan` was made for. `finish` gets the fleet as the steps leave it.
    pub(super) fn take(
        &self,
        stack: Option<LiveStack>,
        plan: &Rehearsal,
        errand: Errand<'_>,
        finish: impl FnOnce(&Fleet) -> Result<(), Halt>,
    ) -> Result<Answer, Halt> {
        let watch = |stack: &LiveStack, coming: &_| self.watch(stack, coming);
        let rollout = Rollout::new(self.session, self.name, stack, errand, &watch);
        let mut number = 0;
        let mut tell = |step: &Step, _: &Fleet| {
            plan.allows(step)?;
            number += 1;
            if number > 1 || !matches!(step, Step::Update) {
                console::note(format_args!("Step {number}. {step}"));
            }
            Ok(())
        };
        let fleet = run(&rollout, self.ssh.as_ref().map(|it| it as &dyn Kubectl), &mut tell)?;
        finish(&fleet)?;
        let is_well = rollout.into_running().is_none_or(|it| is_well(&it, &fleet));
        if is_well {
            let (name, servers) = (self.name, counted(fleet.nodes.len(), "server"));
            console::print(format_args!("{name} is ready, with {servers}.\n"))?;
            console::note(format_args!("Next:\n  heatgen inventory {name}"));
            if fleet.has_cluster() {
                console::note(format_args!("  heatgen kubeconfig {name}"));
            }
        } else {
            console::note(format_args!("The steps are done, but {} is not well.", self.name));
        }
        Ok(is_well.into())
    }

    /// Says why the steps have stopped. `may_go_on` is whether the caller would, with a new token.
    pub(super) fn explain(&self, halt: Halt, may_go_on: bool) -> Result<Option<Remedy>, Failure> {
        let stack = match halt {
            Halt::UpdateFailed => crate::login::existing(self.session, self.name)?,
            Halt::Unable(errors) => return Err(Failure(errors)),
            other => {
                console::report(&Failure::from(other).0);
                return Ok(None);
            }
        };
        let running = self.session.running(&stack)?;
        if may_go_on && running.has_outlasted_token() {
            console::note("The token that Heat acted with has ended before its work did.");
            console::note("With a new one, `deploy` goes on from here.");
            return Ok(Some(Remedy::NewToken));
        }
        // What Nova does not tell is left out, so that the failure itself is always told.
        let console_of = |id: &str| self.session.console(id, failures::CONSOLE_LINES).ok();
        console::report(&failures::explain(&running, stack.reason.as_deref(), console_of));
        let has_failed_boot = running.has_failed_boot();
        if !has_failed_boot {
            console::note("Mend that, and run `deploy` again. It goes on from here.");
        }
        Ok(has_failed_boot.then_some(Remedy::NewServer))
    }
}

pub(super) fn warn_of_ended_release(fleet: &Fleet) {
    let now = humantime::format_rfc3339(SystemTime::now()).to_string();
    let today = now.split('T').next().unwrap_or_default();
    console::report(&Vec::from_iter(
        fleet.wishes.version.and_then(|it| it.warning_if_ended(today)),
    ));
}

/// Says what is wrong, if anything is.
pub(super) fn is_well(running: &Running, fleet: &Fleet) -> bool {
    let troubles = failures::troubles(running, fleet);
    console::report(&troubles);
    troubles.is_empty()
}
