//! The parameter values that profiles resolve to.

use serde_json::{Value, json};

use crate::render;

#[track_caller]
fn values(request: &str, files: &[(&str, &str)]) -> Value {
    let outcome = render(request, files);
    outcome.parameters.unwrap_or_else(|| panic!("{}", outcome.messages))
}

#[track_caller]
fn profile(text: &str) -> Value {
    values("lab", &[("lab", text)])
}

fn pick(values: &Value, names: &str) -> Value {
    names.split(' ').map(|name| values[name].clone()).collect()
}

fn labels(name: &str, stem: &str) -> String {
    let values = values(name, &[]);
    let labels = values[format!("{stem}_metadata")]["labels"].as_object().unwrap();
    Vec::from_iter(labels.keys().cloned()).join(" ")
}

#[test]
fn a_name_sets_every_count() {
    let sizes = "masters_size worker_size cmp_size tsrv_size";
    assert_eq!(pick(&values("mstr1", &[]), sizes), json!([0, 0, 0, 1]));
    assert_eq!(pick(&values("tsrv0-cmp2-mstr5-wrkr4", &[]), sizes), json!([4, 4, 2, 0]));
    assert_eq!(pick(&profile(""), sizes), json!([2, 5, 0, 1]));
    assert_eq!(pick(&profile("extends: mstr1\nall_in_one: true"), sizes), json!([0, 0, 0, 0]));
}

#[test]
fn labels_follow_from_the_whole_profile() {
    let control = "openstack-control-plane openvswitch";
    assert_eq!(labels("mstr1-wrkr1", "worker"), format!("{control} openstack-compute-node role"));
    assert_eq!(labels("mstr1-wrkr1-cmp1", "worker"), format!("{control} role"));
    assert_eq!(labels("mstr1-wrkr1-cmp1-osd1", "worker"), control);
    assert_eq!(labels("mstr1-cmp1-osd1-ntw1", "cmp"), "openstack-compute-node tfvrouter");
    assert_eq!(values("aio", &[])["ucp_metadata"]["role"], "ucp");
}

#[test]
fn labels_merge_and_a_metadata_parameter_replaces() {
    let merged = profile(
        "roles: {cmps: {count: 1, labels: {rack: r1, openvswitch: null}, metadata: {team: a}}}",
    );
    let labels =
        json!({"openstack-compute-node": "enabled", "role": "ceph-osd-node", "rack": "r1"});
    assert_eq!(merged["cmp_metadata"], json!({"team": "a", "labels": labels}));
    let replaced = profile(
        "roles: {cmps: {labels: {b: y}}}\nparameters: {cmp_size: 1, cmp_metadata: {labels: {a: x}}}",
    );
    assert_eq!(replaced["cmp_metadata"], json!({"labels": {"a": "x", "b": "y"}}));
}

#[test]
fn layers_apply_in_order() {
    let project = (
        "heatgen.yaml",
        "defaults: {image: defaults, availability_zone: defaults, public_network: defaults}",
    );
    assert_eq!(values("k0s", &[project])["image"], "defaults");
    let base = (
        "parts/base",
        "availability_zone: base\npublic_network: base\nroles: {workers: {count: 9}}",
    );
    let files = [project, base, ("lab", "extends: [parts/base, k0s]\npublic_network: own")];
    let names = "image availability_zone public_net_id worker_size";
    assert_eq!(pick(&values("lab", &files), names), json!(["defaults", "base", "own", 2]));
    assert_eq!(values("lab public_network=set", &files)["public_net_id"], "set");
}

#[test]
fn a_file_named_with_tokens_takes_its_counts_from_its_name() {
    let files = [("mstr1-cmp4", "extends: [telco, common/quick-start]\nroles: {cmps: {count: 4}}")];
    let names = "cmp_size gtw_size ucp_boot_timeout";
    assert_eq!(pick(&values("mstr1-cmp4", &files), names), json!([4, 0, 1200]));
}

#[test]
fn a_count_in_the_file_beats_its_name() {
    let files = [("mstr3-cmp2", "roles: {cmps: {count: 4}}\nparameters: {gtw_size: 1}")];
    assert_eq!(pick(&values("mstr3-cmp2", &files), "cmp_size gtw_size"), json!([4, 1]));
}

