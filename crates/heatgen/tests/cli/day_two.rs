//! What a user meets weeks after the first `render`.

use std::fs;

use serde_json::Value;

use crate::support::{HEADLINE, Sandbox, commit_all, git};

#[test]
fn an_update_with_another_ssh_key_is_refused() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("render --profile aio").succeeds();
    assert!(run.stderr.contains("set `ssh_keys`"), "{run}");
    assert_eq!(
        sandbox.yaml("heat-templates/top.yaml")["parameters"]["cluster_public_key"]["immutable"],
        true
    );
}

/// A project whose profile hides the built-in one, and has six more servers.
fn with_a_token_named_profile() -> Sandbox {
    let profile = "description: Ours\nroles: {cmps: {count: 8}}";
    let sandbox = Sandbox::with(&[(&format!("profiles/{HEADLINE}.yaml"), profile)]);
    sandbox.run("render --all").succeeds();
    assert_eq!(sandbox.parameters(HEADLINE)["cmp_size"], 8);
    sandbox
}

#[test]
fn the_env_file_of_a_renamed_profile_is_not_rewritten_from_a_built_in_one() {
    let env = format!("heat-templates/env/{HEADLINE}.yaml");
    for header in ["# source: project\n", ""] {
        let sandbox = with_a_token_named_profile();
        sandbox.write(&env, sandbox.read(&env).replace("# source: project\n", header));
        commit_all(&sandbox);
        fs::remove_file(sandbox.path(&format!("profiles/{HEADLINE}.yaml"))).unwrap();
        sandbox.write("profiles/prod.yaml", format!("extends: {HEADLINE}"));

        sandbox.run("render --profile prod").succeeds();
        assert_eq!(sandbox.parameters(HEADLINE)["cmp_size"], 8);
        let run = sandbox.run("diff --base HEAD --fail-on destructive").exits(1);
        assert!(run.stdout.contains("6 to delete"), "{run}");
        sandbox.run("render --all").succeeds();
        assert!(!sandbox.path(&env).exists());
    }
}

#[test]
fn a_recorded_set_that_beats_the_profile_is_pointed_out_and_shown() {
    let sandbox = Sandbox::with(&[("profiles/lab.yaml", "extends: converged")]);
    sandbox
        .run("render -p lab --set roles.workers.count=6 --set roles.workers.labels.rack=r1")
        .succeeds();
    assert!(!sandbox.run("render --all").succeeds().stderr.contains("warning"));

    let edited = "extends: converged\nroles:\n  workers:\n    count: 3\n    labels: {rack: r2}";
    sandbox.write("profiles/lab.yaml", edited);
    insta::assert_snapshot!(sandbox.run("render --all --check").stderr);

    let shown: Value =
        serde_json::from_str(&sandbox.run("show -p lab -f json").succeeds().stdout).unwrap();
    assert_eq!(shown["roles"][2]["count"], 6);
    let run = sandbox.run("diff lab lab --set roles.workers.count=4").succeeds();
    assert!(run.stdout.contains("Servers: 2 to delete"), "{run}");
}

#[test]
fn the_first_hand_written_env_files_keep_their_flavor_and_gain_no_server() {
    let env = "parameters: {flavor: big, masters_size: 2, worker_size: 3, ucp_boot_timeout: 1200}";
    for name in ["old", "mstr3-wrkr3"] {
        let sandbox = Sandbox::with(&[(&format!("{name}.yaml"), env)]);
        let run = sandbox.run(&format!("import {name}.yaml")).succeeds();
        assert!(run.stderr.contains("`ucp_boot_timeout` is left out"), "{run}");
        sandbox.run("render --all").succeeds();
        let values = sandbox.parameters(name);
        assert_eq!(
            ["ucp", "masters", "workers"].map(|it| &values[format!("{it}_flavor")]),
            ["big"; 3]
        );
        assert_eq!((&values["tsrv_size"], &values["ucp_boot_timeout"]), (&0.into(), &Value::Null));
    }
}

#[test]
fn a_subfolder_of_a_project_is_not_taken_for_one() {
    let bare = Sandbox::with(&[("profiles/lab.yaml", "")]);
    assert!(bare.refuses("-C profiles render --all").contains("inside the project"));

    let sandbox =
        Sandbox::with(&[("heatgen.yaml", ""), ("fragments/boot/65-a.sh", ""), ("docs/a.md", "")]);
    assert!(sandbox.refuses("-C fragments/boot render -p aio").contains("inside the project"));
    let run = sandbox.run("-C docs render -p aio").succeeds();
    assert!(run.stderr.contains("warning: this folder is inside the project"), "{run}");
}

#[test]
fn a_clone_that_turns_line_ends_into_crlf_spares_the_scripts() {
    let sandbox = Sandbox::with(&[("fragments/setup.sh", "#!/bin/bash\ntrue\n")]);
    sandbox.run("render --profile aio").succeeds();
    commit_all(&sandbox);
    git(&sandbox, "clone --quiet --config core.autocrlf=true . clone");
    let has_crlf = |path| sandbox.read(&format!("clone/heat-templates/{path}")).contains('\r');
    let paths = ["top.yaml", "scripts/instance_boot.sh", "fragments/setup.sh"];
    assert_eq!(paths.map(has_crlf), [true, false, false]);
    sandbox.run("-C clone render --profile aio --check").succeeds();
}
