//! Heat deletes what it has replaced, and the cloud refuses if that is still in use.

use std::collections::BTreeSet;

use heatgen_hot::{ResourcePath, Symbol, Value};

use super::compare::{Fates, Verdict};
use super::rules::{PORT, SERVER, SUBNET, VOLUME};
use super::{Action, Change};
use crate::{Resource, Stack};

/// The types that cannot be deleted while they are in use.
const HELD: [&str; 5] =
    [SUBNET, VOLUME, "OS::Neutron::Net", "OS::Neutron::Router", "OS::Neutron::SecurityGroup"];

/// The types that use them, with the properties by which they do.
const HOLDERS: [(&str, &[&str]); 4] = [
    (PORT, &["network", "fixed_ips", "security_groups"]),
    (SERVER, &["networks", "security_groups", "block_device_mapping", "block_device_mapping_v2"]),
    ("OS::Neutron::RouterInterface", &["router", "subnet"]),
    ("OS::Cinder::VolumeAttachment", &["volume_id"]),
];

pub(super) fn mark(changes: &mut [Change], old: &Stack, new: &Stack, fates: &Fates<'_>) {
    let goes = |change: &&mut Change| {
        change.action >= Action::Replace && change.destructive && HELD.contains(&&*change.type_name)
    };
    for change in changes.iter_mut().filter(goes) {
        let Some(going) = old.find(&change.path) else { continue };
        let is_late = |user: &&Resource| holds(user, going) && waits_for(&user.path, change, new);
        if let Some(user) = old.walk().find(is_late) {
            let reason = format!(
                "its stack deletes it before Heat comes to {}, which still uses it",
                user.path
            );
            change.obstruct(reason, true);
        }
        if going.is(SUBNET)
            && let Some(user) = left_on(going, old, new, fates)
        {
            let mut subnets = old.walk().filter(|it| it.is(SUBNET));
            let is_only = subnets.all(|it| it.path == going.path || network(it) != network(going));
            let reason =
                format!("{} names no subnet, so it keeps its address on this one", user.path);
            change.obstruct(reason, is_only);
        }
    }
}

fn holds(user: &Resource, held: &Resource) -> bool {
    let Some((_, properties)) = HOLDERS.iter().find(|(type_name, _)| user.is(type_name)) else {
        return false;
    };
    let mut holds = false;
    for value in properties.iter().filter_map(|name| user.property(name)) {
        value.for_each_symbol(&mut |it| holds |= matches!(it, Symbol::Id(id) if *id == held.path));
    }
    holds
}

/// Whether Heat comes to `user` only after the nested stack that makes the change is through. A
/// stack's update ends with its deletions, so only users inside that stack let go in time.
fn waits_for(user: &ResourcePath, change: &Change, new: &Stack) -> bool {
    let (user, going) = (user.names(), change.part_of.as_ref().unwrap_or(&change.path).names());
    let shared = user.iter().zip(going).take_while(|(one, other)| one == other).count();
    let common =
        going[..shared].iter().try_fold(new, |it, name| it.resources.get(name)?.nested.as_ref());
    let (Some(common), Some(waiter), [awaited, _, ..]) =
        (common, user.get(shared), &going[shared..])
    else {
        return false;
    };
    let (mut pending, mut reached) = (vec![waiter], BTreeSet::new());
    while let Some(name) = pending.pop() {
        let needs = common.resources.get(name).into_iter().flat_map(|it| &it.dependencies);
        pending.extend(needs.map(|it| &it.name).filter(|name| reached.insert(*name)));
    }
    reached.contains(awaited)
}

/// A port or server that got an address from the subnet without naming it, and stays as it is.
fn left_on<'a>(
    subnet: &Resource,
    old: &'a Stack,
    new: &Stack,
    fates: &Fates<'_>,
) -> Option<&'a Resource> {
    let net = network(subnet).filter(|net| fates.compare(net, net) == Verdict::Same)?;
    let stays = |user: &Resource, key: &str| {
        let is_moved = fates.of(&user.path).is_some_and(|fate| {
            fate.new_id != Verdict::Same || fate.changed_properties.iter().any(|it| it.0 == key)
        });
        !is_moved && new.find(&user.path).is_some()
    };
    old.walk().find(|user| {
        if user.is(PORT) {
            let asked = user.items("fixed_ips");
            let has_none = user.property("no_fixed_ips").and_then(Value::as_bool) == Some(true);
            network(user) == Some(net)
                && !has_none
                && asked.iter().all(|ip| ip.get("subnet").is_none())
                && stays(user, "fixed_ips")
        } else {
            let nics = user.items("networks");
            let is_on_net = |nic: &Value| {
                nic.get("network") == Some(net) && nic.get("subnet").or(nic.get("port")).is_none()
            };
            user.is(SERVER) && nics.iter().any(is_on_net) && stays(user, "networks")
        }
    })
}

fn network(resource: &Resource) -> Option<&Value> {
    resource.property("network")
}
