//! Runs verbs on a stack's servers, with the user's own `ssh`.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use heatgen_cloud::{LiveStack, Session};
use heatgen_fleet::words::{shell_word, user_name};
use heatgen_fleet::{Backup, ClusterReport, Fleet, Halt, Kubectl, Route, StackNode, Verb, script};
use heatgen_yaml::Diagnostic;
use serde_json::Value as Json;

use crate::backups::Safekeeping;
use crate::console;
use crate::failure::Failure;

/// What `ssh` exits with when it, and not the command, has failed.
const NOT_REACHED: i32 = 255;
/// How long a cluster's only manager may take to answer again.
const RESTART: Duration = Duration::from_secs(600);
/// Reads the rest of its input as the backup that the boot script waits for.
const TAKE_BACKUP: &str = "umask 077; mkdir -p /var/lib/heatgen; cd /var/lib/heatgen && \
    cat >restore.new && gzip -t <restore.new && mv restore.new restore.tar.gz; exit\n";

#[derive(clap::Args)]
pub(crate) struct SshArgs {
    /// Whom to log in to servers as [default: the image's usual user]
    #[arg(long, value_name = "USER", value_parser = user_name)]
    ssh_user: Option<String>,
}

pub(crate) struct Ssh<'a> {
    args: &'a SshArgs,
    has_answered: Cell<bool>,
    /// One that the next first manager is to get.
    pub(crate) to_deliver: RefCell<Option<Backup>>,
}

impl SshArgs {
    pub(crate) fn choose_user(&self, fleet: &mut Fleet) {
        fleet.log_in_as(self.ssh_user.as_deref());
    }

    pub(crate) fn open(&self) -> Ssh<'_> {
        Ssh { args: self, has_answered: false.into(), to_deliver: None.into() }
    }

    /// Fails unless the stack has managers.
    pub(crate) fn cluster_of(
        &self,
        session: &Session,
        stack: &LiveStack,
    ) -> Result<Fleet, Failure> {
        let running = session.running(stack)?;
        let mut fleet = running.fleet(&running.expanded());
        if fleet.managers().next().is_none() {
            let error = Diagnostic::error(format!("{} has no Kubernetes of heatgen's", stack.name));
            return Err(error.help("`heatgen inventory` shows the way to its servers").into());
        }
        self.choose_user(&mut fleet);
        Ok(fleet)
    }
}

