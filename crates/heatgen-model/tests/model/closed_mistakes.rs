//! Each check of the keys that close a cluster, with its message.

use crate::{Outcome, messages, render};

fn on_base(text: &str) -> Outcome {
    with_profile((text, ""))
}

fn with_profile((text, profile): (&str, &str)) -> Outcome {
    let project = format!("base: kubernetes\ndefaults: {{admins: [203.0.113.0/24]}}\n{text}");
    render("prod", &[("heatgen.yaml", &project), ("prod", profile)])
}

fn project(text: &str) -> Outcome {
    render("prod", &[("heatgen.yaml", text), ("prod", "")])
}

messages! { false, on_base:
    rules_that_make_no_sense: "roles:\n  workers:\n    allow:\n      - {ports: 9100, from: bastoin}\n      \
        - {ports: 32767-30000, from: admins}\n      - {ports: 0, from: 10.0.0.1/8}\n      \
        - {ports: 53, protocol: icmp, from: 10.0.0}\n      - {ports: 80}\n",
    allow_without_port_security: "networks: {control: {port_security: false}}\n\
        roles: {workers: {allow: [{ports: 80, from: admins}]}}",
    bastion_without_a_floating_ip: "roles: {bastion: {floating_ip: false}}",
    existing_network_half_named: "networks: {control: {existing: {network: corp}, dns: [192.0.2.53]}}",
    ipv6_ranges: "networks:\n  control: {ipv6_cidr: \"fd00::/56\"}\n  \
        a: {cidr: 10.1.0.0/24, ipv6_cidr: \"fd00:0:0:1::/64\"}\n  b: {cidr: 10.2.0.0/24, ipv6_cidr: \"fd01::1/64\"}\n",
    volume_keys_without_volumes: "roles: {workers: {keep_volumes: true, volume_type: ssd}}",
    zones_and_a_zone: "roles: {workers: {zones: [a, b], availability_zone: c}}",
    secret_for_no_role: "parameters: {token: {hidden: true, roles: [db]}}",
    outputs_of_unknown_and_hidden: "parameters: {token: {hidden: true}}\n\
        outputs:\n  a: {value: \"{worker}\"}\n  b: {value: \"{token}\"}\n  c: {description: d}\n",
    no_managers_role: "roles: {managers: null}",
    api_that_does_not_wait: "wait_for_replacements: false",
}

messages! { false, with_profile:
    pods_on_the_control_network: ("", "kubernetes: {pod_cidr: 10.10.0.0/16}"),
    too_few_pods: ("", "kubernetes: {pod_cidr: 10.244.0.0/20}"),
    no_manager: ("", "roles: {managers: {count: 0}}"),
    another_installer: ("", "kubernetes: {installer: k0s}"),
    key_beside_a_key_pair: ("key_pair: ops", "ssh_public_key: x"),
}

messages! { true, with_profile:
    two_managers: ("", "roles: {managers: {count: 2}}"),
    admins_are_everyone: ("", "admins: [0.0.0.0/0]"),
}

messages! { false, project:
    rule_from_a_role_that_no_group_marks: "roles: {cmps: {allow: [{ports: 22, from: workers}]}}",
    two_bases: "base: lab\nstandard: false",
    api_on_the_lab: "api: {endpoint: vip}",
}

#[test]
fn a_standard_pool_is_no_mistake_on_an_existing_network() {
    let outcome =
        project("networks: {tun: {cidr: 10.99.0.0/24, existing: {network: a, subnet: b}}}");
    assert!(outcome.parameters.is_some(), "{}", outcome.messages);
}
