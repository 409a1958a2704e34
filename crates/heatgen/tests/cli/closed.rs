//! `base: kubernetes`, and the keys that close any base.

use insta::assert_snapshot;
use serde_json::Value;

use crate::support::{Sandbox, commit_all, files_in, starter};

fn json(sandbox: &Sandbox, line: &str) -> Value {
    serde_json::from_str(&sandbox.run(&format!("{line} --format json")).succeeds().stdout).unwrap()
}

fn alerts(sandbox: &Sandbox, line: &str) -> Vec<String> {
    let report = json(sandbox, line);
    report["alerts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["text"].as_str().unwrap().into())
        .collect()
}

/// What `diff` says of a committed project once `from` in its heatgen.yaml is `to`.
fn after_edit(sandbox: Sandbox, from: &str, to: &str) -> Value {
    sandbox.run("render --all").succeeds();
    commit_all(&sandbox);
    let project = sandbox.read("heatgen.yaml");
    assert!(project.contains(from));
    sandbox.write("heatgen.yaml", project.replacen(from, to, 1));
    json(&sandbox, "diff --base HEAD")
}

#[test]
fn the_tree_is_short_and_has_nothing_of_the_lab() {
    let sandbox = starter("kubernetes");
    assert!(!sandbox.run("render --profile mstr3-wrkr3").succeeds().stderr.contains("warning"));
    let files = files_in(&sandbox.path("heat-templates"));
    let templates =
        files.iter().filter(|(path, _)| *path == "top.yaml" || path.starts_with("fragments/"));
    assert!(templates.clone().map(|(_, text)| text.lines().count()).sum::<usize>() < 1100);
    for (path, text) in &files {
        let text = text.to_lowercase();
        assert!(!["mke", "ucp", "ironic", "tungsten"].iter().any(|it| text.contains(it)), "{path}");
    }
    // Its names are a format, and a changed `ready` would make running stacks wait for ever.
    assert_snapshot!(String::from_iter(templates.map(|(_, text)| text.as_str())));
}

#[test]
fn each_starter_and_its_commented_examples_pass_check() {
    for template in ["kubernetes", "servers"] {
        let sandbox = starter(template);
        let project = sandbox.read("heatgen.yaml");
        let is_example = |line: &&str| ["#  ", "# key_pair"].iter().any(|it| line.starts_with(it));
        let line =
            |line: &'_ str| format!("{}\n", if is_example(&line) { &line[2..] } else { line });
        for text in
            [project.clone(), project.replace("    dns: []\n", "").lines().map(line).collect()]
        {
            sandbox.write("heatgen.yaml", text);
            sandbox.run("render --all").succeeds();
            sandbox.run("check heat-templates --deny-warnings").succeeds();
        }
    }
}

#[test]
fn the_examples_pass_check() {
    for example in ["kubernetes", "octavia"] {
        let sandbox = Sandbox::copy_of(&format!("examples/{example}"));
        sandbox.run("render --all").succeeds();
        sandbox.run("check heat-templates --deny-warnings").succeeds();
    }
}

#[test]
fn a_worker_takes_five_resources() {
    let sandbox = starter("kubernetes");
    let resources = |name| {
        json(&sandbox, &format!("show -p {name}"))["quota"]["heat_resources"].as_u64().unwrap()
    };
    assert_eq!(resources("mstr3-wrkr4") - resources("mstr3-wrkr3"), 5);
}

#[test]
fn show_lists_and_draws_who_reaches_what() {
    let sandbox = Sandbox::copy_of("examples/kubernetes");
    let show = |format| {
        sandbox.run(&format!("show -p with-databases --format {format}")).succeeds().stdout
    };
    assert_snapshot!("access_text", show("text"));
    assert_snapshot!("access_mermaid", show("mermaid"));
    assert!(show("svg").contains("tcp 5432 ← workers"));
}

#[test]
fn diff_says_what_opens_to_the_outside() {
    let opened =
        |from, to| after_edit(Sandbox::copy_of("examples/kubernetes"), from, to)["alerts"].take();
    let texts = |alerts: Value| {
        Vec::from_iter(alerts.as_array().unwrap().iter().map(|it| it["text"].clone()))
    };
    let none = [""; 0];
    assert_eq!(
        texts(opened("from: workers", "from: admins")),
        ["This opens tcp 5432 to 203.0.113.0/24 on dbs."]
    );
    assert_eq!(texts(opened("from: workers", "from: 10.10.0.0/25")), none);
    assert_eq!(
        texts(opened("30000-32767", "30000-30010")),
        [
            "This closes tcp 30000-32767 to 198.51.100.0/24 on workers, and locks out whoever no other rule admits."
        ]
    );
    assert_eq!(
        texts(opened("  workers:\n", "  workers:\n    floating_ip: true\n")),
        ["This opens tcp 30000-32767 to 198.51.100.0/24 on workers."]
    );
    let wider = alerts(
        &Sandbox::copy_of("examples/octavia"),
        "diff balanced balanced --set admins=192.0.2.0/24",
    );
    assert_eq!(
        wider[..2],
        [
            "This opens tcp 22 to 192.0.2.0/24 on bastion.",
            "This opens tcp 6443 to 192.0.2.0/24 on api_listener."
        ]
    );
    assert!(wider[2].starts_with("This closes tcp 22 to 203.0.113.0/24 on bastion"), "{wider:?}");
}

#[test]
fn diff_knows_that_managers_take_turns_and_need_a_majority() {
    let sandbox = starter("kubernetes");
    assert_eq!(alerts(&sandbox, "diff mstr3 mstr3 --set image=debian-13"), [""; 0]);
    assert!(
        alerts(&sandbox, "diff mstr1 mstr1 --set image=debian-13")[0]
            .ends_with("the cluster is lost.")
    );
    assert!(alerts(&sandbox, "diff mstr3 mstr1")[0].contains("out of etcd first"));
    let all_at_once = alerts(&sandbox, "diff mstr3 mstr3 --set config_drive=true");
    assert!(all_at_once[0].ends_with("the cluster is lost."), "{all_at_once:?}");
}

#[test]
fn ordinary_edits_destroy_nothing() {
    let sandbox = Sandbox::copy_of("examples/kubernetes");
    for edit in
        ["roles.workers.count=4", "roles.managers.count=5", "roles.dbs.count=3", "admins=192.0.2.1"]
    {
        sandbox
            .run(&format!("diff with-databases with-databases --set {edit} --fail-on destructive"))
            .succeeds();
    }
    let report = after_edit(sandbox, "    keep_volumes: true\n", "");
    assert!(report["summary"].as_str().unwrap().ends_with("Nothing is destroyed."), "{report}");
}

#[test]
fn render_says_when_there_is_no_profile() {
    let sandbox = Sandbox::new();
    sandbox.write("heatgen.yaml", "base: kubernetes\ndefaults: {admins: [203.0.113.0/24]}\n");
    assert!(sandbox.run("render --all").succeeds().stderr.contains("there is no profile"));
}
