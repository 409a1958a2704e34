//! What `get_resource` and `get_attr` give.

use heatgen_hot::{
    Fault, Hints, Kind, Map, Origin, ParameterType, Shape, Symbol, Value, suggestion,
};
use heatgen_yaml::{Diagnostic, Help, nearest};

use super::group::{Members, removed_names};
use crate::{Implementation, Resource, ResourceType, Stack, TemplateFile};

type Found = Result<Value, Diagnostic>;

pub(super) fn id(resource: &Resource) -> Value {
    let nested = resource.nested.as_ref().filter(|_| resource.builtin().is_none());
    let stack_id = nested.and_then(|stack| stack.outputs.get("OS::stack_id"));
    resource.external_id.as_ref().or(stack_id).cloned().unwrap_or_else(|| {
        Value::new(Kind::unknown(Symbol::Id(resource.path.clone()), Shape::Text), Origin::Heat)
    })
}

/// `path` is the attribute's name, then keys and indexes. If empty, it asks for all attributes.
pub(super) fn attribute(resource: &Resource, path: &[Value], hints: &Hints) -> Found {
    let Some((key, rest)) = path.split_first() else {
        let outputs = resource.nested.as_ref().filter(|_| resource.builtin().is_none());
        return Ok(outputs
            .map_or_else(|| unknown(resource, path, Shape::MAP), |s| made(s.outputs.clone())));
    };
    let Some(name) = key.as_text() else { return Ok(unknown(resource, path, Shape::Any)) };
    let read = Read { resource, path, key, name, rest, hints };
    match (&resource.implementation, Members::of(resource)) {
        (Implementation::Template(file), _) => read.output(file),
        (_, Some(members)) => read.of_group(members),
        (Implementation::Builtin(builtin), _) if !builtin.stub => read.of_builtin(builtin),
        _ => Ok(read.unknown(Shape::Any)),
    }
}

fn made(kind: impl Into<Kind>) -> Value {
    Value::new(kind.into(), Origin::Heat)
}

fn unknown(resource: &Resource, path: &[Value], shape: Shape) -> Value {
    made(Kind::unknown(
        Symbol::Attribute { resource: resource.path.clone(), path: path.to_vec() },
        shape,
    ))
}

/// One `get_attr`, whose `path` is `key` (with the text `name`) and then `rest`.
struct Read<'a> {
    resource: &'a Resource,
    path: &'a [Value],
    key: &'a Value,
    name: &'a str,
    rest: &'a [Value],
    hints: &'a Hints,
}

