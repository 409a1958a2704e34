//! One server: its ports, its floating IP, and the wait for its boot script.
//!
//! Roles with the same networks share a fragment, unless one needs more. So no new role changes
//! another's servers.

use heatgen_hot::build::{Expr, Parameter, Resource};
use heatgen_model::settings::Cloud;
use heatgen_model::{Api, Endpoint, Role, ServerType, Topology};

use super::boot_values::BootValues;
use super::machine::Machine;
use super::network::subnet_output;
use super::port::{Nic, floating_ip, nics};
use super::waiting::Wait;
use super::{ApiWire, Fragment, Platform, RoleWire, Wire, boot_script, volume};
use crate::boot::{self, Boot};

pub(crate) const PUBLIC_ADDRESS_OUTPUT: &str = "server_public_ip";
pub(crate) const SIGNAL_OUTPUT: &str = "wc_data";

pub(super) fn build<'t>(
    topology: &'t Topology,
    kind: &ServerType,
    platform: Platform,
    has_config_drive: bool,
    boot: &Boot,
) -> Fragment<'t> {
    let role = kind.role.map(|id| &topology[id]);
    let networks: Vec<_> = kind.networks.iter().map(|id| &topology[*id]).collect();
    let names = Vec::from_iter(networks.iter().map(|network| network.name.as_str())).join(", ");
    let description = match (platform, role) {
        (Platform::Virtual, None) => format!("A server on {names}."),
        (Platform::Virtual, Some(role)) => {
            format!("A server of the role {}, on {names}.", role.name)
        }
        (Platform::Baremetal, _) => format!("A bare-metal server, with addresses for {names}."),
    };
    let mut fragment = Fragment::new(topology, description);

    fragment.heading("Server");
    let machine = Machine::take(&mut fragment, role);
    fragment.heading("Networks");
    let has_floating_ip = role.is_none_or(|it| it.floating_ip);
    let public_network = has_floating_ip.then(|| fragment.setting(Cloud::public_network));
    let ports =
        Vec::from_iter(networks.iter().map(|it| Nic::build(&mut fragment, it, role, platform)));
    role.into_iter().for_each(|role| join_load_balancer(&mut fragment, role, &ports[0]));
    fragment.heading("Boot");
    let mut values = BootValues::take(&mut fragment, &networks, role);
    let wait = Wait::take(&mut fragment);
    let own_script = role.and_then(|role| own_script(&mut fragment, role));

    let template = &mut fragment.template;
    let mut public_address = ports[0].address.clone();
    match (platform, public_network) {
        (Platform::Baremetal, _) => values.add("baremetal", true.into()),
        (Platform::Virtual, Some(network)) => {
            let floating =
                template.resource("floating_ip", floating_ip(network, ports[0].port.clone()));
            public_address = floating.attribute("floating_ip_address");
            values.add("public_address", public_address.clone());
        }
        (Platform::Virtual, None) => {}
    }
    let handle = wait.handle(template, &mut values);
    values.add("metadata", machine.metadata.clone());
    values.add("nics", Expr::list(ports.iter().map(|nic| nic.values.clone())));

    // On bare metal, the ports after the first only reserve addresses.
    let plugged = if platform == Platform::Virtual { ports.len() } else { 1 };
    let script = own_script
        .unwrap_or_else(|| boot_script::build(template, boot, &values, &networks[..plugged]));
    let contents = [(boot::SCRIPT_MARK, script), (boot::VALUES_MARK, values.to_expr())];
    let server = machine
        .server(template, role)
        .with("networks", nics(ports[..plugged].iter().map(|nic| nic.port.clone())))
        .with_some("config_drive", has_config_drive.then_some(true))
        .with("user_data_format", "RAW")
        .with("user_data", Expr::str_replace(boot.user_data.as_str(), contents));
    let server = template.resource("server", server);
    if let Some(volumes) = values.get("num_volumes").zip(values.get("volume_size")) {
        volume::attach(template, role, &server, volumes.into());
    }
    let report = wait.finish(template, &handle, &server, &values);

    template.output(
        PUBLIC_ADDRESS_OUTPUT,
        "Address at which the server is reached from outside.",
        public_address,
    );
    for (network, nic) in networks.iter().zip(ports) {
        template.output(
            &network.address_output,
            &format!("Address on {}.", network.name),
            nic.address,
        );
    }
    template.output(SIGNAL_OUTPUT, "What the boot script reported, as JSON text.", report);
    let handed = fragment.boot_wires.iter().map(|(name, _)| name.clone());
    fragment.value_names = handed.chain(values.names()).collect();
    fragment
}

/// With `api`, the role's whole script.
fn own_script(fragment: &mut Fragment<'_>, role: &Role) -> Option<Expr> {
    if fragment.topology.api?.managers != role.id {
        return Some(Expr::get_file(&format!("../{}", boot::script_path(role))));
    }
    // Heat takes the members of a group in turn only for a change to their properties.
    Some(fragment.input(
        "boot_script",
        Parameter::string("The boot script."),
        Wire::Role(RoleWire::Script),
    ))
}

fn join_load_balancer(fragment: &mut Fragment<'_>, role: &Role, nic: &Nic) {
    let topology = fragment.topology;
    if !topology.api.is_some_and(|api| api.managers == role.id && api.endpoint == Endpoint::Octavia)
    {
        return;
    }
    let (control, text) = (topology.control(), Parameter::string);
    let pool = fragment.input(
        "api_pool",
        text("ID of the API's pool."),
        Wire::Role(RoleWire::Api(ApiWire::Pool)),
    );
    let subnet = fragment.input(
        &subnet_output(control),
        text("ID of the subnet."),
        Wire::SubnetId(control.id),
    );
    let member = Resource::new("OS::Octavia::PoolMember")
        .with("pool", pool)
        .with("subnet", subnet)
        .with("address", nic.address.clone())
        .with("protocol_port", u32::from(Api::PORT));
    fragment.template.resource("pool_member", member);
}
