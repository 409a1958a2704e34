use heatgen_hot::{Expr, Function, Template};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "unguarded-reference",
    severity: Severity::Warning,
    summary: "A resource that has a condition is read without one.",
    why: "It works while the condition is true. Once it is false, Heat refuses the whole \
        template.",
    wrong: "
parameters:
  routed: {type: boolean, default: true}
conditions:
  is_routed: {get_param: routed}
resources:
  router: {type: OS::Neutron::Router, condition: is_routed}
outputs:
  router:
    value: {get_resource: router}
",
    mend: ("    value:", "    condition: is_routed\n    value:"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let template = subject.template;
    let resources = template.resources.values().filter(|resource| resource.condition.is_none());
    let outputs = template.outputs.values().filter(|output| output.condition.is_none());
    for expr in resources
        .flat_map(|resource| resource.contents())
        .chain(outputs.map(|output| &output.value))
    {
        outside_any_if(expr, template, report);
    }
}

fn outside_any_if(expr: &Expr, template: &Template, report: &mut Report<'_>) {
    if let Expr::Call(_, Function::GetResource | Function::GetAttr, arguments) = expr
        && let Some(name) = arguments.leading_name()
        && let Some((key, target)) =
            name.as_text().and_then(|name| template.resources.get_key_value(name))
        && target.condition.is_some()
    {
        report.add(format!("`{key}` does not always exist"), |finding| {
            let finding = name.blame(finding, "").also(&target.span, "it has a condition");
            finding.help("put the reference under the same condition, or inside an `if`")
        });
    }
    expr.for_each_operand(|operand| outside_any_if(operand, template, report));
}
