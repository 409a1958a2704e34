//! Heat creates before it deletes, so a new resource meets the old one that it stands in for.

use heatgen_hot::Value;
use ipnet::IpNet;

use super::compare::{Fates, Verdict};
use super::rules::{self, KEY_PAIR, PORT, SUBNET};
use super::{Action, Change};
use crate::{Resource, Stack};

pub(super) fn mark(changes: &mut [Change], old: &Stack, new: &Stack, fates: &Fates<'_>) {
    let goes = |change: &Change| matches!(change.action, Action::Replace | Action::Delete);
    let leaving = changes.iter().filter(|it| goes(it)).filter_map(|it| old.find(&it.path));
    let leaving = Vec::from_iter(leaving.filter(|it| holds_something_unique(it)));
    for change in changes {
        if matches!(change.action, Action::Create | Action::Replace)
            && let Some(coming) = new.find(&change.path).filter(|it| holds_something_unique(it))
        {
            for going in leaving.iter().filter(|it| coming.is(it.builtin_name())) {
                if let Some(reason) = collision(going, coming, fates) {
                    // Under another name, the old one may be gone in time.
                    let certain = going.path == coming.path || rules::is_retained(going);
                    change.obstruct(reason, certain);
                }
            }
        }
    }
}

fn holds_something_unique(resource: &Resource) -> bool {
    match resource.builtin_name() {
        PORT => given(resource, "mac_address").is_some() || addresses(resource).next().is_some(),
        SUBNET | KEY_PAIR | "OS::Neutron::RouterInterface" | "OS::Neutron::FloatingIP" => true,
        _ => false,
    }
}

/// Why two resources of one type cannot exist together. Heat frees the name of a key pair and the
/// addresses of a port that it replaces, but not of one that it deletes.
fn collision(old: &Resource, new: &Resource, fates: &Fates<'_>) -> Option<&'static str> {
    let same = |a: &Value, b: &Value| fates.compare(a, b) == Verdict::Same;
    let shares = |key| given(old, key).zip(given(new, key)).is_some_and(|(a, b)| same(a, b));
    let (collides, reason) = match new.builtin()?.name {
        KEY_PAIR => (
            old.path != new.path && shares("name"),
            "the old key pair still has this name; give the new one another",
        ),
        SUBNET => (
            shares("network") && overlap(old, new) == Some(true),
            "the CIDR overlaps that of the old subnet, which is still on the network",
        ),
        "OS::Neutron::RouterInterface" => (
            shares("port") || shares("subnet"),
            "the old interface still holds this port or the subnet's gateway address",
        ),
        "OS::Neutron::FloatingIP" => (
            shares("floating_ip_address") || (shares("port_id") && shares("floating_network")),
            "the old floating IP still holds this address or port",
        ),
        _ => {
            let keeps_address =
                old.path != new.path && addresses(old).any(|a| addresses(new).any(|b| same(a, b)));
            (
                shares("network") && (shares("mac_address") || keeps_address),
                "the old port still holds this address",
            )
        }
    };
    collides.then_some(reason)
}

fn given<'a>(resource: &'a Resource, property: &str) -> Option<&'a Value> {
    resource.property(property).filter(|value| value.as_text() != Some(""))
}

fn addresses(port: &Resource) -> impl Iterator<Item = &Value> {
    port.items("fixed_ips").iter().filter_map(|ip| ip.get("ip_address"))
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
