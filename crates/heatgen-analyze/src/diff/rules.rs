//! What Heat's code says of resources, beyond their schemas.

use heatgen_hot::{Symbol, Value};

use super::compare::Verdict;
use super::{Action, Change};
pub(super) use crate::stack::{KEY_PAIR, PORT, SERVER, SUBNET};
use crate::{Resource, Stack};

pub(super) const INSTANCE: &str = "AWS::EC2::Instance";
pub(super) const ROUTER: &str = "OS::Neutron::Router";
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

/// Types, some of their attributes, and the only other properties that can change those in place.
const STEADY: [(&str, &str, &str); 13] = [
    (SERVER, "addresses networks first_address accessIPv4 accessIPv6", "networks"),
    (SERVER, "name instance_name tags", ""),
    (VOLUME, "size created_at snapshot_id source_volid display_name display_description", ""),
    (VOLUME, "availability_zone encrypted multiattach", "volume_type"),
    (PORT, "name mac_address network_id tenant_id allowed_address_pairs", ""),
    (PORT, "fixed_ips subnets", "fixed_ips no_fixed_ips"),
    (PORT, "dns_assignment", "fixed_ips dns_name"),
    (SUBNET, "name cidr ip_version network_id tenant_id gateway_ip allocation_pools", ""),
    (SUBNET, "dns_nameservers host_routes enable_dhcp", ""),
    (ROUTER, "name tenant_id external_gateway_info", ""),
    ("OS::Neutron::Net", "name mtu tenant_id subnets segments", ""),
    ("OS::Neutron::FloatingIP", "floating_ip_address floating_network_id tenant_id", ""),
    ("OS::Octavia::LoadBalancer", "vip_address vip_port_id vip_subnet_id", ""),
];

/// It goes to Neutron as it is, and so can set anything.
pub(super) const VALUE_SPECS: &str = "value_specs";

/// Whether changing a property in place changes an attribute. It may, unless a rule says otherwise.
pub(super) fn effect_on_attribute(resource: &Resource, property: &str, attribute: &str) -> Verdict {
    let has = |words: &str, word| words.split(' ').any(|it| it == word);
    let is_steady = STEADY.iter().any(|(type_name, attributes, movers)| {
        resource.is(type_name) && has(attributes, attribute) && !has(movers, property)
    });
    match (resource.builtin_name(), property, attribute) {
        _ if is_policy(property) => Verdict::Same,
        _ if property == attribute || attribute.strip_prefix("display_") == Some(property) => {
            Verdict::Changed
        }
        (SERVER, "networks", "addresses" | "networks") => Verdict::Changed,
        _ if is_steady && property != VALUE_SPECS => Verdict::Same,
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
            "Nova's metadata changes, which a running server does not notice by itself",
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