impl Ssh<'_> {
    pub(crate) fn with_user(&self, fleet: &Fleet) -> Fleet {
        let mut fleet = fleet.clone();
        self.args.choose_user(&mut fleet);
        fleet
    }

    /// Runs a verb as root on the first of `hosts` that can be reached. Gives that one, and what it printed.
    pub(crate) fn call<'a>(
        &self,
        fleet: &'a Fleet,
        hosts: &[&'a StackNode],
        words: &[&str],
        input: Json,
    ) -> Result<(&'a StackNode, Vec<u8>), Halt> {
        let script = script(&fleet.wishes, input);
        for route in hosts.iter().filter_map(|node| fleet.route(node)) {
            let ran =
                run(&route, &[script.as_bytes()], words, Stdio::inherit()).map_err(|error| {
                    Diagnostic::error(format!("cannot run ssh: {error}"))
                        .help("install OpenSSH's client")
                })?;
            match ran.status.code() {
                Some(0) => return Ok((route.node, ran.stdout)),
                Some(NOT_REACHED) => {
                    console::note(format_args!("note: ssh cannot log in to {}", route.node.name()));
                }
                _ => {
                    let (verb, name) = (words[0], route.node.name());
                    let title =
                        format!("`{verb}` has failed on {name}, so no further server was touched");
                    let error = Diagnostic::error(title)
                        .help("mend what it says above, and run this again");
                    return Err(Halt::Refused(error));
                }
            }
        }
        Err(with_ways_in(Diagnostic::error("ssh reaches no manager")).into())
    }

    /// The same on each manager in turn, since one that is sick may not know.
    fn ask<T>(
        &self,
        fleet: &Fleet,
        verb: &str,
        read: impl Fn(Vec<u8>) -> Result<T, String>,
    ) -> Result<T, Halt> {
        let mut outcome = Err(with_ways_in(Diagnostic::error("ssh reaches no manager")).into());
        for manager in fleet.deputies(&[]) {
            outcome = self.call(fleet, &[manager], &[verb], Json::Null).and_then(|(_, answer)| {
                let title = |cause| format!("cannot use the {verb} of {}: {cause}", manager.name());
                read(answer).map_err(|it| {
                    Halt::Refused(Diagnostic::error(title(it)).help("run this again"))
                })
            });
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    pub(crate) fn backup(&self, fleet: &Fleet) -> Result<Backup, Halt> {
        self.ask(fleet, "backup", Backup::open)
    }

    /// One try. The manager may not be up yet.
    pub(crate) fn deliver(&self, fleet: &Fleet) {
        let fleet = self.with_user(fleet);
        let route = fleet.managers().next().and_then(|first| fleet.route(first));
        self.to_deliver.borrow_mut().take_if(|backup| {
            let send =
                |route| run(&route, &[TAKE_BACKUP.as_bytes(), &backup.archive], &[], Stdio::null());
            route.is_some_and(|it| send(it).is_ok_and(|ran| ran.status.success()))
        });
    }

    /// Whether `ssh` would try one of these public keys. It names those that it has before it logs in.
    pub(crate) fn offers_any(&self, fleet: &Fleet, keys: &[String]) -> bool {
        let fleet = self.with_user(fleet);
        let mut routes =
            fleet.nodes.iter().filter(|it| it.is_up()).filter_map(|it| fleet.route(it));
        let Some(route) = routes.find(|it| it.through.is_none()) else { return false };
        let mut ssh = Command::new("ssh");
        ssh.args(route.flags()).args([
            "-v",
            "-oControlPath=none",
            &route.address.to_string(),
            "true",
        ]);
        let Ok(ran) = ssh.stdin(Stdio::null()).output() else { return false };
        let told = String::from_utf8_lossy(&ran.stderr);
        let keys = keys.iter().filter_map(|it| ssh_key::PublicKey::from_openssh(it).ok());
        keys.map(|it| it.fingerprint(Default::default()).to_string()).any(|it| told.contains(&it))
    }
}

impl Kubectl for Ssh<'_> {
    fn has_answered(&self) -> bool {
        self.has_answered.get()
    }

    fn inspect(&self, fleet: &mut Fleet) -> Result<(), Halt> {
        self.args.choose_user(fleet);
        let read = |answer: Vec<u8>| serde_json::from_slice(&answer).map_err(|it| it.to_string());
        self.ask::<ClusterReport>(fleet, "report", read)?.add_to(fleet);
        self.has_answered.set(true);
        Ok(())
    }

    fn perform(&self, verb: Verb, nodes: &[StackNode], fleet: &Fleet) -> Result<(), Halt> {
        if verb == Verb::Backup {
            let backup = self.backup(fleet)?;
            Safekeeping::of(backup.stack.as_deref().unwrap_or_default()).put(&backup)?;
            self.to_deliver.replace(Some(backup));
            return Ok(());
        }
        let addresses = nodes.iter().filter_map(|node| Some(node.addresses.first()?.to_string()));
        let words = Vec::from_iter([verb.to_string()].into_iter().chain(addresses));
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let call = |hosts: &[&StackNode]| {
            let deadline =
                Instant::now() + if verb == Verb::Await { RESTART } else { Duration::ZERO };
            loop {
                match self.call(fleet, hosts, &words, Json::Null) {
                    Err(Halt::Unable(_)) if Instant::now() < deadline => {
                        std::thread::sleep(Duration::from_secs(3));
                    }
                    outcome => return outcome.map(drop),
                }
            }
        };
        match verb.runs_on_the_node() {
            true => nodes.iter().try_for_each(|node| call(&[node])),
            false => call(&fleet.deputies(nodes)),
        }
    }
}

pub(crate) fn with_ways_in(error: Diagnostic) -> Diagnostic {
    error
        .help("your address must be in `admins`, and ssh or its agent must have the stack's key")
        .help("`--ssh-user` names another user")
}

fn run(route: &Route<'_>, input: &[&[u8]], words: &[&str], stderr: Stdio) -> io::Result<Output> {
    let mut ssh = Command::new("ssh");
    ssh.args(route.flags()).arg("-oServerAliveInterval=15").arg(route.address.to_string());
    ssh.arg("sudo bash -s --").args(words.iter().map(|it| shell_word(it)));
    let mut child = ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr).spawn()?;
    // If ssh has ended before it read this, its status says why.
    let _ = child.stdin.take().map(|mut stdin| input.iter().try_for_each(|it| stdin.write_all(it)));
    child.wait_with_output()
}
