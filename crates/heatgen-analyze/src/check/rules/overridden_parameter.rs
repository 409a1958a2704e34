use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "overridden-parameter",
    severity: Severity::Warning,
    summary: "A `--parameter` loses to an environment file.",
    why: "Heat merges the files over the request's parameters, so the value on the command line \
        is dropped without a word.",
    wrong: "
parameters:
  size: {type: number}
outputs:
  size: {value: {get_param: size}}
--- env.yaml
parameters:
  size: 3
--- --parameter
size=5
",
    mend: ("parameters:\n  size: 3", "parameter_defaults:\n  size: 3"),
    check: Check::Deployment(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for name in subject.settings.command_line.keys() {
        let mut files =
            subject.settings.environments.iter().map(|environment| &environment.parameters);
        let winner =
            files.rfind(|parameters| parameters.get(name).is_some_and(|value| !value.is_null()));
        if let Some(value) = winner.and_then(|parameters| parameters.get(name)) {
            let is_hidden =
                subject.template.parameters.get(name).is_some_and(|parameter| parameter.hidden);
            report.add(format!("`--parameter {name}` has no effect"), |finding| {
                let finding = value.clone().hidden_if(is_hidden).blame(finding, "this value wins");
                finding.help("set it in a later environment file instead")
            });
        }
    }
}
