//! The Juniper routers that can stand beside the cluster. Their images bring the configuration.

use heatgen_hot::build::{Expr, Parameter, Resource, ResourceRef, Template};
use heatgen_model::settings::{Cloud, Fabric, NetworkSettings as Of, Vmx, Vsrx};
use heatgen_model::{Guard, Network, Purpose};

use super::Fragment;
use super::network::{Built, Plan};
use super::port::{floating_ip, free_port, nics, open_port, perimeter};
use super::server::PUBLIC_ADDRESS_OUTPUT;
use crate::copies::PERIMETER;
use crate::wires::Wire;

pub(crate) const VMX_ADDRESS_OUTPUT: &str = "re_floating_ip";

/// The router's place on one of its networks.
struct Seat {
    network: Expr,
    address: Expr,
    groups: Option<Expr>,
}

impl Seat {
    fn take(
        fragment: &mut Fragment<'_>,
        network: &Network,
        [id, address]: [&str; 2],
    ) -> Option<Self> {
        let parameter = Parameter::string(format!("ID of the network {}.", network.name));
        let is_guarded = fragment.mapping.has_perimeter
            && network.guard != Guard::Open
            && !fragment.is_withheld(PERIMETER);
        Some(Self {
            groups: is_guarded.then(|| fragment.input(PERIMETER, perimeter(), Wire::Perimeter)),
            network: fragment.input(id, parameter, Wire::NetworkId(network.id)),
            address: fragment.setting_as(address, Of::router_ip.of(network.id))?,
        })
    }

    fn port(&self) -> Resource {
        let address = vec![vec![("ip_address", self.address.clone())]];
        free_port(self.network.clone(), address, self.groups.clone())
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
    let address = address.attribute("floating_ip_address");
    fragment.template.output(output, "Floating IP of the router.", address);
}

pub(super) fn vsrx(fragment: &mut Fragment<'_>) -> Option<()> {
    let topology = fragment.topology;
    fragment.template.describe("A vSRX, with a management and a data port.");
    let control = topology.network_for(Purpose::RouterControl)?;
    let data = topology.network_for(Purpose::RouterData)?;
    let control =
        Seat::take(fragment, control, ["vsrx_control_network_id", "vsrx_control_network_vsrx_ip"])?;
    let data = Seat::take(fragment, data, ["vsrx_data_network_id", "vsrx_data_network_vsrx_ip"])?;
    let machine = [Vsrx::image, Vsrx::flavor].map(|it| fragment.setting(it));

    let control = fragment.template.resource("control_port", control.port());
    let data = fragment.template.resource("data_port", data.port());
    fragment.template.resource("server", server(machine, [&control, &data]));
    export_floating_ip(fragment, PUBLIC_ADDRESS_OUTPUT, &control);
    Some(())
}

pub(super) fn vmx(fragment: &mut Fragment<'_>) -> Option<()> {
    let topology = fragment.topology;
    fragment
        .template
        .describe("A vMX: its routing engine, its forwarding plane, and the EVPN network.");
    let [control, data, evpn, tunnel] =
        [Purpose::RouterControl, Purpose::RouterData, Purpose::Evpn, Purpose::Tunnel]
            .map(|it| topology.network_for(it));
    let (control, evpn) = (control?, evpn?);
    let engine = [("junos_img", Vmx::engine_image), ("junos_flav", Vmx::engine_flavor)];
    let forwarding = [("linux_img", Vmx::forwarding_image), ("linux_flav", Vmx::forwarding_flavor)];
    let [engine, forwarding] =
        [engine, forwarding].map(|it| it.map(|(name, id)| fragment.setting_as(name, id)));
    let management =
        Seat::take(fragment, control, ["accessible_network_id", "control_network_vmx_ip"])?;
    let gateway = fragment.setting_as("vmx_gateway_ip", Of::gateway.of(control.id))?;
    let cidr = fragment.setting_as("control_network_cidr", Of::cidr.of(control.id))?;
    let prefix = Expr::str_split("/", cidr, 1);
    let data = Seat::take(fragment, data?, ["vmx_data_network_id", "vmx_data_network_vmx_ip"])?;
    let evpn_address = fragment.setting(Of::router_ip.of(evpn.id))?;
    let evpn = Plan::take(fragment, evpn);
    // The hand-written template took these.
    fragment.setting_as("vmx_lo_ip", Fabric::loopback);
    fragment.setting(Of::cidr.of(tunnel?.id));
    if let Some(floating) = topology.network_for(Purpose::Floating) {
        fragment.setting(Of::gateway.of(floating.id));
    }

    let template = &mut fragment.template;
    let evpn = evpn.build(template, None);
    let link = internal_link(template);

    template.heading("Routing engine");
    let to_link = port_at(&link, ["128.0.0.1", "128.0.0.4"].map(Expr::from));
    let engine_ports = [("management", management.port()), ("link", to_link)]
        .map(|(name, port)| template.resource(&format!("engine_{name}_port"), port));
    let identity = [
        ("vmtype", "0".into()),
        ("re0_ip", management.address),
        ("gateway", gateway.clone()),
        ("netmask", prefix.clone()),
    ];
    let metadata =
        Expr::map(identity.into_iter().chain(CHASSIS.map(|(key, value)| (key, value.into()))));
    let engine = server(engine, &engine_ports).with("config_drive", true);
    template.resource("engine", engine.with("metadata", metadata));

    template.heading("Forwarding plane");
    let ports = [
        ("management", free_port(management.network, Vec::new(), management.groups)),
        ("link", port_at(&link, ["128.0.0.16".into()])),
        ("data", data.port()),
        ("evpn", port_at(&evpn, [evpn_address])),
    ];
    let ports = ports.map(|(name, it)| template.resource(&format!("forwarding_{name}_port"), it));
    let metadata = Expr::map([("vmtype", "1".into()), ("gateway", gateway), ("netmask", prefix)]);
    let forwarding = server(forwarding, &ports).with("config_drive", true);
    template.resource("forwarding", forwarding.with("metadata", metadata));

    export_floating_ip(fragment, VMX_ADDRESS_OUTPUT, &engine_ports[0]);
    Some(())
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
