//! What `diff` says offline of a change to a running cluster.

use crate::support::{Run, Sandbox};

const TOPOLOGY: &str = "\
base: kubernetes
defaults: {admins: [203.0.113.0/24]}
roles: {managers: {root_volume_size: 20}}";
const PROFILE: &str = "roles: {managers: {count: 3}, workers: {count: 2}}";

fn diff(flags: &str) -> Run {
    let sandbox = Sandbox::with(&[("heatgen.yaml", TOPOLOGY), ("profiles/prod.yaml", PROFILE)]);
    sandbox.run(&format!("diff prod prod --fail-on destructive {flags}"))
}

fn steps(run: &Run) -> Vec<String> {
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let steps = report["steps"].as_array().unwrap().iter();
    steps.map(|it| it["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn what_running_nodes_cannot_follow_is_refused() {
    diff("--set kubernetes.service_cidr=10.96.0.0/12").succeeds();
    for (key, value) in
        [("pod_cidr", "192.168.0.0/16"), ("service_cidr", "10.96.0.0/16"), ("cni", "none")]
    {
        let run = diff(&format!("--set kubernetes.{key}={value}")).exits(1);
        let refusal =
            format!("refused    Running nodes cannot follow a change of `kubernetes.{key}`.");
        assert!(run.stdout.contains(&refusal), "{run}");
    }
}

#[test]
fn a_new_flavor_takes_one_worker_at_a_time() {
    let run = diff("--format json --set roles.workers.flavor=m1.xlarge").succeeds();
    assert_eq!(
        steps(&run),
        ["1. resize workers[0] (drained first)", "2. resize workers[1] (drained first)"]
    );
}

#[test]
fn a_resize_that_takes_no_turns_fails_the_gate() {
    let sandbox = Sandbox::with(&[("heatgen.yaml", TOPOLOGY), ("profiles/prod.yaml", PROFILE)]);
    sandbox.run("render prod --bundle a.yaml").succeeds();
    sandbox.run("render prod --bundle b.yaml --set roles.managers.flavor=m1.xlarge").succeeds();
    sandbox.run("diff a.yaml b.yaml --fail-on destructive").exits(1);
}

#[test]
fn a_larger_root_volume_replaces_the_managers_in_turn() {
    let run = diff("--format json --set roles.managers.root_volume_size=30").exits(1);
    let step = |index: usize| {
        let number = index + 1;
        format!(
            "{number}. replace managers[{index}] (drained first; 2 of etcd's 3 members stay up)"
        )
    };
    assert_eq!(steps(&run)[..3], [0, 1, 2].map(step));
    assert!(!run.stdout.contains("may fail"), "{run}");
}

#[test]
fn the_comment_on_a_pull_request_has_the_rehearsal() {
    insta::assert_snapshot!(diff("--format markdown --set image=debian-13").exits(1).stdout);
}
