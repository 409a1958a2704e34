//! `heatgen kubeconfig`.

use heatgen_fleet::kubeconfig::{Public, pointed_at};
use heatgen_yaml::Diagnostic;

use crate::console;
use crate::failure::{Answer, Failure};
use crate::login::StackArgs;
use crate::ssh::{self, SshArgs};

/// Print the admin's kubeconfig, fetched from a manager with your own ssh
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  (umask 077; heatgen kubeconfig prod >kubeconfig)")]
pub(crate) struct Args {
    #[command(flatten)]
    target: StackArgs,
    #[command(flatten)]
    ssh: SshArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<Answer, Failure> {
        let (session, stack) = self.target.open()?;
        let running = session.running(&stack)?;
        let mut fleet = running.fleet(&running.expanded());
        if fleet.managers().next().is_none() {
            let error = Diagnostic::error(format!("{} has no Kubernetes of heatgen's", stack.name));
            return Err(error.help("`heatgen inventory` shows the way to its servers").into());
        }
        self.ssh.choose_user(&mut fleet);
        let fetched = ssh::run_on_any(&fleet, &fleet.deputies(&[]), "cat /root/.kube/config", &[])?;
        let (manager, text) = fetched.ok_or_else(ssh::not_reached)?;
        let outputs = session.outputs(&stack)?;
        let url = outputs.get("api_url").and_then(|it| it.as_str());
        let config = text.and_then(|text| {
            pointed_at(&text, url.map_or(Public::Address(manager.floating_ip), Public::Url))
        });
        let Some(config) = config else {
            let error = Diagnostic::error("the manager has no kubeconfig");
            console::report(&[error
                .help(format!("the stack is {}; a manager gets one as it boots", stack.status))]);
            return Ok(Answer::No);
        };
        console::print(config)?;
        Ok(Answer::Yes)
    }
}
