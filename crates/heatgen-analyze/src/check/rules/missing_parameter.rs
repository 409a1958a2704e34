use heatgen_yaml::nearest;

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "missing-parameter",
    severity: Severity::Error,
    summary: "A parameter has no value.",
    why: "Heat wants a value for every parameter, even an unused one. This is checked only with \
        `-t`, because a value may be meant to come at deploy time.",
    wrong: "
parameters:
  size: {type: number}
outputs:
  size: {value: {get_param: size}}
",
    mend: ("{type: number}", "{type: number, default: 1}"),
    check: Check::Deployment(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    if subject.expected.values_later {
        return;
    }
    let (settings, declared) = (subject.settings, &subject.template.parameters);
    for (name, parameter) in declared {
        let is_given = settings.parameters.get(name).or(settings.defaults.get(name)).is_some();
        // A misspelling of it is reported as an unknown parameter.
        let strays = settings.parameters.keys().filter(|given| !declared.contains_key(*given));
        if !is_given
            && parameter.default.is_none()
            && parameter.data_type.is_some()
            && nearest(name, strays).is_none()
        {
            let help = format!("set it in an environment, or pass `--parameter {name}=VALUE`");
            report.at(&parameter.span, format!("the parameter `{name}` has no value"), help);
        }
    }
}
