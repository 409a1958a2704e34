use heatgen_hot::{Constraint, Expr, Function, Parameter, Shape, Value};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "never-equal",
    severity: Severity::Warning,
    summary: "A condition compares a parameter with a value that it can never have.",
    why: "`equals` converts nothing. A boolean is never the text `'true'`, a number never `'1'`, and \
        a list never `''`, even if its default is written so. The same goes for a value that is \
        not among the parameter's `allowed_values`.",
    wrong: "
parameters:
  routed: {type: boolean, default: true}
resources:
  router:
    type: OS::Neutron::Router
    condition: {equals: [{get_param: routed}, 'true']}
",
    mend: ("'true'", "true"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for arguments in subject.calls(Function::Equals) {
        let Expr::List(_, sides) = arguments else { continue };
        let ([Expr::Call(_, Function::GetParam, name), Expr::Literal(value)]
        | [Expr::Literal(value), Expr::Call(_, Function::GetParam, name)]) = &sides[..]
        else {
            continue;
        };
        let Expr::Literal(name) = &**name else { continue };
        let parameter = name.as_text().and_then(|it| subject.template.parameters.get(it));
        if let Some((parameter, help)) = parameter.and_then(|it| Some((it, why_never(it, value)?)))
        {
            report.add(format!("`{}` never equals {value}", parameter.name), |finding| {
                value.blame(finding, "").also(&parameter.span, "declared here").help(help)
            });
        }
    }
}

fn why_never(parameter: &Parameter, value: &Value) -> Option<String> {
    let shape = parameter.shape();
    let alike = match shape {
        Shape::Any => return None,
        Shape::Bool | Shape::Number => &[Shape::Bool, Shape::Number][..],
        _ => &[shape.outer()],
    };
    if !value.shape().may_be(alike) {
        return Some(format!("it is {shape}, so compare it with that"));
    }
    let excludes = |constraint: &Constraint| match constraint {
        Constraint::AllowedValues(allowed) => allowed.iter().all(|it| it.python_text() != *value),
        _ => false,
    };
    let is_excluded = value.as_text().is_some() && parameter.constraints.iter().any(excludes);
    is_excluded.then(|| "that is not among its `allowed_values`".to_owned())
}
