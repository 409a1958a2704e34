use heatgen_hot::{Expr, Function, Map};

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::words::is_word;

pub(super) const RULE: Rule = Rule {
    name: "index-in-function",
    severity: Severity::Error,
    summary: "`%index%`, or a placeholder of `repeat`, is used in the path of `get_param`.",
    why: "A group or a `repeat` replaces it only after functions are resolved, so the lookup finds \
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
        let help = "pass the index to a nested template, and look it up there";
        check_path(arguments, "%index%", help, report);
    }
    for arguments in subject.calls(Function::Repeat) {
        let (Some(loops), Some(template)) =
            (arguments.entry("for_each"), arguments.entry("template"))
        else {
            continue;
        };
        let placeholders = match loops {
            Expr::Literal(loops) => loops.as_map(),
            Expr::Map(_, keys, _) => Some(keys),
            _ => None,
        };
        // A plain word may well be a key of the parameter too.
        for mark in
            placeholders.into_iter().flat_map(Map::keys).filter(|it| !it.chars().all(is_word))
        {
            template.walk(&mut |expr| {
                if let Expr::Call(_, Function::GetParam, path) = expr {
                    check_path(
                        path,
                        mark,
                        "loop over the values, or pick them with `yaql`",
                        report,
                    );
                }
            });
        }
    }
}

fn check_path(path: &Expr, mark: &str, help: &str, report: &mut Report<'_>) {
    let Expr::Literal(path) = path else { return };
    if let Some(step) = path.items().iter().find(|step| step.mentions(mark)) {
        report.add(format!("`get_param` runs before `{mark}` is replaced"), |finding| {
            step.blame(finding, "the result is empty").help(help)
        });
    }
}
