//! One edit each: what `diff` does not understand is never called harmless.

#![allow(clippy::unwrap_used, reason = "a test's helpers may fail as the test does")]

mod edits;

use heatgen_analyze::diff::Action;

use self::edits::diff;

/// Each case is a tree, one edit of it, and the gravest thing that `diff` must say.
macro_rules! cases {
    ($($name:ident: $tree:expr, $old:literal => $new:literal, $expected:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(verdict(&$tree, $old, $new), $expected);
            assert!(diff(&$tree, &[]).is_empty(), "equal trees differ");
        }
    )*};
}

fn verdict(tree: &str, old: &str, new: &str) -> String {
    let changes = diff(tree, &[(old, new)]).changes;
    let lost = Vec::from_iter(changes.iter().filter(|it| it.destructive));
    let sure = lost.iter().filter(|it| it.doubt.is_none()).count();
    let obstacle = changes.iter().filter_map(|it| it.obstacle.as_ref()).map(|it| it.certain).max();
    match obstacle {
        Some(true) => "fails".into(),
        Some(false) => "may fail".into(),
        None if sure > 0 => format!("loses {sure}"),
        None if !lost.is_empty() => "unsure".into(),
        None if changes.iter().any(|it| it.action == Action::Deferred) => "deferred".into(),
        None => "harmless".into(),
    }
}

fn one(type_name: &str, properties: &str) -> String {
    format!(
        "parameters: {{n: {{type: number}}, s: {{type: string}}, j: {{type: json}}}}
conditions: {{open: {{equals: [{{get_param: s}}, x]}}}}
resources:
  it: {{type: '{type_name}', properties: {{{properties}}}}}\n"
    )
}

const VOLUME: &str = "{type: OS::Cinder::Volume, properties: {size: 1}}";
const SERVER: &str = "{type: OS::Nova::Server, properties: {flavor: small}}";
const ID: &str = "3f2b8c1e-7a54-4d09-9c61-0e5d2a7b4f18";

fn group(properties: &str) -> String {
    one("OS::Heat::ResourceGroup", &format!("resource_def: {VOLUME}, {properties}"))
}

fn unread_group() -> String {
    let definition = format!("resource_def: {{if: [open, {VOLUME}, {{type: a.yaml}}]}}");
    one("OS::Heat::ResourceGroup", &format!("count: 3, {definition}"))
        + "--- a.yaml\nresources: {v: {type: OS::Neutron::Net}}"
}

fn scaling(properties: &str) -> String {
    one("OS::Heat::AutoScalingGroup", &format!("resource: {SERVER}, {properties}"))
}

const POLICY: &str =
    "  up: {type: OS::Heat::ScalingPolicy, properties: {auto_scaling_group_id: {get_resource: it},
    adjustment_type: change_in_capacity, scaling_adjustment: 1}}";

fn instances(policy: &str) -> String {
    format!(
        "resources:
  config: {{type: AWS::AutoScaling::LaunchConfiguration, properties: {{ImageId: jammy, InstanceType: a}}}}
  it:
    type: OS::Heat::InstanceGroup
    update_policy: {{{policy}}}
    properties: {{Size: 3, AvailabilityZones: [a], LaunchConfigurationName: {{get_resource: config}}}}"
    )
}

fn deployment(input: &str, actions: &str) -> String {
    format!(
        "resources:
  config: {{type: OS::Heat::SoftwareConfig, properties: {{config: one, inputs: [{{name: a{input}}}]}}}}
  run:
    type: OS::Heat::SoftwareDeployment
    properties: {{server: s, config: {{get_resource: config}}, actions: {actions}, input_values: {{a: x1}}}}"
    )
}

fn remote(properties: &str) -> String {
    one("OS::Heat::Stack", &format!("template: {{get_file: far.yaml}}, {properties}"))
        + "--- far.yaml\nparameters: {size: {type: number, default: 1}}
resources:\n  b: {type: OS::Neutron::Net}\n  a: {type: OS::Cinder::Volume, properties: {size: {get_param: size}}}"
}

const PORTS: &str = "resources:
  a: {type: OS::Neutron::Port, properties: {network: n, fixed_ips: [{ip_address: 10.0.0.1}]}}
  b: {type: OS::Neutron::Port, properties: {network: n, fixed_ips: [{ip_address: 10.0.0.2}]}}";

const ON_VOLUME: &str = "resources:
  root: {type: OS::Cinder::Volume, properties: {size: 10}}
  server:
    type: OS::Nova::Server
    properties: {flavor: a, key_name: k1, block_device_mapping_v2: [{volume_id: {get_resource: root}}]}";

const RULE: &str = "  rule: {type: OS::Neutron::SecurityGroupRule, properties:
    {security_group: {get_resource: it}, protocol: tcp, description: web}}";

