//! What only one resource can hold at a time, such as an address.
//!
//! Heat creates before it deletes, and updates unrelated resources side by side. So one resource
//! may ask for what another has not yet let go.

use std::collections::BTreeMap;

use heatgen_hot::Value;
use ipnet::IpNet;

use super::compare::{Fates, Verdict};
use super::in_use::comes_after;
use super::rules::{self, KEY_PAIR, PORT, SERVER, SUBNET};
use super::{Action, Change};
use crate::{Resource, Stack};

/// A thing that can be held, and why a second holder fails.
type Thing = &'static str;

const ADDRESS: Thing = "the old port still holds this address";
const PLUG: Thing = "the port is still plugged into another server";
const DISK: Thing = "the volume is still attached to the old server";
const KEY_NAME: Thing = "the old key pair still has this name; give the new one another";
const RANGE: Thing = "the CIDR overlaps that of the old subnet, which is still on the network";
const GATEWAY: Thing = "the old interface still holds this port or the subnet's gateway address";
const FLOATING: Thing = "the old floating IP still holds this address or port";
const RULE: Thing = "the old rule is still in the group, and Neutron allows no two alike";

/// Types, and the properties that together name a thing which each holds.
const HELD_BY_PROPERTIES: [(&str, &[&str], Thing); 16] = [
    (KEY_PAIR, &["name"], KEY_NAME),
    (PORT, &["network", "mac_address"], "the old port still holds this MAC address"),
    (SUBNET, &["network"], RANGE),
    ("OS::Cinder::VolumeAttachment", &["volume_id"], DISK),
    ("OS::Neutron::FloatingIP", &["floating_ip_address"], FLOATING),
    ("OS::Neutron::FloatingIP", &["port_id"], FLOATING),
    ("OS::Neutron::FloatingIPAssociation", &["port_id"], FLOATING),
    ("OS::Neutron::RouterInterface", &["port"], GATEWAY),
    ("OS::Neutron::RouterInterface", &["subnet"], GATEWAY),
    ("OS::Nova::Flavor", &["name"], "the old flavor still has this name"),
    ("OS::Octavia::HealthMonitor", &["pool"], "the pool still has its old monitor"),
    (
        "OS::Octavia::Listener",
        &["loadbalancer", "protocol_port"],
        "the old listener still has this port",
    ),
    (
        "OS::Octavia::LoadBalancer",
        &["vip_subnet", "vip_address"],
        "the old load balancer still holds this address",
    ),
    ("OS::Octavia::Pool", &["listener"], "the listener still has its old pool"),
    (
        "OS::Octavia::PoolMember",
        &["pool", "address", "protocol_port"],
        "the old member is still in the pool",
    ),
    ("OS::Designate::Zone", &["name"], "the old zone still has this name"),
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

struct Claim<'a> {
    holder: &'a Resource,
    thing: Thing,
    names: Vec<Option<&'a Value>>,
}

pub(super) fn mark(changes: &mut [Change], old: &Stack, new: &Stack, fates: &Fates<'_>) {
    let mut let_go = BTreeMap::<_, Vec<(Claim<'_>, Action)>>::new();
    for change in changes.iter().filter(|it| it.action >= Action::Update) {
        let stays = new.find(&change.path).filter(|_| change.action < Action::Replace);
        let kept = stays.map(claims).unwrap_or_default();
        for claim in old.find(&change.path).map(claims).unwrap_or_default() {
            if !kept.iter().any(|it| claim.meets(it, fates)) {
                let_go.entry(claim.key()).or_default().push((claim, change.action));
            }
        }
    }
    let asks = |change: &&mut Change| ![Action::Deferred, Action::Delete].contains(&change.action);
    for change in changes.iter_mut().filter(asks) {
        let Some(asker) = new.find(&change.path).filter(|_| !let_go.is_empty()) else { continue };
        for claim in claims(asker) {
            let held = let_go.get(&claim.key()).into_iter().flatten();
            for (held, action) in held.filter(|(held, _)| held.meets(&claim, fates)) {
                if let Some(certain) = fails(held, *action, asker, [old, new]) {
                    change.obstruct(claim.thing, certain);
                }
            }
        }
    }
}

/// Whether `asker` surely or perhaps fails on what is `held`, whose holder undergoes `action`.
fn fails(
    held: &Claim<'_>,
    action: Action,
    asker: &Resource,
    [old, new]: [&Stack; 2],
) -> Option<bool> {
    let holder = held.holder;
    let is_first_to_act = comes_after(&asker.path, &holder.path, new);
    // Heat frees these before it replaces their holder, but not before it deletes one.
    let is_freed = action == Action::Replace && [ADDRESS, PLUG, KEY_NAME].contains(&held.thing);
    if holder.path == asker.path {
        return (!is_freed).then_some(true);
    }
    if action >= Action::Replace && !is_freed {
        // Under another name, the old one may be gone in time.
        return Some(holder.is_retained());
    }
    let of = |stack: &'_ Stack, it: &Resource| {
        stack.find(&it.path).map(|it| claims(it).iter().map(Claim::key).collect::<Vec<_>>())
    };
    let (had, wanted) = (of(old, asker).unwrap_or_default(), of(new, holder).unwrap_or_default());
    let is_swap =
        held.thing == ADDRESS && wanted.iter().any(|it| it.0 == ADDRESS && had.contains(it));
    (is_swap || !is_first_to_act).then_some(is_swap)
}

impl Claim<'_> {
    /// Equal for claims that may meet.
    fn key(&self) -> (Thing, String) {
        let spelt = self.names.iter().map(|name| name.map(Value::to_json));
        (self.thing, serde_json::Value::from_iter(spelt).to_string())
    }

    fn meets(&self, other: &Self, fates: &Fates<'_>) -> bool {
        let mut names = self.names.iter().zip(&other.names);
        self.thing == other.thing
            && self.names.len() == other.names.len()
            && names.all(|(old, new)| fates.compare_optional(*old, *new) == Verdict::Same)
            && (self.thing != RANGE || overlap(self.holder, other.holder) == Some(true))
    }
}

fn claims(holder: &Resource) -> Vec<Claim<'_>> {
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
            rules::boot_volumes(holder).for_each(|volume| claim(DISK, vec![Some(volume)]));
        }
        "OS::Neutron::SecurityGroupRule" => claim(RULE, properties(&RULE_KEYS)),
        _ => {}
    }
    claims
}

fn overlap(one: &Resource, other: &Resource) -> Option<bool> {
    let (one, other) = (one.property("cidr")?, other.property("cidr")?);
    if one == other {
        return Some(true);
    }
    let parse = |cidr: &Value| cidr.as_text()?.parse::<IpNet>().ok();
    let (one, other) = (parse(one)?, parse(other)?);
    Some(one.contains(&other) || other.contains(&one))
}
