//! The golden trees are current, and `golden/` keeps what pipelines and running stacks depend on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, differences, files_in, parse, repository};

const FULLEST_SERVER: &str = "fragments/SrvInstancesVMCephOSD.yaml";

fn golden(path: &str) -> Value {
    parse(&fs::read_to_string(repository("golden").join(path)).unwrap())
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// The parameters that `value` reads.
fn read_by(value: &Value) -> BTreeSet<String> {
    match value {
        Value::Object(map) => match map.get("get_param").and_then(Value::as_str) {
            Some(name) => BTreeSet::from([name.to_owned()]),
            None => map.values().flat_map(read_by).collect(),
        },
        Value::Array(items) => items.iter().flat_map(read_by).collect(),
        _ => BTreeSet::new(),
    }
}

/// What `project` renders, which must be the committed `tree`.
fn current_rendering(project: &Sandbox, tree: &str) -> BTreeMap<String, String> {
    let run = project.run("render --all --out fresh").succeeds();
    assert!(!run.stderr.contains("warning"), "{run}");
    let (fresh, committed) = (files_in(&project.path("fresh")), files_in(&repository(tree)));
    let stale = differences(&fresh, &committed);
    assert!(stale.is_empty(), "run `cargo xtask golden`; out of date in {tree}: {stale:?}");
    fresh
}

#[test]
fn golden_kubernetes_holds_the_rendering_of_its_project() {
    let project = Sandbox::copy_of("golden-kubernetes");
    let fresh = current_rendering(&project, "golden-kubernetes/heat-templates");
    assert!(fresh.contains_key("env/default.yaml"));
}

#[test]
fn golden_is_the_rendering_of_every_built_in_profile() {
    let fresh = current_rendering(&Sandbox::new(), "golden");
    let profiles = files_in(&repository("profiles")).into_keys().filter(|path| !path.contains('/'));
    let environments = fresh.keys().filter_map(|path| path.strip_prefix("env/"));
    assert_eq!(Vec::from_iter(profiles), Vec::from_iter(environments));
}

#[test]
fn top_keeps_the_interface_of_the_hand_written_template() {
    let (top, interface) = (golden("top.yaml"), parse(include_str!("interface.yaml")));
    let sizes = ["parameters", "resources", "conditions", "outputs"]
        .map(|it| entries(&interface[it]).count());
    assert_eq!(sizes, [126, 22, 5, 51]);
    for (name, promised) in entries(&interface["parameters"]) {
        let declared = &top["parameters"][name];
        assert_eq!(
            [&declared["type"], &declared["default"]],
            [&promised[0], &promised[1]],
            "{name}"
        );
    }
    for (name, declared) in entries(&top["parameters"]) {
        let is_new = interface["parameters"].get(name).is_none();
        assert!(!is_new || declared.get("default").is_some(), "{name} is new, and needs a default");
    }
    for (name, kind) in entries(&interface["resources"]) {
        let resource = &top["resources"][name];
        assert_eq!(
            &resource["properties"].get("resource_def").unwrap_or(resource)["type"],
            kind,
            "{name}"
        );
    }
    for (name, _) in entries(&interface["conditions"]) {
        assert!(top["conditions"].get(name).is_some(), "{name}");
    }
    for (name, source) in entries(&interface["outputs"]) {
        let words = top["outputs"][name]["value"]
            .to_string()
            .replace(|it: char| !it.is_alphanumeric() && it != '_', " ");
        let words =
            words.split_whitespace().filter(|word| !["get_param", "get_attr"].contains(word));
        assert_eq!(&Vec::from_iter(words).join(" "), source, "{name}");
    }
}

/// Heat knows a resource by its name: rename one, and an update deletes it.
#[test]
fn resource_names_are_a_format() {
    let templates = files_in(&repository("golden")).into_iter();
    let templates =
        templates.filter(|(path, _)| path == "top.yaml" || path.starts_with("fragments/"));
    let names = templates.map(|(path, text)| {
        let names =
            Vec::from_iter(entries(&parse(&text)["resources"]).map(|(name, _)| name.clone()));
        format!("{path}: {}\n", names.join(" "))
    });
    insta::assert_snapshot!(String::from_iter(names));
}

#[test]
fn a_server_stays_within_its_budget_of_resources() {
    let fragment = golden(FULLEST_SERVER);
    let without_volumes = entries(&fragment["resources"])
        .filter(|(_, it)| it["condition"] != "has_volumes" && it["condition"] != "has_root_volume");
    let group_member = 1;
    assert_eq!(without_volumes.count() + group_member, 12);
}

#[test]
fn a_node_gets_only_the_secrets_that_it_needs() {
    let top = golden("top.yaml");
    let secrets = ["worker_secret", "manager_secret", "admin_password", "ucp_license"];
    let held_by = |value: &Value| {
        Vec::from_iter(secrets.into_iter().filter(|it| value.to_string().contains(it)))
    };
    assert_eq!(held_by(&top["resources"]["ucp"]), secrets);
    assert_eq!(held_by(&top["resources"]["masters"]), ["worker_secret", "manager_secret"]);
    assert_eq!(held_by(&top["resources"]["workers"]), ["worker_secret"]);
    assert!(held_by(&top["resources"]["frrs"]).is_empty());
    assert!(held_by(&top["outputs"]).is_empty());
}

/// The parameters of a fragment that reach a resource, an output, or a value that a step names.
fn live_parameters(path: &str, script: &str) -> BTreeSet<String> {
    let mut fragment = golden(path);
    let values =
        fragment.pointer_mut("/resources/server/properties/user_data/str_replace/params/@VALUES@");
    let values = values.map(Value::take).unwrap_or_default();
    let is_in_name = |it: char| it.is_alphanumeric() || "_.".contains(it);
    let words = script.split(|it| !is_in_name(it));
    // jq reads a value as `.NAME`.
    let words: BTreeSet<_> = words.map(|word| word.trim_start_matches('.')).collect();
    let named = entries(&values).filter(|(key, _)| words.contains(key.as_str()));
    named.flat_map(|(_, value)| read_by(value)).chain(read_by(&fragment)).collect()
}

#[test]
fn no_parameter_is_dead() {
    let script = String::from_iter(files_in(&repository("golden/scripts")).into_values());
    let registry = golden("env/mstr3-wrkr3-cmp2.yaml")["resource_registry"].take();
    let live: BTreeMap<_, _> = entries(&registry)
        .map(|(kind, path)| (kind.as_str(), live_parameters(&path.as_str().unwrap()[3..], &script)))
        .collect();

    let mut top = golden("top.yaml");
    let mut unread = BTreeSet::new();
    for resource in top["resources"].as_object_mut().unwrap().values_mut() {
        let is_group = resource["type"] == "OS::Heat::ResourceGroup";
        let resource =
            if is_group { &mut resource["properties"]["resource_def"] } else { resource };
        let kind = resource["type"].as_str().unwrap().to_owned();
        if let Some(live) = live.get(kind.as_str()) {
            resource["properties"].as_object_mut().unwrap().retain(|name, _| {
                live.contains(name) || {
                    unread.insert(name.clone());
                    false
                }
            });
        }
    }
    let read = read_by(&top);
    let dead =
        entries(&top["parameters"]).map(|(name, _)| name).filter(|name| !read.contains(*name));
    // The second is there for `diff`, which then shows an edit of a manifest.
    assert_eq!(Vec::from_iter(dead), ["devops_utils_refspec", "kubernetes.manifest_sums"]);

    let page = fs::read_to_string(repository("docs/differences.md")).unwrap();
    let (_, list) = page.split_once("## Accepted for compatibility").unwrap();
    let undocumented =
        Vec::from_iter(unread.iter().filter(|name| !list.contains(&format!("`{name}`"))));
    assert!(undocumented.is_empty(), "not on the compatibility list: {undocumented:?}");
}
