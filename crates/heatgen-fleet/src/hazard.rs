//! What an update means for a cluster as a whole, which no single change shows.

use derive_more::Display;
use heatgen_yaml::Diagnostic;

use crate::node::Ailment;
use crate::version::Release;

#[derive(Clone, Debug, Display, PartialEq, Eq)]
pub enum Hazard {
    #[display(
        "One side is a bundle, and the other is not. Moving a running stack between the two forms \
         replaces it: all that is in a nested stack is deleted, and made anew."
    )]
    OtherForm { is_bundle: bool },
    #[display("This opens {what} on {owners}.")]
    Opens { what: String, owners: String },
    #[display("This closes {what} on {owners}, and locks out whoever no other rule admits.")]
    Closes { what: String, owners: String },
    #[display(
        "This closes {owners} to all but `admins`, your rules and the stack's own networks. To keep \
         every port open, write `port_security: false` in heatgen.yaml."
    )]
    Guards { owners: String },
    #[display("The first node is deleted, so no node can join the cluster any more.")]
    FirstNodeDeleted,
    #[display(
        "The first node starts afresh and founds a second cluster. The other nodes stay in the old one."
    )]
    SecondCluster,
    #[display("Every node starts afresh, so the cluster and all that is in it are lost.")]
    AllAfresh,
    #[display(
        "No majority of the managers stays, so the new ones cannot join, and the cluster is lost."
    )]
    ClusterLost,
    #[display(
        "No majority of the managers stays. Take those that go out of etcd first, or the cluster stops."
    )]
    MajorityLeaves,
    #[display("The only manager restarts, so the Kubernetes API is down meanwhile.")]
    OnlyManagerRestarts,
    #[display(
        "{at_once} of the {managers} managers restart at once, so the Kubernetes API is down meanwhile."
    )]
    ApiDown { at_once: usize, managers: usize },
    #[display("The servers of {roles} cannot take turns in this change, so they go down together.")]
    RoleDown { roles: String },
    #[display("Heat will not wait for {servers} to boot again, and will not see a failure.")]
    Unawaited { servers: String },
    #[display("The stack's last action did not finish. An update also does what that left undone.")]
    Unfinished,
    #[display("Running nodes cannot follow a change of `{key}`.")]
    Fixed { key: &'static str },
    #[display(
        "{node} runs {from}, and kubeadm goes up one minor version at a time, so not to {to}."
    )]
    Leap { node: String, from: Release, to: Release },
    #[display("Kubernetes {to} needs containerd {least}, and {node} has {has}.")]
    OldContainerd { node: String, has: Release, least: Release, to: Release },
    #[display("This stack's managers cannot be made from a backup.")]
    NoRestore,
    #[display("No other server can be touched while {node} is down: {ailment}.")]
    Down { node: String, ailment: Ailment },
    #[display("No other server can be touched while {node} is not up yet.")]
    NotUpYet { node: String },
    #[display("The disruption budget {name} allows no eviction now, so it may block a drain.")]
    SpentBudget { name: String },
    #[display("With the openstack client: {_0}")]
    ByHand(Box<Hazard>),
}

impl Hazard {
    /// Whether no flag lets it through.
    pub fn is_refused(&self) -> bool {
        self.way_out().is_some()
    }

    /// Whether it takes `--allow-destructive`.
    pub fn is_destructive(&self) -> bool {
        matches!(self, Self::RoleDown { .. } | Self::ApiDown { .. })
    }

    pub fn refusal(&self) -> Diagnostic {
        Diagnostic::error(self.to_string()).help(self.way_out().unwrap_or_default())
    }

    fn way_out(&self) -> Option<&'static str> {
        Some(match self {
            Self::ClusterLost => {
                "undo that change; if the managers are gone, run `heatgen restore`"
            }
            Self::FirstNodeDeleted | Self::SecondCluster | Self::AllAfresh | Self::Fixed { .. } => {
                "undo that change, or make a new stack and move your work to it"
            }
            Self::Leap { .. } => {
                "set `kubernetes.version` to what runs, or to the next minor version"
            }
            Self::OldContainerd { .. } => {
                "give the nodes an image that has it, in this change or before"
            }
            Self::NoRestore => "that takes `base: kubernetes`, with the built-in step `restore`",
            Self::MajorityLeaves => "leave `--no-drain` out, so that heatgen does that",
            Self::Down { .. } => {
                "mend it, or make it anew with `heatgen replace`; then run this again"
            }
            Self::NotUpYet { .. } => "wait for it, and run this again",
            _ => return None,
        })
    }
}
