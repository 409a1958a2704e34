//! Scalars, and the types that YAML 1.1 gives them.

use std::sync::Arc;

/// A scalar: its text, and what that text means.
#[derive(Clone, Debug)]
pub struct Scalar {
    pub(crate) text: Arc<str>,
    pub(crate) resolved: Resolved,
}

/// The type and value of a scalar. Dates are text, as they are to Heat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolved {
    Null,
    Bool(bool),
    Int(i64),
    /// Also an integer too large for `Int`.
    Float(f64),
    Text,
}

impl Scalar {
    /// The text as typed, without quotes or escapes.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same text, without a copy.
    pub fn shared_text(&self) -> Arc<str> {
        Arc::clone(&self.text)
    }

    pub fn resolve(&self) -> Resolved {
        self.resolved
    }

    /// The scalar as a key, once it has passed through JSON: `on` becomes `true`.
    pub fn key(&self) -> Arc<str> {
        match self.resolved {
            Resolved::Text => self.shared_text(),
            Resolved::Null => "null".into(),
            Resolved::Bool(value) => value.to_string().into(),
            Resolved::Int(value) => value.to_string().into(),
            Resolved::Float(value) => float_text(value).into(),
        }
    }
}

/// A float as Python prints it.
pub fn float_text(value: f64) -> String {
    let text = format!("{value:?}").to_lowercase();
    match text.split_once('e') {
        Some((digits, power)) => match power.strip_prefix('-') {
            Some(power) => format!("{digits}e-{power:0>2}"),
            None => format!("{digits}e+{power:0>2}"),
        },
        None => text,
    }
}

/// What a scalar without quotes means to PyYAML.
pub fn resolve_plain(text: &str) -> Resolved {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Resolved::Null,
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Resolved::Bool(true)
        }
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Resolved::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Resolved::Float(f64::NAN),
        _ => number(text).unwrap_or(Resolved::Text),
    }
}

pub(crate) fn number(text: &str) -> Option<Resolved> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let sign: i8 = if text.starts_with('-') { -1 } else { 1 };
    let magnitude = match unsigned.as_bytes() {
        b".inf" | b".Inf" | b".INF" => f64::INFINITY,
        [b'.', b'0'..=b'9', ..] if unsigned == text => float(unsigned)?,
        [b'0'..=b'9', ..] if unsigned.contains('.') => float(unsigned)?,
        [b'0'..=b'9', ..] => {
            let value = integer(unsigned)? * i128::from(sign);
            // Python keeps every digit of a larger one, as only text does here.
            return Some(i64::try_from(value).map_or(Resolved::Text, Resolved::Int));
        }
        _ => return None,
    };
    Some(Resolved::Float(magnitude * f64::from(sign)))
}

fn integer(text: &str) -> Option<i128> {
    match text.as_bytes() {
        [b'0', b'b', _, ..] => digits(&text[2..], 2),
        [b'0', b'x', _, ..] => digits(&text[2..], 16),
        [b'0', ..] => digits(text, 8),
        _ => base_sixty(text),
    }
}

fn float(text: &str) -> Option<f64> {
    let (whole, rest) = text.split_once('.')?;
    let (fraction, power) = rest.split_once(['e', 'E']).map_or((rest, None), |(f, p)| (f, Some(p)));
    digits(fraction, 10)?;
    let whole_value = base_sixty(whole)?;
    if whole.contains(':') {
        let decimal = format!("{whole_value}.{fraction}").replace('_', "");
        return decimal.parse().ok().filter(|_| power.is_none());
    }
    if power.is_some_and(|power| !power.starts_with(['-', '+']) || power.contains('_')) {
        return None;
    }
    text.replace('_', "").parse().ok()
}

/// A decimal number, followed by any number of `:0` to `:59`.
fn base_sixty(text: &str) -> Option<i128> {
    let mut places = text.split(':');
    let first = digits(places.next()?, 10)?;
    places.try_fold(first, |value, place| match place.as_bytes() {
        [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9'] => {
            Some(value.saturating_mul(60).saturating_add(digits(place, 10)?))
        }
        _ => None,
    })
}

fn digits(text: &str, radix: u32) -> Option<i128> {
    text.chars().filter(|&c| c != '_').try_fold(0_i128, |value, c| {
        Some(value.saturating_mul(radix.into()).saturating_add(c.to_digit(radix)?.into()))
    })
}

#[cfg(test)]
mod tests {
    use super::Resolved::{Bool, Float, Int, Null, Text};
    use super::*;

    #[test]
    fn plain_scalars_mean_what_they_mean_to_pyyaml() {
        let typed = [
            ("~", Null),
            ("Off", Bool(false)),
            ("0644", Int(420)),
            ("-0x1F", Int(-31)),
            ("0b11", Int(3)),
            ("1_000", Int(1000)),
            ("22:22", Int(1342)),
            ("52:54:00:12:34:56", Int(41_135_085_296)),
            ("1:30.5", Float(90.5)),
            ("1.10", Float(1.1)),
            ("1.", Float(1.0)),
            (".5", Float(0.5)),
            ("1.0e+3", Float(1000.0)),
            ("-.inf", Float(f64::NEG_INFINITY)),
        ];
        for (text, meaning) in typed {
            assert_eq!(resolve_plain(text), meaning, "{text}");
        }
        for text in "y tRue 08 0o17 0x 80:80 0:30 1e3 1.0e3 -.5 . 2018-03-02 1.2.3".split(' ') {
            assert_eq!(resolve_plain(text), Text, "{text}");
        }
    }

    #[test]
    fn floats_print_as_in_python() {
        let texts = [1.0, 1.1, 1e16, 1.5e-7, 0.0001].map(float_text);
        assert_eq!(texts, ["1.0", "1.1", "1e+16", "1.5e-07", "0.0001"]);
    }
}