impl Read<'_> {
    fn unknown(&self, shape: Shape) -> Value {
        unknown(self.resource, self.path, shape)
    }

    fn refuse(&self, title: String, help: impl Into<Help>) -> Diagnostic {
        self.key.blame(Fault::UnknownAttribute.titled(title), "").help(help)
    }

    fn of_builtin(&self, builtin: &ResourceType) -> Found {
        // Their attributes include what a script or another template says.
        let is_open =
            builtin.name.contains("Deployment") || builtin.name == "AWS::CloudFormation::Stack";
        if !is_open && !builtin.attributes.contains_key(self.name) {
            let help = suggestion(self.name, builtin.attributes.keys().map(String::as_str));
            return Err(
                self.refuse(format!("{} has no attribute `{}`", builtin.name, self.name), help)
            );
        }
        let echoed = match (builtin.name, self.name) {
            ("OS::Heat::Value", "value") => typed_value(self.resource),
            ("OS::Heat::SoftwareConfig", "config") => self.resource.property("config").cloned(),
            _ => None,
        };
        let whole = || unknown(self.resource, &self.path[..1], builtin.attribute_shape(self.name));
        select(&echoed.unwrap_or_else(whole), self.rest)
    }

    fn output(&self, file: &TemplateFile) -> Found {
        let stack = self.resource.nested.as_ref();
        if let Some(inner) = self.name.strip_prefix("resource.") {
            return stack
                .map_or_else(|| Ok(self.unknown(Shape::Any)), |stack| self.inside(stack, inner));
        }
        if !file.outputs.contains_key(self.name) && self.name != "show" {
            let help = self.hints.suggest(self.name, file.outputs.keys().map(|name| &**name));
            return Err(self.refuse(format!("{} has no output `{}`", file.path(), self.name), help));
        }
        match stack.and_then(|stack| stack.outputs.get(self.name)) {
            Some(output) => select(output, self.rest),
            None => Ok(self.unknown(Shape::Any)),
        }
    }

    /// `inner` is `NAME` or `NAME.ATTRIBUTE`, from `resource.NAME.ATTRIBUTE`.
    fn inside(&self, stack: &Stack, inner: &str) -> Found {
        let (name, first) =
            inner.split_once('.').map_or((inner, None), |(n, first)| (n, Some(first)));
        let path: Vec<_> = first
            .map(|first| self.key.with_kind(first))
            .into_iter()
            .chain(self.rest.iter().cloned())
            .collect();
        let read = |member| {
            if path.is_empty() { Ok(id(member)) } else { attribute(member, &path, self.hints) }
        };
        if let Some(sample) = sample(stack) {
            return read(sample).map(|value| self.unknown(value.shape()));
        }
        let missing = || {
            let help = suggestion(name, stack.resources.keys().map(|known| &**known));
            self.refuse(format!("`{}` holds no resource `{name}`", self.resource.name()), help)
        };
        let member = stack.resources.get(name).ok_or_else(missing)?;
        read(member).map(|value| as_of(name, member, value))
    }

    fn of_group(&self, members: Members) -> Found {
        let Some(stack) = &self.resource.nested else { return Ok(self.unknown(Shape::Any)) };
        if let Some(inner) = self.name.strip_prefix("resource.") {
            return self.inside(stack, inner);
        }
        let at =
            |path| move |member: &Resource| member_attribute(members, member, path, self.hints);
        let is_scaled = members == Members::Scaled;
        match self.name {
            "show" if members != Members::Counted => Ok(self.unknown(Shape::Any)),
            "refs" if sample(stack).is_some() && !self.rest.is_empty() => {
                Ok(self.unknown(Shape::Any))
            }
            "refs" => select(&self.each(stack, Shape::LIST, |member| Ok(id(member)))?, self.rest),
            "refs_map" if members != Members::Chained => {
                self.each(stack, Shape::MAP, |member| Ok(id(member)))
            }
            "removed_rsrc_list" if members == Members::Counted => Ok(made(
                removed_names(self.resource).iter().map(|n| made(n.as_str())).collect::<Vec<_>>(),
            )),
            "current_size" if is_scaled => Ok(self.unknown(Shape::Number)),
            "attributes" | "outputs" | "outputs_list"
                if is_scaled == (self.name != "attributes") =>
            {
                if self.rest.is_empty() {
                    let help =
                        format!("write `[{}, {}, ATTRIBUTE]`", self.resource.name(), self.name);
                    return Err(
                        self.refuse(format!("`{}` needs a member's attribute", self.name), help)
                    );
                }
                let shape = if self.name == "outputs_list" { Shape::LIST } else { Shape::MAP };
                self.each(stack, shape, at(self.rest))
            }
            _ if is_scaled => {
                let known = ["current_size", "outputs", "outputs_list", "refs", "refs_map"];
                Err(self.refuse(
                    format!("a scaling group has no `{}`", self.name),
                    suggestion(self.name, known),
                ))
            }
            _ => self.each(stack, Shape::LIST, at(self.path)),
        }
    }

    /// One value for each member, as a list or as a map by name.
    fn each(&self, stack: &Stack, shape: Shape, read: impl Fn(&Resource) -> Found) -> Found {
        let values = stack.resources.iter().map(|(name, it)| Ok(as_of(name, it, read(it)?)));
        let values = values.collect::<Result<Vec<_>, Diagnostic>>()?;
        Ok(match shape {
            _ if sample(stack).is_some() => self.unknown(shape),
            Shape::List(_) => made(values),
            _ => made(stack.resources.keys().cloned().zip(values).collect::<Map>()),
        })
    }
}

/// Where the first member stands in for the one of that name, its ids must not pass for that one's.
fn as_of(name: &str, member: &Resource, value: Value) -> Value {
    match value.kind() {
        _ if member.name() == name || value.is_known() => value,
        Kind::List(_) | Kind::Map(_) => {
            value.with_kind(value.map_parts(|part| as_of(name, member, part.clone())))
        }
        Kind::Unknown(it) if matches!(it.symbol, Symbol::Id(_)) => {
            deeper(&value, &made(name), Shape::Text)
        }
        _ => value,
    }
}

