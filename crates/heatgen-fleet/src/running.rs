//! All that a cloud tells of one stack, and what follows from that.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::Duration;

use heatgen_analyze::diff::{Health, Observed, Sighting};
use heatgen_analyze::{Limits, Resource, Stack, Submission};
use heatgen_hot::ResourcePath;
use heatgen_yaml::Diagnostic;

use crate::description::{Description, fragment_of, ports_of, servers};
use crate::fleet::Fleet;
use crate::hold;
use crate::live::{LivePort, LiveResource, LiveResources, LiveServer, Phase, Status};
use crate::node::{Ailment, Fit, StackNode, State};
use crate::run::Halt;
use crate::wishes::Wishes;

pub struct Running {
    pub name: String,
    pub status: Status,
    pub submission: Submission,
    pub resources: LiveResources,
    /// By id.
    pub servers: BTreeMap<String, LiveServer>,
    pub ports: Vec<LivePort>,
    /// Those of its volumes that Cinder no longer has.
    pub lost_volumes: BTreeSet<ResourcePath>,
}

/// As much of a stack as can be made of its templates.
pub fn expanded(name: &str, submission: &Submission) -> Stack {
    let (mut library, mut deployment) = submission.unpack();
    deployment.stack_name = Some(name.to_owned());
    library.expand(&deployment, &Limits::none(), None).root.unwrap_or_default()
}

impl Running {
    pub fn expanded(&self) -> Stack {
        expanded(&self.name, &self.submission)
    }

    /// Whether the last action failed, and so may have left its work half done.
    pub fn is_unfinished(&self) -> bool {
        self.status.phase() != Phase::Complete
    }

    pub fn has_failed_boot(&self) -> bool {
        let mut waits =
            self.resources.servers().filter_map(|(path, _)| self.resources.wait_for(path));
        waits.any(|(_, wait)| wait.has_failed())
    }

    /// Whether its last action has failed because the token that Heat acted with has ended.
    pub fn has_outlasted_token(&self) -> bool {
        let signs =
            ["HTTP 401", "Unauthorized", "requires authentication", "Authentication required"];
        let is_of_token = |reason: &str| signs.iter().any(|it| reason.contains(it));
        let causes =
            self.resources.iter().filter(|(path, _)| self.resources.has_failed_itself(path));
        causes.filter_map(|(_, it)| it.reason.as_deref()).any(is_of_token)
    }

    /// The name and the public key of each that it has made.
    pub fn key_pairs(&self) -> Vec<[String; 2]> {
        let root = self.expanded();
        let pair = |it: &Resource| {
            let public_key = it.property("public_key")?.as_text()?;
            Some([self.resources.get(&it.path)?.id()?, public_key].map(str::to_owned))
        };
        root.walk().filter(|it| it.is("OS::Nova::KeyPair")).filter_map(pair).collect()
    }

    /// Why Heat would take no update, if so.
    pub fn refusal(&self) -> Option<Diagnostic> {
        let way_out = match (self.status.action(), self.status.phase()) {
            ("SUSPEND", _) | ("RESUME", Phase::Failed) => "run `openstack stack resume` first",
            ("DELETE", _) => "a stack cannot come back from that: finish it with `heatgen destroy`",
            _ => return None,
        };
        Some(Diagnostic::error(format!("{} is {}", self.name, self.status)).help(way_out))
    }

    /// Any update would first finish a failed one, on all the servers that it had left.
    pub fn refuse_if_half_updated(&self) -> Result<(), Halt> {
        if self.status.action() != "UPDATE" || !self.is_unfinished() || self.is_in_mid_roll() {
            return Ok(());
        }
        let root = self.expanded();
        if hold::left_behind(&self.fleet(&root), &root).is_none() {
            return Ok(());
        }
        let error = Diagnostic::error(format!(
            "the last update of {} has reached only some servers",
            self.name
        ));
        Err(Halt::Refused(error.help("finish it, or go back, with `heatgen deploy`")))
    }

    /// Whether a roll has begun, and not ended.
    pub fn is_in_mid_roll(&self) -> bool {
        hold::has_table(&self.expanded())
    }

    /// How long one of its servers may boot before it has to report.
    pub fn longest_boot(&self) -> Duration {
        let root = self.expanded();
        let timeout = |server: &Resource| {
            let seconds = fragment_of(&root, &server.path).parameters.get("boot_timeout")?;
            seconds.as_int()?.try_into().ok()
        };
        servers(&root).filter_map(timeout).max().map_or(Duration::MAX, Duration::from_secs)
    }

