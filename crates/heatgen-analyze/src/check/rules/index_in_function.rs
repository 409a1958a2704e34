use heatgen_hot::{Expr, Function};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "index-in-function",
    severity: Severity::Error,
    summary: "`%index%` is used in the path of `get_param`.",
    why: "A group replaces `%index%` only after functions are resolved, so the lookup finds \
        nothing and gives `''`. Pass the index to a nested template, and look it up there.",
    wrong: "
parameters:
  names: {type: json, default: [a]}
resources:
  nets:
    type: OS::Heat::ResourceGroup
    properties:
      resource_def:
        type: OS::Neutron::Net
        properties:
          name: {get_param: [names, '%index%']}
",
    mend: (
        "{get_param: [names, '%index%']}",
        "{list_join: ['-', [{get_param: [names, 0]}, '%index%']]}",
    ),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for arguments in subject.calls(Function::GetParam) {
        let Expr::Literal(path) = arguments else { continue };
        if let Some(step) = path.items().iter().find(|step| step.mentions("%index%")) {
            let help = "pass the index to a nested template, and look it up there";
            report.add("`get_param` runs before `%index%` is replaced", |finding| {
                step.blame(finding, "the result is empty").help(help)
            });
        }
    }
}
