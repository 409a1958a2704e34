use std::collections::BTreeSet;

use heatgen_yaml::{Help, nearest};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "misspelt-default",
    severity: Severity::Warning,
    summary: "A name under `parameter_defaults` is nearly that of a parameter.",
    why: "Heat ignores a default that no template declares, so that one file can serve many \
        trees. That hides a slip.",
    wrong: "
parameters:
  flavor: {type: string, default: m1.small}
outputs:
  flavor: {value: {get_param: flavor}}
--- env.yaml
parameter_defaults:
  flavour: m1.large
",
    mend: ("flavour", "flavor"),
    check: Check::Deployment(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let defaults = &subject.settings.defaults;
    if defaults.is_empty() {
        return;
    }
    let declared: BTreeSet<_> = subject.library.parameter_names().collect();
    for name in defaults.keys().filter(|name| !declared.contains(name)) {
        if let Some((near, span)) =
            nearest(name, declared.iter().copied()).zip(defaults.key_span(name))
        {
            report.at(
                span,
                format!("no template has a parameter `{name}`"),
                Help::did_you_mean(name, near),
            );
        }
    }
}
