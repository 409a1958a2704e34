//! The servers of a generated stack, each with the fragment around it.

use std::collections::{BTreeMap, BTreeSet};

use derive_more::Display;
use heatgen_analyze::Stack;
use heatgen_cloud::{LiveResource, LiveResources, Phase};
use heatgen_hot::ResourcePath;

/// Of a server in Kubernetes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rank {
    First,
    Manager,
    Worker,
}

pub(crate) type Ranks<'a> = BTreeMap<&'a ResourcePath, Rank>;

/// The servers in Kubernetes, by the parameter `node_type` of the fragment around each.
pub(crate) fn ranks(root: &Stack) -> Ranks<'_> {
    let mut ranks = Ranks::new();
    for stack in root.walk().filter_map(|it| it.nested.as_ref()) {
        let rank = match stack.parameters.get("node_type").and_then(|it| it.as_text()) {
            Some("ucp") => Rank::First,
            Some("master") => Rank::Manager,
            Some("worker") => Rank::Worker,
            _ => continue,
        };
        let servers = stack.resources.values().filter(|it| it.is("OS::Nova::Server"));
        ranks.extend(servers.map(|server| (&server.path, rank)));
    }
    ranks
}

/// Those of them that have booted. A first node that has not still counts once others have.
pub(crate) fn members<'a>(root: &'a Stack, all: &LiveResources) -> Ranks<'a> {
    let booted = of(all).filter(|it| !matches!(it.state(), State::Failed | State::Waiting));
    let (booted, mut ranks) = (BTreeSet::from_iter(booted.map(|it| it.path)), ranks(root));
    let has_cluster = ranks.keys().any(|it| booted.contains(it));
    ranks.retain(|path, rank| booted.contains(path) || has_cluster && *rank == Rank::First);
    ranks
}

impl Rank {
    pub(crate) fn manages(self) -> bool {
        self != Self::Worker
    }
}

#[derive(Clone, Copy, Display, PartialEq, Eq, PartialOrd, Ord)]
#[display(rename_all = "lowercase")]
pub(crate) enum State {
    Failed,
    Ready,
    Booting,
    Changing,
    Building,
    Waiting,
    Deleting,
}

/// A server of a running stack.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(crate) path: &'a ResourcePath,
    pub(crate) server: &'a LiveResource,
    all: &'a LiveResources,
}

pub(crate) fn of(all: &LiveResources) -> impl Iterator<Item = Node<'_>> {
    all.servers().map(|(path, server)| Node { path, server, all })
}

impl<'a> Node<'a> {
    fn beside(self, name: &str) -> Option<(&'a ResourcePath, &'a LiveResource)> {
        self.all.get_key_value(&self.path.parent()?.child(&name.into()))
    }

    /// What waits for its boot script.
    pub(crate) fn wait(self) -> Option<(&'a ResourcePath, &'a LiveResource)> {
        self.beside("ready").or(self.beside("wait_condition"))
    }

    pub(crate) fn state(self) -> State {
        let status = &self.server.status;
        let wait = self.wait().map(|(_, it)| it);
        match (status.action(), status.phase()) {
            (_, Phase::Failed) => State::Failed,
            ("DELETE", _) => State::Deleting,
            ("INIT", _) => State::Waiting,
            ("CREATE", Phase::InProgress) => State::Building,
            (_, Phase::InProgress) => State::Changing,
            _ if wait.is_some_and(LiveResource::has_failed) => State::Failed,
            _ if wait.is_some_and(|it| it.status.action() == "DELETE") => State::Deleting,
            _ if wait.is_some_and(|it| !it.is_begun() || it.status.phase() != Phase::Complete) => {
                State::Booting
            }
            _ => State::Ready,
        }
    }

    /// If its boot failed: the least that Heat must replace for it to boot anew, and to be waited for.
    fn to_replace(self) -> Option<ResourcePath> {
        let (wait, _) = self.wait().filter(|(_, it)| it.has_failed())?;
        // A wait condition keeps its signal, and a root volume the failed boot.
        match wait.name() == "ready" && self.beside("root_volume").is_none() {
            true => Some(self.path.clone()),
            false => self.path.parent(),
        }
    }
}

/// What must be replaced so that each node that failed to boot tries again.
pub(crate) fn retries(all: &LiveResources) -> Vec<ResourcePath> {
    of(all).filter_map(Node::to_replace).collect()
}
