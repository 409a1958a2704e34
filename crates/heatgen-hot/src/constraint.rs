//! Constraints on parameters and properties.

use std::net::IpAddr;
use std::sync::{Arc, OnceLock};

use fancy_regex::{ParseError, Regex};
use ipnet::IpNet;

use crate::{Kind, Value};

#[derive(Clone, Debug)]
pub enum Constraint {
    Range(Bounds),
    Length(Bounds),
    Modulo {
        step: f64,
        offset: f64,
    },
    AllowedValues(Vec<Value>),
    AllowedPattern(Pattern),
    /// A check by name. Most ask the cloud, and those always pass here.
    Custom(Arc<str>),
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Bounds {
    fn demand(self, number: f64) -> Option<String> {
        let within =
            self.min.is_none_or(|min| number >= min) && self.max.is_none_or(|max| number <= max);
        match (self.min, self.max) {
            _ if within => None,
            (Some(min), Some(max)) => Some(format!("from {min} to {max}")),
            (min, max) => {
                min.map(|min| format!("at least {min}")).or(max.map(|max| format!("at most {max}")))
            }
        }
    }
}

/// A Python regular expression, compiled when it is first needed.
#[derive(Clone, Debug)]
pub struct Pattern(Arc<(String, OnceLock<Option<Regex>>)>);

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self(Arc::new((text.to_owned(), OnceLock::new())))
    }

    /// Whether Python is sure to refuse it. What else does not compile here is left unchecked.
    pub(crate) fn is_malformed(&self) -> bool {
        use ParseError::{InvalidClass, TrailingBackslash, UnclosedOpenParen};
        match fancy_regex::Expr::parse_tree(&self.translated()) {
            Err(fancy_regex::Error::ParseError(_, error)) => {
                matches!(error, UnclosedOpenParen | InvalidClass | TrailingBackslash)
            }
            _ => false,
        }
    }

    /// In Python `\Z` is the very end, and classes do not nest or combine.
    fn translated(&self) -> String {
        let mut translated = String::new();
        let (mut chars, mut class_start) = (self.0.0.chars(), None);
        while let Some(c) = chars.next() {
            match (c, class_start) {
                ('\\', _) => match chars.next() {
                    Some('Z') => translated += "\\z",
                    Some(plain @ ('<' | '>')) => translated.push(plain),
                    next => translated.extend([c].into_iter().chain(next)),
                },
                ('[' | '&' | '~', Some(_)) => translated.extend(['\\', c]),
                ('[', None) => {
                    translated.push(c);
                    class_start = Some(translated.len());
                }
                (']', Some(start)) if !matches!(&translated[start..], "" | "^") => {
                    translated.push(c);
                    class_start = None;
                }
                _ => translated.push(c),
            }
        }
        translated
    }

    /// As in Heat, the first match must span the text, even if a later one would.
    fn refuses(&self, text: &str) -> bool {
        let regex = self.0.1.get_or_init(|| Regex::new(&self.translated()).ok());
        match regex.as_ref().map(|regex| regex.find(text)) {
            Some(Ok(found)) => found.is_none_or(|found| found.range() != (0..text.len())),
            _ => false,
        }
    }
}

impl Constraint {
    /// What a value of the right type must do, if it is sure not to: "be at least 1".
    pub fn unmet_by(&self, value: &Value) -> Option<String> {
        match self {
            Self::Range(bounds) => Some(format!("be {}", bounds.demand(value.as_number()?)?)),
            Self::Length(bounds) => {
                let length = match value.kind() {
                    Kind::Text(text) => text.chars().count(),
                    Kind::List(items) if value.is_known() => items.len(),
                    Kind::Map(map) if value.is_known() => map.len(),
                    _ => return None,
                };
                Some(format!(
                    "have a length {}",
                    bounds.demand(length as f64)?.replace("at ", "of at ")
                ))
            }
            Self::Modulo { step, offset } => ((value.as_number()? - offset) % step != 0.0)
                .then(|| format!("be {offset} more than a multiple of {step}")),
            Self::AllowedValues(allowed) => {
                let items = value.as_list().unwrap_or(std::slice::from_ref(value));
                items.iter().find(|item| item.is_known() && !allowed.contains(item))?;
                let allowed: Vec<_> = allowed.iter().map(Value::to_string).collect();
                Some(format!("be one of {}", allowed.join(", ")))
            }
            Self::AllowedPattern(pattern) => {
                pattern.refuses(value.as_text()?).then(|| format!("match `{}`", pattern.0.0))
            }
            Self::Custom(name) => custom(name, value.as_text()?).map(|what| format!("be {what}")),
        }
    }
}

/// A year that is over, since results must not depend on the clock.
const PAST_YEAR: u16 = 2025;

fn custom(name: &str, text: &str) -> Option<&'static str> {
    let is_address = || text.parse::<IpAddr>().is_ok();
    let is_cidr =
        || text.parse::<IpNet>().is_ok_and(|net| text.contains(':') || net.to_string() == text);
    let year = || text.trim().get(..4)?.parse::<u16>().ok();
    let (holds, what) = match name {
        "ip_addr" => (is_address(), "an IP address"),
        "net_cidr" => (is_cidr(), "a CIDR such as 10.0.0.0/24"),
        "ip_or_cidr" => (is_address() || is_cidr(), "an IP address or a CIDR"),
        "mac_addr" => (is_mac(text), "a MAC address"),
        "dns_name" => (is_dns_name(text), "a DNS name in lower case"),
        "rel_dns_name" => {
            (is_dns_name(text) && !text.ends_with('.'), "a DNS name without a final dot")
        }
        "dns_domain" => (
            text.is_empty() || (is_dns_name(text) && text.ends_with('.')),
            "a DNS name with a final dot",
        ),
        "iso_8601" => (year().is_some(), "a time such as 2030-01-31T12:00:00"),
        "expiration" => {
            (text.is_empty() || year().is_some_and(|year| year > PAST_YEAR), "a time in the future")
        }
        "json_string" => {
            (text.is_empty() || serde_json::from_str::<serde_json::Value>(text).is_ok(), "JSON")
        }
        _ => return None,
    };
    (!holds).then_some(what)
}

fn is_mac(text: &str) -> bool {
    let groups: Vec<_> = text.split([':', '-', '.']).collect();
    let widths = match groups.len() {
        6 => 1..=2,
        3 => 1..=4,
        2 => 5..=6,
        1 => 11..=12,
        _ => return false,
    };
    groups.iter().all(|g| widths.contains(&g.len()) && g.bytes().all(|b| b.is_ascii_hexdigit()))
}

fn is_dns_name(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    let name = text.strip_suffix('.').unwrap_or(text);
    text.is_empty() || (name.len() <= 255 && name.split('.').all(is_label))
}
