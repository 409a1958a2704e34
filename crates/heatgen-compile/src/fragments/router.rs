//! The Juniper routers that can stand beside the cluster. Their images bring the configuration.

use heatgen_hot::build::{Expr, Parameter, Resource, ResourceRef, Template};
use heatgen_model::settings::{Cloud, Fabric, NetworkSettings as Of, Vmx, Vsrx};
use heatgen_model::{Network, Purpose, Topology};

use super::network::{Built, Plan};
use super::port::{floating_ip, nics, open_port};
use super::server::PUBLIC_ADDRESS_OUTPUT;
use super::{Fragment, Wire};

pub(crate) const VMX_ADDRESS_OUTPUT: &str = "re_floating_ip";

/// The router's place on one of its networks.
struct Seat {
    network: Expr,
    address: Expr,
}

impl Seat {
    fn take(
        fragment: &mut Fragment<'_>,
        network: &Network,
        [id, address]: [&str; 2],
    ) -> Option<Self> {
        let parameter = Parameter::string(format!("ID of the network {}.", network.name));
        Some(Self {
            network: fragment.input(id, parameter, Wire::NetworkId(network.id)),
            address: fragment.setting_as(address, Of::router_ip.of(network.id))?,
        })
    }

    fn port(&self) -> Resource {
        open_port(self.network.clone(), vec![vec![("ip_address", self.address.clone())]])
    }
}

fn server<'a>(
    [image, flavor]: [Option<Expr>; 2],
    ports: impl IntoIterator<Item = &'a ResourceRef>,
) -> Resource {
    Resource::new("OS::Nova::Server")
        .with_some("image", image)
        .with_some("flavor", flavor)
        .with("networks", nics(ports.into_iter().map(Expr::from)))
        // Heat would otherwise send its own cloud-init payload, which Junos does not read.
        .with("user_data_format", "RAW")
}

fn export_floating_ip(fragment: &mut Fragment<'_>, output: &str, port: &ResourceRef) {
    let public_network = fragment.setting(Cloud::public_network);
    let address =
        fragment.template.resource("floating_ip", floating_ip(public_network, port.into()));
    fragment.template.output(
        output,
        "Floating IP of the router.",
        address.attribute("floating_ip_address"),
    );
}

pub(super) fn vsrx(topology: &Topology) -> Option<Fragment<'_>> {
    let mut fragment = Fragment::new(topology, "A vSRX, with a management and a data port.");
    let control = topology.network_for(Purpose::RouterControl)?;
    let data = topology.network_for(Purpose::RouterData)?;
    let control = Seat::take(
        &mut fragment,
        control,
        ["vsrx_control_network_id", "vsrx_control_network_vsrx_ip"],
    )?;
    let data =
        Seat::take(&mut fragment, data, ["vsrx_data_network_id", "vsrx_data_network_vsrx_ip"])?;
    let machine = [Vsrx::image, Vsrx::flavor].map(|it| fragment.setting(it));

    let control = fragment.template.resource("control_port", control.port());
    let data = fragment.template.resource("data_port", data.port());
    fragment.template.resource("server", server(machine, [&control, &data]));
    export_floating_ip(&mut fragment, PUBLIC_ADDRESS_OUTPUT, &control);
    Some(fragment)
}

