//! `heatgen check`, and the same checks inside `render`.

use serde_json::Value;

use crate::support::{HEADLINE, Sandbox, repository};

const TOP: &str = "\
heat_template_version: wallaby
parameters:
  size: {type: number}
  spare: {type: string, default: 100%}
resources:
  disks:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def: {type: OS::Cinder::Volume, properties: {size: 1}}
";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("top.yaml", TOP), ("a, b.yaml", "parameters:\n  size: 50%\n")])
}

#[test]
fn sound_trees_have_no_finding() {
    for tree in
        ["golden", "golden-kubernetes/heat-templates", "crates/heatgen-analyze/tests/data/shop"]
    {
        let tree = repository(tree);
        let run = Sandbox::new().run_args(&["check", "--deny-warnings", tree.to_str().unwrap()]);
        assert_eq!(run.succeeds().stdout, "");
    }
}

#[test]
fn only_errors_fail_unless_warnings_are_denied() {
    let sandbox = sandbox();
    let run = sandbox.run("check top.yaml").succeeds();
    assert_eq!(run.stderr, "checked 1 file: 0 errors, 1 warning\n");
    sandbox.run("check top.yaml --deny-warnings").exits(1);
    sandbox.run("check top.yaml --deny-warnings --allow unused-parameter").succeeds();
    sandbox.run("check -t top.yaml").exits(1);
    sandbox.run("check -t top.yaml --parameter size=2").succeeds();
    sandbox.run("check -t top.yaml --parameter size=2000").exits(1);
    sandbox.run("check -t top.yaml --parameter size=2000 --max-resources 2001").succeeds();
}

#[test]
fn each_format_tells_the_same() {
    let output = |format| {
        sandbox()
            .run_args(&["check", "-t", "top.yaml", "-e", "a, b.yaml", "-f", format])
            .exits(1)
            .stdout
    };
    let sarif: Value = serde_json::from_str(&output("sarif")).unwrap();
    let results = format!("{:#}", sarif["runs"][0]["results"]);
    insta::assert_snapshot!([output("text"), output("json"), output("github"), results].join("\n"));
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let findings =
        |text: String| Sandbox::with(&[("t/top.yaml", &text)]).run("check t -f github").stdout;
    let clean = findings(TOP.to_owned());
    assert!(clean.contains("file=t/top.yaml,line=4,"), "{clean}");
    assert_eq!(findings(format!("\u{feff}{}", TOP.replace('\n', "\r\n"))), clean);
}

#[test]
fn a_wrong_call_is_refused() {
    let sandbox = Sandbox::with(&[("notes/todo.yaml", "- water the plants\n")]);
    let calls =
        ["check absent", "check notes", "check -t notes", "check notes --allow unused-parameters"];
    insta::assert_snapshot!(calls.map(|call| sandbox.refuses(call)).join("\n"));
}

#[test]
fn what_is_not_a_text_file_is_refused() {
    let sandbox = sandbox();
    sandbox.write("image.yaml", [0x89, b'P', b'N', b'G', 0, 0xff]);
    assert!(
        sandbox.run("check image.yaml").exits(1).stdout.contains("image.yaml is not UTF-8 text")
    );
    sandbox
        .write("t/a.yaml", "heat_template_version: rocky\noutputs: {a: {value: {get_file: ../t}}}");
    assert!(sandbox.run("check t").exits(1).stdout.contains("it is not a plain file"));
}

#[test]
fn render_writes_nothing_if_a_fragment_of_the_project_is_faulty() {
    let sandbox =
        Sandbox::with(&[("fragments/Extra.yaml", &TOP.replace("{size: 1}", "{sise: 1}"))]);
    let refusal = sandbox.refuses(&format!("render --profile {HEADLINE}"));
    assert!(refusal.contains("fragments/Extra.yaml:10:61"), "{refusal}");
}
