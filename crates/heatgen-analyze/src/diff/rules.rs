//! What Heat's code says of resources, beyond their schemas.

use heatgen_hot::{Symbol, Value};

use super::compare::Verdict;
use super::{Action, Change};
use crate::{Resource, Stack};

pub(super) const SERVER: &str = "OS::Nova::Server";
pub(super) const INSTANCE: &str = "AWS::EC2::Instance";
pub(super) const KEY_PAIR: &str = "OS::Nova::KeyPair";
pub(super) const PORT: &str = "OS::Neutron::Port";
pub(super) const SUBNET: &str = "OS::Neutron::Subnet";
pub(super) const VOLUME: &str = "OS::Cinder::Volume";

/// Types that are only rows in Heat's database, which it can make again from the template.
const RECORDS: [&str; 14] = [
    "AWS::AutoScaling::LaunchConfiguration",
    "AWS::CloudFormation::WaitCondition",
    "AWS::CloudFormation::WaitConditionHandle",
    "OS::Heat::CloudConfig",
    "OS::Heat::Delay",
    "OS::Heat::MultipartMime",
    "OS::Heat::None",
    "OS::Heat::SoftwareComponent",
    "OS::Heat::SoftwareConfig",
    "OS::Heat::StructuredConfig",
    "OS::Heat::UpdateWaitConditionHandle",
    "OS::Heat::Value",
    "OS::Heat::WaitCondition",
    "OS::Heat::WaitConditionHandle",
];

const KEY_PAIR_VANISHES: &str = "the name stays, so running servers keep the old key, and Heat's \
    clean-up deletes the new key pair too; give it another name";

/// Whether something is lost when the resource goes.
pub(super) fn is_precious(resource: &Resource) -> bool {
    resource.nested.is_none()
        && resource.external_id.is_none()
        && !RECORDS.iter().any(|record| resource.is(record))
}

/// The ids of the volumes that a server is made with.
pub(super) fn boot_volumes(server: &Resource) -> impl Iterator<Item = &Value> {
    let disks = ["block_device_mapping", "block_device_mapping_v2"].map(|it| server.items(it));
    disks.into_iter().flatten().filter_map(|disk| disk.get("volume_id"))
}

/// The `SecurityGroupRule` resources that may belong to a security group.
pub(super) fn separate_rules<'a>(
    group: &'a Resource,
    root: &'a Stack,
) -> impl Iterator<Item = &'a Resource> {
    let id = Symbol::Id(group.path.clone());
    root.walk().filter(|it| it.is("OS::Neutron::SecurityGroupRule")).filter(move |rule| {
        let named = rule.property("security_group");
        let mut is_its = named.is_some() && named == group.property("name");
        named.inspect(|it| it.for_each_symbol(&mut |symbol| is_its |= *symbol == id));
        is_its
    })
}

/// Why every update replaces the resource, if it does.
pub(super) fn always_replaced(resource: &Resource) -> Option<&'static str> {
    let policy = resource.property("replacement_policy").and_then(Value::as_text);
    if resource.is(PORT) && policy == Some("REPLACE_ALWAYS") {
        return Some("replacement_policy is REPLACE_ALWAYS");
    }
    resource.is("OS::Heat::UpdateWaitConditionHandle").then_some("every update replaces this type")
}

/// Whether a property only tells Heat how to make other changes.
pub(super) fn is_policy(property: &str) -> bool {
    property.ends_with("_update_policy")
        || matches!(property, "update_policy" | "deletion_policy" | "replacement_policy")
}

/// Whether changing a property in place changes an attribute.
pub(super) fn effect_on_attribute(resource: &Resource, property: &str, attribute: &str) -> Verdict {
    let type_name = resource.builtin_name();
    match (type_name, property, attribute) {
        _ if is_policy(property) => Verdict::Same,
        _ if property == attribute => Verdict::Changed,
        (SERVER, "networks", "addresses" | "networks") | (VOLUME, "name", "display_name") => {
            Verdict::Changed
        }
        (_, _, "show")
        | (SERVER, "networks", "first_address")
        | (PORT, "fixed_ips", "subnets" | "dns_assignment")
        | ("OS::Neutron::FloatingIP", "port_id", "fixed_ip_address" | "router_id") => {
            Verdict::Maybe
        }
        (_, "dns_name", "dns_assignment") => Verdict::Maybe,
        // Such as `display_description` and `qos_policy_id`.
        _ if attribute.contains(property) && (type_name, property) != (SERVER, "name") => {
            Verdict::Maybe
        }
        (SERVER | VOLUME, ..) => Verdict::Same,
        _ if type_name.starts_with("OS::Neutron::") => Verdict::Same,
        _ => Verdict::Maybe,
    }
}

/// Adds what a reader would not guess from the action, and what Heat refuses to do.
pub(super) fn annotate(change: &mut Change, old: &Resource, new: &Resource, changed: &[&str]) {
    let has = |property| changed.contains(&property);
    let schema = new.implementation.schema();
    for &property in changed {
        if schema.and_then(|schema| schema.field(property)).is_some_and(|field| field.immutable) {
            change.obstruct(format!("Heat cannot change `{property}` of this type"), true);
        }
    }
    let restriction = if change.action == Action::Replace { "replace" } else { "update" };
    if new.restricted_actions.iter().any(|action| action == restriction) {
        change.obstruct(format!("`restricted_actions` forbids Heat to {restriction} it"), true);
    }
    if change.action == Action::Replace {
        if new.is(KEY_PAIR) && !has("name") {
            change.notes.push(KEY_PAIR_VANISHES.to_owned());
        }
        return;
    }

    let size = |volume: &Resource| volume.property("size")?.as_int();
    let shrinks = new.is(VOLUME) && size(new).zip(size(old)).is_some_and(|(new, old)| new < old);
    if shrinks {
        change.obstruct("a volume cannot shrink", true);
    }
    if new.is(VOLUME) && has("size") && size(new).zip(size(old)).is_none() {
        change.obstruct("a volume cannot shrink", false);
    }
    let is_server = new.is(SERVER);
    change.restarts = (is_server && has("flavor")) || (new.is(INSTANCE) && has("InstanceType"));
    let notes = [
        (change.restarts, "the resize restarts the server"),
        (is_server && has("networks"), "NICs are detached or attached while the server runs"),
        (
            is_server && has("metadata"),
            "Nova's metadata changes, but what a running node took from it at boot, such as its \
             labels, does not",
        ),
        (new.is(PORT) && has("fixed_ips"), "a running server is not told of the new address"),
        (
            new.is(VOLUME) && has("size") && !shrinks,
            "if the volume is attached, Heat may detach it while it grows",
        ),
        (new.is("OS::Cinder::VolumeAttachment"), "the volume is detached and attached again"),
        (new.is("OS::Heat::WaitCondition") && has("count"), "the update waits for signals again"),
        (
            has("admin_state_up")
                && new.property("admin_state_up").and_then(Value::as_bool) == Some(false),
            "it stops passing traffic",
        ),
        (changed.iter().all(|name| is_policy(name)), "only Heat's record of it changes"),
    ];
    change.notes.extend(notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| (*note).into()));
}
