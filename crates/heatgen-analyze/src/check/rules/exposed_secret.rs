use heatgen_hot::{Origin, ParameterType};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "exposed-secret",
    severity: Severity::Warning,
    summary: "A parameter holds a secret, but is not hidden.",
    why: "`openstack stack show` prints every parameter that is not hidden, also of nested \
        stacks. A parameter counts as secret if its name ends like a password, token or \
        private key, or if a hidden one is passed to it.",
    wrong: "
parameters:
  db_password: {type: string, default: change-me}
resources:
  login:
    type: OS::Heat::Value
    properties: {value: {get_param: db_password}}
",
    mend: ("type: string,", "type: string, hidden: true,"),
    check: Check::Template(check),
};

const ENDINGS: [&str; 8] =
    ["password", "passwd", "passphrase", "secret", "token", "privatekey", "secretkey", "apikey"];
const HELP: &str = "add `hidden: true`";

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for (name, parameter) in &subject.template.parameters {
        let folded = name.to_lowercase().replace(['_', '-'], "");
        let is_secret =
            ENDINGS.iter().any(|ending| folded.ends_with(ending)) || name.ends_with("_pass");
        if is_secret && !parameter.hidden && parameter.data_type == Some(ParameterType::String) {
            report.at(&parameter.span, format!("the parameter `{name}` is not hidden"), HELP);
        }
    }
    for stack in subject.stacks().skip(1) {
        for parameter in stack.template.iter().flat_map(|file| file.parameters.values()) {
            if let Some(value) =
                stack.parameters.get(&parameter.name).filter(|v| v.is_hidden() && !parameter.hidden)
                && let Origin::Parameter { at, .. } = value.origin()
            {
                report.add(
                    format!("the parameter `{}` is not hidden", parameter.name),
                    |finding| {
                        finding
                            .at(&parameter.span, "")
                            .also(at, "it is passed a hidden value")
                            .help(HELP)
                    },
                );
            }
        }
    }
}
