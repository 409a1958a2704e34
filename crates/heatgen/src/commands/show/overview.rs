//! All that `show` knows of a cluster. These types are its JSON form.

use std::net::Ipv4Addr;

use derive_more::Display;
use heatgen_analyze::Usage;
use heatgen_compile::{required_inputs, timeout_minutes};
use heatgen_model::settings::RouterName;
use heatgen_model::{
    Assignment, Author, Cluster, Endpoint, Guard, NodeType, Pool, ProfileSource, Provenance,
    Purpose, Servers, Subnet,
};
use heatgen_project::Measured;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::access::{self, AccessRow};

#[derive(Serialize)]
pub(super) struct Overview<'a> {
    pub(super) profile: &'a str,
    pub(super) description: Option<&'a str>,
    pub(super) source: ProfileSource,
    pub(super) installer: Option<String>,
    pub(super) public_network: &'a str,
    pub(super) baremetal: bool,
    external_router: RouterName,
    pub(super) api: Option<Endpoint>,
    pub(super) key_pair: Option<&'a str>,
    pub(super) timeout_minutes: u32,
    /// The parameters that Heat must be given at deploy time.
    pub(super) required_parameters: Vec<&'a str>,
    pub(super) roles: Vec<RoleRow<'a>>,
    pub(super) networks: Vec<NetworkRow<'a>>,
    pub(super) access: Vec<AccessRow>,
    #[serde(serialize_with = "by_name")]
    pub(super) quota: &'a Usage,
    pub(super) values: Vec<ValueRow<'a>>,
}

#[derive(Serialize)]
pub(super) struct RoleRow<'a> {
    pub(super) name: &'a str,
    description: Option<&'a str>,
    pub(super) node_type: NodeType,
    single: bool,
    pub(super) count: u32,
    members: Vec<String>,
    pub(super) flavor: Option<&'a str>,
    pub(super) image: &'a str,
    availability_zone: &'a str,
    pub(super) zones: &'a [String],
    pub(super) floating_ip: bool,
    pub(super) labels: &'a IndexMap<String, String>,
    pub(super) taints: &'a [String],
    metadata: &'a IndexMap<String, Json>,
    /// In the order of the NICs.
    pub(super) networks: Vec<&'a str>,
    volumes: u32,
    volume_size: u32,
    root_volume_size: u32,
    volume_type: Option<&'a str>,
    keep_volumes: bool,
}

#[derive(Serialize)]
pub(super) struct NetworkRow<'a> {
    pub(super) name: &'a str,
    pub(super) description: Option<&'a str>,
    pub(super) purpose: Purpose,
    pub(super) built: bool,
    /// The name or ID of a network that the stack only uses.
    pub(super) existing: Option<&'a str>,
    pub(super) cidr: Option<String>,
    pub(super) ipv6_cidr: Option<String>,
    pub(super) port_security: bool,
    pub(super) pool: Option<Pool>,
    pub(super) inner_pool: Option<Pool>,
    pub(super) gateway: Option<Ipv4Addr>,
    /// Whether the cluster's router has a port at the gateway.
    pub(super) routed: bool,
    /// The address of the vMX or vSRX, if the cluster has one on this network.
    pub(super) external_router_ip: Option<Ipv4Addr>,
    pub(super) dhcp: bool,
    pub(super) mtu: Option<u32>,
    /// How many of the roles' servers have a port on it.
    pub(super) servers: u32,
}

#[derive(Serialize)]
pub(super) struct ValueRow<'a> {
    pub(super) key: String,
    parameter: Option<&'a str>,
    pub(super) value: Json,
    pub(super) origin: Attribution,
    #[serde(skip)]
    pub(super) is_idle: bool,
}

#[derive(Display, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Attribution {
    #[display("{file}:{line}")]
    File { file: String, line: usize },
    #[display("the name: {part}")]
    Name { part: String },
    #[display("--set")]
    Set,
    #[display("derived: {reason}")]
    Derived { reason: String },
    #[display("the standard topology")]
    Standard,
}

fn by_name<S: Serializer>(usage: &Usage, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(usage.iter().map(|(quota, count)| (quota.to_string(), count)))
}

