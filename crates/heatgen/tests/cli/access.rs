//! What is closed when a project says nothing of it.

use serde_json::{Value, json};

use crate::support::{HEADLINE, Sandbox, commit_all, starter};

fn alerts(sandbox: &Sandbox, line: &str) -> Vec<String> {
    let run = sandbox.run(&format!("{line} --fail-on destructive --format json")).succeeds();
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let alerts = report["alerts"].as_array().unwrap().iter();
    alerts.map(|it| it["text"].as_str().unwrap().into()).collect()
}

/// The ports in the rendered fragments that have no port security.
fn open_ports(sandbox: &Sandbox) -> Vec<String> {
    let mut open = Vec::new();
    for path in sandbox.files().into_keys().filter(|it| it.contains("templates/fragments/")) {
        let fragment = sandbox.yaml(&path);
        let resources = fragment["resources"].as_object().unwrap().iter();
        let is_open = |it: &Value| it["properties"]["port_security_enabled"] == false;
        open.extend(resources.filter(|(_, it)| is_open(it)).map(|(name, _)| name.clone()));
    }
    open.retain(|name| !name.ends_with("_gateway_port"));
    open.sort();
    open.dedup();
    open
}

#[test]
fn the_lab_leaves_open_only_the_ports_that_carry_other_macs() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("render {HEADLINE}")).succeeds();
    let of_vmx = ["engine_link_port", "forwarding_evpn_port", "forwarding_link_port"];
    assert_eq!(
        open_ports(&sandbox),
        [&of_vmx[..], &["ironic_baremetal_port", "private_floating_port"]].concat()
    );
    let server = sandbox.yaml("heat-templates/fragments/SrvInstancesVM.yaml");
    let pairs = &server["resources"]["control_port"]["properties"]["allowed_address_pairs"];
    assert_eq!(*pairs, json!([{"ip_address": "0.0.0.0/0"}]));
    // With those pairs, a rule that named a group would admit the world.
    assert!(!sandbox.read("heat-templates/top.yaml").contains("remote_group"));
}

#[test]
fn a_topology_from_nothing_is_closed_until_it_says_otherwise() {
    let sandbox = Sandbox::copy_of("examples/three-tier");
    sandbox.run("render --all").succeeds();
    assert_eq!(open_ports(&sandbox), [""; 0]);
    sandbox.write("heatgen.yaml", sandbox.read("heatgen.yaml") + "port_security: false\n");
    assert!(!sandbox.run("render --all").succeeds().stderr.contains("admins"));
    assert_eq!(open_ports(&sandbox), ["back_port", "front_port"]);
    assert!(!sandbox.read("heat-templates/top.yaml").contains("SecurityGroup"));
}

#[test]
fn no_starter_admits_anyone_and_each_waits_for_replaced_servers() {
    for (template, profile) in [("lab", "lab"), ("kubernetes", "prod"), ("servers", "prod")] {
        let sandbox = starter(template);
        sandbox.run("render --all").succeeds();
        assert_eq!(sandbox.parameters(profile)["access.admins"], json!([]));
        assert!(sandbox.yaml("heat-templates/top.yaml")["resources"].get("boot_report").is_some());
        let said = sandbox.run(&format!("deploy {profile} --os-cloud none")).exits(1).stderr;
        assert!(said.contains("`admins` names nobody") && said.contains("heatgen.yaml:"), "{said}");
    }
}

#[test]
fn the_plan_tells_the_owner_of_an_open_lab_what_closes_and_how_to_keep_it_open() {
    let sandbox = Sandbox::copy_of("xtask/lab/released");
    commit_all(&sandbox);
    let [alert] = &alerts(&sandbox, "diff --base HEAD")[..] else { panic!("not one alert") };
    assert!(alert.starts_with("This closes ucp, workers to all but `admins`"), "{alert}");
    assert!(alert.ends_with("write `port_security: false` in heatgen.yaml."), "{alert}");
    sandbox.write("heatgen.yaml", sandbox.read("heatgen.yaml") + "port_security: false\n");
    assert_eq!(alerts(&sandbox, "diff --base HEAD"), [""; 0]);
}

#[test]
fn diff_says_who_is_locked_out_and_nothing_of_what_is_inside() {
    let sandbox = Sandbox::with(&[("heatgen.yaml", "defaults: {admins: [192.0.2.0/25]}")]);
    let after = |set| alerts(&sandbox, &format!("diff kubeadm kubeadm --set {set}"));
    let closes = "This closes every port to 192.0.2.0/25 on ucp, workers, and locks out whoever no other rule admits.";
    assert_eq!(after("admins=[]"), [closes]);
    assert_eq!(
        after("admins=192.0.2.0/24"),
        ["This opens every port to 192.0.2.0/24 on ucp, workers."]
    );
    assert_eq!(
        after("external_router.kind=vsrx"),
        ["This opens every port to 192.0.2.0/25 on vsrx."]
    );
}
