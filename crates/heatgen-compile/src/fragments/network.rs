//! A network and its subnet, and the fragments that hold nothing else.

use heatgen_hot::build::{Condition, Expr, Resource, ResourceRef, Template};
use heatgen_model::settings::NetworkSettings as Of;
use heatgen_model::{Network, Purpose, SettingId};

use super::Fragment;

pub(super) fn build(fragment: &mut Fragment<'_>, resource: &str) {
    let networks = &fragment.topology.networks_by_resource()[resource];
    let names: Vec<_> = networks.iter().map(|network| network.name.as_str()).collect();
    let noun = if names.len() == 1 { "network" } else { "networks" };
    fragment.template.describe(format!("The {noun} {}.", names.join(" and ")));
    for network in networks {
        let built = Plan::take(fragment, network).build(&mut fragment.template, None);
        built.export(&mut fragment.template, network);
    }
}

pub(crate) fn subnet_output(network: &Network) -> String {
    format!("{}_subnet_id", network.stem)
}

pub(crate) fn subnet_v6_output(network: &Network) -> String {
    format!("{}_subnet_v6_id", network.stem)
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
    pub(super) subnet_v6: Option<ResourceRef>,
}

impl Built {
    pub(super) fn export(&self, template: &mut Template, network: &Network) {
        export_ids(template, network, (&self.net).into(), (&self.subnet).into());
        if let Some(subnet) = &self.subnet_v6 {
            template.output(&subnet_v6_output(network), "ID of its IPv6 subnet.", subnet);
        }
    }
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
        let subnet = template.resource(&format!("{name}_subnet"), subnet);
        let subnet_v6 = self.network.ipv6_cidr.as_ref().map(|cidr| {
            let subnet = Resource::new("OS::Neutron::Subnet")
                .with("network", &net)
                .with("ip_version", 6)
                .with("cidr", cidr.value.to_string());
            let subnet = match self.network.purpose {
                Purpose::Control => {
                    subnet.with("ipv6_address_mode", "slaac").with("ipv6_ra_mode", "slaac")
                }
                _ => subnet.with("gateway_ip", Expr::NULL).with("enable_dhcp", false),
            };
            template.resource(&format!("{name}_subnet_v6"), subnet)
        });
        Built { net, subnet, subnet_v6 }
    }
}
