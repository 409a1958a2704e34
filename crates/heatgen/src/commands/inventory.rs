//! `heatgen inventory`.

use std::net::IpAddr;

use heatgen_fleet::{StackNode, failures, inventory};
use heatgen_yaml::Diagnostic;
use serde_json::json;

use crate::console;
use crate::failure::{Answer, Failure};
use crate::login::StackArgs;
use crate::ssh::SshArgs;
use crate::table::Content::Code;
use crate::table::{Column, Table};

/// List a stack's servers by role, with their addresses; also as an ssh config, or for Ansible
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    target: StackArgs,
    /// How to print them
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    ssh: SshArgs,
}

const EXAMPLES: &str = "\
Examples:
  heatgen inventory prod
  heatgen inventory prod --format ssh >ssh_config && ssh -F ssh_config workers-0-prod
  heatgen inventory prod --format ansible >hosts.yaml";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// A config for `ssh -F` that jumps through the bastion
    Ssh,
    /// An inventory in YAML, with a group for each role
    Ansible,
}

impl Args {
    pub(crate) fn run(self) -> Result<Answer, Failure> {
        let (session, stack) = self.target.open()?;
        let running = session.running(&stack)?;
        let mut fleet = running.fleet(&running.expanded());
        self.ssh.choose_user(&mut fleet);
        let listed = Vec::from_iter(fleet.nodes.iter().filter(|node| node.server.is_some()));
        console::print(match self.format {
            Format::Text => Table { columns: columns(&listed) }.to_text(),
            Format::Json => {
                let servers = Vec::from_iter(listed.into_iter().map(inventory::as_json));
                format!("{:#}\n", json!({"servers": servers}))
            }
            Format::Ssh => inventory::ssh_config(&fleet),
            Format::Ansible => inventory::for_ansible(&fleet),
        })?;
        let troubles = failures::troubles(&running, &fleet);
        console::report(&Vec::from_iter(troubles.into_iter().map(Diagnostic::into_warning)));
        Ok(Answer::Yes)
    }
}

pub(super) fn columns(nodes: &[&StackNode]) -> Vec<Column> {
    let or_dash = |text: Option<String>| [text.unwrap_or_else(|| "-".to_owned())];
    let address = |address: Option<&IpAddr>| or_dash(address.map(IpAddr::to_string));
    vec![
        Column::of("Role", Code, nodes, |node| [node.role.name.clone()]),
        Column::of("Name", Code, nodes, |node| [node.name()]),
        Column::of("Status", Code, nodes, |node| or_dash(node.server.clone().map(|it| it.status))),
        Column::of("Address", Code, nodes, |node| address(node.addresses.first())),
        Column::of("Floating IP", Code, nodes, |node| address(node.floating_ip.as_ref())),
    ]
}