#[test]
fn parameters_set_what_the_typed_keys_set() {
    let typed = "roles: {ntws: {count: 1}}\nexternal_router: {kind: vmx}\nnetworks: {tun: {cidr: 10.55.0.0/24}}";
    let plain = "parameters: {ntw_size: 1, vmx_enabled: true, vsrx_enabled: no, tun_network_cidr: 10.55.0.0/24}";
    assert_eq!(profile(typed), profile(plain));
    let filled = "tungstenfabric_enabled private_floating_network_gateway evpn_network_vmx_ip";
    assert_eq!(pick(&profile(typed), filled), json!([true, "10.11.12.1", "10.20.100.1"]));
}

#[test]
fn addresses_move_with_their_network() {
    let moved = |cidr: &str, more: &str| {
        let values = profile(&format!("networks: {{tun: {{cidr: {cidr}, {more}}}}}"));
        pick(&values, "tun_network_gateway tun_network_pool_start tun_network_pool_end")
    };
    assert_eq!(moved("10.55.0.0/24", ""), json!(["10.55.0.1", "10.55.0.2", "10.55.0.99"]));
    assert_eq!(moved("10.55.0.64/26", ""), json!(["10.55.0.65", "10.55.0.66", "10.55.0.88"]));
    assert_eq!(
        moved("10.55.0.0/22", "pool: {end: 10.55.3.9}"),
        json!(["10.55.0.1", "10.55.0.2", "10.55.3.9"])
    );
    assert_eq!(moved("10.55.0.0/24", "gateway: null")[0], "");

    let project = ("heatgen.yaml", "networks: {tun: {cidr: 10.55.0.0/24}}");
    assert_eq!(
        values("aio networks.tun.cidr=10.56.0.0/24", &[project])["tun_network_gateway"],
        "10.56.0.1"
    );
}

#[test]
fn a_built_in_profile_outlives_a_role_that_it_only_sizes() {
    let values =
        values("mstr3-wrkr6-cmp3-osd3", &[("heatgen.yaml", "roles: {lmas: null, gtws: null}")]);
    assert_eq!(values["worker_size"], 6);
}

#[test]
fn a_file_as_people_save_it_means_what_a_clean_one_does() {
    let clean =
        profile("kubernetes: {installer: k0s}\nroles:\n  cmps: {count: 3}\n  gtws: {count: 3}\n");
    for text in [
        "\u{feff}---\r\n# note\r\nkubernetes:\r\n  installer: k0s\r\n\r\nroles:\r\n  cmps: {count: 3}\r\n  gtws: {count: 3}\r\n...\r\n",
        "Kubernetes: {Installer: K0S}\nROLES: {Cmps: {Count: \"3\"}, gtws: {count: ' 3.0 '}}\nnetworks:\n",
        "kubernetes.installer: k0s\nroles:\n  cmps: &three {count: 3}\n  gtws: {<<: *three}\n",
        r#"{"kubernetes": {"installer": "k0s"}, "roles": {"cmps": {"count": 3}, "gtws": {"count": 3}}}"#,
    ] {
        assert_eq!(profile(text), clean, "{text}");
    }
    assert_eq!(profile("# nothing yet\n"), profile(""));
}

#[test]
fn text_keeps_its_spelling() {
    let values = profile(
        "image: 24.10\nroles: {frrs: {labels: {a: yes, b: 1.10, c: 010, d: '', on: 1}, metadata: {e: 1.10, f: 7}}}",
    );
    assert_eq!(values["image"], "24.10");
    let labels = json!({"a": "yes", "b": "1.10", "c": "010", "d": "", "on": "1"});
    assert_eq!(values["frr_metadata"], json!({"e": "1.10", "f": 7, "labels": labels}));
}

#[test]
fn an_ssh_key_is_one_line_however_it_is_written() {
    let key =
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g a b";
    assert_eq!(profile("")["cluster_public_key"], Value::Null);
    assert_eq!(profile(&format!("ssh_public_key: |\n  {key}\n"))["cluster_public_key"], key);
}
