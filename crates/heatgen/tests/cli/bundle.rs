//! `bundle` and `render --bundle`.

use crate::support::Sandbox;

const KUBERNETES: &str = "base: kubernetes\ndefaults: {admins: [203.0.113.0/24]}\n";
const BUNDLE: &str = "bundle -t top.yaml -e env.yaml -o flat.yaml";

fn awkward() -> Sandbox {
    Sandbox::copy_of("crates/heatgen-analyze/tests/data/awkward")
}

#[test]
fn a_bundle_needs_no_other_file_and_holds_no_secret() {
    let tree = awkward();
    let said = tree.run(BUNDLE).succeeds().stderr;
    assert!(said.contains("give `password`, `token` when you deploy"), "{said}");
    let text = tree.read("flat.yaml");
    assert!(!["the-password", "the-token", "unsafe"].iter().any(|it| text.contains(it)));
    assert_eq!(tree.run("bundle -t top.yaml -e env.yaml").succeeds().stdout, text);
    Sandbox::with(&[("flat.yaml", &text)]).run("check flat.yaml").succeeds();
}

#[test]
fn check_tells_whether_the_file_is_up_to_date_however_it_was_checked_out() {
    let (tree, check) = (awkward(), format!("{BUNDLE} --check"));
    tree.run(&check).exits(1);
    assert!(!tree.path("flat.yaml").exists());
    tree.run(BUNDLE).succeeds();
    tree.write("flat.yaml", format!("\u{feff}{}", tree.read("flat.yaml").replace('\n', "\r\n")));
    tree.run(&check).succeeds();
    tree.write("env.yaml", tree.read("env.yaml").replace("count: 3", "count: 4"));
    assert!(tree.run(&check).exits(1).stdout.contains("+  members-4-own:"));
    tree.run(BUNDLE).succeeds();
}

#[test]
fn a_refusal_writes_nothing_and_another_file_is_not_overwritten() {
    let tree = awkward();
    assert!(tree.refuses("bundle -t top.yaml -e env.yaml -o top.yaml").contains("is not a bundle"));
    assert!(tree.refuses("bundle -t top.yaml -e env.yaml -o .").contains("not a plain file"));
    assert!(tree.refuses("bundle -t missing.yaml -o flat.yaml").contains("missing.yaml"));
    assert!(tree.refuses(&format!("{BUNDLE} --parameter sise=small")).contains("`size`"));
    tree.write(
        "old.yaml",
        tree.read("old.yaml").replace("{value: {\"Fn::Join", "{valeu: {\"Fn::Join"),
    );
    assert!(tree.refuses(BUNDLE).contains("old.yaml:9"));
    tree.run(&format!("{BUNDLE} --allow unknown-property")).succeeds();
}

#[test]
fn the_default_limits_hold_190_nodes_nested_and_235_bundled() {
    let project = Sandbox::with(&[("heatgen.yaml", KUBERNETES)]);
    project.run("render mstr3-wrkr187").succeeds();
    let refusal = project.refuses("render mstr3-wrkr231");
    assert!(refusal.contains("Heat allows 1000") && refusal.contains("`--bundle`"), "{refusal}");
    project.run("render mstr3-wrkr231 --bundle large.yaml").succeeds();
    assert!(project.read("large.yaml").len() < 524_288);
    project.run("check large.yaml").succeeds();
    let refusal = project.refuses("render mstr3-wrkr246 --bundle larger.yaml");
    assert!(refusal.contains("fewer of these") && !refusal.contains("`--bundle`"), "{refusal}");
}

#[test]
fn a_higher_count_only_adds_resources() {
    let project = Sandbox::new();
    let [few, more] = [2, 11].map(|count| {
        project.run(&format!("render mstr3-wrkr3-cmp{count} --bundle b.yaml")).succeeds();
        project.yaml("b.yaml")["resources"].take()
    });
    assert!(more.get("cmps-10-server").is_some());
    for (name, definition) in few.as_object().unwrap() {
        assert!(more[name] == *definition, "{name}");
    }
}

#[test]
fn diff_compares_two_bundles_and_says_that_the_other_form_replaces_all() {
    let project = Sandbox::with(&[("heatgen.yaml", KUBERNETES)]);
    for workers in 1..=3 {
        project.run(&format!("render mstr3-wrkr{workers} --bundle {workers}.yaml")).succeeds();
    }
    project.run("render mstr3-wrkr2 --bundle image.yaml --set image=debian-13").succeeds();
    project.run("diff 1.yaml 2.yaml --fail-on destructive").succeeds();
    let pairs = ["2.yaml 3.yaml", "2.yaml 1.yaml", "2.yaml image.yaml"];
    let told = pairs.map(|pair| project.run(&format!("diff {pair}")).succeeds().stdout);
    insta::assert_snapshot!(told.join("\n"));
    let moved = project.run("diff mstr3-wrkr2 2.yaml --fail-on destructive").exits(1).stdout;
    assert!(moved.contains("Moving a running stack between the two forms replaces it"), "{moved}");
}
