use std::collections::BTreeSet;

use heatgen_hot::{Parameter, ParameterType, Value};
use heatgen_yaml::{Entry, Node, Resolved, Scalar, Span};

use super::{Check, Report, Rule, Severity, Subject};
use crate::PropertyType;
use crate::expand::Values;

pub(super) const RULE: Rule = Rule {
    name: "retyped-scalar",
    severity: Severity::Warning,
    summary: "YAML 1.1 reads a scalar as something other than what was typed.",
    why: "Without quotes, `0644` is 420, `22:22` is 1342, `1.10` is 1.1, and `no`, `on` and \
        their kin are booleans, also as keys. A spelling that keeps its meaning is accepted \
        where a boolean or a number is declared, and so is a file mode in octal.",
    wrong: "
parameters:
  version: {type: string, default: 1.10}
outputs:
  version: {value: {get_param: version}}
",
    mend: ("1.10", "'1.10'"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let mut suspects = Vec::new();
    match subject.values {
        Values::Any => gather(&subject.template.root, false, &mut suspects),
        Values::Given => {
            subject.settings.environments.iter().for_each(|e| gather(&e.root, false, &mut suspects))
        }
    }
    if suspects.is_empty() {
        return;
    }
    let (typed, hidden) = (typed_places(subject), values_of(subject, |it| it.hidden));
    for (node, reading, keeps_meaning) in suspects {
        let (file, start) = start_of(&node.span);
        if keeps_meaning && typed.contains(&(file, start)) {
            continue;
        }
        if hidden.iter().any(|it| it.source().name() == file && it.range().contains(&start)) {
            let value = Value::from_node(node).hidden_if(true);
            let title = "YAML does not read this hidden value as it is typed";
            report.add(title, |finding| value.blame(finding, "").help("put it in quotes"));
        } else {
            let title = format!("YAML reads `{}` as {reading}", node.span.text());
            report.at(&node.span, title, format!("put it in quotes, or write `{reading}`"));
        }
    }
}

/// Adds each scalar that changes, what it becomes, and whether that is the same number or truth.
fn gather<'a>(node: &'a Node, in_cloud_config: bool, suspects: &mut Vec<(&'a Node, String, bool)>) {
    if let Some(scalar) =
        node.as_scalar().filter(|s| !matches!(s.resolve(), Resolved::Text | Resolved::Null))
    {
        let (typed, reading) = (scalar.text(), scalar.key());
        let is_octal = matches!(scalar.resolve(), Resolved::Int(8.. | ..=-8))
            && matches!(typed.trim_start_matches(['+', '-']).as_bytes(), [b'0', b'0'..=b'9', ..]);
        if !typed.eq_ignore_ascii_case(&reading) {
            suspects.push((node, reading.to_string(), !is_octal && !typed.contains(':')));
        }
    }
    for entry in node.as_map().unwrap_or_default() {
        gather(&entry.key, in_cloud_config, suspects);
        if !is_as_meant(entry, in_cloud_config) {
            gather(&entry.value, in_cloud_config || entry.name() == "cloud_config", suspects);
        }
    }
    node.as_list()
        .unwrap_or_default()
        .iter()
        .for_each(|item| gather(item, in_cloud_config, suspects));
}

fn is_as_meant(entry: &Entry, in_cloud_config: bool) -> bool {
    match (entry.name(), entry.value.as_scalar().map(Scalar::resolve)) {
        ("hidden" | "immutable" | "permutations" | "range" | "description", _) => true,
        ("permissions" | "mode" | "umask", Some(Resolved::Int(_))) => true,
        (_, Some(Resolved::Bool(_))) => in_cloud_config,
        _ => false,
    }
}

/// Where a value is written for a property or parameter that is a boolean or a number.
fn typed_places<'a>(subject: &Subject<'a>) -> BTreeSet<(&'a str, usize)> {
    use PropertyType::{Boolean, Integer, Number};
    let properties = subject
        .properties
        .iter()
        .filter(|given| matches!(given.schema.data_type, Boolean | Integer | Number));
    let is_typed = |it: &Parameter| {
        matches!(it.data_type, Some(ParameterType::Boolean | ParameterType::Number))
    };
    let places = properties.filter_map(|given| given.written.source());
    places.chain(values_of(subject, is_typed)).map(start_of).collect()
}

/// Where a default or an environment gives a value to such a parameter.
fn values_of<'a>(subject: &Subject<'a>, is_such: fn(&Parameter) -> bool) -> Vec<&'a Span> {
    let own = subject.template.parameters.values().filter(|it| is_such(it));
    let environments = subject.settings.environments.iter();
    let given =
        environments.flat_map(|it| it.parameters.iter().chain(it.parameter_defaults.iter()));
    let given = given.filter(|(name, _)| {
        subject.library.templates().any(|file| file.parameters.get(*name).is_some_and(is_such))
    });
    let values = own.filter_map(|it| it.default.as_ref()).chain(given.map(|(_, value)| value));
    values.filter_map(Value::span).collect()
}

fn start_of(span: &Span) -> (&str, usize) {
    (span.source().name(), span.range().start)
}
