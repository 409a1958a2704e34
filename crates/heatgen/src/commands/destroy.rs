//! `heatgen destroy`.

use std::time::Duration;

use heatgen_cloud::{Leftovers, LiveStack, Session};
use heatgen_fleet::words::{printable, shell_word};
use heatgen_fleet::{Phase, expanded, overview};
use heatgen_yaml::Diagnostic;

use crate::failure::{Answer, Failure};
use crate::login::StackArgs;
use crate::{console, watch};

/// Delete a stack: list what goes, ask, and wait
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heatgen destroy prod")]
pub(crate) struct Args {
    #[command(flatten)]
    target: StackArgs,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<Answer, Failure> {
        let (session, stacks) = self.target.open_all()?;
        let mut are_gone = true;
        for stack in &stacks {
            let name = match stacks.len() {
                1 => stack.name.clone(),
                _ => format!("{} ({})", stack.name, stack.id),
            };
            are_gone &= self.destroy(&session, stack, &name)? == Answer::Yes;
        }
        Ok(are_gone.into())
    }

    fn destroy(&self, session: &Session, stack: &LiveStack, name: &str) -> Result<Answer, Failure> {
        let mut foreign = Vec::new();
        if stack.status.action() != "DELETE" || stack.status.phase() == Phase::Failed {
            let look = || -> Result<_, Failure> {
                let planned = expanded(&stack.name, &session.submission(stack)?);
                Ok(overview::deletion(name, &session.resources(stack)?, &planned))
            };
            let listed = look()?;
            console::print(&listed)?;
            let Leftovers { load_balancers, volumes } =
                session.leftovers(&stack.name, &session.resources(stack)?)?;
            for [volume, id] in volumes {
                let line =
                    format!("  keep    the volume {volume} ({id}), which the stack has not made");
                console::print(format_args!("{}\n", printable(&line)))?;
            }
            if !load_balancers.is_empty() {
                return Ok(console::refuse(in_the_way(&load_balancers)));
            }
            let action = format!("Delete {name}, with all its data");
            if console::agree(&action, session, self.yes) == Answer::No {
                return Ok(Answer::No);
            }
            if !self.yes && (session.refreshed(stack)?.as_ref() != Some(stack) || look()? != listed)
            {
                let error = Diagnostic::error(format!("{name} has changed since it was listed"));
                return Ok(console::refuse(error.help("nothing was deleted; run this again")));
            }
            // A service that is down is no reason to keep a stack.
            foreign = session
                .running(stack)
                .and_then(|it| session.foreign_key_pairs(&it))
                .unwrap_or_default();
            session.delete(stack)?;
        }
        let Some(left) = watch::until_done(session, stack, &[], Duration::MAX)? else {
            console::print(format_args!("{name} is deleted.\n"))?;
            for [pair, _] in foreign {
                console::note(format_args!(
                    "note: Nova keeps its key pair for whoever made the stack, who alone can run:\n  \
                     openstack keypair delete {}",
                    shell_word(&pair)
                ));
            }
            return Ok(Answer::Yes);
        };
        let reason = printable(&left.reason.unwrap_or_default());
        console::report(&[Diagnostic::error(format!("{name} is {}: {reason}", left.status))
            .help("remove what holds on to that resource, and run this again")]);
        Ok(Answer::No)
    }
}

fn in_the_way(load_balancers: &[[String; 2]]) -> Diagnostic {
    let error = Diagnostic::error("load balancers that the stack has not made are on its network")
        .help("nothing was deleted; delete their Services in Kubernetes, or run:");
    load_balancers.iter().fold(error, |error, [name, id]| {
        error.help(printable(&format!("openstack loadbalancer delete --cascade {id}  # {name}")))
    })
}
