//! A bundle, expanded again, against the tree that it was made of.

#![allow(clippy::unwrap_used, reason = "a test's helpers may fail as the test does")]
#![allow(clippy::disallowed_methods, reason = "the trees under test are on the disk")]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use heatgen_analyze::{Bundle, Deployment, Files, Library, Limits, Resource, Stack};
use heatgen_hot::{Kind, Piece, Value};
use serde_json::Value as Json;

const KEY: (&str, &str) = ("cluster_public_key", "ssh-ed25519 AAAAC3Nz");

struct Folder(PathBuf);

impl Files for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        fs::read(self.0.join(path))
    }
}

fn library(folder: &str) -> Library {
    Library::new(Folder(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)))
}

fn bundled(library: &mut Library, deployment: &Deployment) -> Bundle {
    library.bundle(deployment, &Limits::default(), "").unwrap()
}

/// With the values that the bundle has withheld, and with `given`.
fn expanded(bundle: &Bundle, given: &[(&str, &str)]) -> Stack {
    let mut parameters = bundle.withheld.clone();
    parameters.extend(given.iter().map(|&(name, text)| (name.to_owned(), text.into())));
    let environment = serde_json::json!({"parameters": parameters}).to_string();
    let files = [("b.yaml".to_owned(), bundle.text.clone()), ("e.yaml".to_owned(), environment)];
    let expansion = Library::new(BTreeMap::from(files)).expand(
        &Deployment::of("b.yaml", "e.yaml"),
        &Limits::default(),
        None,
    );
    assert!(expansion.faults.is_empty(), "{:?}", expansion.faults);
    expansion.root.unwrap()
}

fn flat_name(resource: &Resource) -> String {
    resource.path.names().join("-")
}

/// An unknown names its resource, with `/` in a tree and `-` in a bundle.
fn spelt(value: &Value) -> String {
    let piece = |piece: &Piece| piece.unknown().map_or_else(|| piece.to_string(), spelt);
    match value.kind() {
        Kind::Unknown(unknown) => format!("<{}>", unknown.symbol).replace('/', "-"),
        Kind::Partial(pieces) => pieces.iter().map(piece).collect(),
        Kind::List(items) => format!("{:?}", Vec::from_iter(items.iter().map(spelt))),
        Kind::Map(map) => {
            format!("{:?}", Vec::from_iter(map.iter().map(|(key, it)| (key, spelt(it)))))
        }
        _ => value.to_json().to_string(),
    }
}

/// Its properties, but for a name that holds that of its stack.
fn properties(resource: &Resource) -> String {
    let all = resource.properties.as_map().unwrap().iter();
    let all = all.map(|(key, value)| format!("{key}: {},", spelt(value)));
    all.filter(|it| !it.contains("<OS::stack_name")).collect()
}

/// For each resource that is no stack, all those that are done before it begins.
fn order(bundle: &Json) -> BTreeMap<String, BTreeSet<String>> {
    fn named(part: &Json, found: &mut Vec<String>) {
        let name = part.get("get_resource").or(part.get("get_attr").and_then(|it| it.get(0)));
        found.extend(name.and_then(Json::as_str).map(str::to_owned));
        part.as_object().into_iter().flat_map(|it| it.values()).for_each(|it| named(it, found));
        part.as_array().into_iter().flatten().for_each(|it| named(it, found));
    }
    let before = |name: &String| {
        let (mut pending, mut all) = (vec![name.clone()], BTreeSet::new());
        while let Some(next) = pending.pop() {
            let (definition, mut found) = (&bundle["resources"][&next], Vec::new());
            named(&definition["properties"], &mut found);
            let awaited = definition["depends_on"].as_array().into_iter().flatten();
            found.extend(awaited.map(|it| it.as_str().unwrap().to_owned()));
            pending.extend(found.into_iter().filter(|it| all.insert(it.clone())));
        }
        (name.clone(), all)
    };
    bundle["resources"].as_object().unwrap().keys().map(before).collect()
}

fn parsed(bundle: &Bundle) -> Json {
    heatgen_yaml::read(&heatgen_yaml::Source::new("", bundle.text.as_str())).unwrap().root.to_json()
}

#[test]
fn every_built_in_profile_has_the_same_resources_and_outputs_as_a_bundle() {
    let mut library = library("../../golden");
    let names = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../golden/env"));
    let names = Vec::from_iter(names.unwrap().map(|it| it.unwrap().file_name()));
    assert!(names.len() > 20);
    for name in names {
        let mut deployment = Deployment::of("top.yaml", &format!("env/{}", name.display()));
        let flat = expanded(&bundled(&mut library, &deployment), &[KEY]);
        deployment.parameters.push((KEY.0.to_owned(), KEY.1.to_owned()));
        let nested = library.expand(&deployment, &Limits::default(), None).root.unwrap();

        let leaves = Vec::from_iter(nested.walk().filter(|it| it.nested.is_none()));
        for leaf in &leaves {
            let twin = &flat.resources[flat_name(leaf).as_str()];
            assert_eq!(twin.builtin_name(), leaf.builtin_name());
            let [flat, nested] = [&**twin, leaf].map(properties);
            let differing = flat.split(',').zip(nested.split(',')).find(|(a, b)| a != b);
            assert!(flat == nested, "{name:?}, {}: {differing:?}", leaf.path);
        }
        let is_made = |it: &&Resource| !it.is("OS::Heat::Value") && !it.is("OS::Heat::None");
        assert_eq!(flat.walk().filter(is_made).count(), leaves.into_iter().filter(is_made).count());
        for (output, value) in nested.outputs.iter() {
            assert_eq!(spelt(flat.outputs.get(output).unwrap()), spelt(value));
        }
    }
}