impl<'a> Overview<'a> {
    pub(super) fn of(Measured { cluster, usage }: &'a Measured<'a>) -> Self {
        let required = required_inputs(cluster).into_iter();
        Self {
            profile: cluster.name.as_str(),
            description: cluster.description.as_deref(),
            source: cluster.source,
            installer: cluster.installer.map(|it| it.to_string()),
            public_network: &cluster.cloud.public_network,
            baremetal: cluster.cloud.baremetal,
            external_router: cluster.external_router.unwrap_or(RouterName::None),
            api: cluster.topology.api.map(|api| api.endpoint),
            key_pair: cluster.topology.key_pair.as_deref(),
            timeout_minutes: timeout_minutes(cluster),
            required_parameters: required.filter_map(|(_, it)| it.parameter.as_deref()).collect(),
            roles: cluster.roles.iter().map(|it| RoleRow::of(cluster, it)).collect(),
            networks: cluster.networks.iter().map(|it| NetworkRow::of(cluster, it)).collect(),
            access: access::rows(cluster),
            quota: usage,
            values: cluster.assignments().into_iter().map(ValueRow::of).collect(),
        }
    }

    pub(super) fn roles_with_servers(&self) -> impl Iterator<Item = &RoleRow<'a>> {
        self.roles.iter().filter(|role| role.count > 0)
    }

    pub(super) fn networks_in_use(&self) -> impl Iterator<Item = &NetworkRow<'a>> {
        self.networks.iter().filter(|network| network.is_in_use())
    }

    pub(super) fn router_name(&self) -> Option<&'static str> {
        match self.external_router {
            RouterName::None => None,
            RouterName::Vmx => Some("vMX"),
            RouterName::Vsrx => Some("vSRX"),
        }
    }
}

impl<'a> RoleRow<'a> {
    fn of(cluster: &'a Cluster<'a>, servers: &'a Servers<'a>) -> Self {
        let (role, cloud) = (servers.role, &cluster.cloud);
        Self {
            name: &role.name,
            description: role.description.as_deref(),
            node_type: role.node_type,
            single: role.single,
            count: servers.count,
            members: servers.members().collect(),
            flavor: servers.flavor.as_deref(),
            image: &servers.image,
            availability_zone: servers
                .availability_zone
                .as_ref()
                .unwrap_or(&cloud.availability_zone),
            zones: &role.zones,
            floating_ip: role.floating_ip && !cloud.baremetal && !cloud.public_network.is_empty(),
            labels: &servers.metadata.labels,
            taints: &servers.taints,
            metadata: &servers.metadata.other,
            networks: role.networks.iter().map(|id| cluster.topology[*id].name.as_str()).collect(),
            volumes: servers.volumes.unwrap_or(0),
            volume_size: servers.volume_size.unwrap_or(0),
            root_volume_size: servers.root_volume_size,
            volume_type: role.volume_type.as_deref(),
            keep_volumes: role.keep_volumes,
        }
    }

    /// Each server's volumes, in words.
    pub(super) fn disks(&self) -> Vec<String> {
        let Self { root_volume_size, volumes, volume_size, .. } = *self;
        let root = (root_volume_size > 0).then(|| format!("{root_volume_size} GB root"));
        let kept = if self.keep_volumes { ", kept" } else { "" };
        let extra = (volumes > 0).then(|| format!("{volumes} × {volume_size} GB{kept}"));
        root.into_iter().chain(extra).collect()
    }
}

impl<'a> NetworkRow<'a> {
    pub(super) fn is_in_use(&self) -> bool {
        self.built || self.existing.is_some()
    }

    fn of(cluster: &Cluster<'_>, subnet: &Subnet<'a>) -> Self {
        let Subnet { network, pool, inner_pool, gateway, is_built, .. } = *subnet;
        Self {
            name: &network.name,
            description: network.description.as_deref(),
            purpose: network.purpose,
            built: is_built,
            existing: network.existing.as_ref().map(|it| it.network.as_str()),
            cidr: subnet.cidr.map(|it| it.to_string()),
            ipv6_cidr: network.ipv6_cidr.as_ref().map(|it| it.value.to_string()),
            port_security: network.guard != Guard::Open,
            pool,
            inner_pool,
            gateway,
            routed: subnet.is_routed,
            external_router_ip: subnet
                .router_ip
                .filter(|_| is_built && cluster.external_router.is_some()),
            dhcp: network.dhcp,
            mtu: network.mtu,
            servers: cluster.count_where(|role| role.networks.contains(&network.id)),
        }
    }
}

impl<'a> ValueRow<'a> {
    fn of(Assignment { path, parameter, value, provenance, is_idle, .. }: Assignment<'a>) -> Self {
        let origin = match provenance {
            Provenance::Derived(reason) => Attribution::Derived { reason: reason.into() },
            Provenance::Written(span) => match Author::of(&span) {
                Author::Standard => Attribution::Standard,
                Author::Override => Attribution::Set,
                Author::Name => Attribution::Name { part: span.text().to_owned() },
                Author::BuiltIn | Author::Project => {
                    Attribution::File { file: span.source().name().to_owned(), line: span.line() }
                }
            },
        };
        Self { key: path, parameter, value, origin, is_idle }
    }
}
