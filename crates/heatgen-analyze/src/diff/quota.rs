//! What an update does to the project's quota.

use heatgen_hot::Value;
use indexmap::IndexMap;

use super::rules::{PORT, SERVER, VOLUME};
use super::{Action, Change};
use crate::{Resource, Stack};

const COUNTED: [(&str, &str); 9] = [
    (SERVER, "servers"),
    (PORT, "ports"),
    ("OS::Neutron::FloatingIP", "floating_ips"),
    ("OS::Neutron::Net", "networks"),
    ("OS::Neutron::Subnet", "subnets"),
    ("OS::Neutron::Router", "routers"),
    ("OS::Neutron::SecurityGroup", "security_groups"),
    ("OS::Nova::ServerGroup", "server_groups"),
    (VOLUME, "volumes"),
];

#[derive(Debug, PartialEq, Eq)]
pub struct QuotaChange {
    /// Such as `ports`, or `flavor m1.large`: only the cloud knows a flavor's cores and memory.
    pub name: String,
    pub old: u64,
    pub new: u64,
    /// The most that the update can hold at once, since Heat creates before it deletes.
    pub peak: u64,
}

type Usage = IndexMap<String, u64>;

pub(super) fn changes(old: &Stack, new: &Stack, changes: &[Change]) -> Vec<QuotaChange> {
    let going = changes.iter().filter(|it| matches!(it.action, Action::Replace | Action::Delete));
    let lingering = usage(going.filter_map(|change| old.find(&change.path)));
    let (old, new) = (usage(old.walk()), usage(new.walk()));
    let names = new.keys().chain(old.keys().filter(|name| !new.contains_key(*name)));
    let change = |name: &String| {
        let [old, new, lingering] = [&old, &new, &lingering].map(|it| *it.get(name).unwrap_or(&0));
        QuotaChange { name: name.clone(), old, new, peak: old.max(new.saturating_add(lingering)) }
    };
    names.map(change).filter(|it| it.old != it.new || it.peak > it.old).collect()
}

fn usage<'a>(resources: impl Iterator<Item = &'a Resource>) -> Usage {
    let names = COUNTED.iter().map(|(_, name)| *name).chain(["volume_gigabytes"]);
    let mut usage: Usage = names.map(|name| (name.to_owned(), 0)).collect();
    let mut add = |name: &str, amount: u64| {
        let total = usage.entry(name.to_owned()).or_default();
        *total = total.saturating_add(amount);
    };
    let size = |value: Option<&Value>| {
        let open = value.filter(|size| !size.is_hidden());
        open.and_then(Value::as_int).and_then(|size| u64::try_from(size).ok()).unwrap_or(0)
    };
    for resource in resources.filter(|it| it.condition.is_known() && it.external_id.is_none()) {
        if let Some((_, name)) = COUNTED.iter().find(|(type_name, _)| resource.is(type_name)) {
            add(name, 1);
        }
        if resource.is(VOLUME) {
            add("volume_gigabytes", size(resource.property("size")));
        } else if resource.is("OS::Neutron::RouterInterface") {
            add("ports", resource.property("port").is_none().into());
        } else if resource.is(SERVER) {
            for _ in resource.items("networks").iter().filter(|nic| nic.get("port").is_none()) {
                add("ports", 1);
            }
            for disk in resource.items("block_device_mapping_v2") {
                if disk.get("image").or(disk.get("snapshot_id")).is_some() {
                    add("volumes", 1);
                    add("volume_gigabytes", size(disk.get("volume_size")));
                }
            }
            let flavor = resource.property("flavor").filter(|flavor| !flavor.is_hidden());
            if let Some(flavor) = flavor.and_then(Value::as_text) {
                add(&format!("flavor {flavor}"), 1);
            }
        }
    }
    usage
}
