//! What a stack says of its roles. One that says nothing is older, or was written by hand.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_analyze::{Resource, Stack};
use heatgen_hot::{ResourcePath, Value};

/// The output that the compiler adds.
const OUTPUT: &str = "heatgen.roles";
pub(crate) const SERVER: &str = "OS::Nova::Server";

/// Of a server in Kubernetes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    First,
    Manager,
    Worker,
}

const NODE_TYPES: [(&str, Rank); 3] =
    [("ucp", Rank::First), ("master", Rank::Manager), ("worker", Rank::Worker)];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RoleFacts {
    pub name: String,
    pub rank: Option<Rank>,
    pub is_bastion: bool,
    /// How many of its servers may be down at once.
    pub max_unavailable: usize,
}

pub(crate) struct Description(BTreeMap<String, RoleFacts>);

impl Description {
    pub(crate) fn of(root: &Stack) -> Self {
        let roles = match root.outputs.get(OUTPUT).and_then(Value::as_map) {
            Some(roles) => Vec::from_iter(roles.iter().map(|(name, facts)| stated(name, facts))),
            None => inferred(root),
        };
        Self(roles.into_iter().map(|role| (role.name.clone(), role)).collect())
    }

    pub(crate) fn is_stated(root: &Stack) -> bool {
        root.outputs.get(OUTPUT).is_some()
    }

    pub(crate) fn role_at(&self, path: &ResourcePath) -> RoleFacts {
        let name = role_name(path);
        self.0.get(name).cloned().unwrap_or_else(|| plain(name))
    }
}

/// The resource at the top of `path`. In a bundle hyphens join the names, and no role has one.
pub(crate) fn role_name(path: &ResourcePath) -> &str {
    match path.names() {
        [flat] => flat.split('-').next().unwrap_or(flat),
        names => names.first().map_or("", |name| name),
    }
}

pub(crate) fn servers(root: &Stack) -> impl Iterator<Item = &Resource> {
    root.walk().filter(|it| it.is(SERVER))
}

/// The stack of the template that declares the resource at `path`.
pub(crate) fn fragment_of<'a>(root: &'a Stack, path: &ResourcePath) -> &'a Stack {
    path.parent().and_then(|it| root.find(&it)?.nested.as_ref()).unwrap_or(root)
}

/// The resources that are a server's ports, in the order of its NICs.
pub(crate) fn ports_of(server: &Resource) -> impl Iterator<Item = &ResourcePath> {
    server.items("networks").iter().filter_map(|nic| referred_to(nic.get("port")?))
}

fn referred_to(value: &Value) -> Option<&ResourcePath> {
    value.as_symbol()?.resource()
}

fn plain(name: &str) -> RoleFacts {
    RoleFacts { name: name.to_owned(), rank: None, is_bastion: false, max_unavailable: 1 }
}

fn stated(name: &str, facts: &Value) -> RoleFacts {
    let node_type = facts.get("node_type").and_then(Value::as_text);
    let most = facts.get("max_unavailable").and_then(Value::as_int);
    RoleFacts {
        name: name.to_owned(),
        rank: rank(|it| Some(it) == node_type),
        is_bastion: facts.get("bastion").and_then(Value::as_bool) == Some(true),
        max_unavailable: most.and_then(|it| it.try_into().ok()).unwrap_or(1),
    }
}

fn rank(is_of_type: impl Fn(&str) -> bool) -> Option<Rank> {
    NODE_TYPES.iter().find(|(node_type, _)| is_of_type(node_type)).map(|(_, rank)| *rank)
}

/// A rank is the parameter `node_type` around a server, which a bundle has only in the user data. A
/// bastion is in a group from which a rule admits SSH.
fn inferred(root: &Stack) -> Vec<RoleFacts> {
    let groups = root.walk().filter(|it| it.is("OS::Neutron::SecurityGroup"));
    let is_ssh = |rule: &&Value| {
        ["port_range_min", "port_range_max"]
            .iter()
            .all(|end| rule.get(end).and_then(Value::as_int) == Some(22))
    };
    let for_ssh = groups.flat_map(|group| group.items("rules")).filter(is_ssh);
    let admitted =
        BTreeSet::from_iter(for_ssh.filter_map(|rule| referred_to(rule.get("remote_group_id")?)));
    let facts = |server: &Resource| {
        let given = fragment_of(root, &server.path).parameters.get("node_type");
        let rank = rank(|node_type| match server.property("user_data") {
            Some(text) if root.is_bundle() => {
                text.mentions(&format!(r#""node_type": "{node_type}""#))
            }
            _ => given.and_then(Value::as_text) == Some(node_type),
        });
        let ports = ports_of(server).filter_map(|port| root.find(port));
        let mut groups =
            ports.flat_map(|port| port.items("security_groups")).filter_map(referred_to);
        let is_bastion = groups.any(|group| admitted.contains(group));
        RoleFacts { rank, is_bastion, ..plain(role_name(&server.path)) }
    };
    servers(root).map(facts).collect()
}
