//! The README's first command and `golden.yml` work in the repository's root, where `profiles/` and
//! `fragments/` look like a project's own.

use crate::manual::{arguments, blocks};
use crate::support::{Run, Sandbox, commit_all, files_in, git, program, repository};

const SUMMARY: &str = "summary.md";

/// The files that git does not ignore, as they are now, staged in a repository of their own.
fn copy_of_the_root() -> Sandbox {
    let root = Sandbox::new();
    git(&root, "init --quiet").succeeds();
    let mut add = program(&root, "git");
    add.arg("--work-tree").arg(repository("")).args(["add", "--all"]);
    Run::from(add.output().unwrap()).succeeds();
    git(&root, "checkout-index --all").succeeds();
    root
}

/// Runs each step of the workflow that calls heatgen, as GitHub does.
fn review(root: &Sandbox) -> Vec<Run> {
    let workflow = root.yaml(".github/workflows/golden.yml");
    let steps = workflow["jobs"]["review"]["steps"].as_array().unwrap();
    let scripts = steps.iter().filter_map(|step| step["run"].as_str());
    let run = |script| {
        let mut bash = program(root, "bash");
        bash.env("RUNNER_TEMP", root.path("")).env("GITHUB_STEP_SUMMARY", root.path(SUMMARY));
        bash.args(["-xeo", "pipefail", "-c", script]).output().unwrap().into()
    };
    scripts.filter(|it| it.split_whitespace().any(|word| word == "heatgen")).map(run).collect()
}

#[test]
fn the_readmes_first_command_renders_what_golden_holds() {
    let root = copy_of_the_root();
    let readme = root.read("README.md");
    let command = blocks(&readme).flat_map(|(_, block)| block.lines()).find_map(arguments).unwrap();
    let run = root.run(command).succeeds();
    assert!(!run.stderr.contains("warning"), "{run}");
    let rendered = files_in(&root.path("heat-templates"));
    assert!(rendered.contains_key("top.yaml"));
    for (path, text) in rendered {
        assert!(text == root.read(&format!("golden/{path}")), "{path}");
    }
}

#[test]
fn the_workflow_passes_a_pull_request_that_adds_the_second_tree() {
    let root = copy_of_the_root();
    git(&root, "rm -r --quiet --cached golden-kubernetes").succeeds();
    git(&root, "commit --quiet --message base").succeeds();
    commit_all(&root);
    review(&root).into_iter().for_each(|run| drop(run.succeeds()));
    assert_eq!(root.read(SUMMARY).matches("### heatgen diff").count(), 2);
}

#[test]
fn the_workflow_reports_and_stops_a_pull_request_that_replaces_servers() {
    let root = copy_of_the_root();
    commit_all(&root);
    root.write("golden-kubernetes/profiles/default.yaml", "config_drive: true\n");
    root.run("-C golden-kubernetes render --all").succeeds();
    commit_all(&root);
    let mut runs = review(&root);
    let gate = runs.pop().unwrap();
    runs.into_iter().for_each(|run| drop(run.succeeds()));
    assert!(gate.exits(1).stdout.contains("the cluster is lost"));
    assert!(root.read(SUMMARY).contains("the cluster is lost"));
}
