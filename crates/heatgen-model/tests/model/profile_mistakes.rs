//! Each check of a profile, with its message.

use crate::{Outcome, messages, render};

fn profile(text: &str) -> Outcome {
    render("lab", &[("lab", text)])
}

fn files((request, files): (&str, &[(&str, &str)])) -> Outcome {
    render(request, files)
}

messages! { false, profile:
    all_in_one_run: "imagee: x\nroles:\n  cmp: {count: 1}\n  workers: {count: many, flavour: big}\n\
                     networks:\n  tun: {cidr: 10.10.0.0/16}\n",
    broken_yaml: "roles:\n  cmps: {count: 2\nimage: x\n",
    no_break_space: "image:\u{a0}x\nall_in_one: true\n",
    not_a_map: "- mstr3",
    value_for_a_section: "kubernetes: k0s\nnetworks: {tun: {pool: 10.15.0.2-10.15.0.9}}",
    unknown_network_and_parameter: "networks: {tunnel: {}}\nparameters: {cmps_size: 1, host_interface: ens3}",
    key_at_the_wrong_depth: "kubernetes:\ninstaller: k0s\ncmp_size: 2\n",
    key_of_the_topology: "roles:\n  workers: {volumes: 2}\n  ucp: {count: 3}\nnetworks:\n  tun: {mtu: 1400}\n",
    duplicate_keys: "image: a\nroles: {}\nimage: b\n",
    key_and_parameter_disagree: "roles: {cmps: {count: 2}}\nparameters: {cmp_size: 3}\n",
    shared_parameter_disagrees: "roles:\n  workers: {nova_lvm_size: 1}\n  cmps: {nova_lvm_size: 2}\n",
    wrong_numbers: "roles:\n  cmps: {count: -1}\n  gtws: {count: 010}\n  osds: {count: 2.5}\nboot: {timeout: 50000}\n",
    wrong_words: "all_in_one: maybe\nkubernetes: {installer: k3s, kubectl_version: 1.30}\nimage:\n\
                  roles: {acmps: {huge_pages: '1,3'}, workers: {removed: [workers-1]}}\n",
    wrong_addresses: "networks:\n  tun: {cidr: 10.15.0.1/24}\n  storage_frontend: {gateway: 10.12.0.1/24}\n  \
                      control: {cidr: 10.10.0.0, dns: [a.b], host_routes: [{destination: 10.1.0.0/16}]}\n",
    too_many_dns_servers: "networks: {control: {dns: '1.0.0.1,1.0.0.2,1.0.0.3,1.0.0.4,1.0.0.5,1.0.0.6'}}",
    networks_overlap: "networks:\n  tun: {cidr: 10.50.0.0/16}\n  storage_backend: {cidr: 10.50.1.0/24}\n",
    network_overlaps_mke: "networks: {control: {cidr: 192.168.1.0/24}}",
    network_overlaps_k0s: "kubernetes: {installer: k0s}\nnetworks: {tun: {cidr: 10.100.0.0/24}}\nimage: noble\n",
    network_too_small: "networks: {tun: {cidr: 10.15.0.0/31}}",
    outside_the_network: "networks:\n  tun:\n    cidr: 10.55.0.0/24\n    gateway: 10.15.0.1\n    pool: {end: 10.55.0.255}\n",
    pool_backwards: "networks: {tun: {pool: {start: 10.15.0.90, end: 10.15.0.9}}}",
    gateway_in_the_pool: "networks: {tun: {gateway: 10.15.0.50}}",
    pools_overlap: "parameters:\n  private_floating_network_ipam_pool_end: 10.11.12.120\n  \
                    private_floating_network_pool_start: 10.11.12.110\n",
    pool_too_small: "roles: {workers: {count: 66}}",
    label_syntax: "roles:\n  cmps:\n    labels:\n      rack:r1: x\n      Example.com/a: x\n      zone: a b\n      gpu:\n    \
                   metadata: {a/b: c}\n",
    labels_too_long: "roles:\n  ntws:\n    count: 1\n    labels: {a-rather-long-label-name: and-a-value-to-match, \
                      one-more-label: enabled}\n",
    cut_ssh_key: "ssh_public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINjrsmIGqrpP",
    private_ssh_key: "ssh_public_key: |\n  -----BEGIN OPENSSH PRIVATE KEY-----\n  c2VjcmV0\n",
    secret_in_a_profile: "parameters: {admin_password: hunter2}",
    vmx_and_vsrx: "extends: mstr1-ntw1\nparameters:\n  vmx_enabled: true\n  vsrx_enabled: true\n",
    vmx_without_its_needs: "external_router: {kind: vmx}\ntungsten_fabric: false\nnetworks: {evpn: {router_ip: ''}}\n",
    router_on_bare_metal: "baremetal: true\nexternal_router: {kind: vsrx}\n",
    all_in_one_with_workers: "extends: mstr1-wrkr3\nall_in_one: true\n",
    frr_without_neighbours: "extends: mstr1-frr1",
    secure_overlay_on_k0s: "kubernetes: {installer: k0s}\nmke: {secure_overlay: true}\nimage: noble\n",
    mke_on_containerd: "kubernetes: {runtime: containerd}",
    unknown_base: "extends: [k0z, mstr3-wrker3]",
    wrong_registry: "registry:\n  MCP2::NetworkTunnel: fragments/A.yaml\n  MCP2::VMX: ../../etc/A.yaml\n",
}

messages! { true, profile:
    even_managers: "extends: mstr2-wrkr1",
    ntws_without_tungsten_fabric: "extends: mstr1-ntw1\ntungsten_fabric: false\n",
    tungsten_fabric_without_ntws: "tungsten_fabric: true",
    setting_of_the_other_installer: "k0s: {version: v1.36.3+k0s.2}",
}

messages! { false, files:
    extends_in_a_circle: ("a", &[("a", "extends: b"), ("b", "extends: [k0s, a]")]),
    extends_itself: ("a", &[("a", "extends: a")]),
    file_name_is_misspelt: ("mstr3-wrker3", &[("mstr3-wrker3", "")]),
    sets_are_checked_alike: ("k0s roles.cmp.count=1 networks.tun.cidr=10.10.0.0/24 parameters.gtw_size=x extends=aio", &[]),
}

messages! { true, files:
    later_name_resets_counts: ("lab", &[("staging", "extends: mstr3-wrkr3-cmp2-tsrv0"), ("lab", "extends: [staging, mstr3-wrkr5]")]),
    name_only_hints_at_counts: ("mstr3-wrkr3-edge", &[("mstr3-wrkr3-edge", "")]),
}
