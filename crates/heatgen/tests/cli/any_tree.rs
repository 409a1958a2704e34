//! The workflow in a repository of hand-written templates.

use crate::support::{Sandbox, commit_all, git};

const APP: &str = "heat_template_version: wallaby
parameters:
  size: {type: number}
resources:
  disk: {type: parts/disk.yaml, properties: {size: {get_param: size}}}
";
const DISK: &str = "heat_template_version: wallaby
parameters:
  size: {type: number}
resources:
  volume: {type: OS::Cinder::Volume, properties: {size: {get_param: size}}}
";

fn repository() -> Sandbox {
    let files =
        [("app.yaml", APP), ("parts/disk.yaml", DISK), ("prod.yaml", "parameters: {size: 2}")];
    let sandbox = Sandbox::with(&files);
    git(&sandbox, "init --quiet");
    commit_all(&sandbox);
    sandbox
}

#[test]
fn a_revision_is_compared_with_the_files_and_never_with_nothing() {
    let (sandbox, gate) = (repository(), "diff --base HEAD --fail-on destructive");
    assert!(sandbox.refuses(gate).contains("no stack to compare"));
    let of_app = format!("{gate} -t app.yaml -e prod.yaml");
    sandbox.write("prod.yaml", "parameters: {size: 3}");
    sandbox.run(&of_app).succeeds();
    sandbox.run(&format!("{gate} -t app.yaml -e typo.yaml")).exits(2);
    sandbox.write("renamed.yaml", APP);
    sandbox.run(&format!("{gate} -t renamed.yaml -e prod.yaml")).exits(1);
    sandbox.run(&format!("{of_app} -t renamed.yaml")).succeeds();
    sandbox.write("parts/disk.yaml", DISK.replace("volume:", "data:"));
    sandbox.run(&of_app).exits(1);
}

#[test]
fn init_writes_a_workflow_for_them_and_no_project() {
    let sandbox = repository();
    sandbox.run("init --github").succeeds();
    let path = ".github/workflows/heatgen.yml";
    assert_eq!(sandbox.yaml(path)["env"]["STACKS"], "-t app.yaml -e prod.yaml");
    assert!(!["$PROJECT", "$OUT", "--all"].iter().any(|it| sandbox.read(path).contains(it)));
    assert!(!sandbox.path("heatgen.yaml").exists());
}

#[test]
fn fix_changes_only_the_slips() {
    let right = format!("\u{feff}# é\n{DISK}\n  # sise\n").replace('\n', "\r\n");
    let wrong = right.replace("::Volume", "::Volum").replace("{size: {", "{sise: {");
    let twice = DISK.replace("{size: {", "{sise: 1, size: {");
    let sandbox = Sandbox::with(&[("a.yaml", &wrong), ("b.yaml", &twice)]);
    sandbox.run("check --fix a.yaml").succeeds();
    sandbox.run("check --fix b.yaml").exits(1);
    assert_eq!([sandbox.read("a.yaml"), sandbox.read("b.yaml")], [right, twice]);
}
