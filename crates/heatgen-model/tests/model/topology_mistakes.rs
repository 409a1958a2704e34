//! Each check of `heatgen.yaml`, with its message.

use crate::{Outcome, messages, render};

fn project(text: &str) -> Outcome {
    render("lab", &[("heatgen.yaml", text), ("lab", "")])
}

fn with_profile((text, profile): (&str, &str)) -> Outcome {
    render("lab", &[("heatgen.yaml", text), ("lab", profile)])
}

messages! { false, project:
    unknown_keys: "role: {}\nroles:\n  dbs: {like: workers, network: [control], node_type: mastr}\n",
    unknown_references: "roles:\n  dbs: {like: worker}\n  lbs: {like: workers, networks: [control, tunn], peers: {role: db}}\n  frr: null\n",
    unusable_names: "roles:\n  ../dbs: {like: workers}\n  lbs: {like: workers, token: l4}\nnetworks:\n  my-net: {cidr: 10.30.0.0/24}\n",
    repeated_names: "roles:\n  dbs: {like: workers, networks: [control, tun, tun]}\n  DBS: {like: workers}\n",
    no_flavor: "roles: {dbs: {token: db}}",
    no_range: "networks: {backup: {dhcp: true}}",
    like_in_a_circle: "roles:\n  a: {like: b}\n  b: {like: a}\n",
    peers_in_a_circle: "roles: {workers: {peers: {role: frrs}}}",
    peers_not_on_the_network: "roles: {lbs: {like: workers, peers: {role: gtws, network: tun}}}",
    token_taken: "roles: {dbs: {like: workers, token: cmp, names: {stem: db}}}",
    parameter_name_taken: "parameters: {image: {default: x}}",
    shared_parameter_with_two_defaults: "roles: {workers: {nova_lvm_size: 9}}",
    off_the_control_network: "roles: {dbs: {like: workers, networks: [tun]}}",
    on_the_routers_network: "roles: {dbs: {like: workers, networks: [control, evpn]}}",
    no_control_network: "networks: {control: null}",
    two_control_networks: "networks: {front: {cidr: 10.30.0.0/24, purpose: control}}\n\
        roles: {dbs: {like: workers, networks: [control, front]}}",
    purpose_taken: "networks: {tun2: {cidr: 10.30.0.0/24, purpose: tunnel}}",
    keys_that_do_not_suit_the_network: "networks:\n  control: {routed: false, interface: ens3}\n  \
        backup: {cidr: 10.30.0.0/24, mtu: 90000, router_ip: 10.30.0.5, inner_pool: {start: 10.30.0.9}}\n",
    half_an_external_router: "standard: false\nnetworks:\n  control: {cidr: 10.1.0.0/24}\n  \
        edge: {cidr: 10.2.0.0/24, purpose: router_data}\nroles: {a: {flavor: f}}\n",
    no_role: "standard: false\nnetworks: {control: {cidr: 10.1.0.0/24}}\n",
    two_first_nodes: "roles: {boss: {like: ucp}}",
    no_first_node: "roles: {ucp: null}",
    count_of_a_single_role: "roles: {ucp: {count: 3}}",
    counts_in_defaults: "defaults:\n  extends: k0s\n  roles: {cmps: {count: 2}}\n",
    secret_with_a_default: "parameters: {token: {hidden: true, default: hunter2}}",
    new_network_overlaps: "networks: {backup: {cidr: 10.12.0.128/25}}",
}

messages! { false, with_profile:
    both_files_in_one_run: ("defaults: {imagee: x}", "roles: {cmps: {count: x}}"),
    clash_across_files: ("networks: {backup: {cidr: 10.30.0.0/24}}", "networks: {tun: {cidr: 10.30.0.0/16}}"),
    dropped_role_in_a_profile: ("roles: {frrs: null}", "extends: frr"),
    vmx_without_its_network: ("networks: {evpn: null}", "external_router: {kind: vmx}"),
    bgp_peer_without_peers: ("networks: {tun: null}", "extends: mstr1-wrkr1-frr1"),
}
