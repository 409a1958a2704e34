//! How the user's own `ssh` reaches a stack's servers.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::IpAddr;
use std::process::{Command, Stdio};

use heatgen_cloud::{Host, LiveResources, LiveStack, Session};
use heatgen_yaml::Diagnostic;
use serde_json::Value as Json;

use crate::console::{self, shell_word};
use crate::failure::Failure;

/// What `ssh` exits with when it, and not the command, has failed.
const NOT_REACHED: i32 = 255;

#[derive(clap::Args)]
pub(crate) struct SshArgs {
    /// Whom to log in to servers as [default: the image's usual user]
    #[arg(long, value_name = "USER", value_parser = user_name)]
    ssh_user: Option<String>,
}

fn user_name(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.is_empty() && !text.starts_with('-') && as_word(text) == text;
    is_plain.then(|| text.to_owned()).ok_or("a user's name has letters, digits, `_`, `-` and `.`")
}

/// Text from the cloud, with nothing left in it that ssh, a shell or Ansible would interpret.
pub(crate) fn as_word(text: &str) -> String {
    text.replace(|it: char| !it.is_ascii_alphanumeric() && !"_-.".contains(it), "_")
}

/// A stack's servers, and the ways to them.
pub(crate) struct Fleet {
    pub(crate) hosts: Vec<Host>,
    pub(crate) outputs: BTreeMap<String, Json>,
}

pub(crate) struct Route<'a> {
    pub(crate) host: &'a Host,
    pub(crate) address: IpAddr,
    pub(crate) through: Option<Box<Route<'a>>>,
}

impl Fleet {
    pub(crate) fn read(
        session: &Session,
        stack: &LiveStack,
        resources: &LiveResources,
        args: &SshArgs,
    ) -> Result<Self, Failure> {
        let outputs = session.outputs(stack)?;
        let mut hosts = session.hosts(resources, &outputs)?;
        for host in &mut hosts {
            host.user =
                args.ssh_user.clone().or(host.user.take().and_then(|it| user_name(&it).ok()));
        }
        Ok(Self { hosts, outputs })
    }

    /// With no bastion, any server with a floating IP leads to those that have none.
    pub(crate) fn route<'a>(&'a self, host: &'a Host) -> Option<Route<'a>> {
        let direct =
            |host: &'a Host| Some(Route { host, address: host.floating_ip?, through: None });
        let bastion = self.hosts.iter().find(|it| it.is_bastion).and_then(direct);
        if host.is_bastion || (bastion.is_none() && host.floating_ip.is_some()) {
            return direct(host);
        }
        let through = bastion.or_else(|| self.hosts.iter().find_map(direct)).map(Box::new);
        Some(Route { host, address: *host.addresses.first()?, through })
    }

    /// Runs a script as root on the first of `hosts` that can be reached. Gives that host and
    /// what the script printed, unless it failed.
    pub(crate) fn run_on_any<'a>(
        &'a self,
        hosts: impl Iterator<Item = &'a Host>,
        script: &str,
        arguments: &[String],
    ) -> Result<Option<(&'a Host, String)>, Failure> {
        for route in hosts.filter_map(|it| self.route(it)) {
            let ran = route.run(script, arguments);
            let ran = ran.map_err(|error| {
                Diagnostic::error(format!("cannot run ssh: {error}"))
                    .help("install OpenSSH's client")
            })?;
            if ran.status.code() != Some(NOT_REACHED) {
                let printed = String::from_utf8_lossy(&ran.stdout).into_owned();
                return Ok(ran.status.success().then_some((route.host, printed)));
            }
            console::note(format_args!("note: ssh cannot log in to {}", as_word(&route.host.name)));
        }
        Err(Diagnostic::error("ssh reaches no manager")
            .help(
                "your address must be in `admins`, and ssh or its agent must have the stack's key",
            )
            .help("`--ssh-user` names another user")
            .into())
    }
}

impl Route<'_> {
    /// Stacks share addresses, and a new server takes over the old one's. So a key is known by the
    /// server's id, and is trusted when first met.
    pub(crate) fn options(&self) -> Vec<(&'static str, String)> {
        let user = self.host.user.clone().map(|it| ("User", it));
        let keys = [
            ("HostKeyAlias", as_word(&self.host.id)),
            ("StrictHostKeyChecking", "accept-new".to_owned()),
        ];
        user.into_iter().chain(keys).collect()
    }

    /// The same for a command line, with the jump.
    pub(crate) fn flags(&self) -> Vec<String> {
        let jump = self.through.as_ref().map(|it| {
            let flags = it.flags().join(" ");
            format!("-oProxyCommand=ssh {flags} -W [%h]:%p {}", it.address)
        });
        let options = self.options().into_iter().map(|(key, value)| format!("-o{key}={value}"));
        options.chain(["-oConnectTimeout=30".to_owned()]).chain(jump).collect()
    }

    fn run(&self, script: &str, arguments: &[String]) -> std::io::Result<std::process::Output> {
        let mut ssh = Command::new("ssh");
        ssh.args(self.flags()).arg(self.address.to_string()).arg("sudo bash -s --");
        ssh.args(arguments.iter().map(|it| shell_word(it)));
        let mut child = ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        // If ssh has ended before it read this, its status says why.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(script.as_bytes()));
        child.wait_with_output()
    }
}
