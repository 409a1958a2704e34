//! Heat converts what a nested template is passed to the parameter's type. A flat stack has no such
//! border, so the conversion of an unknown becomes a call.

use heatgen_hot::{Function, Kind, Map, Parameter, ParameterType, Shape, Symbol, Value};
use heatgen_yaml::Diagnostic;

/// A list is joined with commas, and split again.
const TO_LIST: &str = "let(switch(isList($.data) => $.data.select(coalesce($, '')).join(','), \
    true => coalesce($.data, ''))) -> switch($ = '' => [], true => $.split(','))";
const TO_NUMBER: &str = "switch(not isString($.data) => coalesce($.data, 0), \
    $.data.matches('[.eE]') => float($.data), true => int($.data))";
const TO_BOOLEAN: &str = "str($.data).toLower() = 'true'";
const TO_JSON: &str = "coalesce($.data, {})";
/// Attributes that always have a value, as does their first item.
const NEVER_NULL: &str =
    "cidr curl_cli endpoint fixed_ips floating_ip_address mac_address token value vip_address";

pub(super) fn spelt_out(parameter: &Parameter, given: &Value) -> Result<Value, Diagnostic> {
    let refuse = |title: String, help: &str| {
        let fault = given.blame(Diagnostic::error(title), "cannot be bundled");
        Err(fault.also(&parameter.span, "declared here").help(help))
    };
    if given.branches().is_some_and(|branches| branches.len() == 1) {
        let title = format!("whether `{}` is passed is known only at run time", parameter.name);
        return refuse(title, "give the `if` a value for when its condition is false");
    }
    let Some(wanted) = parameter.data_type.filter(|_| !given.is_known()) else {
        return Ok(given.clone());
    };
    // For null, Heat passes the empty value of the type, and not the default.
    let queried = |expression| Ok(given.queried(expression, given.clone(), parameter.shape()));
    match (wanted, given.shape()) {
        (ParameterType::String, Shape::Text) if !may_be_null(given) => Ok(given.clone()),
        (ParameterType::String, _) => {
            let params = given.with_kind(Map::from([("%", given.clone())]));
            let arguments = Map::from([("template", given.with_kind("%")), ("params", params)]);
            let (function, arguments) = (Function::StrReplace, given.with_kind(arguments));
            Ok(given.with_kind(Kind::unknown(Symbol::Call { function, arguments }, Shape::Text)))
        }
        (ParameterType::CommaDelimitedList, Shape::List(Shape::Record(_))) => refuse(
            format!("Heat turns these maps into text on their way into `{}`", parameter.name),
            "give the parameter the type `json`",
        ),
        (ParameterType::CommaDelimitedList, Shape::Any | Shape::Text) => queried(TO_LIST),
        (ParameterType::CommaDelimitedList, _) if may_have_comma(given) || may_be_null(given) => {
            queried(TO_LIST)
        }
        (ParameterType::Number | ParameterType::Boolean | ParameterType::Json, Shape::Text) => {
            refuse(
                format!("text that is known only at run time must become {} here", wanted.wanted()),
                "declare the same type in both templates, or give it a value",
            )
        }
        _ if !may_be_null(given) => Ok(given.clone()),
        (ParameterType::Number, _) => queried(TO_NUMBER),
        (ParameterType::Boolean, _) => queried(TO_BOOLEAN),
        _ => queried(TO_JSON),
    }
}

/// What a member gets of its group, which drops a null. A default crosses no border.
pub(super) fn or_default(given: &Value, converted: Value, default: Value) -> Value {
    if default.as_text() == Some("") {
        return converted;
    }
    let (shape, all) =
        (converted.shape(), given.with_kind(vec![given.clone(), default, converted]));
    given.queried("switch($.data[0] = null => $.data[1], true => $.data[2])", all, shape)
}

pub(super) fn may_be_null(value: &Value) -> bool {
    match value.as_symbol() {
        Some(Symbol::Attribute { path, .. }) => {
            let is_first = path.iter().all(|it| it.as_int().is_none_or(|index| index == 0));
            let name = path.first().and_then(Value::as_text).unwrap_or_default();
            !is_first || !NEVER_NULL.split(' ').any(|it| it == name)
        }
        None | Some(Symbol::Parameter { .. }) => false,
        _ => value.shape() == Shape::Any,
    }
}

/// Ids and addresses have none, but what a user types or a function makes may.
fn may_have_comma(item: &Value) -> bool {
    let is_plain = |key: &str| ["address", "_id", "_ip", "cidr"].iter().any(|it| key.ends_with(it));
    match (item.as_list(), item.as_symbol()) {
        (Some(items), _) => items.iter().any(may_have_comma),
        (_, None) => item.mentions(","),
        (_, Some(Symbol::Id(_))) => false,
        (_, Some(Symbol::Attribute { path, .. })) => {
            !path.last().and_then(Value::as_text).is_some_and(is_plain)
        }
        (_, Some(Symbol::Parameter { name, .. })) => !name.starts_with("OS::"),
        _ => true,
    }
}
