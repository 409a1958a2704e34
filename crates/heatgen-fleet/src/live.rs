//! What Heat, Nova and Neutron report, as plain data.

use std::collections::BTreeMap;
use std::net::IpAddr;

use derive_more::{Deref, Display};
use heatgen_hot::ResourcePath;
use serde::Deserialize;

/// Such as `CREATE_IN_PROGRESS`.
#[derive(Clone, Debug, Deserialize, Display, PartialEq, Eq)]
pub struct Status(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    InProgress,
    Complete,
    Failed,
}

/// The resources of a stack, and of all that are nested in it.
#[derive(Debug, Default, Deref)]
pub struct LiveResources(BTreeMap<ResourcePath, LiveResource>);

#[derive(Clone, Debug, Deserialize)]
pub struct LiveResource {
    resource_name: String,
    #[serde(rename = "resource_type")]
    pub type_name: String,
    #[serde(rename = "resource_status")]
    pub status: Status,
    #[serde(rename = "resource_status_reason")]
    pub reason: Option<String>,
    physical_resource_id: Option<String>,
    links: Vec<Link>,
}

#[derive(Clone, Debug, Deserialize)]
struct Link {
    rel: String,
    href: String,
}

#[derive(Clone, Debug, Default)]
pub struct LiveServer {
    pub id: String,
    pub name: String,
    /// Nova's, such as `ACTIVE`.
    pub status: String,
    /// One that boots from a volume has none.
    pub image: Option<NameAndId>,
    pub flavor: Option<NameAndId>,
    /// The same for a project's servers on one hypervisor.
    pub host: String,
    /// Whom its image gives the SSH key.
    pub user: Option<String>,
}

#[derive(Clone, Debug)]
pub struct NameAndId {
    pub name: String,
    pub id: String,
}

#[derive(Clone, Debug)]
pub struct LivePort {
    pub id: String,
    /// The id of the server that has it, or else empty.
    pub device: String,
    pub addresses: Vec<IpAddr>,
    pub floating_ip: Option<IpAddr>,
}

impl Status {
    pub fn action(&self) -> &str {
        self.0.split('_').next().unwrap_or_default()
    }

    pub fn phase(&self) -> Phase {
        match self.0.rsplit('_').next() {
            Some("PROGRESS") => Phase::InProgress,
            Some("COMPLETE") => Phase::Complete,
            _ => Phase::Failed,
        }
    }
}

impl LiveResource {
    pub fn id(&self) -> Option<&str> {
        self.physical_resource_id.as_deref().filter(|it| !it.is_empty())
    }

    pub fn is_server(&self) -> bool {
        self.type_name == "OS::Nova::Server"
    }

    pub fn is_volume(&self) -> bool {
        self.type_name == "OS::Cinder::Volume"
    }

    pub fn is_deployment(&self) -> bool {
        self.type_name == "OS::Heat::SoftwareDeployment"
    }

    pub fn is_stack(&self) -> bool {
        self.linked_stack("nested").is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.status.phase() == Phase::Failed
    }

    /// Whether it is marked unhealthy, or `stack check` has found it so.
    pub fn is_marked(&self) -> bool {
        self.has_failed() && self.status.action() == "CHECK"
    }

    /// Whether Heat has begun to make it.
    pub fn is_begun(&self) -> bool {
        self.status.action() != "INIT"
    }

    /// Its path in Heat's API.
    pub fn address(&self) -> [&str; 5] {
        let [name, id] = self.linked_stack("stack").unwrap_or_default();
        ["stacks", name, id, "resources", &self.resource_name]
    }

    /// A stack's name and id.
    fn linked_stack(&self, relation: &str) -> Option<[&str; 2]> {
        let mut parts = self.links.iter().find(|it| it.rel == relation)?.href.rsplit('/');
        let (id, name) = (parts.next()?, parts.next()?);
        Some([name, id])
    }
}

impl LiveResources {
    /// Heat's list is flat. A row links to the stack that it is in, and to the one that it holds.
    pub fn of(rows: &[LiveResource]) -> Self {
        let owners = rows.iter().filter_map(|it| Some((it.linked_stack("nested")?, it)));
        let owners = BTreeMap::from_iter(owners);
        let path = |row: &LiveResource| {
            let owner = |it: &&LiveResource| owners.get(&it.linked_stack("stack")?).copied();
            let chain = Vec::from_iter(std::iter::successors(Some(row), owner).take(rows.len()));
            let names = chain.iter().rev().map(|it| it.resource_name.as_str().into());
            names.fold(ResourcePath::default(), |path, name| path.child(&name))
        };
        Self(rows.iter().map(|row| (path(row), row.clone())).collect())
    }

    pub fn servers(&self) -> impl Iterator<Item = (&ResourcePath, &LiveResource)> {
        self.iter().filter(|(_, it)| it.is_server())
    }

    /// Whether it has failed, and not only because something in it has.
    pub(crate) fn has_failed_itself(&self, owner: &ResourcePath) -> bool {
        let within =
            self.range(owner..).take_while(|(path, _)| path.names().starts_with(owner.names()));
        within.filter(|(_, it)| it.has_failed()).map(|(path, _)| path).eq([owner])
    }

    /// What waits for the boot script of the server at this path.
    pub fn wait_for(&self, server: &ResourcePath) -> Option<(&ResourcePath, &LiveResource)> {
        ["ready", "wait_condition"]
            .iter()
            .find_map(|name| self.get_key_value(&beside(server, name)))
    }

    /// What takes the signal of the server at this path, if Heat is waiting for that now.
    pub fn awaited_signal(&self, server: &ResourcePath) -> Option<&LiveResource> {
        self.wait_for(server).filter(|(_, it)| it.status.phase() == Phase::InProgress)?;
        ["ready", "wait_handle"].iter().find_map(|name| self.get(&beside(server, name)))
    }

    /// The least that Heat must replace for the server at this path to boot anew, and be waited for.
    /// A wait condition keeps its signal, and a root volume the old boot.
    pub fn spent_with(&self, server: &ResourcePath) -> Vec<(&ResourcePath, &LiveResource)> {
        let names: &[&str] = match self.contains_key(&beside(server, "ready")) {
            true => &["root_volume"],
            false => &["root_volume", "wait_handle", "wait_condition"],
        };
        let paths = names.iter().map(|name| beside(server, name)).chain([server.clone()]);
        paths.filter_map(|it| self.get_key_value(&it)).filter(|(_, it)| it.is_begun()).collect()
    }
}

/// A resource of the same fragment as a server. In a bundle, its name starts as the server's does.
pub(crate) fn beside(server: &ResourcePath, name: &str) -> ResourcePath {
    let start = server.name().strip_suffix("server").filter(|it| it.ends_with('-'));
    server.parent().unwrap_or_default().child(&[start.unwrap_or_default(), name].concat().into())
}

/// Whether `path` is in the same fragment as a server, however deep.
pub(crate) fn belongs_to(server: &ResourcePath, path: &ResourcePath) -> bool {
    let start = beside(server, "").to_string();
    !start.is_empty() && path.to_string().starts_with(&start)
}
