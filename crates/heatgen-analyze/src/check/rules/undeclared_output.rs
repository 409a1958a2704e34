use heatgen_hot::{Expr, Function, Value, suggestion};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "undeclared-output",
    severity: Severity::Warning,
    summary: "`get_attr` reads an output that a deployment's config does not declare.",
    why: "Heat fails on it once the deployment exists, unless the server sends that key all the same.",
    wrong: "
resources:
  script:
    type: OS::Heat::SoftwareConfig
    properties: {group: script, config: '#!/bin/sh', outputs: [{name: token}]}
  run:
    type: OS::Heat::SoftwareDeployment
    properties: {config: {get_resource: script}, server: web}
outputs:
  token: {value: {get_attr: [run, tokn]}}
",
    mend: ("tokn", "token"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for arguments in subject.calls(Function::GetAttr) {
        let Expr::Literal(path) = arguments else { continue };
        let [name, key, ..] = path.items() else { continue };
        if let Some(((known, text), span)) =
            outputs(subject, name).zip(key.as_text()).zip(key.span())
            && !known.contains(&text)
            && !text.starts_with("resource.")
        {
            let title = format!("the config of {name} declares no output `{text}`");
            report.at(span, title, suggestion(text, known));
        }
    }
}

/// With the attributes that every deployment has.
fn outputs<'a>(subject: &Subject<'a>, name: &Value) -> Option<Vec<&'a str>> {
    let deployment = subject.root.resources.get(name.as_text()?)?;
    let builtin = deployment.builtin().filter(|it| it.name.ends_with("Deployment"))?;
    let config = subject
        .target(deployment.property("config")?)
        .filter(|it| it.builtin().is_some_and(|it| !it.stub))?;
    let declared = config.property("outputs").map_or(Some(&[][..]), Value::as_list)?;
    let declared = declared.iter().map(|it| it.get("name")?.as_text());
    declared.chain(builtin.attributes.keys().map(|it| Some(it.as_str()))).collect()
}
