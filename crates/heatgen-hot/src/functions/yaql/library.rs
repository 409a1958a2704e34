//! The operators, functions and methods that need only their arguments' values. `None` is unknown.

use super::evaluate::{MOST_ITEMS, Operand};
use crate::{Kind, Value};

pub(super) fn function(name: &str, arguments: &[Operand]) -> Option<Operand> {
    let first = &arguments.first()?.value;
    let lazy = |items: Vec<Value>| Some(Operand { value: first.with_kind(items), is_lazy: true });
    let range = |from: i64, to: i64| {
        lazy((from..to).take(MOST_ITEMS + 1).map(|it| first.with_kind(Kind::Int(it))).collect())
    };
    let kinds = Vec::from_iter(arguments.iter().map(|it| it.value.kind()));
    let is_plain = arguments.iter().all(|it| !it.is_lazy && it.value.as_symbol().is_none());
    let kind = match (name, &kinds[..]) {
        ("len", [_]) => return method(name, &arguments[0], &[]),
        ("int", [Kind::Int(_) | Kind::Text(_)]) => Kind::Int(first.python_int()?),
        ("str", [_]) => spelt(first)?.as_str().into(),
        ("isString", [kind]) if is_plain => {
            Kind::Bool(matches!(kind, Kind::Text(_) | Kind::Partial(_)))
        }
        ("isList", [kind]) if is_plain => Kind::Bool(matches!(kind, Kind::List(_))),
        ("isDict", [kind]) if is_plain => Kind::Bool(matches!(kind, Kind::Map(_))),
        ("range", [Kind::Int(to)]) => return range(0, *to),
        ("range", [Kind::Int(from), Kind::Int(to)]) => return range(*from, *to),
        ("+", [Kind::List(left), Kind::List(right)]) => return lazy([&**left, &**right].concat()),
        ("+" | "concat", [Kind::Text(left), Kind::Text(right)]) => {
            format!("{left}{right}").as_str().into()
        }
        ("=" | "!=", [_, _]) => Kind::Bool(are_equal(first, &arguments[1].value)? == (name == "=")),
        ("in", [Kind::Text(part), Kind::Text(whole)]) => Kind::Bool(whole.contains(&**part)),
        ("in", [_, Kind::List(items)]) => Kind::Bool(position(items, first)? >= 0),
        (_, [Kind::Int(left), Kind::Int(right)]) => arithmetic(name, *left, *right)?,
        _ => return None,
    };
    Some(first.with_kind(kind).into())
}

/// Python rounds down, where Rust cuts off. They agree for a positive divisor.
fn arithmetic(operator: &str, left: i64, right: i64) -> Option<Kind> {
    Some(match operator {
        "+" => Kind::Int(left.checked_add(right)?),
        "-" => Kind::Int(left.checked_sub(right)?),
        "*" => Kind::Int(left.checked_mul(right)?),
        "/" if right > 0 => Kind::Int(left.div_euclid(right)),
        "mod" if right > 0 => Kind::Int(left.rem_euclid(right)),
        "max" => Kind::Int(left.max(right)),
        "min" => Kind::Int(left.min(right)),
        "<" => Kind::Bool(left < right),
        "<=" => Kind::Bool(left <= right),
        ">" => Kind::Bool(left > right),
        ">=" => Kind::Bool(left >= right),
        _ => return None,
    })
}

pub(super) fn method(name: &str, receiver: &Operand, arguments: &[Value]) -> Option<Operand> {
    let value = &receiver.value;
    match (value.kind(), name, arguments) {
        (Kind::Text(text), ..) => Some(value.with_kind(of_text(value, text, name, arguments)?)),
        (Kind::List(items), ..) => return of_list(value, items, name, arguments),
        (Kind::Map(map), "len", []) => Some(value.with_kind(count(map.len())?)),
        (Kind::Map(map), "containsKey", [key]) => {
            Some(value.with_kind(Kind::Bool(map.get(key.as_text()?).is_some())))
        }
        (Kind::Map(map), "get", [key, default @ ..]) if default.len() < 2 => {
            let found = map.get(key.as_text()?).or(default.first()).cloned();
            found.or_else(|| Some(value.with_kind(Kind::Null)))
        }
        _ => None,
    }
    .map(Into::into)
}

