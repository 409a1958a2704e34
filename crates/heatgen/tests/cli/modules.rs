//! Which parts of the boot script go where, and what a project of format 1 can rely on.

use crate::support::{Sandbox, files_in, repository, starter};

const SCRIPT: &str = "heat-templates/scripts/instance_boot.sh";
const SERVER: &str = "SrvInstancesVM.yaml";

fn with_released_server() -> Sandbox {
    let released = files_in(&repository("xtask/lab/released/heat-templates/fragments"));
    let (_, copy) = released[SERVER].split_once('\n').unwrap();
    let project = "parameters: {motd: {default: hello}}";
    Sandbox::with(&[(&format!("fragments/{SERVER}"), copy), ("heatgen.yaml", project)])
}

#[test]
fn a_module_that_an_own_step_calls_goes_to_every_node() {
    let sandbox = Sandbox::new();
    sandbox.run("render --profile k0s").succeeds();
    assert!(!sandbox.read(SCRIPT).contains("download_bundles()"));

    sandbox.write("fragments/boot/95-again.sh", "step again download_bundles\n");
    sandbox.run("render --profile k0s").succeeds();
    let script = sandbox.read(SCRIPT);
    // The first calls the second, and nothing calls the third.
    let defined =
        ["download_bundles()", "run_mke()", "configure_frr()"].map(|it| script.contains(it));
    assert_eq!(defined, [true, true, false]);
}

/// The roles of `base: kubernetes` whose scripts define `function`.
fn roles_with(sandbox: &Sandbox, function: &str) -> Vec<&'static str> {
    let defines = |role: &&str| {
        let script = sandbox.read(&format!("heat-templates/scripts/boot-{role}.sh"));
        script.contains(&format!("\n{function}() "))
    };
    ["bastion", "managers", "workers"].into_iter().filter(defines).collect()
}

#[test]
fn on_kubernetes_each_role_has_a_whole_script_of_the_modules_that_it_needs() {
    let sandbox = starter("kubernetes");
    sandbox.run("render --all").succeeds();
    let scripts = files_in(&sandbox.path("heat-templates/scripts"));
    let names = [".gitattributes", "boot-bastion.sh", "boot-managers.sh", "boot-workers.sh"];
    assert!(scripts.keys().eq(names));
    assert!(scripts.values().all(|script| !script.contains("\n#@")));

    let holders: [(&[&str], &[&str]); 4] = [
        (&["bastion", "managers", "workers"], &["prepare_network", "install_required_packages"]),
        (&["managers", "workers"], &["install_kubeadm", "kubeadm_join", "close_metadata"]),
        (&["managers"], &["kubeadm_init", "hold_virtual_ip", "start_join_service"]),
        (&[], &["install_docker", "install_k0s", "download_bundles", "disable_rp_filter"]),
    ];
    for (roles, functions) in holders {
        functions.iter().for_each(|it| assert_eq!(roles_with(&sandbox, it), roles, "{it}"));
    }
}

#[test]
fn on_kubernetes_a_module_follows_the_project() {
    let sandbox = Sandbox::copy_of("examples/octavia");
    sandbox.run("render --all").succeeds();
    assert_eq!(roles_with(&sandbox, "hold_virtual_ip"), [""; 0]);
    assert_eq!(roles_with(&sandbox, "wait_for_node"), ["managers", "workers"]);

    sandbox.write("fragments/boot/95-again.sh", "step again wait_for_node\n");
    sandbox.run("render --all").succeeds();
    assert_eq!(roles_with(&sandbox, "wait_for_node"), ["bastion", "managers", "workers"]);
}

#[test]
fn an_override_as_large_as_format_1_allowed_still_fits() {
    let profile = format!("extends: k0s\nboot: {{functions_override: '{}'}}", ":".repeat(11_400));
    Sandbox::with(&[("profiles/lab.yaml", &profile)]).run("render --profile lab").succeeds();
}

#[test]
fn a_released_server_fragment_gets_the_whole_script_and_no_new_property() {
    let sandbox = with_released_server();
    let run = sandbox.run("render --profile k0s").succeeds();
    assert!(!run.stderr.contains("warning"), "{run}");
    assert!(sandbox.read(SCRIPT).contains("install_k0s()"));
    let top = sandbox.yaml("heat-templates/top.yaml");
    assert!(top["resources"]["ucp"]["properties"].get("proxy.url").is_none());
}

#[test]
fn a_key_that_a_released_server_fragment_would_ignore_is_refused() {
    let sandbox = with_released_server();
    insta::assert_snapshot!(sandbox.refuses(
        "render --profile kubeadm --set proxy.url=http://p:1 --set config_drive=true \
         --set roles.workers.taints=a:NoSchedule"
    ));
}

#[test]
fn a_copy_of_todays_server_fragment_keeps_its_modules() {
    let sandbox = Sandbox::new();
    sandbox.run("render --profile kubeadm").succeeds();
    let generated = sandbox.read(&format!("heat-templates/fragments/{SERVER}"));
    sandbox.write(&format!("fragments/{SERVER}"), generated.split_once('\n').unwrap().1);
    sandbox.write("fragments/boot/95-again.sh", "step again install_docker\n");
    sandbox.run("render --profile kubeadm").succeeds();
    assert!(sandbox.path("heat-templates/scripts/module-docker.sh").exists());
}

#[test]
fn the_fragments_for_a_config_drive_come_and_go_with_the_key() {
    let variant = "heat-templates/fragments/SrvInstancesVM.config-drive.yaml";
    let has_drive = |sandbox: &Sandbox, path: &str| {
        sandbox.yaml(path)["resources"]["server"]["properties"].get("config_drive").cloned()
    };
    let sandbox = Sandbox::with(&[("profiles/lab.yaml", "extends: kubeadm\nconfig_drive: true\n")]);
    sandbox.run("render --profile lab").succeeds();
    let registry = sandbox.yaml("heat-templates/env/lab.yaml")["resource_registry"].take();
    assert_eq!(registry["MCP2::SrvInstances"], "../fragments/SrvInstancesVM.config-drive.yaml");
    assert_eq!(has_drive(&sandbox, variant), Some(true.into()));
    // Heat replaces a running server that gains the property, whatever its value.
    assert_eq!(has_drive(&sandbox, &format!("heat-templates/fragments/{SERVER}")), None);

    sandbox.run("render --profile aio").succeeds();
    assert!(sandbox.path(variant).exists());
    sandbox.write("profiles/lab.yaml", "extends: kubeadm\n");
    sandbox.run("render --profile lab").succeeds();
    assert!(!sandbox.path(variant).exists());
}

#[test]
fn a_manifest_is_read_from_the_project_folder() {
    let sandbox = Sandbox::with(&[
        ("site/profiles/lab.yaml", "extends: kubeadm\nkubernetes: {manifests: [k8s/a.yaml]}"),
        ("site/k8s/a.yaml", "apiVersion: v1\n"),
    ]);
    sandbox.run("-C site render --profile lab").succeeds();
    let parameters = sandbox.yaml("site/heat-templates/env/lab.yaml")["parameters"].take();
    assert_eq!(parameters["kubernetes.manifests"][0], "# k8s/a.yaml\napiVersion: v1\n");
}

#[test]
fn only_a_control_network_without_dns_is_pointed_out() {
    let says = |set| {
        Sandbox::new().run(&format!("render -p aio {set}")).succeeds().stderr.contains("no DNS")
    };
    assert_eq!(["", "--set networks.control.dns=192.0.2.53"].map(says), [true, false]);
}
