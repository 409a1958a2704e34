use heatgen_hot::suggestion;

use super::{Check, Report, Rule, Severity, Subject};
use crate::Implementation;

pub(super) const RULE: Rule = Rule {
    name: "unknown-property",
    severity: Severity::Error,
    summary: "A resource is given a property that its type lacks.",
    why: "The properties of a nested template are its parameters. Heat does not check them in a \
        group of count 0 or behind a false condition.",
    wrong: "
resources:
  port:
    type: OS::Neutron::Port
    properties: {netwrok: private}
",
    mend: ("netwrok", "network"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for given in &subject.properties {
        let Some((map, fields)) = given.written.as_map().zip(given.schema.fields.as_ref()) else {
            continue;
        };
        for key in map.keys() {
            let (title, help) = match fields.get(key) {
                Some(field) if field.unimplemented => {
                    (format!("Heat does not implement `{key}`"), "remove it".into())
                }
                Some(_) => continue,
                None => {
                    let current = fields.iter().filter(|(_, field)| !field.deprecated);
                    let help = match &given.resource.implementation {
                        Implementation::Template(file) => {
                            file.hints.suggest(key, fields.keys().map(|it| &**it))
                        }
                        _ => suggestion(key, current.map(|(name, _)| &**name)),
                    };
                    (format!("{} has no property `{key}`", given.title()), help)
                }
            };
            report.at(map.key_span(key).unwrap_or(&given.resource.span), title, help);
        }
    }
}
