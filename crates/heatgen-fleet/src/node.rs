//! One server of a stack: what Heat, Nova, Neutron and Kubernetes each know of it.

use std::net::IpAddr;

use derive_more::Display;
use heatgen_hot::ResourcePath;

use crate::description::{Rank, RoleFacts};
use crate::fold::fold;
use crate::live::{LiveResources, LiveServer, Phase};
use crate::version::Release;
use crate::words::printable;

#[derive(Clone, Debug, Default)]
pub struct StackNode {
    /// Of the server's resource.
    pub path: ResourcePath,
    pub role: RoleFacts,
    pub state: State,
    /// None offline, or if Nova has none.
    pub server: Option<LiveServer>,
    /// The first is on the control network.
    pub addresses: Vec<IpAddr>,
    pub floating_ip: Option<IpAddr>,
    /// None unless a manager was asked, and knows it.
    pub member: Option<Membership>,
    pub ailment: Option<Ailment>,
    pub due: Option<Due>,
    pub mending: Mending,
    pub fit: Fit,
}

/// What runs inside it: as its cluster says, or else as the stack had wished.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fit {
    pub version: Option<Release>,
    pub containerd: Option<Release>,
    pub lacks_settings: bool,
    /// Until a manager's certificates end.
    pub certificate_seconds: Option<i64>,
}

/// Whether an ailment gets it a new server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mending {
    /// If it has no other way back.
    #[default]
    IfNeeded,
    Always,
    Never,
}

/// How far Heat has come with it.
#[derive(Clone, Copy, Debug, Default, Display, PartialEq, Eq, PartialOrd, Ord)]
#[display(rename_all = "lowercase")]
pub enum State {
    Failed,
    #[default]
    Ready,
    Booting,
    Changing,
    Building,
    Waiting,
    Deleting,
}

/// What its cluster says of it.
#[derive(Clone, Debug, Default)]
pub struct Membership {
    pub version: String,
    /// Whether heatgen has cordoned it.
    pub is_cordoned: bool,
}

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
pub enum Ailment {
    #[display("it was never built")]
    Unbuilt,
    #[display("it failed to boot")]
    FailedToBoot,
    #[display("Nova no longer has it")]
    Gone,
    #[display("Nova has it in error")]
    InError,
    #[display("it has lost a port")]
    Unplugged,
    #[display("it is marked unhealthy")]
    Marked,
    #[display("it has left the cluster")]
    Left,
    #[display("it is stopped")]
    Stopped,
    #[display("it is not Ready")]
    NotReady,
    #[display("its etcd or its API does not answer")]
    NotServing,
    #[display("its certificates have ended")]
    Expired,
    #[display("etcd counts it, and the stack has no such server")]
    Stray,
}

/// What the goal asks of it.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
#[display(rename_all = "lowercase")]
pub enum Due {
    Resize,
    Replace,
    Remove,
}

impl Ailment {
    /// The others may pass, or be mended on the server.
    pub fn needs_new_server(self) -> bool {
        !matches!(self, Self::Stopped | Self::NotReady | Self::NotServing | Self::Expired)
    }
}

impl State {
    /// Of the server at `path`.
    pub(crate) fn of(path: &ResourcePath, all: &LiveResources) -> Self {
        let Some(server) = all.get(path) else { return Self::Waiting };
        let wait = all.wait_for(path).map(|(_, it)| it);
        match (server.status.action(), server.status.phase()) {
            (_, Phase::Failed) => Self::Failed,
            ("DELETE", _) => Self::Deleting,
            ("INIT", _) => Self::Waiting,
            ("CREATE", Phase::InProgress) => Self::Building,
            (_, Phase::InProgress) => Self::Changing,
            _ => match wait.map(|it| (it.status.action(), it.status.phase())) {
                Some((_, Phase::Failed)) => Self::Failed,
                Some(("DELETE", _)) => Self::Deleting,
                Some(("INIT", _) | (_, Phase::InProgress)) => Self::Booting,
                _ => Self::Ready,
            },
        }
    }
}

impl StackNode {
    /// Such as `workers[2]`. Unlike Nova's name, it is known offline.
    pub fn title(&self) -> String {
        let path = fold(&[&self.path]).concat();
        let short = path.strip_suffix("server").and_then(|it| it.strip_suffix(['/', '-']));
        printable(short.unwrap_or(&path))
    }

    pub fn name(&self) -> String {
        self.server.as_ref().map_or_else(|| self.title(), |it| printable(&it.name))
    }

    /// In a few words.
    pub fn health(&self) -> String {
        match self.ailment {
            Some(ailment) => ailment.to_string(),
            None if self.is_cordoned() => "cordoned by `deploy` or `replace`".to_owned(),
            None => self.state.to_string(),
        }
    }

    /// Whether heatgen has done that.
    pub fn is_cordoned(&self) -> bool {
        self.member.as_ref().is_some_and(|it| it.is_cordoned)
    }

    pub fn manages(&self) -> bool {
        self.role.rank.is_some_and(|rank| rank != Rank::Worker)
    }

    /// Whether its boot script has ever ended well.
    pub fn has_booted(&self) -> bool {
        !matches!(self.state, State::Waiting | State::Building | State::Booting)
            && !matches!(self.ailment, Some(Ailment::Unbuilt | Ailment::FailedToBoot))
    }

    /// Whether it is in Kubernetes, or was until something befell it.
    pub fn has_joined(&self) -> bool {
        self.role.rank.is_some() && self.has_booted()
    }

    /// Whether a manager has listed it.
    pub fn is_member(&self) -> bool {
        self.member.is_some()
    }

    /// Whether it does its work.
    pub fn is_up(&self) -> bool {
        self.has_booted() && matches!(self.ailment, None | Some(Ailment::Marked))
    }

    pub fn needs_new_server(&self) -> bool {
        let is_grave = |ailment: Ailment| match self.mending {
            Mending::IfNeeded => ailment.needs_new_server(),
            Mending::Always => true,
            Mending::Never => false,
        };
        self.due != Some(Due::Remove) && self.ailment.is_some_and(is_grave)
    }

    /// Whether a step of its own is to come, until which it stays as it is.
    pub fn is_held(&self) -> bool {
        matches!(self.due, Some(Due::Resize | Due::Replace))
    }
}