fn of_text(value: &Value, text: &str, name: &str, arguments: &[Value]) -> Option<Kind> {
    if let ("join", [list]) = (name, arguments) {
        return joined(list.as_list()?, text);
    }
    let arguments = arguments.iter().map(Value::as_text).collect::<Option<Vec<_>>>()?;
    Some(match (name, &arguments[..]) {
        ("len", []) => count(text.chars().count())?,
        ("toUpper", []) if text.is_ascii() => text.to_uppercase().as_str().into(),
        ("toLower", []) if text.is_ascii() => text.to_lowercase().as_str().into(),
        ("trim", []) => text.trim().into(),
        ("startsWith", [start]) => Kind::Bool(text.starts_with(start)),
        ("endsWith", [end]) => Kind::Bool(text.ends_with(end)),
        ("replace", [old, new]) => text.replace(old, new).as_str().into(),
        ("split", [mark]) if !mark.is_empty() => {
            Vec::from_iter(text.split(mark).map(|it| value.with_kind(it))).into()
        }
        _ => return None,
    })
}

fn of_list(list: &Value, items: &[Value], name: &str, arguments: &[Value]) -> Option<Operand> {
    let lazy = |items: &[Value]| Operand { value: list.with_kind(items.to_vec()), is_lazy: true };
    let cut =
        |at: &Value| Some(items.split_at(usize::try_from(at.as_int()?).ok()?.min(items.len())));
    let kind = match (name, arguments) {
        ("first", [] | [_]) => return items.first().or(arguments.first()).cloned().map(Into::into),
        ("last", [] | [_]) => return items.last().or(arguments.first()).cloned().map(Into::into),
        ("take" | "limit", [number]) => return Some(lazy(cut(number)?.0)),
        ("skip", [number]) => return Some(lazy(cut(number)?.1)),
        ("distinct", []) => {
            let mut kept = Vec::new();
            for item in items {
                are_equal(item, item)?;
                kept.extend((position(&kept, item)? < 0).then(|| item.clone()));
            }
            return Some(lazy(&kept));
        }
        ("len" | "count", []) => count(items.len())?,
        ("toList", []) => list.kind().clone(),
        ("join", [mark]) => joined(items, mark.as_text()?)?,
        ("contains", [item]) => Kind::Bool(position(items, item)? >= 0),
        ("indexOf", [item]) => Kind::Int(position(items, item)?),
        ("sum", []) if !items.is_empty() => {
            Kind::Int(items.iter().try_fold(0_i64, |sum, it| sum.checked_add(it.as_int()?))?)
        }
        _ => return None,
    };
    Some(list.with_kind(kind).into())
}

fn count(number: usize) -> Option<Kind> {
    number.try_into().ok().map(Kind::Int)
}

fn joined(items: &[Value], mark: &str) -> Option<Kind> {
    Some(items.iter().map(spelt).collect::<Option<Vec<_>>>()?.join(mark).as_str().into())
}

fn spelt(value: &Value) -> Option<String> {
    match value.kind() {
        Kind::Text(text) => Some(text.to_string()),
        Kind::Null | Kind::Bool(_) | Kind::Int(_) => Some(value.to_json().to_string()),
        _ => None,
    }
}

/// Two lists may differ in their Python type alone, which nothing here tracks.
fn are_equal(left: &Value, right: &Value) -> Option<bool> {
    let is_scalar = |it: &Value| it.is_known() && it.as_list().is_none() && it.as_map().is_none();
    let is_whole = |it: &Value| it.is_known() || it.as_list().is_some() || it.as_map().is_some();
    let is_decided = (is_scalar(left) && is_whole(right)) || (is_whole(left) && is_scalar(right));
    is_decided.then(|| left == right)
}

/// -1 if it is not there.
fn position(items: &[Value], wanted: &Value) -> Option<i64> {
    for (index, item) in (0..).zip(items) {
        if are_equal(item, wanted)? {
            return Some(index);
        }
    }
    Some(-1)
}
