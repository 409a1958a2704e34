use heatgen_hot::{Expr, Function};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "deprecated",
    severity: Severity::Warning,
    summary: "A type, property or attribute is on its way out.",
    why: "Heat still accepts it, but hides it from its manual or says that it will go. Changing \
        a property to its new name does not touch a running resource.",
    wrong: "
resources:
  port:
    type: OS::Neutron::Port
    properties: {network_id: private}
",
    mend: ("network_id", "network"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for resource in subject.resources.iter().map(|judged| judged.resource) {
        if let Some(builtin) =
            resource.builtin().filter(|builtin| builtin.deprecated && !builtin.stub)
        {
            let help = "Heat's guide to resource types names its successor";
            report.add(format!("{} is deprecated", builtin.name), |f| {
                resource.type_name.blame(f, "").help(help)
            });
        }
        if resource.is("OS::Nova::KeyPair")
            && resource.written.as_map().is_some_and(|map| map.get("public_key").is_none())
        {
            report.at(
                &resource.span,
                "Nova no longer generates keys, from Zed on",
                "give `public_key`",
            );
        }
    }
    for given in &subject.properties {
        for (key, span, _) in given.written.as_map().into_iter().flat_map(|map| map.entries()) {
            if let Some((field, span)) =
                given.schema.field(key).filter(|field| field.deprecated).zip(span.as_ref())
            {
                let help = field
                    .renamed_to
                    .as_ref()
                    .map_or("do without it".to_owned(), |new| format!("write `{new}`"));
                report.at(span, format!("the property `{key}` is deprecated"), help);
            }
        }
    }
    for arguments in subject.calls(Function::GetAttr) {
        if let Expr::Literal(path) = arguments
            && let [name, key, ..] = path.items()
            && let Some(builtin) =
                name.as_text().and_then(|name| subject.root.resources.get(name)?.builtin())
            && let Some(text) = key
                .as_text()
                .filter(|key| builtin.attributes.get(*key).is_some_and(|a| a.deprecated))
        {
            report.add(format!("the attribute `{text}` is deprecated"), |f| {
                let help = if text == "first_address" {
                    "read `networks`"
                } else {
                    "read another attribute"
                };
                key.blame(f, "").help(help)
            });
        }
    }
}
