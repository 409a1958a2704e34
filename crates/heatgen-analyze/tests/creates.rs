//! What Neutron, Nova and Octavia refuse after Heat has validated it. The lab judges the same stacks.
#![cfg(test)]

use heatgen_analyze::check::Example;
use heatgen_yaml::Source;
use serde_json::json;

#[test]
fn check_refuses_just_what_a_real_create_does() {
    let source = Source::new("creates.yaml", include_str!("data/creates.yaml"));
    let file = heatgen_yaml::read(&source).unwrap().root.to_json();
    let mut wrong = Vec::new();
    for (name, case) in file["cases"].as_object().unwrap() {
        let mut resources = file["base"].as_object().unwrap().clone();
        resources.extend(case["resources"].as_object().unwrap().clone());
        let template = json!({"heat_template_version": "wallaby", "resources": resources});
        let findings = Example::parse(&format!("{template:#}")).findings();
        let errors = findings.iter().filter(|it| it.is_error());
        if Vec::from_iter(errors.filter_map(|it| it.rule()))
            != Vec::from_iter(case["rule"].as_str())
        {
            wrong.push(format!(
                "{name}: {:?}",
                Vec::from_iter(findings.iter().map(|it| it.title()))
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
