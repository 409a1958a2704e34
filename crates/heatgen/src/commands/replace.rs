//! `heatgen replace`.

use heatgen_cloud::{Errand, LiveStack};
use heatgen_fleet::{Halt, Phase, Rehearsal, Running};
use heatgen_yaml::Diagnostic;

use super::steps::{StepArgs, Steps};
use crate::console::{self, refuse};
use crate::failure::{Answer, Failure};
use crate::login::{self, Login};

/// Make servers of a stack anew, one safe step at a time; their addresses and data volumes stay
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heatgen replace prod managers-0-prod")]
pub(crate) struct Args {
    /// The stack's name
    stack: heatgen_cloud::StackName,
    /// Each by its name, as `heatgen status` shows it, or its id
    #[arg(required = true, value_name = "SERVER")]
    servers: Vec<String>,
    #[command(flatten)]
    steps: StepArgs,
    #[command(flatten)]
    login: Login,
}

impl Args {
    pub(crate) fn run(self) -> Result<Answer, Failure> {
        let session = self.login.open()?;
        let stack = login::existing(&session, &self.stack)?;
        if stack.status.phase() == Phase::InProgress {
            let error = Diagnostic::error(format!("{} is {}", stack.name, stack.status));
            return Ok(refuse(error.help("wait for that with `heatgen status --wait`")));
        }
        let running = session.running(&stack)?;
        let steps = Steps::new(&self.steps, &session, &self.stack, running.longest_boot());
        self.replace(stack, &running, &steps)
            .or_else(|halt| steps.explain(halt, false).map(|_| Answer::No))
    }

    fn replace(
        &self,
        stack: LiveStack,
        running: &Running,
        steps: &Steps<'_>,
    ) -> Result<Answer, Halt> {
        if let Some(refusal) = running.refusal() {
            return Ok(refuse(refusal));
        }
        running.refuse_if_half_updated()?;
        let mut fleet = running.fleet(&running.expanded());
        let paths =
            self.servers.iter().map(|name| fleet.find(name)).collect::<Result<Vec<_>, _>>()?;
        fleet.choose(&paths);
        let logs_in = steps.ask_cluster(&mut fleet)?;
        let rehearsal = Rehearsal::of(&fleet, logs_in);
        if let Some(hazard) = rehearsal.stop.clone() {
            return Err(Halt::Hazard(hazard));
        }
        console::print(format_args!("{}\n", rehearsal.lines().join("\n")))?;
        let action = "Replace them, and lose their root disks";
        if console::agree(action, steps.session, self.steps.yes) == Answer::No {
            return Ok(Answer::No);
        }
        steps.take(Some(stack), &rehearsal, Errand::Replace(paths), |_| Ok(()))
    }
}
