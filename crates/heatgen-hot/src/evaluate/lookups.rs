//! The functions that read parameters and resources.

use std::sync::Arc;

use heatgen_yaml::Span;

use super::{Evaluator, Reads, Surroundings};
use crate::functions::{Call, Outcome, Stop};
use crate::{Fault, Function, Kind, Origin, ResourcePath, Shape, Symbol, Value, Version};

const PSEUDO_PARAMETERS: [&str; 3] = ["OS::stack_id", "OS::stack_name", "OS::project_id"];
/// What `get_param` does with a value and a path, given as one list. Unlike `get_attr`, it gives
/// empty text where the path leads nowhere.
const FOLLOW_PATH: &str = "$.data.aggregate(switch(isDict($1) => $1.get($2, ''), \
    not ((isList($1) or isString($1)) and str($2).matches('^-?[0-9]+$') and int($2) < len($1) \
    and int($2) >= -len($1)) => '', isList($1) => $1[int($2)], true => $1.substring(int($2), 1)))";

impl Evaluator<'_> {
    pub(super) fn parameter(&mut self, span: &Span, call: &Call<'_>) -> Outcome<Value> {
        let (name, path) = match call.arguments.as_list() {
            Some([name, path @ ..]) => (name, path),
            _ => (call.arguments, &[][..]),
        };
        let text = call.text(name)?;
        let name: Arc<str> =
            if let Kind::Text(text) = name.kind() { text.clone() } else { text.into() };
        let found = self.parameters.get_full(text);
        self.reads.add(found.map_or(Reads::SURROUNDINGS, |(index, _)| Reads::parameter(index)));
        let whole = match found {
            Some((_, value)) => value.clone(),
            None if PSEUDO_PARAMETERS.contains(&text) => {
                let per_stack = text != "OS::project_id";
                let stack = if per_stack { self.stack.clone() } else { ResourcePath::default() };
                let symbol = Symbol::Parameter { stack, name: name.clone() };
                Value::new(Kind::unknown(symbol, Shape::Text), Origin::Heat)
            }
            None => {
                let title = format!("the parameter `{text}` is not declared");
                let pseudo = PSEUDO_PARAMETERS.into_iter().filter(|_| text.starts_with("OS::"));
                let help = self.hints.suggest(text, self.parameters.keys().chain(pseudo));
                return Err(Stop::Fault(Fault::UndeclaredParameter.at(span, title).help(help)));
            }
        };
        let Some(given) = parameter_part(&whole, path) else {
            // The path made this text, so a fault of it is not the parameter's.
            let read = whole.with_origin(Origin::Parameter {
                at: span.clone(),
                name,
                given: whole.clone(),
            });
            let arguments = call.arguments.with_kind([&[read], path].concat());
            return Ok(Value::new(
                "".into(),
                Origin::Call { at: span.clone(), function: call.function, arguments },
            ));
        };
        let given = match given.as_symbol() {
            Some(Symbol::Part(parts))
                if self.keeps_calls && !path.is_empty() && !is_given(&parts[0]) =>
            {
                given.queried(FOLLOW_PATH, given.with_kind(parts.clone()), Shape::Any)
            }
            _ => given,
        };
        Ok(given.with_origin(Origin::Parameter { at: span.clone(), name, given: given.clone() }))
    }

    pub(super) fn resource(
        &self,
        span: &Span,
        call: &Call<'_>,
        outside: &dyn Surroundings,
    ) -> Outcome<Value> {
        let (name, path) = match call.function {
            Function::GetAttr => match call.list(call.arguments)? {
                [name, path @ ..] if !path.is_empty() || call.version >= Version::Liberty => {
                    (name, Some(path))
                }
                _ => return Err(call.refuse(call.arguments, "needs a resource and an attribute")),
            },
            _ => (call.arguments, None),
        };
        let text = call.text(name)?;
        let Some((key, _)) = self.template.resources.get_key_value(text) else {
            return Err(Stop::Fault(self.template.no_such_resource(name, self.hints)));
        };
        if let Some([attribute, ..]) = path {
            call.expect(attribute, &[Shape::Text])?;
        }
        let given = path.map_or_else(|| outside.id(name), |path| outside.attribute(name, path));
        let given = given.map_err(Stop::Fault)?;
        let (at, name) = (span.clone(), key.clone());
        Ok(given.with_origin(Origin::Resource { at, name, given: given.clone() }))
    }
}

/// Whether a flat stack has it as a parameter, or a part of one, to look into.
fn is_given(value: &Value) -> bool {
    match value.as_symbol() {
        Some(Symbol::Part(parts)) => is_given(&parts[0]),
        symbol => matches!(symbol, Some(Symbol::Parameter { .. })),
    }
}

/// The part of a parameter at `path`, or `None` if the path leads nowhere.
fn parameter_part(value: &Value, path: &[Value]) -> Option<Value> {
    let Some((step, rest)) = path.split_first() else { return Some(value.clone()) };
    let part = match value.kind() {
        _ if matches!(step.kind(), Kind::Float(_)) => return None,
        Kind::Map(map) if step.is_known() => map.get(step.as_text()?)?.clone(),
        Kind::List(_) | Kind::Text(_) if step.is_known() => {
            value.python_item(step.python_int()?)?
        }
        Kind::Null | Kind::Bool(_) | Kind::Int(_) | Kind::Float(_) => return None,
        _ => {
            let parts = [value].into_iter().chain(path).cloned().collect();
            return Some(value.with_kind(Kind::unknown(Symbol::Part(parts), Shape::Any)));
        }
    };
    parameter_part(&part, rest)
}

pub(super) fn facade(call: &Call<'_>, outside: &dyn Surroundings) -> Outcome<Value> {
    let part = match (call.function == Function::ResourceFacade, call.text(call.arguments)?) {
        (true, part @ ("metadata" | "deletion_policy" | "update_policy")) => part,
        (false, "Metadata") => "metadata",
        (false, "DeletionPolicy") => "deletion_policy",
        (false, "UpdatePolicy") => "update_policy",
        _ => return Err(call.refuse(call.arguments, format!("has no {}", call.arguments))),
    };
    outside.facade(part).ok_or(Stop::Unknown)
}
