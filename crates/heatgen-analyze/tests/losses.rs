//! Edits that look harmless and are not, and the reverse.

#![allow(clippy::unwrap_used, reason = "a test's helpers may fail as the test does")]

mod edits;

const TREE: &str = "
parameters:
  m: {type: json, default: {p: 1, q: 2}}
  zones: {type: json, default: [a, b]}
resources:
  net: {type: OS::Neutron::Net, properties: {name: n1, value_specs: {mtu: 1450}}}
  subnet: {type: OS::Neutron::Subnet, properties: {network: {get_resource: net}, cidr: 10.0.0.0/24}}
  router: {type: OS::Neutron::Router, properties: {external_gateway_info: {network: e1, enable_snat: true}}}
  leg: {type: OS::Neutron::RouterInterface, properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}}
  hop: {type: OS::Neutron::ExtraRoute, properties: {router_id: {get_resource: router}, destination: 10.9.0.0/16, nexthop: 10.0.0.9}}
  group: {type: OS::Neutron::SecurityGroup}
  port:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}, fixed_ips: [{ip_address: 10.0.0.5}], security_groups: [{get_resource: group}]}
  address: {type: OS::Neutron::FloatingIP, properties: {floating_network: e, port_id: {get_resource: port}}}
  secret: {type: OS::Heat::RandomString, deletion_policy: Retain, properties: {salt: s1}}
  disk: {type: OS::Cinder::Volume, deletion_policy: Retain, properties: {size: 1, image: i1}}
  server:
    type: OS::Nova::Server
    deletion_policy: Delete
    properties:
      flavor: f
      key_name: {yaql: {expression: $.data.keys().first(), data: {get_param: m}}}
      availability_zone: {yaql: {expression: '$.data[1 mod len($.data)]', data: {get_param: zones}}}
      user_data: {get_attr: [net, mtu]}
      block_device_mapping_v2: [{volume_id: {get_resource: disk}, delete_on_termination: true}]
  pool:
    type: OS::Heat::AutoScalingGroup
    properties: {min_size: 3, max_size: 9, resource: {type: OS::Nova::Server, properties: {flavor: f}}}";

/// The names of what is lost, and with a `!` those at which the update fails or may.
#[track_caller]
fn harm(edits: &[(&str, &str)], expected: &str) {
    let mut told = Vec::new();
    for change in edits::diff(TREE, edits).changes {
        told.extend(change.destructive.then(|| change.path.to_string()));
        told.extend(change.obstacle.map(|_| format!("{}!", change.path)));
    }
    told.sort();
    assert_eq!(told.join(" "), expected);
}

#[test]
fn an_attribute_stays_only_if_a_rule_says_so() {
    harm(&[("n1", "n2")], "");
    harm(&[("1450", "1400")], "server server!");
}

#[test]
fn a_port_loses_its_address_by_any_spelling() {
    let port = |properties: &str| {
        let tree = "resources:\n  p: {type: OS::Neutron::Port, properties: {network: n, name: a}}";
        edits::diff(tree, &[("name: a", properties)]).changes[0].destructive
    };
    assert!(port("no_fixed_ips: true") && port("value_specs: {fixed_ips: []}"));
    assert!(!port("no_fixed_ips: false") && !port("value_specs: {description: b}"));
}

#[test]
fn a_long_number_keeps_its_digits() {
    let tree =
        "resources:\n  s: {type: OS::Heat::RandomString, properties: {salt: 89012601234567890123}}";
    assert!(edits::diff(tree, &[("0123}", "0124}")]).changes[0].destructive);
}

#[test]
fn retain_keeps_only_what_the_cloud_has() {
    harm(&[("s1", "s2")], "secret");
    harm(&[("i1", "i2")], "disk server");
    harm(&[("i1", "i2"), ("policy: Delete", "policy: Retain")], "disk server");
}

#[test]
fn a_router_keeps_what_is_in_use() {
    harm(&[("snat: true", "snat: false")], "");
    harm(&[("e1", "e2")], "router router!");
    harm(&[("  leg:", "#")], "leg leg!");
    harm(&[("  leg:", "#"), ("  address:", "#")], "address leg leg!");
    harm(&[("  leg:", "#"), ("  address:", "#"), ("  hop:", "#")], "address hop leg");
    harm(&[("  hop:", "  route:")], "hop route!");
}

#[test]
fn a_port_loses_its_address_but_not_by_leaving_a_group() {
    harm(&[("10.0.0.5", "10.0.0.6")], "port");
    harm(&[("  group:", "#"), ("[{get_resource: group}]", "[]")], "");
}

#[test]
fn yaql_is_evaluated_unless_order_or_time_matter() {
    harm(&[("[a, b]", "[a, b, c]")], "");
    harm(&[("[a, b]", "[a]")], "server server!");
    harm(&[("p: 1, q: 2", "q: 2, p: 1")], "server server!");
    let timed = TREE.replace("$.data.keys().first()", "str(now())");
    assert!(edits::diff(&timed, &[("n1", "n2")]).is_dangerous());
}

#[test]
fn each_member_of_a_scaling_group_goes_with_it() {
    harm(&[("  pool:", "  other:")], "pool/* pool/* pool/*");
    let quota = edits::diff(TREE, &[("min_size: 3", "min_size: 4")]).quota;
    assert_eq!((quota[0].old, quota[0].new), (4, 5));
}
