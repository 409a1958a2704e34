//! What a cluster costs: objects in the cloud, and time.

use std::collections::BTreeMap;
use std::ops::{Add, Mul};

use heatgen_model::{
    Cluster, ClusterSetting, ExternalRouter, Network, NodeType, Purpose, Role, RoleId, RoleSetting,
};
use serde::Serialize;

use crate::fragments::{VMX_SIZE, VSRX_SIZE, networks_by_resource};

/// Declares the counters, and the arithmetic that treats them all alike.
macro_rules! quota {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        pub struct Quota {
            $($(#[$doc])* pub $field: u64,)*
        }

        impl Quota {
            pub(crate) const NONE: Self = Self { $($field: 0,)* };
        }

        impl Add for Quota {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self { $($field: self.$field + other.$field,)* }
            }
        }

        impl Mul<u32> for Quota {
            type Output = Self;

            fn mul(self, times: u32) -> Self {
                Self { $($field: self.$field * u64::from(times),)* }
            }
        }
    };
}

quota! {
    servers,
    /// Those of servers and router interfaces. Neutron adds its own for DHCP.
    ports,
    floating_ips,
    networks,
    subnets,
    routers,
    volumes,
    volume_gigabytes,
    server_groups,
    /// Over all nested stacks, as `max_resources_per_stack` counts them.
    heat_resources,
}

const fn resources(heat_resources: u64) -> Quota {
    Quota { heat_resources, ..Quota::NONE }
}

impl Quota {
    /// What the generated fragments create. A project's own are not looked into.
    pub fn of(cluster: &Cluster<'_>) -> Self {
        let topology = cluster.topology;
        let key_pair = resources(2);
        let secrets = resources(3) * topology.first_node().is_some().into();
        let network_fragments = resources(1 + networks_by_resource(topology).len() as u64);
        let external_router = match cluster.external_router() {
            Some(ExternalRouter::Vmx) => resources(1) + VMX_SIZE,
            Some(ExternalRouter::Vsrx) => resources(1) + VSRX_SIZE,
            None => Self::NONE,
        };
        let networks = topology
            .networks
            .iter()
            .filter(|it| cluster.builds(it))
            .map(|it| of_network(cluster, it));
        let roles = topology.roles.iter().map(|role| of_role(cluster, role));
        networks
            .chain(roles)
            .fold(key_pair + secrets + network_fragments + external_router, Add::add)
    }
}

fn of_network(cluster: &Cluster<'_>, network: &Network) -> Quota {
    let interface = Quota { ports: 1, ..resources(1) };
    let on_router = match network.purpose {
        Purpose::Control => interface + Quota { routers: 1, ..resources(1) },
        Purpose::RouterControl => interface,
        // With the route to the loopback address, or with the port at the gateway.
        Purpose::RouterData => interface + resources(1),
        _ if cluster.routes(network) => interface + resources(1),
        _ => Quota::NONE,
    };
    Quota { networks: 1, subnets: 1, ..resources(2) } + on_router
}

fn of_role(cluster: &Cluster<'_>, role: &Role) -> Quota {
    let server_group =
        Quota { server_groups: 1, ..resources(1) } * role.anti_affinity.is_some().into();
    resources((!role.single).into()) + server_group + of_server(cluster, role) * cluster.count(role)
}

pub(crate) fn of_server(cluster: &Cluster<'_>, role: &Role) -> Quota {
    let number = |setting| cluster.number((role.id, setting));
    let volume = |size: u32| Quota { volumes: 1, volume_gigabytes: size.into(), ..Quota::NONE };
    // The fragment itself, the server, and the wait condition with its handle.
    let server = Quota { servers: 1, ..resources(4) };
    let ports = role.networks.len() as u64;
    let floating_ip = Quota { floating_ips: 1, ..resources(1) }
        * (!cluster.is_on(ClusterSetting::Baremetal)).into();
    let (root_size, volumes) = (number(RoleSetting::RootVolumeSize), number(RoleSetting::Volumes));
    let root_volume = (volume(root_size) + resources(1)) * (root_size > 0).into();
    let extra_volumes = resources((volumes > 0).into())
        + (volume(number(RoleSetting::VolumeSize)) + resources(3)) * volumes;
    server + Quota { ports, ..resources(ports) } + floating_ip + root_volume + extra_volumes
}

pub(crate) fn timeout_of(role: &Role) -> ClusterSetting {
    if role.node_type == NodeType::First {
        ClusterSetting::FirstNodeTimeout
    } else {
        ClusterSetting::NodeTimeout
    }
}

/// The stack timeout that outlasts the longest chain of waits, so that a slow node is named as the
/// cause instead of the stack as a whole.
pub fn timeout_minutes(cluster: &Cluster<'_>) -> u32 {
    let mut known = BTreeMap::new();
    let roles = cluster.topology.roles.iter();
    roles
        .map(|role| minutes_until_ready(cluster, role, &mut known))
        .max()
        .unwrap_or(0)
        .max(BUILD_MINUTES)
}

/// For Heat and Nova to build a role's servers, before their wait starts.
const BUILD_MINUTES: u32 = 10;

fn minutes_until_ready(
    cluster: &Cluster<'_>,
    role: &Role,
    known: &mut BTreeMap<RoleId, u32>,
) -> u32 {
    if let Some(minutes) = known.get(&role.id) {
        return *minutes;
    }
    let earlier = role
        .waits_for
        .iter()
        .map(|other| minutes_until_ready(cluster, &cluster.topology[*other], known));
    let start = earlier.max().unwrap_or(0);
    let own = BUILD_MINUTES + cluster.number(timeout_of(role)).div_ceil(60);
    *known.entry(role.id).or_insert(if cluster.count(role) == 0 { start } else { start + own })
}
