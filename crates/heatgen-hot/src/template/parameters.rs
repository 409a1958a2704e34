//! Reads the declarations of parameters.

use std::collections::BTreeSet;

use heatgen_yaml::{Entry, Node};

use super::Template;
use crate::structure::Outline;
use crate::value::key_of;
use crate::{
    Bounds, Constraint, Fault, Parameter, ParameterType, Pattern, Value, Version, suggestion,
};

const KEYS: [&str; 9] = [
    "type",
    "description",
    "default",
    "constraints",
    "hidden",
    "label",
    "immutable",
    "schema",
    "tags",
];
/// Of several in one item, Heat heeds only the first in this order.
const CONSTRAINT_KEYS: [&str; 7] = [
    "modulo",
    "range",
    "length",
    "allowed_values",
    "allowed_pattern",
    "custom_constraint",
    "description",
];

pub(super) fn read(entry: &Entry, version: Version, outline: &mut Outline<'_>) -> Parameter {
    let body = &entry.value;
    let keys = if version >= Version::Queens { &KEYS[..] } else { &KEYS[..KEYS.len() - 1] };
    let entries = outline.map(body, "a parameter");
    let is_clean = outline.keys(entries, keys, "a parameter") && body.as_map().is_some();
    if is_clean && body.get("type").is_none() {
        outline.refuse(
            &entry.key,
            format!("`{}` has no `type`", entry.name()),
            "add `type: string`",
        );
    }
    if let Some(tags) = body.get("tags") {
        outline.list(tags, "`tags`");
    }
    let data_type = body.get("type").and_then(|node| data_type(node, outline)).filter(|_| is_clean);
    let given = |key| body.get(key).filter(|node| !node.is_null());
    let flag =
        |key| given(key).is_some_and(|node| Value::from_node(node).is_truthy() == Some(true));
    let items = given("constraints").map(|node| outline.list(node, "`constraints`"));
    let constraints = items.into_iter().flatten();
    let parameter = Parameter {
        name: key_of(entry),
        span: entry.key.span.clone(),
        data_type,
        default: given("default").map(Value::from_node),
        constraints: constraints
            .filter_map(|c| constraint(c, data_type?, version, outline))
            .collect(),
        hidden: flag("hidden"),
        immutable: flag("immutable"),
    };
    check_default(&parameter, outline);
    parameter
}

fn data_type(node: &Node, outline: &mut Outline<'_>) -> Option<ParameterType> {
    let text = node.text().unwrap_or_default();
    let found = ParameterType::NAMES.iter().find(|(name, _)| *name == text);
    if found.is_none() {
        let help = suggestion(text, ParameterType::NAMES.map(|(name, _)| name));
        outline.refuse(node, format!("there is no parameter type `{text}`"), help);
    }
    found.map(|&(_, data_type)| data_type)
}

/// Heat holds a default to the constraints even when it is overridden, custom ones aside.
fn check_default(parameter: &Parameter, outline: &mut Outline<'_>) {
    let Some(default) = &parameter.default else { return };
    let built_in = || parameter.constraints.iter().filter(|c| !matches!(c, Constraint::Custom(_)));
    if built_in().next().is_some() || parameter.data_type == Some(ParameterType::CommaDelimitedList)
    {
        let checked =
            parameter.convert(default).and_then(|v| parameter.check_against(built_in(), &v));
        outline.faults.extend(checked.err());
    }
}