pub(super) fn vmx(topology: &Topology) -> Option<Fragment<'_>> {
    topology.settings.find(Vmx::enabled)?;
    let mut fragment = Fragment::new(
        topology,
        "A vMX: its routing engine, its forwarding plane, and the EVPN network.",
    );
    let [control, data, evpn, tunnel] =
        [Purpose::RouterControl, Purpose::RouterData, Purpose::Evpn, Purpose::Tunnel]
            .map(|it| topology.network_for(it));
    let (control, evpn) = (control?, evpn?);
    let engine = [("junos_img", Vmx::engine_image), ("junos_flav", Vmx::engine_flavor)];
    let forwarding = [("linux_img", Vmx::forwarding_image), ("linux_flav", Vmx::forwarding_flavor)];
    let [engine, forwarding] =
        [engine, forwarding].map(|it| it.map(|(name, id)| fragment.setting_as(name, id)));
    let management =
        Seat::take(&mut fragment, control, ["accessible_network_id", "control_network_vmx_ip"])?;
    let gateway = fragment.setting_as("vmx_gateway_ip", Of::gateway.of(control.id))?;
    let prefix = Expr::str_split(
        "/",
        fragment.setting_as("control_network_cidr", Of::cidr.of(control.id))?,
        1,
    );
    let data =
        Seat::take(&mut fragment, data?, ["vmx_data_network_id", "vmx_data_network_vmx_ip"])?;
    let evpn_address = fragment.setting(Of::router_ip.of(evpn.id))?;
    let evpn = Plan::take(&mut fragment, evpn);
    fragment.accept(Some("vmx_lo_ip"), Fabric::loopback);
    fragment.accept(None, Of::cidr.of(tunnel?.id));
    if let Some(floating) = topology.network_for(Purpose::Floating) {
        fragment.accept(None, Of::gateway.of(floating.id));
    }

    let template = &mut fragment.template;
    let evpn = evpn.build(template, None);
    let link = internal_link(template);

    template.heading("Routing engine");
    let engine_ports = [
        template.resource("engine_management_port", management.port()),
        template.resource(
            "engine_link_port",
            port_at(&link, ["128.0.0.1", "128.0.0.4"].map(Expr::from)),
        ),
    ];
    let identity = [
        ("vmtype", "0".into()),
        ("re0_ip", management.address),
        ("gateway", gateway.clone()),
        ("netmask", prefix.clone()),
    ];
    let metadata =
        Expr::map(identity.into_iter().chain(CHASSIS.map(|(key, value)| (key, value.into()))));
    template.resource(
        "engine",
        server(engine, &engine_ports).with("config_drive", true).with("metadata", metadata),
    );

    template.heading("Forwarding plane");
    let ports = [
        template.resource("forwarding_management_port", open_port(management.network, Vec::new())),
        template.resource("forwarding_link_port", port_at(&link, ["128.0.0.16".into()])),
        template.resource("forwarding_data_port", data.port()),
        template.resource("forwarding_evpn_port", port_at(&evpn, [evpn_address])),
    ];
    let metadata = Expr::map([("vmtype", "1".into()), ("gateway", gateway), ("netmask", prefix)]);
    template.resource(
        "forwarding",
        server(forwarding, &ports).with("config_drive", true).with("metadata", metadata),
    );

    export_floating_ip(&mut fragment, VMX_ADDRESS_OUTPUT, &engine_ports[0]);
    Some(fragment)
}

/// How Junos learns that it runs a virtual MX240.
const CHASSIS: [(&str, &str); 6] = [
    ("hostname", "vmx"),
    ("vm_retype", "RE-VMX"),
    ("vmchtype", "mx240"),
    ("vm_chassis_i2cid", "161"),
    ("vm_i2cid", "0xBAA"),
    ("vm_is_virtual", "1"),
];

/// The link between the two halves of a vMX, whose addresses Junos fixes.
fn internal_link(template: &mut Template) -> Built {
    let net = template.resource("link_net", Resource::new("OS::Neutron::Net"));
    let subnet = Resource::new("OS::Neutron::Subnet")
        .with("network", &net)
        .with("cidr", "128.0.0.0/24")
        .with("gateway_ip", "128.0.0.3")
        .with("enable_dhcp", false);
    Built { subnet: template.resource("link_subnet", subnet), net, subnet_v6: None }
}

fn port_at(network: &Built, addresses: impl IntoIterator<Item = Expr>) -> Resource {
    let fixed = |address| vec![("subnet", Expr::from(&network.subnet)), ("ip_address", address)];
    open_port(&network.net, addresses.into_iter().map(fixed).collect())
}
