use std::collections::BTreeSet;

use heatgen_hot::Function;

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "unused-parameter",
    severity: Severity::Warning,
    summary: "A template never reads one of its parameters.",
    why: "Whoever sets it expects an effect. Not reported while the template has errors, one of \
        which may be the misspelt use.",
    wrong: "
parameters:
  name: {type: string, default: lab}
resources:
  net: {type: OS::Neutron::Net}
",
    mend: ("::Net}", "::Net, properties: {name: {get_param: name}}}"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    report.needs_a_sound_template = true;
    let calls = subject.calls(Function::GetParam).chain(subject.calls(Function::Ref));
    // A computed name could be that of any parameter.
    let read: Option<BTreeSet<_>> = calls.map(|call| call.leading_name()?.as_text()).collect();
    for (name, parameter) in &subject.template.parameters {
        if read.as_ref().is_some_and(|read| !read.contains(&**name)) {
            report.at(
                &parameter.span,
                format!("the parameter `{name}` is never used"),
                "use it, or remove it",
            );
        }
    }
}
