//! A tree holds what its profiles can use, and a plan speaks as the user does.

use crate::support::{Sandbox, commit_all, files_in, git, starter};

#[test]
fn plain_servers_get_nothing_of_a_cluster() {
    let sandbox = starter("servers");
    sandbox.run("render --all").succeeds();
    let files = files_in(&sandbox.path("heat-templates"));
    assert_eq!(files.keys().filter(|it| it.ends_with(".sh")).count(), 1);
    for (path, text) in files {
        let text = text.to_lowercase();
        let foreign = ["kube", "k0s", "mke", "ucp", "ironic", "metal", "frr"];
        assert_eq!(foreign.iter().find(|it| text.contains(*it)), None, "{path}");
    }
}

#[test]
fn bare_metal_has_its_fragments_only_while_a_profile_is_on_it() {
    let (sandbox, path) = (Sandbox::new(), "heat-templates/fragments/SrvInstancesBM.yaml");
    for is_metal in [false, true, false] {
        sandbox.run(&format!("render aio --set baremetal={is_metal}")).succeeds();
        assert_eq!(sandbox.path(path).exists(), is_metal);
    }
}

#[test]
fn one_more_role_in_the_lab_changes_under_a_thousand_lines() {
    let sandbox = starter("lab");
    sandbox.run("render --all").succeeds();
    commit_all(&sandbox);
    let networks = "control, private_floating, storage_frontend, storage_backend, tun, backup";
    let role = format!(
        "networks: {{backup: {{cidr: 10.30.0.0/24}}}}\nroles: {{dbs: {{like: workers, networks: [{networks}]}}}}"
    );
    sandbox.write("heatgen.yaml", sandbox.read("heatgen.yaml") + &role);
    sandbox.run("render --all").succeeds();
    git(&sandbox, "add --all").succeeds();
    let counts = git(&sandbox, "diff --cached --numstat").succeeds().stdout;
    let lines: usize = counts.split_whitespace().filter_map(|it| it.parse::<usize>().ok()).sum();
    assert!((100..1000).contains(&lines), "{counts}");
}

#[test]
fn a_hundred_pools_share_a_script_and_a_fragment_and_so_fit_heats_limits() {
    let pool = |number| {
        format!("  batch_pool_{number}: {{like: workers, count: 1, labels: {{pool: p{number}}}}}\n")
    };
    let project = format!("base: kubernetes\nroles:\n{}", String::from_iter((0..100).map(pool)));
    let sandbox = Sandbox::with(&[("heatgen.yaml", &project)]);
    for set in ["", "--set config_drive=true"] {
        sandbox.run(&format!("render mstr3 {set}")).succeeds();
        assert_eq!(files_in(&sandbox.path("heat-templates")).len(), 10);
    }
}

#[test]
fn a_copy_of_a_shared_fragment_is_for_the_role_in_its_name() {
    let sandbox =
        Sandbox::with(&[("heatgen.yaml", "base: kubernetes\nroles: {pool: {like: workers}}")]);
    let files = || {
        sandbox.run("render mstr3").succeeds();
        let registry = sandbox.yaml("heat-templates/env/mstr3.yaml")["resource_registry"].take();
        ["MCP2::SrvWorkers", "MCP2::SrvPool"]
            .map(|it| registry[it].as_str().unwrap()[13..].to_owned())
    };
    assert_eq!(files(), ["SrvWorkers.yaml"; 2]);
    let generated = sandbox.read("heat-templates/fragments/SrvWorkers.yaml");
    sandbox.write("fragments/SrvWorkers.yaml", generated.split_once('\n').unwrap().1);
    assert_eq!(files(), ["SrvWorkers.yaml", "SrvPool.yaml"]);
}

#[test]
fn a_plan_names_keys_and_hides_only_secrets() {
    let plan = |sandbox: Sandbox, profile, set| {
        sandbox.run(&format!("diff {profile} {profile} --set {set}")).succeeds().stdout
    };
    let of_web = plan(Sandbox::copy_of("examples/three-tier"), "shop", "roles.apps.count=5");
    assert!(of_web.contains("roles.apps.count: was"), "{of_web}");
    assert!(!of_web.contains("frr") && !of_web.contains("app_size"), "{of_web}");
    let of_version = plan(starter("kubernetes"), "prod", "kubernetes.version=1.34.9");
    assert!(
        of_version.contains(r#"<- kubernetes.version: was "1.34.3", now "1.34.9""#),
        "{of_version}"
    );
}

#[test]
fn every_role_can_have_an_image_and_a_root_volume_of_its_own() {
    for (base, profile, role) in
        [("lab", "lab", "workers"), ("kubernetes", "prod", "workers"), ("servers", "prod", "apps")]
    {
        for key in ["image=other", "root_volume_size=20"] {
            let line = format!("diff {profile} {profile} --set roles.{role}.{key} --format json");
            let report: serde_json::Value =
                serde_json::from_str(&starter(base).run(&line).succeeds().stdout).unwrap();
            let changes = report["changes"].as_array().unwrap().iter();
            let replaced =
                changes.filter(|it| it["type"] == "OS::Nova::Server" && it["action"] == "replace");
            let paths = Vec::from_iter(replaced.map(|it| it["path"].as_str().unwrap()));
            assert!(
                paths.len() > 1 && paths.iter().all(|it| it.starts_with(role)),
                "{base} {key}: {paths:?}"
            );
        }
    }
}

/// Heat would replace them all as soon as they had the property, whatever its value.
#[test]
fn managers_cannot_get_their_first_root_volumes_in_turn() {
    let run = starter("kubernetes").run("diff prod prod --set roles.managers.root_volume_size=20");
    assert!(run.stdout.contains("refused    No majority of the managers stays"), "{run}");
}

#[test]
fn an_index_in_a_manifest_stays_text() {
    let sandbox = starter("kubernetes");
    sandbox.write("a.yaml", "apiVersion: v1\nkind: ConfigMap\ndata: {pattern: logs-%index%}\n");
    sandbox.run("render prod --set kubernetes.manifests=a.yaml --bundle flat.yaml").succeeds();
    let bundle = sandbox.read("flat.yaml");
    assert!(bundle.contains("u0069ndex%") && !bundle.contains("logs-0"));
}
