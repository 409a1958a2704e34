use heatgen_hot::suggestion;
use heatgen_yaml::Node;

use super::{Check, Report, Rule, Severity, Subject};
use crate::schema::{HEAT, custom_constraints as known};

pub(super) const RULE: Rule = Rule {
    name: "unknown-constraint",
    severity: Severity::Error,
    summary: "A `custom_constraint` is not one that Heat has.",
    why: "Heat refuses every value of such a parameter. If your cloud has a plugin that adds it, \
        allow this rule.",
    wrong: "
parameters:
  flavor:
    type: string
    default: m1.small
    constraints: [{custom_constraint: nova.flavour}]
outputs:
  flavor: {value: {get_param: flavor}}
",
    mend: ("nova.flavour", "nova.flavor"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let parameters =
        subject.template.root.get("parameters").and_then(Node::as_map).unwrap_or_default();
    let constraints =
        parameters.iter().filter_map(|entry| entry.value.get("constraints")?.as_list());
    for custom in constraints.flatten().filter_map(|constraint| constraint.get("custom_constraint"))
    {
        if let Some(name) = custom.text().filter(|name| known().all(|each| each != *name)) {
            report.at(
                &custom.span,
                format!("Heat {} has no constraint `{name}`", HEAT.version),
                suggestion(name, known()),
            );
        }
    }
}
