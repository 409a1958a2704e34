//! `heatgen kubeconfig`.

use std::path::PathBuf;

use heatgen_fleet::Halt;
use heatgen_fleet::kubeconfig::{Public, pointed_at};
use heatgen_yaml::Diagnostic;
use serde_json::Value as Json;

use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::login::StackArgs;
use crate::ssh::SshArgs;
use crate::{console, new_files};

/// Fetch an admin's kubeconfig from a manager, with your own ssh
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heatgen kubeconfig prod -o kubeconfig --valid 8h")]
pub(crate) struct Args {
    #[command(flatten)]
    target: StackArgs,
    /// Where to write, so that only you can read it [default: stdout]
    #[arg(long, short, value_name = "FILE", alias = "output")]
    out: Option<PathBuf>,
    /// Make a credential in your own name, which ends after such as `8h` or `30d`
    #[arg(long, value_name = "DURATION")]
    valid: Option<humantime::Duration>,
    #[command(flatten)]
    ssh: SshArgs,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let (session, stack) = self.target.open()?;
        let fleet = self.ssh.cluster_of(&session, &stack)?;
        let (user, seconds) =
            (session.user(), self.valid.map(|it| it.as_secs().max(1).to_string()));
        let words = seconds.as_ref().map_or(vec!["kubeconfig"], |it| vec!["credential", &user, it]);
        let outputs = session.outputs(&stack)?;
        let url = outputs.get("api_url").and_then(|it| it.as_str());
        let config = match self.ssh.open().call(&fleet, &fleet.deputies(&[]), &words, Json::Null) {
            Ok((manager, text)) => {
                let public = url.map_or(Public::Address(manager.floating_ip), Public::Url);
                pointed_at(&String::from_utf8_lossy(&text), public)
            }
            Err(Halt::Refused(_)) if self.valid.is_none() => None,
            Err(halt) => return Err(halt.into()),
        };
        let Some(config) = config else {
            let error = Diagnostic::error("the manager has no kubeconfig");
            let way_out = format!("the stack is {}; a manager gets one as it boots", stack.status);
            return Ok(console::refuse(error.help(way_out)));
        };
        match self.out {
            Some(path) => new_files::replace_secret(&folder.join(path), config.as_bytes())?,
            None => console::print(config)?,
        }
        Ok(Answer::Yes)
    }
}
