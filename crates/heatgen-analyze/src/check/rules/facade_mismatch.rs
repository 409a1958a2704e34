use heatgen_hot::quoted;

use super::{Check, Report, Rule, Severity, Subject};
use crate::{Implementation, PropertyType, ResourceType, TemplateFile};

pub(super) const RULE: Rule = Rule {
    name: "facade-mismatch",
    severity: Severity::Error,
    summary: "A template replaces a built-in type without its interface.",
    why: "When the registry maps a built-in type to a template, that template must take every \
        required property, require no other, and have an output for every attribute.",
    wrong: "
resources:
  name: {type: OS::Heat::RandomString}
--- fixed.yaml
outputs:
  text: {value: abc}
--- env.yaml
resource_registry:
  OS::Heat::RandomString: fixed.yaml
",
    mend: ("  text:", "  value:"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for resource in subject.resources.iter().map(|judged| judged.resource) {
        let facade = resource.type_name.as_text().and_then(ResourceType::named);
        if let (Some(facade), Implementation::Template(file)) = (facade, &resource.implementation)
            && let Some(help) = mismatch(subject, facade, file)
        {
            report.at(
                &file.root.span,
                format!("this template cannot stand in for {}", facade.name),
                help,
            );
        }
    }
}

fn mismatch(subject: &Subject<'_>, facade: &ResourceType, file: &TemplateFile) -> Option<String> {
    let (wanted, offered) =
        (facade.properties.as_ref()?.fields.as_ref()?, file.schema.fields.as_ref()?);
    let as_parameter = |data_type| {
        if data_type == PropertyType::Integer { PropertyType::Number } else { data_type }
    };
    let unfit = wanted.iter().filter(|(name, property)| match offered.get(*name) {
        Some(parameter) => parameter.data_type != as_parameter(property.data_type),
        None => property.required,
    });
    let extra = offered.iter().filter(|(name, parameter)| {
        parameter.required
            && !wanted.contains_key(*name)
            && subject.settings.defaults.get(name).is_none()
    });
    let absent = facade
        .attributes
        .keys()
        .filter(|name| *name != "show" && !file.outputs.contains_key(name.as_str()));
    let steps = [
        ("declare, with the types of the properties,", quoted(unfit.map(|(name, _)| name))),
        ("give a default to", quoted(extra.map(|(name, _)| name))),
        ("add an output for", quoted(absent)),
    ];
    steps
        .into_iter()
        .find(|(_, names)| !names.is_empty())
        .map(|(step, names)| format!("{step} {names}"))
}
