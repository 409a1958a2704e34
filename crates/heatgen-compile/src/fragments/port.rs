//! A server's ports, and what its boot script is told of them.

use heatgen_hot::ParameterType::Json;
use heatgen_hot::build::{Expr, Parameter, Resource, Template};
use heatgen_model::settings::NetworkSettings;
use heatgen_model::{Guard, Network, Purpose, Role, SettingId};

use super::Fragment;
use super::network::{subnet_output, subnet_v6_output};
use crate::copies::PERIMETER;
use crate::parameters::optional;
use crate::wires::Wire;

/// Each of `fixed_ips` is a map.
pub(super) type FixedIps<'a> = Vec<Vec<(&'a str, Expr)>>;

fn port(network: impl Into<Expr>, fixed_ips: FixedIps<'_>, is_guarded: Option<bool>) -> Resource {
    let has_addresses = !fixed_ips.is_empty();
    let addresses = Expr::list(fixed_ips.into_iter().map(Expr::map)).inline();
    Resource::new("OS::Neutron::Port")
        .with("network", network)
        .with_some("port_security_enabled", is_guarded)
        .with_some("fixed_ips", has_addresses.then_some(addresses))
}

/// One that is never guarded.
pub(super) fn open_port(network: impl Into<Expr>, fixed_ips: FixedIps<'_>) -> Resource {
    port(network, fixed_ips, Some(false))
}

/// A port that may send from any address, as the inner cloud does. With no `groups` it is open.
///
/// No rule may name one of those groups: Open vSwitch would count every address as a member.
pub(super) fn free_port(network: Expr, fixed_ips: FixedIps<'_>, groups: Option<Expr>) -> Resource {
    let anywhere = ["0.0.0.0/0", "::/0"].into_iter().take(fixed_ips.len().max(1));
    let anywhere = Expr::list(anywhere.map(|it| Expr::map([("ip_address", it)]))).inline();
    port(network, fixed_ips, Some(groups.is_some()))
        .with_some("allowed_address_pairs", groups.is_some().then_some(anywhere))
        // Heat gives the default group to a port that loses the property, and an open one takes none.
        .with("security_groups", groups.unwrap_or(Expr::list::<Expr>([])))
}

pub(super) fn perimeter() -> Parameter {
    optional(Parameter::new(Json, "IDs of the groups that say whom its ports admit."))
}

/// `source` gives the value of a parameter of the server's fragment, if there is one.
pub(crate) fn server_port(
    network: &Network,
    mut source: impl FnMut(&str, Parameter, Wire) -> Option<Expr>,
) -> Resource {
    let Network { id, name, stem, .. } = network;
    let mut id_of = |property: &str, what: &str, wire| {
        source(property, Parameter::string(format!("ID of the {what} {name}.")), wire)
    };
    let net =
        id_of(&format!("{stem}_network"), "network", Wire::NetworkId(*id)).unwrap_or(Expr::NULL);
    let mut subnets = vec![id_of(&subnet_output(network), "subnet of", Wire::SubnetId(*id))];
    if network.ipv6_cidr.is_some() {
        subnets.push(id_of(&subnet_v6_output(network), "IPv6 subnet of", Wire::SubnetV6Id(*id)));
    }
    let subnets = subnets.into_iter().flatten().map(|subnet| vec![("subnet", subnet)]);
    if network.guard != Guard::Strict {
        let groups = (network.guard == Guard::Perimeter)
            .then(|| source(PERIMETER, perimeter(), Wire::Perimeter));
        return free_port(net, subnets.collect(), groups.flatten());
    }
    let mut list = |name, about, wire| source(name, optional(Parameter::new(Json, about)), wire);
    let groups = list("security_groups", "IDs of its security groups.", Wire::SecurityGroups);
    let pairs = (network.purpose == Purpose::Control).then(|| {
        list("address_pairs", "Other addresses that it may send from.", Wire::AddressPairs)
    });
    // Only a network's owner may say so. Without port security, Neutron refuses the groups.
    port(net, subnets.collect(), network.existing.is_none().then_some(true))
        .with_some("security_groups", groups)
        .with_some("allowed_address_pairs", pairs.flatten())
}

pub(crate) fn floating_ip(public_network: Option<Expr>, port: Expr) -> Resource {
    Resource::new("OS::Neutron::FloatingIP")
        .with_some("floating_network", public_network)
        .with("port_id", port)
}

/// Declares a floating IP. If the `optional` name of its network is empty, `private` stands in.
pub(crate) fn public_address(
    template: &mut Template,
    (name, floating_ip): (&str, Resource),
    optional: Option<Expr>,
    private: &Expr,
) -> Expr {
    let exists = optional.map(|it| template.condition("has_public_network", Expr::differs(it, "")));
    let floating_ip = template.resource(name, floating_ip.only_if(exists.as_ref()));
    let address = floating_ip.attribute("floating_ip_address");
    exists.into_iter().fold(address, |address, it| it.choose(address, private))
}

