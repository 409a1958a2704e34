//! Heat deletes what it has replaced, and the cloud refuses if that is still in use.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_hot::{ResourcePath, Symbol, Value};

use super::compare::{Fates, Verdict};
use super::rules::{PORT, ROUTER, SERVER, SUBNET, VOLUME};
use super::{Action, Change};
use crate::{Resource, Stack};

const GROUP: &str = "OS::Neutron::SecurityGroup";

/// The types that cannot be deleted while they are in use.
const HELD: [&str; 5] = [SUBNET, VOLUME, "OS::Neutron::Net", ROUTER, GROUP];

/// The types that use them, with the properties by which they do.
const HOLDERS: [(&str, &[&str]); 5] = [
    (PORT, &["network", "fixed_ips", "security_groups"]),
    (SERVER, &["networks", "security_groups", "block_device_mapping", "block_device_mapping_v2"]),
    ("OS::Neutron::RouterInterface", &["router", "subnet"]),
    ("OS::Cinder::VolumeAttachment", &["volume_id"]),
    ("OS::Octavia::LoadBalancer", &["vip_subnet"]),
];

pub(super) fn mark(changes: &mut [Change], old: &Stack, new: &Stack, fates: &Fates<'_>) {
    let matters =
        |change: &Change| change.action >= Action::Update && HELD.contains(&&*change.type_name);
    if !changes.iter().any(matters) {
        return;
    }
    let users = users_by_resource(old);
    for change in changes.iter_mut().filter(|it| matters(it)) {
        let Some(going) = old.find(&change.path) else { continue };
        let users = users.get(&going.path).map_or(&[][..], Vec::as_slice);
        if change.action < Action::Replace || !change.destructive {
            if is_detached_for(going, fates) && users.iter().any(|user| user.is(SERVER)) {
                change.obstruct(
                    "Heat may detach it for this, and Nova detaches no root volume",
                    false,
                );
            }
            continue;
        }
        if let Some(user) = users.iter().find(|user| is_left_holding(user, new, fates)) {
            change.obstruct(format!("{} is retained, and still uses it", user.path), true);
        }
        if let Some(user) = users.iter().find(|user| waits_for(&user.path, change, new)) {
            let reason = format!(
                "its stack deletes it before Heat comes to {}, which still uses it",
                user.path
            );
            change.obstruct(reason, true);
        }
        // That only closes what its rules opened, as an edit of them would.
        if going.is(GROUP) && change.action == Action::Delete && !users.is_empty() {
            change.destructive = users.iter().any(|it| new.find(&it.path).is_none());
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

fn users_by_resource(root: &Stack) -> BTreeMap<&ResourcePath, Vec<&Resource>> {
    let mut users = BTreeMap::<_, Vec<_>>::new();
    for user in root.walk() {
        let properties = HOLDERS.iter().filter(|it| user.is(it.0)).flat_map(|it| it.1);
        for value in properties.filter_map(|name| user.property(name)) {
            value.for_each_symbol(&mut |symbol| {
                if let Symbol::Id(held) = symbol {
                    users.entry(held).or_default().push(user);
                }
            });
        }
    }
    users
}

fn is_detached_for(volume: &Resource, fates: &Fates<'_>) -> bool {
    let changed = fates.of(&volume.path).into_iter().flat_map(|fate| &fate.changed_properties);
    volume.is(VOLUME)
        && changed.into_iter().any(|it| ["size", "read_only", "backup_id"].contains(&it.0))
}

/// A user that Heat forgets, and does not delete, never lets go.
fn is_left_holding(user: &Resource, new: &Stack, fates: &Fates<'_>) -> bool {
    let is_replaced = fates.of(&user.path).is_some_and(|fate| fate.new_id == Verdict::Changed);
    user.is_retained() && (is_replaced || new.find(&user.path).is_none())
}

/// Whether Heat comes to `user` only after the nested stack that makes the change is through. A
/// stack's update ends with its deletions, so only users inside that stack let go in time.
fn waits_for(user: &ResourcePath, change: &Change, new: &Stack) -> bool {
    let going = change.part_of.as_ref().unwrap_or(&change.path);
    going.names().len() > shared_names(user, going) + 1 && comes_after(user, going, new)
}

/// Whether `waiter`, or a stack around it, depends on `awaited` or on a stack around that.
pub(super) fn comes_after(waiter: &ResourcePath, awaited: &ResourcePath, root: &Stack) -> bool {
    let shared = shared_names(waiter, awaited);
    let mut around = awaited.names()[..shared].iter();
    let common = around.try_fold(root, |it, name| it.resources.get(name)?.nested.as_ref());
    let (Some(common), Some(waiter), Some(awaited)) =
        (common, waiter.names().get(shared), awaited.names().get(shared))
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

fn shared_names(one: &ResourcePath, other: &ResourcePath) -> usize {
    one.names().iter().zip(other.names()).take_while(|(one, other)| one == other).count()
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
