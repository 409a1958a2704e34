//! `init`, `schema` and `completions`.

use std::fs;

use insta::assert_snapshot;

use crate::support::{Sandbox, repository};

#[test]
fn init_writes_a_project_that_renders() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.run("init").succeeds());
    assert!(!sandbox.run("render --all").succeeds().stderr.contains("warning"));
    assert_eq!(sandbox.parameters("lab")["kubernetes_installer"], "kubeadm");
    for (folder, file) in [(".", "heatgen.yaml"), ("profiles", "lab.yaml")] {
        let text = sandbox.read(&format!("{folder}/{file}"));
        let (_, schema) = text.lines().next().unwrap().split_once("$schema=").unwrap();
        assert!(sandbox.path(folder).join(schema).is_file(), "{schema}");
    }
}

#[test]
fn the_command_that_init_suggests_finds_the_project() {
    let sandbox = Sandbox::with(&[("lab/README", "")]);
    let said = sandbox.run("-C lab init").succeeds().stderr;
    sandbox.run(said.lines().last().unwrap().trim().strip_prefix("heatgen").unwrap()).succeeds();
}

#[test]
fn the_starters_commented_example_works() {
    let sandbox = Sandbox::new();
    sandbox.run("init").succeeds();
    let project = sandbox.read("heatgen.yaml");
    let (start, example) = project.split_at(project.find("# networks:").unwrap());
    sandbox.write("heatgen.yaml", start.to_owned() + &example.replace("# ", ""));
    sandbox.run("render --profile mstr1-wrkr3-db2").succeeds();
}

#[test]
fn init_overwrites_nothing() {
    assert_snapshot!(Sandbox::with(&[("heatgen.yml", "")]).refuses("init"));
}

#[test]
fn the_committed_schemas_are_current() {
    for format in ["profile", "project"] {
        let committed =
            fs::read_to_string(repository(&format!("schemas/{format}.schema.json"))).unwrap();
        let fresh = Sandbox::new().run(&format!("schema {format}")).succeeds().stdout;
        assert!(committed == fresh, "the {format} schema is out of date: run `cargo xtask golden`");
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::new().run(&format!("completions {shell}")).succeeds().stdout;
        assert!(script.contains("render") && script.contains("force"), "{shell}");
    }
}
