//! Which parts of the boot script go where, and what a project of format 1 can rely on.

use std::collections::{BTreeMap, BTreeSet};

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
    assert_eq!(run.stderr.matches("warning").count(), 1, "{run}");
    assert!(run.stderr.contains("each MCP2::SrvInstances stays open"), "{run}");
    assert!(sandbox.read(SCRIPT).contains("install_k0s()"));
    let top = sandbox.yaml("heat-templates/top.yaml");
    assert!(top["resources"]["ucp"]["properties"].get("proxy.url").is_none());
    let of_workers = &top["resources"]["workers"]["properties"]["resource_def"]["properties"];
    assert!(of_workers.get("access.groups").is_some());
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

    sandbox.run("render --profile aio").succeeds();
    // Heat replaces a running server that gains the property, whatever its value.
    assert_eq!(has_drive(&sandbox, &format!("heat-templates/fragments/{SERVER}")), None);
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

/// The names in the boot values of a role of a project that binds them at render.
fn values_of(sandbox: &Sandbox, role: &str) -> Vec<String> {
    let top = sandbox.yaml("heat-templates/top.yaml");
    let values = &top["resources"][role]["properties"]["resource_def"]["properties"]["boot_values"];
    values.as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_step_that_computes_a_name_gets_every_value() {
    let sandbox = starter("kubernetes");
    sandbox.write("heatgen.yaml", "base: kubernetes\nroles: {dbs: {node_type: plain, flavor: f}}");
    sandbox.run("render --all").succeeds();
    assert!(!values_of(&sandbox, "dbs").contains(&"kubernetes.cni".into()));
    sandbox.write("fragments/boot/65-a.sh", "for k in cni; do value \"kubernetes.$k\"; done\n");
    sandbox.run("render --all").succeeds();
    assert!(values_of(&sandbox, "dbs").contains(&"kubernetes.cni".into()));
}

#[test]
fn on_every_base_a_built_in_function_is_there_or_is_refused_at_its_line() {
    let cases = [
        ("disable_rp_filter", [true, true, true]),
        ("install_kubectl", [true, true, true]),
        ("use_http_proxy", [true, true, true]),
        ("install_kubeadm", [true, true, false]),
        ("install_docker", [true, false, false]),
        ("configure_ironic", [true, false, false]),
        ("hold_virtual_ip", [false, true, false]),
    ];
    for (function, outcomes) in cases {
        for (base, works) in ["lab", "kubernetes", "servers"].into_iter().zip(outcomes) {
            let sandbox = starter(base);
            sandbox.write("fragments/boot/95-a.sh", format!("log a\nstep a 'retry {function}'\n"));
            if !works {
                let said = sandbox.refuses("render --all");
                assert!(said.contains("95-a.sh:2:15") && said.contains("cannot run"), "{said}");
                continue;
            }
            sandbox.run("render --all").succeeds();
            let scripts = files_in(&sandbox.path("heat-templates/scripts")).into_values();
            let mut whole = scripts.filter(|it| it.starts_with("#!")).peekable();
            assert!(whole.peek().is_some());
            assert!(whole.all(|it| it.contains(&format!("\n{function}() "))), "{function} {base}");
        }
    }
}

#[test]
fn a_call_brings_a_modules_functions_and_not_its_step() {
    let sandbox = starter("kubernetes");
    sandbox.write("profiles/prod.yaml", "boot: {functions_override: step a disable_rp_filter}");
    sandbox.run("render --all").succeeds();
    assert_eq!(roles_with(&sandbox, "disable_rp_filter").len(), 3);
    assert!(!sandbox.read("heat-templates/scripts/boot-workers.sh").contains("step rp_filter"));
}

#[test]
fn a_step_may_give_its_own_function_a_built_in_name() {
    let sandbox = starter("servers");
    sandbox.write("fragments/boot/65-a.sh", "install_docker() { :; }\nstep a install_docker\n");
    sandbox.run("render --all").succeeds();
}

#[test]
fn each_module_declares_the_values_that_it_reads_and_the_modules_that_it_calls() {
    let files = files_in(&repository("fragments/boot"));
    let modules = BTreeMap::from_iter(files.iter().filter_map(|(file, text)| {
        Some((file.strip_suffix(".sh")?.split_once('-')?.1.replace('-', "_"), text.as_str()))
    }));
    let declared = |module: &str, key: &str| {
        let lines = modules[module].lines().filter_map(|it| it.strip_prefix(key));
        Vec::from_iter(lines.flat_map(str::split_whitespace))
    };
    let all_values = Vec::from_iter(modules.keys().flat_map(|it| declared(it, "# Values:")));
    let is_everywhere =
        |it: &str| ["# Needed if:", "# Works if:"].iter().all(|key| declared(it, key).is_empty());
    for (name, text) in &modules {
        let code =
            Vec::from_iter(text.lines().filter(|it| !it.trim_start().starts_with("# "))).join(" ");
        let words =
            Vec::from_iter(code.split(|it: char| !it.is_alphanumeric() && !"_./".contains(it)));
        let own = declared(name, "# Values:");
        for two in words.windows(2) {
            let is_read = ["value", "is_set", "checked"].contains(&two[0]);
            let is_of_fragment =
                ["nic.", "signal", "metadata"].iter().any(|it| two[1].starts_with(it));
            let by_jq =
                two[1].strip_prefix('.').filter(|it| all_values.contains(it) && *it != "role");
            let read = by_jq
                .or((is_read && !is_of_fragment && two[1].starts_with(char::is_alphabetic))
                    .then_some(two[1]));
            assert!(read.is_none_or(|it| own.contains(&it)), "{name} reads {read:?}");
        }
        let mut reached = BTreeSet::from([name.as_str()]);
        for _ in &modules {
            let callees = reached.clone().into_iter().flat_map(|it| declared(it, "# Needs:"));
            reached.extend(callees.map(|it| it.trim_end_matches('?')));
        }
        for word in words.iter().filter(|it| it.contains('_')) {
            let homes = modules.iter().filter(|(_, it)| it.contains(&format!("\n{word}() ")));
            let homes = Vec::from_iter(homes.map(|(home, _)| home.as_str()));
            let is_at_hand = homes.iter().any(|it| reached.contains(it) || is_everywhere(it));
            assert!(homes.is_empty() || is_at_hand, "{name} calls {word} of {homes:?}");
        }
    }
}

#[test]
fn copies_of_format_2_get_their_script_and_their_secrets_as_they_did() {
    let sandbox = starter("kubernetes");
    for (file, text) in files_in(&repository("crates/heatgen/tests/format-2")) {
        sandbox.write(&format!("fragments/{file}"), text);
    }
    sandbox.write("heatgen.yaml", "base: kubernetes\nroles: {pool: {like: workers}}");
    let set =
        "--set kubernetes.version=1.33.4 --set roles.workers.image=own --set admins=192.0.2.1";
    assert!(!sandbox.run(&format!("render prod {set}")).succeeds().stderr.contains("warning"));
    let has_secret = |role| values_of(&sandbox, role).contains(&"worker_secret".into());
    assert_eq!(["managers", "workers", "pool"].map(has_secret), [true, true, false]);
    let plan = sandbox.run("diff prod prod --set roles.workers.image=other").succeeds().stdout;
    assert!(plan.contains("Servers: 3 to replace"), "{plan}");
    let said = sandbox.refuses("render prod --set roles.workers.root_volume_size=9");
    assert!(said.contains("SrvWorkers.yaml would ignore"), "{said}");
}