cases! {
    count_becomes_known: group("count: {get_param: n}"), "count: {get_param: n}" => "count: 2", "unsure";
    count_becomes_unknown: group("count: 2"), "count: 2" => "count: {get_param: n}", "unsure";
    open_group_grows_its_volumes: group("count: {get_param: n}"), "size: 1" => "size: 2", "harmless";
    removal_by_index: group("count: 3, removal_policies: []"), "[]" => "[{resource_list: ['1']}]", "loses 1";
    removal_by_id: group("count: 3, removal_policies: []"), "[]" => "[{resource_list: [3f2b8c1e-7a54]}]", "unsure";
    removal_by_parameter: group("count: 3, removal_policies: []"), "[]" => "{get_param: j}", "unsure";
    removal_under_an_open_count:
        group("count: {get_param: n}, removal_policies: []"), "[]" => "[{resource_list: [1]}]", "unsure";
    removal_from_an_attribute:
        group("count: 3, removal_policies: [{resource_list: [{get_attr: [t, output]}]}]")
            + "  t: {type: OS::Heat::TestResource, properties: {value: '9'}}",
        "'9'" => "'1'", "unsure";
    removal_of_a_member_yet_to_come:
        group("count: 2, removal_policies: []"), "2, removal_policies: []" => "4, removal_policies: [{resource_list: [3]}]", "unsure";
    growth_beside_an_old_removal_by_id:
        group(&format!("count: 3, removal_policies: [{{resource_list: [{ID}]}}]")), "count: 3" => "count: 4", "harmless";
    any_edit_beside_a_removal_by_id_that_lapses:
        group(&format!("count: 3, removal_policies: [{{resource_list: [{ID}]}}], removal_policies_mode: update")),
        "size: 1" => "size: 2", "unsure";
    removals_are_forgotten: group("count: 3, removal_policies_mode: append"), "append" => "update", "unsure";
    edit_for_one_index_of_an_open_group:
        one("OS::Heat::ResourceGroup", "count: {get_param: n}, resource_def: {type: a.yaml, properties: {i: '%index%'}}")
            + "--- a.yaml\nparameters: {i: {type: number}, keys: {type: json, default: [k0, k1]}}
resources: {s: {type: OS::Nova::Server, properties: {flavor: a, key_name: {get_param: [keys, {get_param: i}]}}}}",
        "k1" => "k2", "unsure";
    reader_of_an_open_group:
        group("count: {get_param: n}").replace(VOLUME, "{type: OS::Heat::SoftwareConfig, properties: {config: a1}}")
            + "  vm: {type: OS::Nova::Server, properties: {flavor: a, user_data: {get_attr: [it, refs, 0]}}}",
        "a1" => "a2", "unsure";
    parameter_changes_its_type: one("OS::Nova::Server", "flavor: a, key_name: {get_param: s}"), "s: {type: string}" => "s: {type: number}", "unsure";
    attribute_of_another_name:
        one("OS::Cinder::Volume", "size: 1, description: a1")
            + "  vm: {type: OS::Nova::Server, properties: {flavor: a, user_data: {get_attr: [it, display_description]}}}",
        "a1" => "a2", "loses 1";
    nic_with_an_empty_port: one("OS::Nova::Server", "flavor: a, networks: [{network: a1, port: ''}]"), "a1" => "a2", "loses 1";
    port_with_an_open_policy: one("OS::Neutron::Port", "network: a, name: a1, replacement_policy: {get_param: s}"), "a1" => "a2", "unsure";
    scaled_group_gets_metadata:
        scaling("min_size: 1, max_size: 5, desired_capacity: 1") + POLICY, "it: {type" => "it: {metadata: {a: b}, type", "unsure";
    unread_group_shrinks: unread_group(), "count: 3" => "count: 1", "unsure";
    unread_group_grows: unread_group(), "count: 3" => "count: 4", "harmless";
    template_of_an_unread_group: unread_group(), "{v:" => "{w:", "unsure";
    chain_loses_its_tail:
        one("OS::Heat::ResourceChain", "resources: [OS::Neutron::Net, OS::Neutron::Router]"), ", OS::Neutron::Router" => "", "loses 1";
    chain_becomes_unknown:
        one("OS::Heat::ResourceChain", "resources: [OS::Neutron::Net]"), "[OS::Neutron::Net]" => "{get_param: j}", "unsure";

    scaling_group_shrinks: scaling("min_size: 5, max_size: 5"), "5" => "2", "loses 3";
    scaling_group_grows: scaling("min_size: 2, max_size: 5"), "5" => "9", "harmless";
    scaling_group_gets_a_lower_cap: scaling("min_size: 2, max_size: 5"), "5" => "3", "unsure";
    scaling_group_gets_a_lower_floor: scaling("min_size: 2, max_size: 5"), "2" => "1", "harmless";
    desired_capacity_falls: scaling("min_size: 1, max_size: 5, desired_capacity: 4"), "4" => "3", "loses 1";
    any_edit_undoes_a_policy: scaling("min_size: 1, max_size: 5, desired_capacity: 2, cooldown: 60") + POLICY, "60" => "90", "unsure";
    members_are_resized: scaling("min_size: 2, max_size: 2"), "small" => "large", "harmless";
    rolling_update_drops_the_oldest:
        scaling("min_size: 2, max_size: 2, rolling_updates: {min_in_service: 2}"), "small" => "large", "unsure";
    instance_group_shrinks: instances(""), "3" => "1", "loses 2";
    launch_configuration_waits: instances(""), "jammy" => "noble", "deferred";
    launch_configuration_rolls: instances("RollingUpdate: {MaxBatchSize: 1}"), "jammy" => "noble", "unsure";

    remote_stack_loses_a_network: remote("timeout: 5"), "  b: {type: OS::Neutron::Net}\n" => "", "loses 1";
    remote_stack_grows_a_volume: remote("parameters: {size: 1}"), "{size: 1}" => "{size: 2}", "harmless";
    remote_stack_moves: remote("context: {region_name: east}"), "east" => "west", "loses 2";
    remote_template_is_unknown:
        one("OS::Heat::Stack", "template: {get_param: s}, parameters: {a: 1}"), "a: 1" => "a: 2", "unsure";
    url_is_swapped: one("https://example.org/v1.yaml", ""), "v1" => "v2", "unsure";
    url_in_the_registry_is_swapped:
        one("My::Far", "") + "--- env.yaml\nresource_registry: {My::Far: 'https://example.org/v1.yaml'}", "v1" => "v2", "unsure";
    defaults_reach_a_url:
        one("https://example.org/a.yaml", "") + "--- env.yaml\nparameter_defaults: {count: 3}", "count: 3" => "count: 1", "unsure";

    deployment_runs_again: deployment("", "[CREATE, UPDATE]"), "one" => "two", "harmless";
    deployment_only_at_creation: deployment("", "[CREATE]"), "one" => "two", "deferred";
    deployment_is_replaced_by_an_input: deployment(", replace_on_change: true", "[CREATE]"), "x1" => "x2", "loses 1";
    backup_is_restored: one("OS::Cinder::Volume", "size: 1"), "size: 1" => "size: 1, backup_id: b", "loses 1";
    nic_with_its_own_port_goes:
        one("OS::Nova::Server", "flavor: a, networks: [{network: a}, {network: b}]"), ", {network: b}" => "", "loses 1";
    nic_is_added:
        one("OS::Nova::Server", "flavor: a, networks: [{network: a}]"), "[{network: a}]" => "[{network: b}, {network: a}]", "harmless";
    database_is_dropped:
        one("OS::Trove::Instance", "flavor: a, size: 1, databases: [{name: a}, {name: b}]"), ", {name: b}" => "", "loses 1";
    magnum_cluster_shrinks: one("OS::Magnum::Cluster", "cluster_template: t, node_count: 3"), "3" => "2", "loses 1";
    property_without_a_rule: one("OS::Zun::Container", "image: i, networks: [{network: a}]"), "{network: a}" => "", "unsure";
    type_without_a_schema: one("OS::Sahara::Cluster", "count: 3"), "3" => "2", "unsure";

    addresses_swap: PORTS, "1}]}}\n  b: {type: OS::Neutron::Port, properties: {network: n, fixed_ips: [{ip_address: 10.0.0.2" => "2}]}}\n  b: {type: OS::Neutron::Port, properties: {network: n, fixed_ips: [{ip_address: 10.0.0.1", "fails";
    address_moves_to_a_free_one: PORTS, "0.2" => "0.3", "loses 1";
    new_server_needs_the_old_ones_volume: ON_VOLUME, "k1" => "k2", "fails";
    root_volume_grows: ON_VOLUME, "10" => "20", "may fail";
    rule_is_only_described_anew: one("OS::Neutron::SecurityGroup", "") + RULE, "web" => "www", "fails";
    rules_of_a_group_take_separate_ones_along:
        one("OS::Neutron::SecurityGroup", "rules: [{protocol: udp}]") + RULE, "udp" => "icmp", "loses 2";
    listener_is_replaced_on_its_port:
        one("OS::Octavia::Listener", "loadbalancer: lb, protocol: TCP, protocol_port: 80"), "TCP" => "HTTP", "fails";
}

#[test]
fn after_a_removal_by_id_no_member_is_named() {
    let tree = group(&format!("count: 2, removal_policies: [{{resource_list: [{ID}]}}]"));
    let changes = diff(&tree, &[("count: 2", "count: 1")]).changes;
    assert_eq!(Vec::from_iter(changes.iter().map(|it| it.path.to_string())), ["it/*"]);
}
