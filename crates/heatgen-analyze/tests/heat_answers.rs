//! The evaluator against Heat's own, on the random calls that `cargo xtask heat-facts` recorded.
#![cfg(test)]

use std::collections::BTreeMap;

use heatgen_analyze::{Deployment, Library, Limits};
use heatgen_yaml::Diagnostic;
use serde_json::{Value, json};

/// `[value]` of the output, or `[]` for a refusal.
fn answer(template: &Value) -> Value {
    // JSON writes `1e+22`, which YAML 1.1 takes for text.
    let text = template.to_string().replace("1e+22", "1.0e+22").replace("1e22", "1.0e+22");
    let files = BTreeMap::from([("top".into(), text), ("file".into(), "text of a file\n".into())]);
    let deployment = Deployment { template: "top".into(), ..Deployment::default() };
    let expansion = Library::new(files).expand(&deployment, &Limits::default(), None);
    let root = expansion.root.unwrap();
    let lacks_value = root.parameters.iter().any(|(_, value)| !value.is_known());
    match expansion.faults.first().and_then(Diagnostic::rule) {
        // Heat gives null for a path that leads nowhere, which is what the rule warns of.
        Some("attribute-path") => json!([null]),
        None if !lacks_value => json!([root.outputs.get("o").unwrap().to_json()]),
        _ => json!([]),
    }
}

/// Any `yaql` that Heat validates may stay unknown.
fn agrees(heat: &Value, ours: &Value) -> bool {
    let is_unknown = *ours == json!(["<result of yaql>"]) && *heat != json!([]);
    heat == ours || is_unknown || (*heat == json!(["<fails>"]) && *ours == json!([]))
}

#[test]
fn most_of_yaql_that_has_a_result_is_evaluated() {
    let lines =
        include_str!("data/heat-answers.jsonl").lines().filter(|it| it.contains("\"data\""));
    let cases = lines.map(|line| serde_json::from_str::<[Value; 2]>(line).unwrap());
    let cases =
        Vec::from_iter(cases.filter(|[_, heat]| heat.get(0).is_some_and(|it| it != "<fails>")));
    let evaluated = cases.iter().filter(|[template, heat]| answer(template) == *heat).count();
    assert!(evaluated > 400 && evaluated * 10 > cases.len() * 8, "{evaluated} of {}", cases.len());
}

#[test]
fn rare_arguments_give_what_they_give_in_heat() {
    let of = |value| {
        answer(&json!({"heat_template_version": "wallaby", "outputs": {"o": {"value": value}}}))
    };
    assert_eq!(of(json!({"map_merge": ""})), json!([{}]));
    assert_eq!(of(json!({"if": [null, 1, 2]})), json!([1]));
    assert_eq!(of(json!({"map_replace": [{"a": 1}, {"keys": {"a": {"b": 0}}}]})), json!([]));
}

#[test]
fn the_evaluator_agrees_with_heat() {
    let cases = include_str!("data/heat-answers.jsonl").lines();
    let cases: Vec<[Value; 2]> = cases.map(|line| serde_json::from_str(line).unwrap()).collect();
    let differences: Vec<_> =
        (cases.iter().map(|[template, heat]| (template, heat, answer(template))))
            .filter(|(_, heat, ours)| !agrees(heat, ours))
            .map(|(template, heat, ours)| format!("{template}\n  Heat: {heat}\n  ours: {ours}"))
            .collect();
    assert!(cases.len() > 1000);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