/// The members of a chain differ, so a path that one of them lacks is no slip.
fn member_attribute(members: Members, member: &Resource, path: &[Value], hints: &Hints) -> Found {
    attribute(member, path, hints).or_else(|fault| {
        let is_path = fault.rule() == Some(Fault::AttributePath.name());
        if is_path && members == Members::Chained { Ok(made(Kind::Null)) } else { Err(fault) }
    })
}

/// The member that stands for all in a group of unknown size.
fn sample(stack: &Stack) -> Option<&Resource> {
    let (_, first) = stack.resources.first().filter(|_| stack.template.is_none())?;
    (!first.condition.is_known()).then_some(first)
}

fn typed_value(resource: &Resource) -> Option<Value> {
    let value = resource.properties.as_map()?.get("value")?;
    let Some(name) = resource.property("type") else { return Some(value.clone()) };
    let typed = ParameterType::named(name.as_text()?)?.convert(value)?;
    // Only the resource itself can convert an unknown.
    (value.is_known() || typed.shape() == value.shape()).then_some(typed)
}

/// Follows keys and indexes. Where Heat would give null without a word, this gives a fault.
fn select(value: &Value, path: &[Value]) -> Found {
    let Some((step, rest)) = path.split_first().filter(|_| !value.is_null()) else {
        return Ok(value.clone());
    };
    let refuse = |title: String, help: Help| {
        Err(step.blame(Fault::AttributePath.titled(title), "Heat gives null here").help(help))
    };
    let no_key = |key, known: Vec<&str>| {
        refuse(format!("this map has no key {step}"), suggestion(key, known))
    };
    let part = match (value.shape(), step.kind()) {
        (_, Kind::Unknown(_) | Kind::Partial(_)) | (Shape::Any, _) => {
            deeper(value, step, Shape::Any)
        }
        (Shape::List(_) | Shape::Text, Kind::Int(index))
            if value.as_list().is_some() || value.is_known() =>
        {
            match value.python_item(*index) {
                Some(item) => item,
                None => {
                    return refuse(format!("there is no item {step}"), "items count from 0".into());
                }
            }
        }
        (Shape::List(item), Kind::Int(_)) => deeper(value, step, *item),
        (Shape::Text, Kind::Int(_)) => deeper(value, step, Shape::Text),
        (Shape::Map(item), Kind::Text(key)) => {
            match value.as_map().map(|map| (map.get(key), map)) {
                Some((Some(entry), _)) => entry.clone(),
                // Templates read optional entries this way, so only a likely slip is an error.
                Some((None, map)) => {
                    let is_slip = nearest(key, map.keys()).is_some_and(|it| !is_read(it, step));
                    let fault = no_key(key, map.keys().collect());
                    return if is_slip { fault } else { fault.map_err(Diagnostic::into_warning) };
                }
                None => deeper(value, step, *item),
            }
        }
        (Shape::Record(fields), Kind::Text(key)) => {
            match fields.iter().find(|(name, _)| *name == &**key) {
                Some((_, shape)) => deeper(value, step, *shape),
                None => return no_key(key, fields.iter().map(|(name, _)| *name).collect()),
            }
        }
        (shape, _) => {
            let help = match shape {
                Shape::List(_) => "choose an item by its number, without quotes",
                Shape::Map(_) | Shape::Record(_) => "choose an entry by its key",
                _ => "end the path before this",
            };
            return refuse(format!("{shape} has no part {step}"), help.into());
        }
    };
    select(&part, rest)
}

/// Whether the file that has `step` names `key` too, and not only to define it.
fn is_read(key: &str, step: &Value) -> bool {
    let text = step.source().map_or("", |it| it.source().text());
    let words = text.split(|it: char| it.is_whitespace() || "[]{},'\"".contains(it));
    words.into_iter().any(|it| it == key)
}

fn deeper(value: &Value, step: &Value, shape: Shape) -> Value {
    let longer = |path: &[Value]| path.iter().chain([step]).cloned().collect();
    let symbol = match value.as_symbol() {
        Some(Symbol::Attribute { resource, path }) => {
            Symbol::Attribute { resource: resource.clone(), path: longer(path) }
        }
        Some(Symbol::Part(parts)) => Symbol::Part(longer(parts)),
        _ => Symbol::Part(longer(std::slice::from_ref(value))),
    };
    value.with_kind(Kind::unknown(symbol, shape))
}