#[test]
fn a_resource_waits_for_all_that_its_stacks_waited_for_and_no_more() {
    let deployment = Deployment::of("top.yaml", "env/mstr3-wrkr3-cmp2.yaml");
    let order = order(&parsed(&bundled(&mut library("../../golden"), &deployment)));
    let of_first_node = Vec::from_iter(order.keys().filter(|it| it.starts_with("ucp-")));
    assert!(of_first_node.contains(&&"ucp-wait_condition".to_owned()));
    for (_, before) in order.iter().filter(|(name, _)| name.starts_with("workers-1-")) {
        assert!(of_first_node.iter().all(|it| before.contains(*it)));
        assert!(!before.iter().any(|it| it.starts_with("workers-0-") || it.starts_with("cmps-")));
    }
}

#[test]
fn batches_chains_and_resources_that_may_be_absent_keep_their_order() {
    let deployment = Deployment::of("top.yaml", "env.yaml");
    let bundle = parsed(&bundled(&mut library("tests/data/awkward"), &deployment));
    let order = order(&bundle);
    let waits = |one: &str, other: &str| order[one].contains(other);
    assert!(!waits("members-2-own", "members-0-text"));
    assert!(
        waits("members-3-nothing", "members-0-text") && waits("members-3-own", "members-2-text")
    );
    assert!(waits("steps-1-echo", "steps-0-echo") && waits("steps-0-echo", "spare-echo"));
    // Heat forgets what a resource that is switched off would have waited for.
    let direct = bundle["resources"]["steps"]["depends_on"].as_array().unwrap();
    assert!(direct.contains(&"source".into()));
}

/// The lab's `test_same_by_hand` has Heat confirm that both forms give the same outputs.
#[test]
fn an_awkward_tree_keeps_its_secrets_and_its_open_parameters() {
    let bundle =
        bundled(&mut library("tests/data/awkward"), &Deployment::of("top.yaml", "env.yaml"));
    assert_eq!(bundle.required, ["size", "zones", "port", "is_spare_wanted", "password", "token"]);
    assert_eq!(Vec::from_iter(bundle.withheld.values()), ["the-password", "the-token"]);
    insta::assert_snapshot!(bundle.text);

    let files = BTreeMap::from([("b.yaml".to_owned(), bundle.text.clone())]);
    let again = Deployment { template: "b.yaml".to_owned(), ..Deployment::default() };
    assert_eq!(bundled(&mut Library::new(files), &again).required, bundle.required);
}

#[test]
fn what_cannot_be_flattened_is_refused_at_its_line() {
    let inner = "heat_template_version: queens
parameters:
  given: {type: string, default: ''}
  number: {type: number, default: 0}
conditions:
  is_given: {equals: [{get_param: given}, a]}
resources:
  b: {type: OS::Heat::None}
  maybe: {type: OS::Heat::None, condition: is_given}";
    let own_id = "heat_template_version: queens\noutputs: {id: {value: {get_param: OS::stack_id}}}";
    let group = |count| {
        format!(
            "a: {{type: OS::Heat::ResourceGroup, properties: {{count: {count}, resource_def: {{type: inner.yaml}}}}}}"
        )
    };
    let passing = |properties| format!("a: {{type: inner.yaml, properties: {properties}}}");
    let reading = |value, a| {
        format!("a: {{type: {a}}}\n  b: {{type: OS::Heat::Value, properties: {{value: {value}}}}}")
    };
    let cases = [
        (group("{get_param: count}"), ""),
        (group("{get_param: hidden_count}"), ""),
        (group("999999999999"), ""),
        (group("1001"), ""),
        ("a: {type: https://example.org/a.yaml}".to_owned(), ""),
        (reading("{get_file: https://example.org/a.sh}", "inner.yaml"), ""),
        (reading("{get_resource: a}", "inner.yaml"), ""),
        (reading("{get_attr: [a, id]}", "own-id.yaml"), ""),
        (passing("{given: {get_attr: [random, value]}}"), ""),
        (passing("{number: {get_attr: [random, value]}}"), ""),
        (passing("{}") + "\n  a-b: {type: OS::Heat::None}", ""),
        ("a: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 1, max_size: 2, resource: {type: inner.yaml}}}".to_owned(), ""),
        (passing("{}"), "resource_registry: {resources: {a: {restricted_actions: replace}}}"),
    ];
    let told = cases.map(|(resources, environment)| {
        let top = format!(
            "heat_template_version: queens
parameters:
  count: {{type: number}}
  hidden_count: {{type: number, hidden: true, default: 1}}
resources:
  random: {{type: OS::Heat::RandomString}}
  {resources}"
        );
        let files = [
            ("top.yaml", &*top),
            ("inner.yaml", inner),
            ("own-id.yaml", own_id),
            ("env.yaml", environment),
        ];
        let files = BTreeMap::from(files.map(|(path, text)| (path.to_owned(), text.to_owned())));
        let deployment = Deployment::of("top.yaml", "env.yaml");
        let faults = Library::new(files).bundle(&deployment, &Limits::default(), "").unwrap_err();
        assert!(faults.iter().all(|it| it.span().is_some() && !it.helps().is_empty()));
        Vec::from_iter(faults.iter().map(|it| it.render(false))).join("\n")
    });
    insta::assert_snapshot!(told.join("\n\n"));
}
