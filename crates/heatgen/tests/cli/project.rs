//! A project's own roles, networks, parameters, steps and fragments, as they reach the tree.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{HEADLINE, Sandbox};

const SCRIPT: &str = "heat-templates/scripts/instance_boot.sh";
const VALUES: &str = "/resources/server/properties/user_data/str_replace/params/@VALUES@";

fn render(files: &[(&str, &str)], profile: &str) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.run(&format!("render --profile {profile}")).succeeds();
    sandbox
}

fn top(sandbox: &Sandbox) -> Value {
    sandbox.yaml("heat-templates/top.yaml")
}

fn keys(map: &Value) -> Vec<&str> {
    map.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn a_new_role_gets_its_parameters_group_and_outputs() {
    let sandbox = Sandbox::copy_of("examples/database");
    sandbox.run("render --profile mstr1-wrkr3-db2").succeeds();
    assert_snapshot!(sandbox.read("heat-templates/env/mstr1-wrkr3-db2.yaml"));
    let top = top(&sandbox);
    for name in ["db_size", "dbs_flavor", "db_metadata", "backup_network_cidr"] {
        assert!(top["parameters"].get(name).is_some(), "{name}");
    }
    assert!(["dbs_ips", "dbs_wc_data"].iter().all(|name| top["outputs"].get(name).is_some()));
    assert!(top["resources"].get("frrs").is_none() && top["parameters"].get("frr_size").is_none());
    let server = sandbox.yaml("heat-templates/fragments/SrvDbs.yaml");
    assert_eq!(
        server["resources"]["server"]["properties"]["networks"],
        json!([{"port": {"get_resource": "control_port"}}, {"port": {"get_resource": "backup_port"}}])
    );
}

#[test]
fn adding_a_role_and_a_network_changes_no_existing_server_or_network() {
    let project = "networks: {backup: {cidr: 10.30.0.0/24}}\nroles:\n  \
        dbs: {token: db, like: workers, networks: [control, backup]}\n  \
        lbs: {like: workers, peers: {role: dbs}, volumes: 2, anti_affinity: soft, image: other}";
    let (before, after) = (render(&[], HEADLINE), render(&[("heatgen.yaml", project)], HEADLINE));
    let (old, new) = (top(&before), top(&after));
    // Those admit the new network.
    for name in keys(&old["resources"]).into_iter().filter(|it| !it.starts_with("access.perimeter"))
    {
        assert_eq!(old["resources"][name], new["resources"][name], "{name}");
    }
    for (path, text) in before
        .files()
        .into_iter()
        .filter(|(path, _)| !path.contains("top.") && !path.contains("env/"))
    {
        assert!(after.read(&path) == text, "{path} has changed");
    }
}

#[test]
fn a_topology_from_nothing_has_nothing_standard() {
    let sandbox = Sandbox::copy_of("examples/three-tier");
    let run = sandbox.run("render --all").succeeds();
    let files = Vec::from_iter(
        sandbox.files().into_keys().filter(|path| path.starts_with("heat-templates/")),
    );
    assert_snapshot!("three_tier_run", format!("{run}--- files\n{}", files.join("\n")));
    assert_snapshot!("three_tier_top", sandbox.read("heat-templates/top.yaml"));
    assert_snapshot!(
        "three_tier_network",
        sandbox.read("heat-templates/fragments/NetworkBack.yaml")
    );
}

#[test]
fn a_changed_standard_role_keeps_its_names() {
    let project =
        "roles: {cmps: {token: hv, networks: [control, tun], labels: {role: null, rack: r1}}}";
    let sandbox = render(&[("heatgen.yaml", project)], "mstr1-hv2");
    let parameters = sandbox.parameters("mstr1-hv2");
    assert_eq!(parameters["cmp_size"], 2);
    assert_eq!(
        keys(&parameters["cmp_metadata"]["labels"]),
        ["openstack-compute-node", "openvswitch", "rack"]
    );
    assert_eq!(
        top(&sandbox)["resources"]["cmps"]["properties"]["resource_def"]["type"],
        "MCP2::SrvCmps"
    );
}

#[test]
fn any_standard_role_or_network_can_be_dropped() {
    let roles = "masters workers cmps acmps gtws lmas osds frrs ntws vbmcs tsrvs".split(' ');
    let networks = "private_floating storage_frontend storage_backend tun ironic_baremetal \
                    external_services external_control external_data evpn"
        .split(' ');
    for (section, name) in roles.map(|it| ("roles", it)).chain(networks.map(|it| ("networks", it)))
    {
        let sandbox = render(&[("heatgen.yaml", &format!("{section}: {{{name}: null}}"))], "mstr1");
        let top = top(&sandbox);
        assert!(top["resources"].get(name).is_none(), "{name}");
        assert!(top["parameters"].get(format!("{name}_network_cidr")).is_none(), "{name}");
    }
}

#[test]
fn one_declaration_brings_a_parameter_to_every_role() {
    let project = "parameters:\n  bucket: {default: logs}\n  api_token: {hidden: true}";
    let sandbox = Sandbox::with(&[("heatgen.yaml", project)]);
    let run = sandbox.run("render --profile aio --set parameters.bucket=mine").succeeds();
    assert!(run.stdout.contains(r#"--parameter "api_token=${API_TOKEN:?}""#), "{run}");
    assert_eq!(sandbox.parameters("aio")["bucket"], "mine");
    assert_eq!(top(&sandbox)["parameters"]["api_token"]["hidden"], true);
    for fragment in ["SrvInstancesVM", "SrvInstancesVMCeph", "SrvInstancesVMCephOSD"] {
        let fragment = sandbox.yaml(&format!("heat-templates/fragments/{fragment}.yaml"));
        assert_eq!(fragment.pointer(VALUES).unwrap()["bucket"], json!({"get_param": "bucket"}));
    }
}

#[test]
fn a_project_adds_replaces_and_drops_boot_steps() {
    let steps = [
        ("fragments/boot/65-backup.sh.hbs", "\u{feff}step {{step}} back_up\r\n"),
        ("fragments/boot/66-format.sh", "docker ps --format '{{.ID}}'\n"),
        ("fragments/boot/31-lvm.sh", "step lvm my_lvm\n"),
        ("fragments/boot/90-ceph.sh", ""),
    ];
    let script = render(&steps, "aio").read(SCRIPT);
    assert!(script.contains("\nstep backup back_up\n\ndocker ps --format '{{.ID}}'\n"));
    assert!(script.contains("step lvm my_lvm") && !script.contains("nova-vol"));
    assert!(!script.contains("collect_ceph_metadata"));
}

#[test]
fn an_own_fragment_gets_the_modules_that_are_newer_than_it() {
    const FRAGMENT: &str = "fragments/SrvInstancesVM.yaml";
    let plain = render(&[], "kubeadm");
    assert!(!plain.read(SCRIPT).contains("dismiss_manager() {"));
    let older = plain.read(&format!("heat-templates/{FRAGMENT}")).replace("#@members@", "#@other@");
    let older = Vec::from_iter(older.lines().skip_while(|it| it.starts_with('#'))).join("\n");
    assert!(render(&[(FRAGMENT, &older)], "kubeadm").read(SCRIPT).contains("dismiss_manager() {"));
}

#[test]
fn a_step_that_takes_a_built_in_name_under_another_number_is_pointed_out() {
    let sandbox = Sandbox::with(&[
        ("fragments/boot/65-services.sh", "step services true\n"),
        ("fragments/boot/32-lvm.sh", "step lvm true\n"),
    ]);
    assert_snapshot!(sandbox.run("render --profile aio").succeeds().stderr);
}

#[test]
fn mistakes_in_boot_steps_are_named() {
    let sandbox = Sandbox::with(&[
        ("fragments/boot/backup.sh", "true\n"),
        ("fragments/boot/60-a.sh.hbs", "true\necho {{bucket}}\n"),
        ("fragments/boot/61-b.sh.hbs", "true\n{{#if}\n"),
        ("fragments/boot/62-c.sh", "true\n"),
        ("fragments/boot/63-c.sh", "true\n"),
        ("fragments/boot/64-d.sh", "echo\u{a0}pasted\n"),
        ("fragments/boot/99-late.sh", "true\n"),
    ]);
    assert_snapshot!(sandbox.refuses("render --profile aio"));
}

#[test]
fn a_projects_fragment_is_carried_into_the_tree() {
    let generated = render(&[], "aio").read("heat-templates/fragments/NetworkTun.yaml");
    let own =
        generated.split_once('\n').unwrap().1.replace("enable_dhcp: false", "enable_dhcp: true");
    let profile = "registry: {MCP2::NetworkTun: fragments/MyTun.yaml}";
    let files = [
        ("fragments/MyTun.yaml", own.as_str()),
        ("fragments/NetworkTun.yaml", &own),
        ("profiles/own.yaml", profile),
    ];
    let sandbox = render(&files, "own");
    let registry = sandbox.yaml("heat-templates/env/own.yaml")["resource_registry"].take();
    assert_eq!(registry["MCP2::NetworkTun"], "../fragments/MyTun.yaml");
    for file in ["MyTun", "NetworkTun"] {
        let carried = sandbox.read(&format!("heat-templates/fragments/{file}.yaml"));
        assert!(carried.starts_with("# Generated by heatgen.") && carried.ends_with(&own));
    }
    std::fs::remove_file(sandbox.path("fragments/MyTun.yaml")).unwrap();
    assert_snapshot!(sandbox.refuses("render --profile own"));
}

#[test]
fn a_faulty_fragment_stops_the_rendering() {
    let fragment = "heat_template_version: queens\nresources:\n  net: {type: OS::Neutron::Nett}\n";
    let error = Sandbox::with(&[("fragments/Own.yaml", fragment)]).refuses("render --profile aio");
    assert!(
        error.contains("fragments/Own.yaml:3:") && error.contains("`OS::Neutron::Net`"),
        "{error}"
    );
}

#[test]
fn the_verifier_holds_a_tree_to_the_projects_limits() {
    let sandbox = Sandbox::with(&[("heatgen.yaml", "limits: {template_bytes: 50000}")]);
    assert!(sandbox.refuses("render --profile aio").contains("`limits` in heatgen.yaml"));
}
