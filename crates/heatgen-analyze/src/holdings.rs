//! What only one resource can hold at a time, such as an address. `check` looks for two that ask for
//! one thing, and `diff` for one that asks before another has let go.

use heatgen_hot::Value;

use crate::Resource;
use crate::stack::{KEY_PAIR, PORT, SERVER, SUBNET};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Thing {
    /// Why an update fails.
    pub(crate) still_held: &'static str,
    /// What `check` calls it. Empty if it takes a closer look, which another rule does.
    pub(crate) noun: &'static str,
}

const fn thing(noun: &'static str, still_held: &'static str) -> Thing {
    Thing { still_held, noun }
}

pub(crate) const ADDRESS: Thing = thing("", "the old port still holds this address");
pub(crate) const PLUG: Thing = thing("port", "the port is still plugged into another server");
pub(crate) const DISK: Thing = thing("volume", "the volume is still attached to the old server");
pub(crate) const KEY_NAME: Thing =
    thing("key pair name", "the old key pair still has this name; give the new one another");
pub(crate) const RANGE: Thing =
    thing("", "the CIDR overlaps that of the old subnet, which is still on the network");
const GATEWAY: Thing =
    thing("", "the old interface still holds this port or the subnet's gateway address");
const FLOATING: Thing = thing("", "the old floating IP still holds this address or port");
const RULE: Thing =
    thing("", "the old rule is still in the group, and Neutron allows no two alike");
const TRUNKED: Thing = thing("port", "the port is still part of the old trunk");
const VLAN: Thing = thing("VLAN of a trunk", "the old trunk still has this VLAN");
const NAME: Thing = thing("name", "the old one still has this name");

/// Types, and the properties that together name a thing which each holds.
#[rustfmt::skip]
const HELD_BY_PROPERTIES: [(&str, &[&str], Thing); 20] = [
    (KEY_PAIR, &["name"], KEY_NAME),
    (PORT, &["network", "mac_address"], thing("MAC address", "the old port still holds this MAC address")),
    (SUBNET, &["network"], RANGE),
    ("OS::Cinder::VolumeAttachment", &["volume_id"], DISK),
    ("OS::Neutron::ExtraRoute", &["router_id", "destination", "nexthop"],
        thing("route", "the router still has the old route")),
    ("OS::Neutron::FloatingIP", &["floating_ip_address"], FLOATING),
    ("OS::Neutron::FloatingIP", &["port_id"], FLOATING),
    ("OS::Neutron::FloatingIPAssociation", &["port_id"], FLOATING),
    ("OS::Neutron::FloatingIPPortForward", &["floating_ip", "protocol", "external_port"],
        thing("port of a floating IP", "the old forwarding still has this port")),
    ("OS::Neutron::RouterInterface", &["port"], GATEWAY),
    ("OS::Neutron::RouterInterface", &["subnet"], GATEWAY),
    ("OS::Neutron::Trunk", &["port"], TRUNKED),
    ("OS::Nova::Flavor", &["name"], thing("flavor name", "the old flavor still has this name")),
    ("OS::Octavia::HealthMonitor", &["pool"], thing("pool", "the pool still has its old monitor")),
    ("OS::Octavia::Listener", &["loadbalancer", "protocol_port"],
        thing("port of a load balancer", "the old listener still has this port")),
    ("OS::Octavia::LoadBalancer", &["vip_subnet", "vip_address"],
        thing("address", "the old load balancer still holds this address")),
    ("OS::Octavia::Pool", &["listener"], thing("listener", "the listener still has its old pool")),
    ("OS::Octavia::PoolMember", &["pool", "address", "protocol_port"],
        thing("place in a pool", "the old member is still in the pool")),
    ("OS::Designate::RecordSet", &["zone", "name", "type"], NAME),
    ("OS::Designate::Zone", &["name"], thing("zone name", "the old zone still has this name")),
];

const RULE_KEYS: [&str; 8] = [
    "security_group",
    "direction",
    "ethertype",
    "protocol",
    "port_range_min",
    "port_range_max",
    "remote_group",
    "remote_ip_prefix",
];

pub(crate) struct Claim<'a> {
    pub(crate) holder: &'a Resource,
    pub(crate) thing: Thing,
    pub(crate) names: Vec<Option<&'a Value>>,
}

impl Claim<'_> {
    /// Equal for claims that may meet.
    pub(crate) fn key(&self) -> (Thing, String) {
        let spelt = self.names.iter().map(|name| name.map(Value::to_json));
        (self.thing, serde_json::Value::from_iter(spelt).to_string())
    }
}

pub(crate) fn claims(holder: &Resource) -> Vec<Claim<'_>> {
    let mut claims = Vec::new();
    let mut claim = |thing, names: Vec<_>| {
        let is_given = |name: &Option<&Value>| name.is_some_and(|it| it.as_text() != Some(""));
        if thing == RULE || names.iter().all(is_given) {
            claims.push(Claim { holder, thing, names });
        }
    };
    let properties = |keys: &[&str]| keys.iter().map(|key| holder.property(key)).collect();
    for (_, keys, thing) in HELD_BY_PROPERTIES.iter().filter(|(name, ..)| holder.is(name)) {
        claim(*thing, properties(keys));
    }
    match holder.builtin_name() {
        PORT => holder.items("fixed_ips").iter().for_each(|ip| {
            claim(ADDRESS, vec![holder.property("network"), ip.get("ip_address")]);
        }),
        SERVER => {
            for nic in holder.items("networks") {
                claim(ADDRESS, vec![nic.get("network"), nic.get("fixed_ip")]);
                claim(PLUG, vec![nic.get("port")]);
            }
            holder.disks().for_each(|disk| claim(DISK, vec![disk.get("volume_id")]));
        }
        "OS::Neutron::Trunk" => holder.items("sub_ports").iter().for_each(|it| {
            claim(TRUNKED, vec![it.get("port")]);
            claim(VLAN, vec![holder.property("port"), it.get("segmentation_id")]);
        }),
        "OS::Neutron::SecurityGroupRule" => claim(RULE, properties(&RULE_KEYS)),
        _ => {}
    }
    claims
}
