//! `heatgen import`: what goes in renders again, and what cannot is named.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Sandbox, files_in, parse, repository};

const ODD: &str = r#"resource_registry:
  "MCP2::NetworkAcc": ../fragments/Mine.yaml
  "MCP2::NetworkTun": ../fragments/NetworkTun.yaml
event_sinks: []
parameter_defaults: {image: old, availability_zone: az2}
parameters:
  image: 1.10
  host_interface: ens3
  worker_size: "3"
  vmx_enabled: yes
  kubernetes_installer: k0s
  docker_default_address_pool: 10.10.1.0/16
  storage_frontend_network_gateway: 10.12.0.1/24
  admin_password: hunter2
  ntp_servers: a,b
  worker_metadata: '{"labels": {"a": true, "bad key": "x"}, "deep": {"x": [1]}}'
  gtw_metadata: {labels: {openvswitch: enabled}}
  worker_size: 4
"#;

#[test]
fn every_golden_env_file_renders_back_to_its_values() {
    let sandbox = Sandbox::copy_of("golden/env");
    let originals = files_in(&repository("golden/env"));
    let names = Vec::from_iter(originals.keys().cloned()).join(" ");
    let run = sandbox.run(&format!("import {names}")).succeeds();
    assert!(!run.stderr.contains("warning"), "{run}");
    sandbox.run("render --all").succeeds();
    for (name, text) in &originals {
        assert_eq!(sandbox.yaml(&format!("heat-templates/env/{name}")), parse(text), "{name}");
    }
}

#[test]
fn what_the_old_templates_lacked_comes_from_the_defaults() {
    let topology = "defaults: {admins: [203.0.113.0/24]}";
    let sandbox =
        Sandbox::with(&[("heatgen.yaml", topology), ("old.yaml", "parameters: {worker_size: 2}")]);
    sandbox.run("import old.yaml").succeeds();
    sandbox.run("render old").succeeds();
    assert_eq!(sandbox.parameters("old")["access.admins"], json!(["203.0.113.0/24"]));
}

#[test]
fn what_cannot_carry_over_is_named() {
    let sandbox = Sandbox::with(&[("odd.yaml", ODD)]);
    let run = sandbox.run("import odd.yaml").succeeds();
    let all = format!("{run}--- profile\n{}", sandbox.read("profiles/odd.yaml"));
    assert!(!all.contains("hunter2"));
    assert_snapshot!(all);
    sandbox.run("render -p odd").succeeds();
    let parameters = sandbox.parameters("odd");
    assert_eq!(parameters["worker_metadata"], json!({"deep": {"x": [1]}, "labels": {"a": "true"}}));
    assert_eq!(parameters["gtw_metadata"], json!({"labels": {"openvswitch": "enabled"}}));
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let saved = format!("\u{feff}{}", ODD.replace('\n', "\r\n"));
    let [clean, saved] = [ODD, &saved].map(|text| {
        let sandbox = Sandbox::with(&[("odd.yml", text)]);
        sandbox.run("import odd.yml").succeeds();
        sandbox.read("profiles/odd.yaml")
    });
    assert_eq!(clean, saved);
}

#[test]
fn the_projects_defaults_do_not_change_what_the_file_meant() {
    let sandbox = Sandbox::with(&[
        ("heatgen.yaml", "defaults: {kubernetes: {installer: k0s}, baremetal: true}"),
        ("old.yaml", "parameters: {cmp_size: 1}"),
    ]);
    sandbox.run("import old.yaml").succeeds();
    let profile = sandbox.yaml("profiles/old.yaml");
    assert_eq!(profile["kubernetes"], json!({"installer": "mke"}));
    assert_eq!(profile["baremetal"], false);
}

#[test]
fn a_swapped_fragment_carries_over_if_the_project_has_it() {
    let own = std::fs::read_to_string(repository("golden/fragments/NetworkTun.yaml")).unwrap();
    let env = "resource_registry: {MCP2::NetworkTun: ../fragments/Mine.yaml}";
    let sandbox = Sandbox::with(&[("old.yaml", env), ("fragments/Mine.yaml", &own)]);
    sandbox.run("import old.yaml").succeeds();
    sandbox.run("render --all").succeeds();
    let registry = &sandbox.yaml("heat-templates/env/old.yaml")["resource_registry"];
    assert_eq!(registry["MCP2::NetworkTun"], "../fragments/Mine.yaml");
}

#[test]
fn one_error_writes_nothing() {
    let sandbox = Sandbox::with(&[
        ("good.yaml", "parameters: {cmp_size: 1}"),
        ("again/good.yaml", "parameters: {}"),
        ("mstr3-wrkr3.yaml", "parameters: {masters_size: 2}"),
        ("huge.yaml", "parameters: {worker_size: 90}"),
        ("count.yaml", "parameters: {worker_size: many}"),
        ("top.yaml", "heat_template_version: queens\nparameters: {}"),
        ("empty.yaml", ""),
        ("taken.yaml", "parameters: {}"),
        ("profiles/taken.yml", "image: mine"),
    ]);
    assert_snapshot!(sandbox.refuses(
        "import good.yaml again/good.yaml mstr3-wrkr3.yaml huge.yaml count.yaml top.yaml empty.yaml taken.yaml"
    ));
    let run = sandbox.run("import mstr3-wrkr3.yaml --name mstr3-wrkr5").succeeds();
    assert_eq!(run.stdout, "profiles/mstr3-wrkr5.yaml\n");
}
