//! `repeat`.

use super::{Call, Outcome, Stop, all, within_size};
use crate::{Kind, Map, Shape, TextBuilder, Value, Version};

pub(super) fn repeat(call: &Call<'_>) -> Outcome {
    let (for_each, template) = (call.required("for_each")?, call.required("template")?);
    let permutes = match call.map(call.arguments)?.get("permutations") {
        Some(flag) if call.version >= Version::Pike => {
            call.expect(flag, &[Shape::Bool])?.as_bool().ok_or(Stop::Unknown)?
        }
        _ => true,
    };
    let loops = call.map(for_each)?;
    if loops.is_empty() {
        return Err(call.refuse(for_each, "needs at least one placeholder"));
    }
    let columns = all(loops.iter().map(|(_, values)| column(call, values, permutes)))?;
    let lengths = || columns.iter().map(Vec::len);
    let given = || loops.iter().zip(lengths()).filter(|((_, v), _)| !v.is_null()).map(|(_, n)| n);
    if !permutes && given().min() != given().max() {
        return Err(call.refuse(for_each, "without permutations needs lists of equal length"));
    }
    let rounds = match permutes {
        true => lengths().fold(1, usize::saturating_mul),
        false => lengths().min().unwrap_or(0),
    };
    within_size(rounds.saturating_mul(template.size().max(64)))?;
    let (mut results, mut size) = (Vec::new(), 0);
    for round in 0..rounds {
        let (mut result, mut stride) = (template.clone(), rounds);
        for (placeholder, column) in loops.keys().zip(&columns) {
            stride = if permutes { stride / column.len() } else { 1 };
            let value = &column[round / stride % column.len()];
            result = Filling { call, placeholder, value }.fill(&result, &mut size)?;
        }
        results.push(result);
    }
    Ok(results.into())
}

/// The values that one placeholder takes. Those of a map are its keys.
fn column(call: &Call<'_>, values: &Value, permutes: bool) -> Outcome<Vec<Value>> {
    if values.is_null() {
        return Ok(Vec::new());
    }
    let takes_maps = permutes && call.version >= Version::Newton;
    call.expect(values, if takes_maps { &[Shape::LIST, Shape::MAP] } else { &[Shape::LIST] })?;
    match values.as_map() {
        Some(map) => Ok(map.keys().map(|key| values.with_kind(key)).collect()),
        None => values.as_list().map(<[Value]>::to_vec).ok_or(Stop::Unknown),
    }
}

struct Filling<'a> {
    call: &'a Call<'a>,
    placeholder: &'a str,
    value: &'a Value,
}

impl Filling<'_> {
    /// `size` counts the text inserted so far.
    fn fill(&self, template: &Value, size: &mut usize) -> Outcome<Value> {
        let kind = match template.kind() {
            Kind::Text(_) | Kind::Partial(_) if self.changes(template)? => {
                self.fill_text(template, size)?
            }
            Kind::List(items) => all(items.iter().map(|item| self.fill(item, size)))?.into(),
            Kind::Map(map) => {
                let mut filled = Map::with_capacity(map.len());
                for (key, span, value) in map.entries() {
                    let key = template.with_kind(Kind::Text(key.clone()));
                    let Kind::Text(key) = self.fill_text(&key, size)? else {
                        return Err(Stop::Unknown);
                    };
                    filled.insert_at(key, span.clone(), self.fill(value, size)?);
                }
                filled.sharing_keys_with(map).into()
            }
            Kind::Unknown(_) if template.mentions(self.placeholder) => return Err(Stop::Unknown),
            _ => return Ok(template.clone()),
        };
        Ok(template.with_kind(kind))
    }

    /// What it does not change, all rounds share.
    fn changes(&self, text: &Value) -> Outcome<bool> {
        self.call.expect(self.value, &[Shape::Text])?;
        Ok(text.mentions(self.placeholder))
    }

    fn fill_text(&self, template: &Value, size: &mut usize) -> Outcome {
        self.call.expect(self.value, &[Shape::Text])?;
        let mut text = TextBuilder::default();
        for piece in template.pieces() {
            let Some(known) = piece.text() else {
                text.push_piece(&piece);
                continue;
            };
            for (index, kept) in known.split(self.placeholder).enumerate() {
                if index > 0 {
                    *size += self.value.size();
                    within_size(*size)?;
                    text.push_python(self.value);
                }
                text.push_str(kept);
            }
        }
        Ok(text.finish())
    }
}
