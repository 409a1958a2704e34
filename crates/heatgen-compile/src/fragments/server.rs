//! One server: its ports, its floating IP, and the wait for its boot script.
//!
//! The fragment depends on the server's networks alone. So no new role changes another's servers.

use heatgen_hot::ParameterType;
use heatgen_hot::build::{Expr, Parameter, Resource, ResourceRef, Template};
use heatgen_model::settings::{Booting, Cloud, NetworkSettings, RoleSettings};
use heatgen_model::{Network, Purpose, ServerType, SettingId, Topology};

use super::boot_values::BootValues;
use super::network::{floating_ip, nics, open_port, subnet_output};
use super::{Fragment, Platform, RoleWire, Wire, boot_script, volume};
use crate::boot::{self, Boot};
use crate::parameters::optional;

pub(crate) const PUBLIC_ADDRESS_OUTPUT: &str = "server_public_ip";
pub(crate) const SIGNAL_OUTPUT: &str = "wc_data";

pub(super) fn build<'t>(
    topology: &'t Topology,
    kind: &ServerType,
    platform: Platform,
    has_config_drive: bool,
    boot: &Boot,
) -> Fragment<'t> {
    let networks: Vec<_> = kind.networks.iter().map(|id| &topology[*id]).collect();
    let names: Vec<_> = networks.iter().map(|network| network.name.as_str()).collect();
    let description = match platform {
        Platform::Virtual => format!("A server on {}.", names.join(", ")),
        Platform::Baremetal => {
            format!("A bare-metal server, with addresses for {}.", names.join(", "))
        }
    };
    let mut fragment = Fragment::new(topology, description);

    fragment.template.heading("Server");
    let machine = Machine::take(&mut fragment);
    fragment.template.heading("Networks");
    let public_network = fragment.setting(Cloud::public_network);
    let ports: Vec<_> =
        networks.iter().map(|network| Nic::build(&mut fragment, network, platform)).collect();
    fragment.template.heading("Boot");
    let mut values = BootValues::take(&mut fragment, &networks);
    let transport = fragment.setting(Booting::signal);

    let template = &mut fragment.template;
    let public_address = match platform {
        Platform::Virtual => {
            let floating =
                template.resource("floating_ip", floating_ip(public_network, &ports[0].port));
            values.add("public_address", floating.attribute("floating_ip_address"));
            floating.attribute("floating_ip_address")
        }
        Platform::Baremetal => {
            values.add("baremetal", true.into());
            address_of(&ports[0].port)
        }
    };
    let handle =
        Resource::new("OS::Heat::WaitConditionHandle").with_some("signal_transport", transport);
    let handle = template.resource("wait_handle", handle);
    values.add("signal", handle.attribute("curl_cli"));
    values.add("signal.user", handle.attribute("signal"));
    values.add("metadata", machine.metadata.clone());
    values.add("nics", Expr::list(ports.iter().map(|nic| nic.values.clone())));

    fragment.value_names = values.names();

    // On bare metal, the ports after the first only reserve addresses.
    let plugged = if platform == Platform::Virtual { ports.len() } else { 1 };
    let script = boot_script::build(template, boot, &values, &networks[..plugged]);
    let server = machine
        .server(template)
        .with("networks", nics(ports[..plugged].iter().map(|nic| &nic.port)))
        .with_some("config_drive", has_config_drive.then_some(true))
        .with("user_data_format", "RAW")
        .with(
            "user_data",
            Expr::str_replace(
                boot.user_data.as_str(),
                [(boot::SCRIPT_MARK, script), (boot::VALUES_MARK, values.to_expr())],
            ),
        );
    let server = template.resource("server", server);

    let has_volumes = template.condition("has_volumes", Expr::differs(values.volumes.clone(), 0));
    let volumes = Resource::group(values.volumes, volume::instance(&server, values.volume_size));
    template.resource("volumes", volumes.only_if(&has_volumes));
    // Its clock starts when it is created, so it waits for the server to exist.
    let wait = Resource::new("OS::Heat::WaitCondition")
        .after([&server])
        .with("handle", &handle)
        .with("timeout", values.timeout);
    let wait = template.resource("wait_condition", wait);

    template.output(
        PUBLIC_ADDRESS_OUTPUT,
        "Address at which the server is reached from outside.",
        public_address,
    );
    for (network, nic) in networks.iter().zip(&ports) {
        template.output(
            &network.address_output,
            &format!("Address on {}.", network.name),
            address_of(&nic.port),
        );
    }
    template.output(
        SIGNAL_OUTPUT,
        "What the boot script reported, as JSON text.",
        wait.attribute("data"),
    );
    fragment
}

fn address_of(port: &ResourceRef) -> Expr {
    port.attribute_at([Expr::from("fixed_ips"), 0.into(), "ip_address".into()])
}

/// What Nova needs to know of the server.
struct Machine {
    name: Expr,
    image: Expr,
    flavor: Expr,
    zone: Expr,
    key_name: Expr,
    metadata: Expr,
    root_volume_size: Expr,
    server_group: Expr,
    update_policy: Option<Expr>,
}

