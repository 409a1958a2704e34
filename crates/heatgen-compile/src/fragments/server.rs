//! One server: its ports, its floating IP, and the wait for its boot script.
//!
//! Roles with the same networks share a fragment, unless one needs more. So no new role changes
//! another's servers.

use heatgen_hot::ParameterType::Json;
use heatgen_hot::build::{Expr, Parameter, Resource};
use heatgen_model::settings::Cloud;
use heatgen_model::{Api, Endpoint, Network};
use serde_json::json;

use super::boot_values::BootValues;
use super::machine::{self, Machine};
use super::network::subnet_output;
use super::port::{self, Nic, floating_ip, nics};
use super::waiting::Wait;
use super::{Fragment, volume};
use crate::boot::{self, Binding, Boot};
use crate::parameters::optional;
use crate::wires::Wire;

pub(crate) const PUBLIC_ADDRESS_OUTPUT: &str = "server_public_ip";
pub(crate) const SIGNAL_OUTPUT: &str = "wc_data";

const CLOUD_CONFIG: &str = "#cloud-config\n";
const KEYS_MARK: &str = "@KEYS@";

/// For the server type at `index`.
pub(super) fn build(fragment: &mut Fragment<'_>, index: usize, boot: &Boot) {
    let (topology, variant) = (fragment.topology, fragment.variant);
    let (kind, kit) = (&topology.server_types[index], &boot.kits[index]);
    let role = kind.made_for.map(|id| &topology[id]);
    let networks: Vec<_> = kind.networks.iter().map(|id| &topology[*id]).collect();
    let names = Vec::from_iter(networks.iter().map(|network| network.name.as_str())).join(", ");
    fragment.template.describe(match variant.baremetal {
        true => format!("A bare-metal server, with addresses for {names}."),
        false => format!("A server on {names}."),
    });

    let Machine { server, zone, metadata } = machine::build(fragment, role);
    let has_floating_ip = role.is_none_or(|it| it.floating_ip);
    let public_network = has_floating_ip.then(|| fragment.setting(Cloud::public_network));
    let ports = Vec::from_iter(networks.iter().map(|it| Nic::of(fragment, it, role)));
    let mut values = BootValues::take(fragment, boot, kit);
    let mut script = Expr::get_file(&format!("../{}", kit.script));
    if role.is_some_and(|it| topology.serves_api(it)) {
        join_load_balancer(fragment, &ports[0]);
        // Heat takes the members of a group in turn only for a change to their properties.
        script = fragment.input("boot_script", Parameter::string("The boot script."), Wire::Script);
    }

    let mut public_address = ports[0].address.clone();
    if variant.baremetal {
        values.add("baremetal", true.into());
    } else if let Some(network) = public_network {
        let floating = ("floating_ip", floating_ip(network.clone(), ports[0].port.clone()));
        let optional = network.filter(|_| topology.control().existing.is_some());
        public_address =
            port::public_address(&mut fragment.template, floating, optional, &public_address);
        values.add("public_address", public_address.clone());
    }
    let wait = Wait::begin(fragment, &mut values);
    values.add("metadata", metadata);
    values.add("nics", Expr::list(ports.iter().map(|nic| nic.values.clone())));

    // On bare metal, the ports after the first only reserve addresses.
    let plugged = if variant.baremetal { 1 } else { ports.len() };
    if boot.binding == Binding::AtDeploy {
        script = values.fill(script, boot, fragment, &kind.networks[..plugged]);
    }
    let volumes = values.get("num_volumes").zip(values.get("volume_size"));
    let (keys, values) = (authorized_keys(fragment), values.finish(fragment));
    let contents = [(boot::SCRIPT_MARK, script), (boot::VALUES_MARK, values), (KEYS_MARK, keys)];
    let user_data =
        boot.user_data.replacen(CLOUD_CONFIG, &format!("{CLOUD_CONFIG}{KEYS_MARK}\n"), 1);
    let template = &mut fragment.template;
    let server = server
        .with("networks", nics(ports[..plugged].iter().map(|nic| nic.port.clone())))
        .with_some("config_drive", (variant.config_drive || variant.baremetal).then_some(true))
        .with("user_data_format", "RAW")
        .with("user_data", Expr::str_replace(user_data, contents));
    let server = template.resource("server", server);
    volumes.into_iter().for_each(|it| volume::attach(template, role, (&server, &zone), it.into()));
    let report = wait.finish(template, &server);

    let description = "Address at which the server is reached from outside.";
    template.output(PUBLIC_ADDRESS_OUTPUT, description, public_address);
    for (Network { name, address_output, .. }, nic) in networks.into_iter().zip(ports) {
        template.output(address_output, &format!("Address on {name}."), nic.address);
    }
    template.output(SIGNAL_OUTPUT, "What the boot script reported, as JSON text.", report);
}

/// A line of cloud-config, which takes no empty list.
fn authorized_keys(fragment: &mut Fragment<'_>) -> Expr {
    let parameter = optional(Parameter::new(Json, "SSH keys, beside that of a key pair."));
    let keys = fragment.input("access.ssh_keys", parameter, Wire::SshKeys);
    let has_keys = fragment.template.condition("has_ssh_keys", Expr::differs(&keys, json!([])));
    has_keys.choose(Expr::list_join(" ", Expr::list(["ssh_authorized_keys:".into(), keys])), "")
}

fn join_load_balancer(fragment: &mut Fragment<'_>, nic: &Nic) {
    let topology = fragment.topology;
    if topology.api.is_none_or(|api| api.endpoint != Endpoint::Octavia) {
        return;
    }
    let (control, text) = (topology.control(), Parameter::string);
    let pool = fragment.input("api_pool", text("ID of the API's pool."), Wire::ApiPool);
    let (name, wire) = (subnet_output(control), Wire::SubnetId(control.id));
    let subnet = fragment.input(&name, text("ID of the subnet."), wire);
    let member = Resource::new("OS::Octavia::PoolMember")
        .with("pool", pool)
        .with("subnet", subnet)
        .with("address", &nic.address)
        .with("protocol_port", u32::from(Api::PORT));
    fragment.template.resource("pool_member", member);
}
