//! Reads the declarations of parameters.

use std::collections::BTreeSet;

use heatgen_yaml::{Entry, Node};

use super::{Template, constraints};
use crate::parameter::KEY_TAG;
use crate::structure::Outline;
use crate::{Fault, Parameter, ParameterType, Value, Version, suggestion};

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
    let tags = body.get("tags").map(|tags| outline.list(tags, "`tags`"));
    let key = tags.into_iter().flatten().find_map(|tag| tag.text()?.strip_prefix(KEY_TAG));
    let data_type = body.get("type").and_then(|node| data_type(node, outline)).filter(|_| is_clean);
    let given = |key| body.get(key).filter(|node| !node.is_null());
    let flag =
        |key| given(key).is_some_and(|node| Value::from_node(node).is_truthy() == Some(true));
    let items = given("constraints").map(|node| outline.list(node, "`constraints`"));
    Parameter {
        name: entry.json_key(),
        span: entry.key.span.clone(),
        data_type,
        default: given("default").map(Value::from_node),
        constraints: items
            .into_iter()
            .flatten()
            .filter_map(|item| constraints::read(item, data_type?, version, outline))
            .collect(),
        hidden: flag("hidden"),
        immutable: flag("immutable"),
        key: key.map(str::to_owned),
    }
}

fn data_type(node: &Node, outline: &mut Outline<'_>) -> Option<ParameterType> {
    let text = node.text().unwrap_or_default();
    let found = ParameterType::named(text);
    if found.is_none() {
        let help = suggestion(text, ParameterType::ALL.map(ParameterType::name));
        outline.refuse(node, format!("there is no parameter type `{text}`"), help);
    }
    found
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
                let help =
                    template.hints.suggest(name, template.parameters.keys().map(|known| &**known));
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
