use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "unknown-parameter",
    severity: Severity::Error,
    summary: "A value is given for a parameter that the template lacks.",
    why: "Heat refuses it in the first environment file. In a later one, or once `--parameter` \
        is used, it drops the value without a word. `parameters` reaches only the root \
        template.",
    wrong: "
parameters:
  size: {type: number, default: 1}
outputs:
  size: {value: {get_param: size}}
--- env.yaml
parameters:
  sise: 3
",
    mend: ("sise", "size"),
    check: Check::Deployment(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let declared = &subject.template.parameters;
    for (name, span, _) in
        subject.settings.all_parameters().filter(|(name, ..)| !declared.contains_key(*name))
    {
        let help = match subject.library.parameter_names().any(|known| known == &**name) {
            true => "only a nested template has it: move it to `parameter_defaults`".into(),
            false => subject.template.hints.suggest(name, declared.keys().map(|known| &**known)),
        };
        let title = format!("{} has no parameter `{name}`", subject.template.path());
        report.at(span.as_ref().unwrap_or(&subject.template.root.span), title, help);
    }
}
