use heatgen_hot::{Map, quoted};
use heatgen_yaml::nearest;

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::subject::Given;

pub(super) const RULE: Rule = Rule {
    name: "missing-property",
    severity: Severity::Error,
    summary: "A resource lacks a property that it needs.",
    why: "A nested template needs each parameter that has no default, unless \
        `parameter_defaults` gives it. Heat's validation misses this in a group, and for the \
        resources of a nested template. \
        With no environment in sight, that is only a warning.",
    wrong: "
resources:
  nodes:
    type: OS::Heat::ResourceGroup
    properties:
      resource_def: {type: node.yaml}
--- node.yaml
parameters:
  name: {type: string}
outputs:
  name: {value: {get_param: name}}
",
    mend: ("{type: node.yaml}", "{type: node.yaml, properties: {name: a}}"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for given in &subject.properties {
        let converted = given.converted.as_ref().and_then(|value| value.as_map());
        let Some((map, fields)) = converted.zip(given.schema.fields.as_ref()) else { continue };
        let required = fields
            .iter()
            .filter(|(_, field)| field.required && !field.derived && field.default.is_none());
        let missing: Vec<_> = required
            .map(|(name, _)| name)
            .filter(|name| is_missing(subject, given, map, name))
            .collect();
        if !missing.is_empty() {
            let span = given.written.source().filter(|_| given.name.is_some());
            let title = format!("{} needs {}", given.title(), quoted(&missing));
            let help = if missing.len() == 1 { "add the property" } else { "add the properties" };
            let is_open = subject.expected.alone && given.resource.builtin().is_none();
            report.add(title, |finding| {
                let finding = finding.at(span.unwrap_or(&given.resource.span), "").help(help);
                match is_open {
                    true => finding.into_warning().help("or give it under `parameter_defaults`"),
                    false => finding,
                }
            });
        }
    }
}

fn is_missing(subject: &Subject<'_>, given: &Given<'_>, map: &Map, name: &str) -> bool {
    let is_old_name =
        |key| given.schema.field(key).is_some_and(|f| f.renamed_to.as_deref() == Some(name));
    let has_default =
        || given.resource.builtin().is_none() && subject.settings.defaults.get(name).is_some();
    // A misspelling of it is reported as an unknown property.
    map.get(name).is_none()
        && !map.keys().any(is_old_name)
        && !has_default()
        && nearest(name, given.unknown_keys()).is_none()
}
