//! Runs scripts on a stack's managers, with the user's own `ssh`.

use std::cell::Cell;
use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use heatgen_fleet::words::{shell_word, user_name};
use heatgen_fleet::{ClusterReport, Fleet, Halt, Kubectl, Route, StackNode, VERBS, Verb};
use heatgen_yaml::Diagnostic;

use crate::console;

/// What `ssh` exits with when it, and not the command, has failed.
const NOT_REACHED: i32 = 255;
/// How long a cluster's only manager may take to answer again.
const RESTART: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub(crate) struct SshArgs {
    /// Whom to log in to servers as [default: the image's usual user]
    #[arg(long, value_name = "USER", value_parser = user_name)]
    ssh_user: Option<String>,
}

pub(crate) struct Ssh<'a> {
    args: &'a SshArgs,
    has_answered: Cell<bool>,
}

impl SshArgs {
    pub(crate) fn choose_user(&self, fleet: &mut Fleet) {
        fleet.log_in_as(self.ssh_user.as_deref());
    }

    pub(crate) fn open(&self) -> Ssh<'_> {
        Ssh { args: self, has_answered: false.into() }
    }
}

impl Kubectl for Ssh<'_> {
    fn has_answered(&self) -> bool {
        self.has_answered.get()
    }

    fn inspect(&self, fleet: &mut Fleet) -> Result<(), Halt> {
        self.args.choose_user(fleet);
        let mut deputies = fleet.deputies(&[]);
        // One that is sick may not know.
        let report = loop {
            let Some((manager, answer)) = run_on_any(fleet, &deputies, VERBS, &["report".into()])?
            else {
                return Err(Halt::Unable(vec![not_reached()]));
            };
            match answer.and_then(|it| serde_json::from_str::<ClusterReport>(&it).ok()) {
                Some(report) => break report,
                None if deputies.len() == 1 => return Err(failed("the look at the cluster")),
                None => deputies.retain(|it| it.path != manager.path),
            }
        };
        report.add_to(fleet);
        self.has_answered.set(true);
        Ok(())
    }

    fn perform(&self, verb: Verb, nodes: &[StackNode], fleet: &Fleet) -> Result<(), Halt> {
        let addresses = nodes.iter().filter_map(|node| node.addresses.first());
        let words = Vec::from_iter(
            [verb.to_string()].into_iter().chain(addresses.map(ToString::to_string)),
        );
        let call = |hosts: &[&StackNode]| {
            let deadline =
                Instant::now() + if verb == Verb::Await { RESTART } else { Duration::ZERO };
            loop {
                match run_on_any(fleet, hosts, VERBS, &words)? {
                    Some((_, Some(_))) => return Ok(()),
                    Some(_) => return Err(failed(&format!("the {verb}"))),
                    None if Instant::now() < deadline => std::thread::sleep(Duration::from_secs(3)),
                    None => return Err(Halt::Unable(vec![not_reached()])),
                }
            }
        };
        match verb.runs_on_the_node() {
            true => nodes.iter().try_for_each(|node| call(&[node])),
            false => call(&fleet.deputies(nodes)),
        }
    }
}

pub(crate) fn not_reached() -> Diagnostic {
    Diagnostic::error("ssh reaches no manager")
        .help("your address must be in `admins`, and ssh or its agent must have the stack's key")
        .help("`--ssh-user` names another user")
}

fn failed(what: &str) -> Halt {
    let error = Diagnostic::error(format!("{what} has failed, so no further server was touched"));
    Halt::Refused(error.help("mend what it says above, and run this again"))
}

/// Runs a script as root on the first of `nodes` that can be reached. Gives that node, and what the
/// script printed unless it failed.
pub(crate) fn run_on_any<'a>(
    fleet: &'a Fleet,
    nodes: &[&'a StackNode],
    script: &str,
    arguments: &[String],
) -> Result<Option<(&'a StackNode, Option<String>)>, Diagnostic> {
    for route in nodes.iter().filter_map(|node| fleet.route(node)) {
        let ran = run(&route, script, arguments).map_err(|error| {
            Diagnostic::error(format!("cannot run ssh: {error}")).help("install OpenSSH's client")
        })?;
        if ran.status.code() != Some(NOT_REACHED) {
            let printed = String::from_utf8_lossy(&ran.stdout).into_owned();
            return Ok(Some((route.node, ran.status.success().then_some(printed))));
        }
        console::note(format_args!("note: ssh cannot log in to {}", route.node.name()));
    }
    Ok(None)
}

fn run(route: &Route<'_>, script: &str, arguments: &[String]) -> io::Result<Output> {
    let mut ssh = Command::new("ssh");
    ssh.args(route.flags()).arg("-oServerAliveInterval=15").arg(route.address.to_string());
    ssh.arg("sudo bash -s --").args(arguments.iter().map(|it| shell_word(it)));
    let mut child = ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    // If ssh has ended before it read this, its status says why.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(script.as_bytes()));
    child.wait_with_output()
}
