//! A network and its subnet, and the fragments that hold nothing else.

use heatgen_hot::build::{Condition, Expr, Resource, ResourceRef, Template};
use heatgen_model::settings::NetworkSettings as Of;
use heatgen_model::{Network, SettingId, Topology};
use indexmap::IndexMap;

use super::Fragment;

/// The networks with a fragment of their own, by the resource that builds them.
pub(crate) fn networks_by_resource(topology: &Topology) -> IndexMap<&str, Vec<&Network>> {
    let mut resources: IndexMap<_, Vec<_>> = IndexMap::new();
    for network in &topology.networks {
        if !network.purpose.comes_with_router() {
            resources.entry(network.resource.as_str()).or_default().push(network);
        }
    }
    resources
}

pub(super) fn build<'t>(topology: &'t Topology, networks: &[&Network]) -> Fragment<'t> {
    let names: Vec<_> = networks.iter().map(|network| network.name.as_str()).collect();
    let noun = if names.len() == 1 { "network" } else { "networks" };
    let mut fragment = Fragment::new(topology, format!("The {noun} {}.", names.join(" and ")));
    for network in networks {
        let built = Plan::take(&mut fragment, network).build(&mut fragment.template, None);
        export_ids(&mut fragment.template, network, (&built.net).into(), (&built.subnet).into());
    }
    fragment
}

pub(crate) fn subnet_output(network: &Network) -> String {
    format!("{}_subnet_id", network.stem)
}

pub(super) fn export_ids(template: &mut Template, network: &Network, net: Expr, subnet: Expr) {
    let name = &network.name;
    template.output(&network.id_output, &format!("ID of the network {name}."), net);
    template.output(&subnet_output(network), &format!("ID of the subnet of {name}."), subnet);
}

/// A network's addresses, as parameters of the fragment that builds it.
pub(super) struct Plan<'t> {
    network: &'t Network,
    cidr: Option<Expr>,
    pool: Option<(Expr, Expr)>,
    gateway: Option<Expr>,
    dns: Option<Expr>,
    host_routes: Option<Expr>,
}

pub(super) struct Built {
    pub(super) net: ResourceRef,
    pub(super) subnet: ResourceRef,
}

impl<'t> Plan<'t> {
    pub(super) fn take(fragment: &mut Fragment<'_>, network: &'t Network) -> Self {
        let mut take = |key: SettingId| fragment.setting(key.key.of(network.id));
        Self {
            network,
            cidr: take(Of::cidr.id),
            pool: take(Of::pool_start.id).zip(take(Of::pool_end.id)),
            // A subnet's gateway becomes a default route, which only the control network may give.
            // So a routed network has the router at its gateway address, and names no gateway.
            gateway: match (network.purpose.is_on_router(), network.routed) {
                (true, _) => take(Of::gateway.id),
                (false, true) => Some(Expr::NULL),
                (false, false) => take(Of::gateway.id).or(Some(Expr::NULL)),
            },
            dns: take(Of::dns.id),
            host_routes: take(Of::host_routes.id),
        }
    }

    pub(super) fn build(self, template: &mut Template, condition: Option<&Condition>) -> Built {
        let name = &self.network.name;
        let mtu = self.network.mtu.map(|mtu| Expr::map([("mtu", mtu)]).inline());
        let net =
            Resource::new("OS::Neutron::Net").only_if(condition).with_some("value_specs", mtu);
        let net = template.resource(&format!("{name}_net"), net);
        let pools =
            self.pool.map(|(start, end)| Expr::list([Expr::map([("start", start), ("end", end)])]));
        let subnet = Resource::new("OS::Neutron::Subnet")
            .only_if(condition)
            .with("network", &net)
            .with_some("cidr", self.cidr)
            .with_some("allocation_pools", pools)
            .with_some("gateway_ip", self.gateway)
            .with("enable_dhcp", self.network.dhcp)
            .with_some("dns_nameservers", self.dns)
            .with_some("host_routes", self.host_routes);
        Built { subnet: template.resource(&format!("{name}_subnet"), subnet), net }
    }
}

/// A port that may send from any address, as the inner cloud does. Each of `fixed_ips` is a map.
pub(super) fn open_port(network: impl Into<Expr>, fixed_ips: Vec<Vec<(&str, Expr)>>) -> Resource {
    let addresses =
        (!fixed_ips.is_empty()).then(|| Expr::list(fixed_ips.into_iter().map(Expr::map)));
    Resource::new("OS::Neutron::Port")
        .with("network", network)
        .with("port_security_enabled", false)
        .with_some("fixed_ips", addresses)
}

pub(super) fn floating_ip(public_network: Option<Expr>, port: &ResourceRef) -> Resource {
    Resource::new("OS::Neutron::FloatingIP")
        .with_some("floating_network", public_network)
        .with("port_id", port)
}

/// The `networks` of a server that has these ports.
pub(super) fn nics<'a>(ports: impl IntoIterator<Item = &'a ResourceRef>) -> Expr {
    Expr::list(ports.into_iter().map(|port| Expr::map([("port", port)])))
}
