//! `heatgen show`, in each of its forms.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{HEADLINE, Sandbox, repository};

#[test]
fn the_committed_diagram_is_current() {
    let run = Sandbox::new().run(&format!("show -p {HEADLINE} --format svg")).succeeds();
    let committed = std::fs::read_to_string(repository(&format!("docs/images/{HEADLINE}.svg")));
    assert!(run.stdout == committed.unwrap(), "run `cargo xtask golden`");
}

#[test]
fn each_form_describes_a_cluster_of_another_shape() {
    let sandbox = Sandbox::copy_of("examples/three-tier");
    for format in ["text", "json", "markdown", "mermaid"] {
        let run = sandbox.run(&format!("show -p shop --format {format}")).succeeds();
        assert_snapshot!(format!("shop_{format}"), run.stdout);
    }
}

#[test]
fn each_value_says_where_it_came_from() {
    let sandbox = Sandbox::with(&[
        ("heatgen.yaml", "defaults: {image: noble}"),
        ("profiles/mstr1-wrkr2.yaml", "roles:\n  workers:\n    labels: {openvswitch: null}"),
    ]);
    let run = sandbox.run("show -p mstr1-wrkr2 --format json --set roles.workers.labels.rack=r1");
    let report: Value = serde_json::from_str(&run.succeeds().stdout).unwrap();
    let origin = |key: &str| {
        let mut values = report["values"].as_array().unwrap().iter();
        values.find(|it| it["key"] == key).unwrap()["origin"].clone()
    };
    let label = |name: &str| origin(&format!("roles.workers.labels.{name}"));
    assert_eq!(origin("image"), json!({"kind": "file", "file": "heatgen.yaml", "line": 1}));
    assert_eq!(origin("roles.workers.count"), json!({"kind": "name", "part": "wrkr2"}));
    assert_eq!(label("rack"), json!({"kind": "set"}));
    assert_eq!(label("openvswitch")["line"], 3);
    assert_eq!(label("role"), json!({"kind": "derived", "reason": "osds has no servers"}));
    assert_eq!(label("openstack-control-plane"), json!({"kind": "standard"}));
}

#[test]
fn users_text_stays_text() {
    let profile = "description: \"- <i>&\\e\"\nroles: {ucp: {flavor: '<i>\"|`'}}";
    let sandbox = Sandbox::with(&[("profiles/mstr1.yaml", profile)]);
    for (format, flavor) in [
        ("markdown", "<code>&lt;i&gt;\"&#124;\\`</code>"),
        ("mermaid", "#60;i#62;#34;#124;#96;"),
        ("svg", "&lt;i&gt;"),
    ] {
        let shown = sandbox.run(&format!("show -p mstr1 --format {format}")).succeeds().stdout;
        assert!(shown.contains(flavor), "{shown}");
        assert!(!shown.contains("<i>") && !shown.contains('\u{1b}'), "{shown}");
    }
}
