//! The functions on lists and maps.

use std::collections::BTreeMap;

use super::{Call, Outcome, Stop, all};
use crate::{Function, Kind, Map, Shape, Value};

/// The arguments of a function that takes any number, and skips nulls.
fn operands<'a>(call: &Call<'a>) -> Outcome<impl Iterator<Item = &'a Value>> {
    Ok(call.list(call.arguments)?.iter().filter(|operand| !operand.is_null()))
}

fn holds(items: &[Value], wanted: &Value) -> Outcome<bool> {
    let found = items.contains(wanted);
    let is_sure = found || items.iter().all(|item| item.same(wanted).is_some());
    if is_sure { Ok(found) } else { Err(Stop::Unknown) }
}

pub(super) fn merge(call: &Call<'_>) -> Outcome {
    let mut merged = Map::default();
    // To Python empty text is an empty sequence, and it is what a bad `get_param` path gives.
    if call.arguments.as_text() == Some("") {
        return Ok(merged.into());
    }
    for map in all(operands(call)?.map(|operand| call.map(operand)))? {
        merged.overlay(map);
    }
    Ok(merged.into())
}

pub(super) fn concat(call: &Call<'_>) -> Outcome {
    let items = all(operands(call)?.map(|operand| call.list(operand)))?.concat();
    if call.function == Function::ListConcat {
        return Ok(items.into());
    }
    let are_known = items.iter().all(Value::is_known);
    let (mut unique, mut seen) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for item in items {
        // An unknown may turn out to equal any other item.
        let alike = seen.entry(are_known.then(|| item.fingerprint())).or_default();
        if !holds(alike, &item)? {
            alike.push(item.clone());
            unique.push(item);
        }
    }
    Ok(unique.into())
}

pub(super) fn filter(call: &Call<'_>) -> Outcome {
    let [unwanted, list] = call.exactly()?;
    if list.is_truthy() == Some(false) {
        return Ok(list.kind().clone());
    }
    call.expect(list, &[Shape::LIST])?;
    let unwanted = if unwanted.is_truthy() == Some(false) { &[] } else { call.list(unwanted)? };
    let mut kept = Vec::new();
    for item in call.list(list)? {
        if !holds(unwanted, item)? {
            kept.push(item.clone());
        }
    }
    Ok(kept.into())
}

pub(super) fn contains(call: &Call<'_>) -> Outcome {
    let [wanted, sequence] = call.exactly()?;
    let found = match call.expect(sequence, &[Shape::LIST, Shape::Text])?.kind() {
        Kind::Text(text) => text.contains(call.text(wanted)?),
        Kind::List(items) => holds(items, wanted)?,
        _ => return Err(Stop::Unknown),
    };
    Ok(Kind::Bool(found))
}

pub(super) fn map_replace(call: &Call<'_>) -> Outcome {
    let empty = Map::default();
    let map_or_empty = |value: Option<&Value>| match value.filter(|value| !value.is_null()) {
        Some(value) => call.map(value).cloned(),
        None => Ok(empty.clone()),
    };
    let [input, changes] = call.exactly()?;
    let changes = map_or_empty(Some(changes))?;
    call.only_keys(&changes, &["keys", "values"])?;
    let (keys, values) = (map_or_empty(changes.get("keys"))?, map_or_empty(changes.get("values"))?);
    let (input, mut output) = (map_or_empty(Some(input))?, Map::default());
    for (key, span, value) in input.entries() {
        let mut new_key = key.clone();
        if let Some(renamed) = keys.get(key).filter(|renamed| !renamed.is_null()) {
            call.expect(renamed, &[Shape::Text, Shape::Number, Shape::Bool])?;
            new_key = renamed.python_text().as_text().ok_or(Stop::Unknown)?.into();
            if output.get(&new_key).is_some() || (new_key != *key && input.get(&new_key).is_some())
            {
                return Err(call.refuse(renamed, format!("would make the key {renamed} twice")));
            }
        }
        if !values.is_empty() && !value.is_known() && value.shape().may_be(&[Shape::Text]) {
            return Err(Stop::Unknown);
        }
        let new_value = value.as_text().and_then(|text| values.get(text)).unwrap_or(value);
        output.insert_at(new_key, span.clone(), new_value.clone());
    }
    Ok(output.into())
}

pub(super) fn select(call: &Call<'_>) -> Outcome {
    let [index, from] = call.exactly()?;
    let from = match from.as_text() {
        Some("") => return Ok("".into()),
        Some(text) => match serde_json::from_str(text) {
            Ok(json) => Value::from_json(&json, from.origin()),
            Err(_) => return Err(call.refuse(from, "takes text only if it is JSON")),
        },
        None => from.clone(),
    };
    let chosen = match from.kind() {
        Kind::Null => None,
        Kind::Map(map) => map.get(call.text(index)?).cloned(),
        _ => {
            call.expect(&from, &[Shape::LIST, Shape::MAP, Shape::Text])?;
            if from.as_list().is_none() || !index.is_known() {
                return Err(Stop::Unknown);
            }
            let wrong = || call.refuse(index, "needs a whole number to choose from a list");
            from.python_item(index.python_int().ok_or_else(wrong)?)
        }
    };
    Ok(chosen.map_or("".into(), |chosen| chosen.kind().clone()))
}

/// Turns `.member.0.Name=a` and `.member.0.Value=b` into `{a: b}`.
pub(super) fn member_list(call: &Call<'_>) -> Outcome {
    let [key_name, value_name, list] = call.exactly()?;
    let (key_name, value_name) = (call.text(key_name)?, call.text(value_name)?);
    let items = all(call.list(list)?.iter().map(|item| call.text(item)))?;
    let fields: BTreeMap<_, _> = items.iter().filter_map(|item| item.split_once('=')).collect();
    let pairs = fields.iter().filter_map(|(field, &key)| {
        let value = fields.get(&*format!("{}{value_name}", field.strip_suffix(key_name)?))?;
        Some((key.into(), list.with_kind(*value)))
    });
    Ok(pairs.collect::<Map>().into())
}