    /// `root` is its expansion.
    pub fn fleet(&self, root: &Stack) -> Fleet {
        let (roles, wishes) = (Description::of(root), Wishes::of(root));
        let node = |(path, resource): (&ResourcePath, &LiveResource)| {
            let server = resource.id().and_then(|id| self.servers.get(id));
            let ports = self.ports_of(root, path, server);
            let mut addresses = Vec::from_iter(ports.iter().flat_map(|it| &it.addresses).copied());
            addresses.sort_by_key(IpAddr::is_ipv6);
            StackNode {
                path: path.clone(),
                role: roles.role_at(path),
                state: State::of(path, &self.resources),
                server: server.cloned(),
                addresses,
                floating_ip: ports.iter().find_map(|port| port.floating_ip),
                ailment: self.ailment(path, resource, server, &ports),
                fit: Fit { version: wishes.version, ..Fit::default() },
                ..StackNode::default()
            }
        };
        let mut nodes = Vec::from_iter(self.resources.servers().map(node));
        // So that the tenth member follows the ninth.
        nodes.sort_by_cached_key(|node| {
            let parts = node.path.names().iter().flat_map(|name| name.split('-'));
            Vec::from_iter(parts.map(|part| (part.parse::<u64>().ok(), part.to_owned())))
        });
        Fleet { nodes, wishes, ..Fleet::default() }
    }

    /// Those that its template names, in that order, and then any other that it has.
    fn ports_of(
        &self,
        root: &Stack,
        path: &ResourcePath,
        server: Option<&LiveServer>,
    ) -> Vec<&LivePort> {
        let named = root.find(path).into_iter().flat_map(ports_of);
        let named = Vec::from_iter(named.filter_map(|port| self.resources.get(port)?.id()));
        let place = |port: &LivePort| named.iter().position(|id| *id == port.id);
        let is_its = |port: &&LivePort| {
            place(port).is_some() || server.is_some_and(|it| it.id == port.device)
        };
        let mut ports = Vec::from_iter(self.ports.iter().filter(is_its));
        ports.sort_by_key(|port| (port.floating_ip.is_none(), place(port).unwrap_or(usize::MAX)));
        ports
    }

    fn ailment(
        &self,
        path: &ResourcePath,
        resource: &LiveResource,
        server: Option<&LiveServer>,
        ports: &[&LivePort],
    ) -> Option<Ailment> {
        if resource.id().is_none() {
            return resource.has_failed().then_some(Ailment::Unbuilt);
        }
        let wait = self.resources.wait_for(path).map(|(_, it)| it);
        let has_never_run = resource.has_failed() && resource.status.action() == "CREATE";
        if has_never_run || wait.is_some_and(|it| it.has_failed() && !it.is_marked()) {
            return Some(Ailment::FailedToBoot);
        }
        if resource.status.phase() == Phase::InProgress {
            return None;
        }
        let Some(server) = server else { return Some(Ailment::Gone) };
        Some(match server.status.as_str() {
            "ERROR" => Ailment::InError,
            _ if ports.iter().any(|port| port.device != server.id) => Ailment::Unplugged,
            "ACTIVE" if resource.is_marked() => Ailment::Marked,
            // Heat replaces it at the next update, so it is as good as gone.
            _ if resource.is_marked() => Ailment::Gone,
            "SHUTOFF" | "PAUSED" | "SUSPENDED" | "SHELVED" | "SHELVED_OFFLOADED" => {
                Ailment::Stopped
            }
            _ => return None,
        })
    }

    /// What Heat will make of each resource at the next update.
    pub(crate) fn observed(&self) -> Observed {
        let sighting = |(path, resource): (&ResourcePath, &LiveResource)| {
            let health = self.health(path, resource)?;
            Some((path.clone(), Sighting { type_name: resource.type_name.clone(), health }))
        };
        let begun = self.resources.iter().filter(|(_, it)| it.is_begun());
        Observed {
            resources: begun.filter_map(sighting).collect(),
            is_unfinished: self.is_unfinished(),
            ..Observed::default()
        }
    }

    /// None if it does not exist.
    fn health(&self, path: &ResourcePath, resource: &LiveResource) -> Option<Health> {
        if !resource.has_failed() {
            return Some(Health::Sound);
        }
        let server = self.servers.get(resource.id()?);
        Some(match server.map(|it| it.status.as_str()) {
            // `stack check` also fails the stacks around what it finds, and those stay.
            _ if resource.is_marked() && self.resources.has_failed_itself(path) => {
                Health::Doomed("it is marked unhealthy")
            }
            _ if resource.is_stack() => Health::Sound,
            Some("ERROR") => Health::Doomed("Nova has it in error"),
            Some(_) => Health::Sound,
            None if resource.is_server() => Health::Doomed("Nova no longer has it"),
            None if resource.type_name.starts_with("OS::Heat::") => Health::Doomed("it has failed"),
            None => Health::Ailing,
        })
    }
}