impl Machine {
    fn take(fragment: &mut Fragment<'_>) -> Self {
        use RoleWire::*;
        let text = Parameter::string;
        let mut take = |name, parameter, wire| fragment.input(name, parameter, Wire::Role(wire));
        let metadata =
            Parameter::new(ParameterType::Json, "Nova metadata, with the labels under `labels`.");
        let root_size =
            Parameter::new(ParameterType::Number, "Size in GB of the root volume, or 0 for none.");
        Self {
            name: take("server_name", text("Name, and so host name."), ServerName),
            image: take("image", text("Glance image."), Image),
            flavor: take("flavor", text("Nova flavor."), Setting(RoleSettings::flavor.id.key)),
            zone: take(
                "availability_zone",
                text("Nova availability zone, if one is named."),
                AvailabilityZone,
            ),
            key_name: take("key_name", text("Name of the key pair."), KeyName),
            metadata: take("metadata", metadata, Setting(RoleSettings::metadata.id.key)),
            root_volume_size: take(
                "root_volume_size",
                optional(root_size),
                Setting(RoleSettings::root_volume_size.id.key),
            ),
            server_group: take(
                "server_group",
                optional(text("ID of the server group, if any.")),
                ServerGroup,
            ),
            update_policy: fragment.setting(Booting::on_script_change),
        }
    }

    fn server(self, template: &mut Template) -> Resource {
        let on_volume =
            template.condition("has_root_volume", Expr::differs(self.root_volume_size.clone(), 0));
        let in_group =
            template.condition("has_server_group", Expr::differs(self.server_group.clone(), ""));
        let volume = Resource::new("OS::Cinder::Volume")
            .with("image", self.image.clone())
            .with("size", self.root_volume_size);
        let volume = template.resource("root_volume", volume.only_if(&on_volume));
        // Not `block_device_mapping_v2`: Heat allows that only where `image` is absent, and before
        // HOT wallaby no condition can remove a property. Nor can a running server lose its image.
        // Nova takes the two together, and boots from the volume.
        let root_disk =
            Expr::map([("device_name", "vda".into()), ("volume_id", Expr::from(&volume))]);
        Resource::new("OS::Nova::Server")
            .with("name", self.name)
            .with("image", self.image)
            .with("block_device_mapping", on_volume.choose(Expr::list([root_disk]), Expr::NULL))
            .with("flavor", self.flavor)
            .with("availability_zone", self.zone)
            .with(
                "scheduler_hints",
                in_group.choose(Expr::map([("group", self.server_group)]), Expr::NULL),
            )
            .with("key_name", self.key_name)
            .with("metadata", self.metadata)
            .with_some("user_data_update_policy", self.update_policy)
    }
}

/// A port, and what the boot script is told of it.
struct Nic {
    port: ResourceRef,
    values: Expr,
}

impl Nic {
    fn build(fragment: &mut Fragment<'_>, network: &Network, platform: Platform) -> Self {
        let Network { id, name, stem, .. } = network;
        let text = Parameter::string;
        let net = fragment.input(
            &format!("{stem}_network"),
            text(format!("ID of the network {name}.")),
            Wire::NetworkId(*id),
        );
        let subnet = fragment.input(
            &subnet_output(network),
            text(format!("ID of the subnet of {name}.")),
            Wire::SubnetId(*id),
        );
        let is_control = network.purpose == Purpose::Control;
        // The provisioning network is the cloud's: its subnet and its port security are not ours.
        let is_foreign = is_control && platform == Platform::Baremetal;
        let port = if is_foreign {
            Resource::new("OS::Neutron::Port").with("network", net)
        } else {
            open_port(net, vec![vec![("subnet", subnet)]])
        };
        let port = fragment.template.resource(&format!("{name}_port"), port);

        let cidr = fragment.setting(NetworkSettings::cidr.of(*id));
        let foreign_cidr = || port.attribute_at([Expr::from("subnets"), 0.into(), "cidr".into()]);
        // DHCP or the config drive sets up the control network.
        let mut take =
            |key: SettingId| if is_control { None } else { fragment.setting(key.key.of(*id)) };
        let values = [
            ("network", Some(name.as_str().into())),
            ("purpose", Some(network.purpose.to_string().into())),
            // Ironic gives a port the MAC address of a real NIC only once it is bound.
            ("mac", (platform == Platform::Virtual).then(|| port.attribute("mac_address"))),
            ("address", Some(address_of(&port))),
            ("cidr", if is_foreign { Some(foreign_cidr()) } else { cidr }),
            ("interface", take(NetworkSettings::interface.id)),
            ("host_routes", take(NetworkSettings::host_routes.id)),
            ("dns", take(NetworkSettings::dns.id)),
            ("mtu", network.mtu.map(Expr::from)),
        ];
        Self {
            values: Expr::map(values.into_iter().filter_map(|(key, value)| Some((key, value?)))),
            port,
        }
    }
}
