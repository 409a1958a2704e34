//! The control network, and the router that joins it to the public network and the others.

use heatgen_hot::build::{Condition, Expr, Parameter, Resource, ResourceRef, Template};
use heatgen_model::settings::{Cloud, Fabric, NetworkSettings, Vsrx};
use heatgen_model::{Network, Purpose};

use super::Fragment;
use super::network::{Plan, export_ids, subnet_v6_output};
use super::port::open_port;
use crate::wires::Wire;

pub(crate) const ROUTER_OUTPUT: &str = "accessible_router";

pub(super) fn build(fragment: &mut Fragment<'_>) {
    let topology = fragment.topology;
    fragment.template.describe(match fragment.variant.baremetal {
        false => "The control network, and the router that joins the networks.",
        true => "Hands on the provisioning network as the control network.",
    });
    let public_network = fragment.setting(Cloud::public_network).unwrap_or(Expr::NULL);
    let control = Plan::take(fragment, topology.control());
    let routed = topology.networks.iter().filter(|network| network.routed);
    let routed: Vec<_> = routed.filter_map(|network| Routed::take(fragment, network)).collect();
    let external = External::take(fragment);

    let template = &mut fragment.template;
    if fragment.variant.baremetal {
        export_ids(template, topology.control(), public_network, "".into());
        if topology.control().ipv6_cidr.is_some() {
            let name = subnet_v6_output(topology.control());
            template.output(&name, "Empty: there is no subnet.", "");
        }
        template.output(ROUTER_OUTPUT, "Empty: there is no router.", "");
        for (network, _) in external.iter().flat_map(|external| &external.networks) {
            template.output(&network.id_output, "Empty: there is no external router.", "");
        }
        return;
    }

    let built = control.build(template, None);
    let uplink = Expr::map([("network", public_network)]);
    let router = Resource::new("OS::Neutron::Router").with("external_gateway_info", uplink);
    let router = template.resource("router", router);
    attach(template, &router, topology.control(), ("subnet", &built.subnet), None);
    if let Some(subnet) = &built.subnet_v6 {
        let interface = Resource::new("OS::Neutron::RouterInterface").with("router", &router);
        template.resource("ipv6_router_interface", interface.with("subnet", subnet));
    }
    built.export(template, topology.control());
    template.output(ROUTER_OUTPUT, "ID of the router.", &router);
    routed.into_iter().for_each(|network| network.build(template, &router));
    external.into_iter().for_each(|external| external.build(template, &router));
}

fn attach(
    template: &mut Template,
    router: &ResourceRef,
    network: &Network,
    (property, target): (&str, &ResourceRef),
    condition: Option<&Condition>,
) -> ResourceRef {
    let interface = Resource::new("OS::Neutron::RouterInterface")
        .only_if(condition)
        .with("router", router)
        .with(property, target);
    template.resource(&format!("{}_router_interface", network.name), interface)
}

/// A network of another fragment, on which the router has a port if a gateway is set.
struct Routed<'t> {
    network: &'t Network,
    id: Expr,
    subnet: Expr,
    gateway: Expr,
}

impl<'t> Routed<'t> {
    fn take(fragment: &mut Fragment<'_>, network: &'t Network) -> Option<Self> {
        let Network { name, stem, id, .. } = network;
        let of_network = Parameter::string(format!("ID of the network {name}."));
        let of_subnet = Parameter::string(format!("ID of the subnet of {name}."));
        let routed = Self {
            network,
            id: fragment.input(&format!("{stem}_network"), of_network, Wire::NetworkId(*id)),
            subnet: fragment.input(&format!("{stem}_subnet"), of_subnet, Wire::SubnetId(*id)),
            gateway: fragment.setting(NetworkSettings::gateway.of(*id))?,
        };
        // The hand-written template took these.
        if matches!(network.purpose, Purpose::Floating | Purpose::Tunnel) {
            fragment.setting(NetworkSettings::cidr.of(*id));
        }
        Some(routed)
    }

    fn build(self, template: &mut Template, router: &ResourceRef) {
        let name = &self.network.name;
        let is_routed =
            template.condition(&format!("{name}_has_gateway"), Expr::differs(&self.gateway, ""));
        let port =
            open_port(self.id, vec![vec![("subnet", self.subnet), ("ip_address", self.gateway)]]);
        let port = template.resource(&format!("{name}_gateway_port"), port.only_if(&is_routed));
        attach(template, router, self.network, ("port", &port), Some(&is_routed));
    }
}

/// The two networks of the vMX or vSRX, and the route to its loopback address.
struct External<'t> {
    flags: Vec<Expr>,
    networks: [(&'t Network, Plan<'t>); 2],
    loopback: Expr,
    next_hop: Option<Expr>,
}

impl<'t> External<'t> {
    fn take(fragment: &mut Fragment<'t>) -> Option<Self> {
        let control = fragment.topology.network_for(Purpose::RouterControl)?;
        let data = fragment.topology.network_for(Purpose::RouterData)?;
        let flags = [Fabric::tungsten, Vsrx::enabled];
        Some(Self {
            flags: flags.into_iter().filter_map(|flag| fragment.setting(flag)).collect(),
            networks: [control, data].map(|network| (network, Plan::take(fragment, network))),
            loopback: fragment.setting(Fabric::loopback)?,
            next_hop: fragment.setting(NetworkSettings::router_ip.of(data.id)),
        })
    }

    fn build(self, template: &mut Template, router: &ResourceRef) {
        let tests = self.flags.into_iter().map(|flag| Expr::equals(flag, true));
        let is_wanted = template.condition("has_external_networks", Expr::any(tests));
        let interfaces = self.networks.map(|(network, plan)| {
            let built = plan.build(template, Some(&is_wanted));
            let description = format!("ID of the network {}.", network.name);
            template.output_if(Some(&is_wanted), &network.id_output, &description, &built.net);
            attach(template, router, network, ("subnet", &built.subnet), Some(&is_wanted))
        });
        let route = Resource::new("OS::Neutron::ExtraRoute")
            .only_if(&is_wanted)
            .after(&interfaces)
            .with("router_id", router)
            .with("destination", Expr::list_join("/", Expr::list([self.loopback, "32".into()])))
            .with_some("nexthop", self.next_hop);
        template.resource("loopback_route", route);
    }
}
