//! A tree on its way to Heat's API, and back.

#![allow(clippy::unwrap_used, reason = "a test's helpers may fail as the test does")]

use std::collections::BTreeMap;

use heatgen_analyze::diff::Diff;
use heatgen_analyze::{Deployment, Library, Limits, MASK, Stack};
use serde_json::json;

const TOP: &str = "heat_template_version: queens
parameters:
  size: {type: number}
  secret: {type: string, hidden: true, constraints: [length: {min: 12}], default: twelve-letters}
  motd: {type: string, default: hi}
resources:
  direct: {type: parts/node.yaml}
  mapped: {type: My::Node}
";
const NODE: &str = "heat_template_version: queens
resources:
  server:
    type: OS::Nova::Server
    properties: {flavor: f, image: i, user_data: {get_file: ../boot.sh}}
";
const ENV: &str = "parameters: {size: 2}\nresource_registry: {My::Node: ../parts/node.yaml}\n";

fn tree() -> Library {
    let files =
        [("top.yaml", TOP), ("parts/node.yaml", NODE), ("boot.sh", "a: b"), ("env/e.yaml", ENV)];
    Library::new(BTreeMap::from(files.map(|(path, text)| (path.to_owned(), text))))
}

fn expanded(mut library: Library, deployment: &Deployment) -> Stack {
    let expansion = library.expand(deployment, &Limits::default(), None);
    assert_eq!(Vec::from_iter(expansion.faults.iter().map(|it| it.title())), [""; 0]);
    expansion.root.unwrap()
}

#[test]
fn every_file_is_named_by_its_key() {
    let sent = tree().submission(&Deployment::of("top.yaml", "env/e.yaml")).unwrap();
    assert_eq!(sent.template["resources"]["direct"]["type"], "file:///parts/node.yaml");
    assert_eq!(sent.environment["resource_registry"]["My::Node"], "file:///parts/node.yaml");
    assert!(sent.files["file:///parts/node.yaml"].contains(r#""get_file":"file:///boot.sh""#));
    assert_eq!(sent.files["file:///boot.sh"], "a: b");
}

#[test]
fn what_comes_back_is_the_same_stack_even_with_a_masked_secret() {
    let mut running = tree().submission(&Deployment::of("top.yaml", "env/e.yaml")).unwrap();
    running.environment["parameters"]["secret"] = MASK.into();
    let (library, deployment) = running.unpack();
    let parameters = vec![("secret".to_owned(), MASK.to_owned())];
    let new = Deployment { parameters, ..Deployment::of("top.yaml", "env/e.yaml") };
    let diff = Diff::between(&expanded(library, &deployment), &expanded(tree(), &new));
    assert!(diff.is_empty(), "{diff:?}");
}

#[test]
fn a_parameter_is_the_env_files_only_while_it_has_that_value() {
    let mut running = tree().submission(&Deployment::of("top.yaml", "env/e.yaml")).unwrap();
    running.environment["parameters"] = json!({"size": "2", "secret": MASK});
    assert_eq!(Vec::from_iter(running.deploy_time_parameters().into_keys()), ["secret"]);
    running.environment["parameters"] = json!({"size": 3});
    assert_eq!(running.deploy_time_parameters()["size"], "3");
}