fn constraint(
    item: &Node,
    data_type: ParameterType,
    version: Version,
    outline: &mut Outline<'_>,
) -> Option<Constraint> {
    use ParameterType::{CommaDelimitedList, Json, Number, String};
    let entries = outline.map(item, "a constraint");
    if !outline.keys(entries, &CONSTRAINT_KEYS, "a constraint") || item.as_map().is_none() {
        return None;
    }
    let kinds = &CONSTRAINT_KEYS[usize::from(version < Version::Ocata)..CONSTRAINT_KEYS.len() - 1];
    let Some(entry) = kinds.iter().find_map(|kind| item.entry(kind)) else {
        outline.refuse(
            item,
            "this constrains nothing",
            format!("give one of {}", crate::quoted(kinds)),
        );
        return None;
    };
    let (name, body) = (entry.name(), &entry.value);
    let applies = match name {
        "range" | "modulo" => data_type == Number,
        "length" => matches!(data_type, String | CommaDelimitedList | Json),
        "allowed_pattern" => data_type == String,
        _ => data_type != Json,
    };
    if !applies {
        let title = format!("`{name}` does not apply to a parameter of this type");
        outline.refuse(&entry.key, title, "change the type, or remove the constraint");
        return None;
    }
    match name {
        "range" => bounds(body, outline).map(Constraint::Range),
        "length" => bounds(body, outline).map(Constraint::Length),
        "modulo" => modulo(body, outline),
        "allowed_values" => {
            let allowed = outline.list(body, "`allowed_values`").iter().map(Value::from_node);
            let typed = |value: Value| match data_type {
                CommaDelimitedList => value,
                _ => data_type.convert(&value).unwrap_or(value),
            };
            body.as_list().map(|_| Constraint::AllowedValues(allowed.map(typed).collect()))
        }
        "allowed_pattern" => {
            let pattern = Pattern::new(outline.text(body, "`allowed_pattern`")?);
            if pattern.is_malformed() {
                outline.refuse(body, "this is not a regular expression", "check its brackets");
            }
            Some(Constraint::AllowedPattern(pattern))
        }
        _ => Some(Constraint::Custom(outline.text(body, "`custom_constraint`")?.into())),
    }
}

/// The numbers under two keys, or `None` after a fault.
fn numbers(body: &Node, keys: [&str; 2], outline: &mut Outline<'_>) -> Option<[Option<f64>; 2]> {
    let before = outline.faults.len();
    let entries = outline.map(body, "the body of this constraint");
    outline.keys(entries, &keys, "this constraint");
    let numbers = keys.map(|key| {
        let node = body.get(key).filter(|node| !node.is_null())?;
        let number = Value::from_node(node).python_number().and_then(|number| number.as_number());
        if number.is_none() {
            outline.refuse(node, format!("`{key}` must be a number"), "write it in digits");
        }
        number
    });
    (outline.faults.len() == before).then_some(numbers)
}

fn bounds(body: &Node, outline: &mut Outline<'_>) -> Option<Bounds> {
    let [min, max] = numbers(body, ["min", "max"], outline)?;
    if min.is_none() && max.is_none() {
        outline.refuse(body, "this constraint has no bound", "give `min`, `max` or both");
    }
    Some(Bounds { min, max })
}

fn modulo(body: &Node, outline: &mut Outline<'_>) -> Option<Constraint> {
    if let [Some(step), Some(offset)] = numbers(body, ["step", "offset"], outline)?
        && step.fract() == 0.0
        && offset.fract() == 0.0
        && offset.abs() < step.abs()
        && step * offset >= 0.0
    {
        return Some(Constraint::Modulo { step, offset });
    }
    let help = "give a whole `step`, and a smaller whole `offset` of the same sign";
    outline.refuse(body, "this `modulo` cannot be met", help);
    None
}

pub(super) fn check_groups(template: &Template, outline: &mut Outline<'_>) {
    let is_given = |node: &&Node| Value::from_node(node).is_truthy() == Some(true);
    let Some(groups) = template.root.get("parameter_groups").filter(is_given) else { return };
    let mut grouped = BTreeSet::new();
    for group in outline.list(groups, "`parameter_groups`") {
        let Some(members) = group.get("parameters") else {
            outline.refuse(group, "this group has no `parameters`", "list its parameters");
            continue;
        };
        for member in outline.list(members, "`parameters`") {
            let name = member.text().unwrap_or_default();
            if !template.parameters.contains_key(name) && !name.starts_with("OS::") {
                let title = format!("the parameter `{name}` is not declared");
                let help = suggestion(name, template.parameters.keys().map(|known| &**known));
                outline.faults.push(Fault::UndeclaredParameter.at(&member.span, title).help(help));
            } else if !grouped.insert(name) {
                outline.refuse(
                    member,
                    format!("`{name}` is grouped twice"),
                    "keep it in one group",
                );
            }
        }
    }
}