/// The `networks` of a server that has these ports.
pub(super) fn nics(ports: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::list(ports.into_iter().map(|port| Expr::map([("port", port)])))
}

/// Where a port's attributes have its IPv4 address (0) or its IPv6 address (1).
pub(crate) fn address_path(family: u32) -> [Expr; 3] {
    ["fixed_ips".into(), family.into(), "ip_address".into()]
}

pub(super) struct Nic {
    pub(super) port: Expr,
    pub(super) address: Expr,
    /// For the boot script.
    pub(super) values: Expr,
}

/// Reads a port's attribute, by its name and the path into it.
type Attributes = Box<dyn Fn(Vec<Expr>) -> Expr>;

impl Nic {
    /// `role` is set if the fragment is made for one.
    pub(super) fn of(fragment: &mut Fragment<'_>, network: &Network, role: Option<&Role>) -> Self {
        let (is_control, is_metal) =
            (network.purpose == Purpose::Control, fragment.variant.baremetal);
        // The provisioning network is the cloud's: its subnet and its port security are not ours.
        let is_foreign = is_control && is_metal;
        let (port, attribute) = match role {
            Some(role) if role.early_ports.contains(&network.id) => made_earlier(fragment, network),
            _ => made_here(fragment, network, role, is_foreign),
        };
        let address = |family| attribute(address_path(family).into());
        let ipv6 = network.ipv6_cidr.as_ref().filter(|_| !is_foreign).map(|cidr| {
            let length = cidr.value.prefix_len().to_string();
            Expr::list([Expr::list_join("/", Expr::list([address(1), length.into()]))])
        });
        let cidr = fragment.setting(NetworkSettings::cidr.of(network.id));
        let foreign_cidr = || attribute(vec!["subnets".into(), 0.into(), "cidr".into()]);
        // DHCP or the config drive sets up the control network.
        let mut take = |key: SettingId| {
            if is_control { None } else { fragment.setting(key.key.of(network.id)) }
        };
        let values = [
            ("network", Some(network.name.as_str().into())),
            ("purpose", Some(network.purpose.to_string().into())),
            // Ironic gives a port the MAC address of a real NIC only once it is bound.
            ("mac", (!is_metal).then(|| attribute(vec!["mac_address".into()]))),
            ("address", Some(address(0))),
            ("cidr", if is_foreign { Some(foreign_cidr()) } else { cidr }),
            ("ipv6", ipv6),
            ("interface", take(NetworkSettings::interface.id)),
            ("host_routes", take(NetworkSettings::host_routes.id)),
            ("dns", take(NetworkSettings::dns.id)),
            ("mtu", network.mtu.map(Expr::from)),
        ];
        Self { port, address: address(0), values: Expr::map_of_some(values) }
    }
}

fn made_here(
    fragment: &mut Fragment<'_>,
    network: &Network,
    role: Option<&Role>,
    is_foreign: bool,
) -> (Expr, Attributes) {
    let has_pairs =
        fragment.topology.has_kubernetes() && role.is_none_or(|it| it.node_type.is_in_cluster());
    let mut first_input = None;
    let port = server_port(network, |name, parameter, wire| {
        let is_idle = (wire == Wire::AddressPairs && !has_pairs) || fragment.is_withheld(name);
        let input = (!is_idle).then(|| fragment.input(name, parameter, wire))?;
        first_input.get_or_insert(input.clone());
        Some(input)
    });
    let foreign = first_input.filter(|_| is_foreign);
    let port = foreign.map_or(port, |it| Resource::new("OS::Neutron::Port").with("network", it));
    let port = fragment.template.resource(&format!("{}_port", network.name), port);
    ((&port).into(), Box::new(move |path| port.attribute_at(path)))
}

/// The top template hands over the ports of the whole group, by attribute and then by index.
fn made_earlier(fragment: &mut Fragment<'_>, network: &Network) -> (Expr, Attributes) {
    let parameter =
        Parameter::new(Json, "The ports of the whole group.").default(serde_json::json!({}));
    let wire = Wire::EarlyPorts(network.id);
    let ports = fragment.input(&format!("{}_ports", network.name), parameter, wire);
    let index = fragment.index();
    let attribute = move |mut path: Vec<Expr>| {
        path.insert(1, index.clone());
        ports.clone().within_parameter(path).unwrap_or(Expr::NULL)
    };
    (attribute(vec!["id".into()]), Box::new(attribute))
}
