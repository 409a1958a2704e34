//! `--set KEY=VALUE`, read as a profile of one line.

use std::fmt;
use std::str::FromStr;

use serde_json::Value as Json;

use super::Layer;
use super::keys::{Meaning, ProfileKeys, TopKey};
use crate::problems::Problems;
use crate::provenance::Author;
use crate::reading::Domain;
use crate::reading::keys::read_document;
use crate::settings::SettingId;
use crate::topology::Topology;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    key: String,
    value: String,
}

impl Override {
    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn as_typed(&self) -> String {
        format!("{}={}", self.key, self.value)
    }

    pub(super) fn to_layer(
        &self,
        setup: (&Topology, &ProfileKeys),
        problems: &mut Problems,
    ) -> Layer {
        let source = Author::Override.source("", self.to_yaml(setup));
        let Some(node) = read_document(&source, problems) else { return Layer::default() };
        let layer = Layer::read(&node, false, setup, problems);
        if let Some(name) = layer.extends.first() {
            let way_out = "write a profile file with `extends`";
            problems.refuse(&name.span, "`--set` cannot extend a profile", way_out);
        }
        layer
    }

    fn to_yaml(&self, (topology, keys): (&Topology, &ProfileKeys)) -> String {
        let meaning = |key: &str| keys.meanings.get(&key.to_lowercase()).copied();
        let is_open = |key: &str| match meaning(key) {
            Some(Meaning::Top(key)) => matches!(key.domain(), Domain::Map(_)),
            other => matches!(other, Some(Meaning::Labels(_) | Meaning::Metadata(_))),
        };
        // The name of a label may have dots of its own.
        let mut cuts =
            self.key.match_indices('.').map(|(at, _)| (&self.key[..at], &self.key[at + 1..]));
        let open = cuts.find(|(section, _)| is_open(section));
        let setting = match (open, meaning(&self.key)) {
            (Some(("parameters", name)), _) => topology.settings.by_parameter(name),
            (_, Some(Meaning::Setting(id))) => Some(id),
            _ => None,
        };
        let is_collection = |id: SettingId| {
            use Domain::*;
            matches!(topology.settings[id].domain(), Words(_) | List(_) | Map(_) | Record(_) | Data)
        };
        let is_text = setting.is_some_and(|id| !is_collection(id))
            || matches!(meaning(&self.key), Some(Meaning::Top(TopKey::Description)));
        let is_yaml = !is_text && self.value.starts_with(['[', '{']);
        let value = if is_yaml { self.value.clone() } else { scalar(&self.value) };
        match open {
            Some((section, name)) => format!("{section}: {{{}: {value}}}", scalar(name)),
            None => format!("{}: {value}", scalar(&self.key)),
        }
    }
}

/// Plain where YAML takes it as it is, so that an excerpt looks like what was typed.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|it: char| it.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_./".contains(it));
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// JSON text in printable ASCII, but for characters beyond U+FFFF. YAML reads it alike.
fn quoted(text: &str) -> String {
    let escaped = |it: char| match it {
        '\u{7f}'..='\u{ffff}' => format!("\\u{:04x}", u32::from(it)),
        _ => it.to_string(),
    };
    Json::from(text).to_string().chars().map(escaped).collect()
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=') {
            Some((key, value)) if !key.trim().is_empty() => {
                Ok(Self { key: key.trim().to_owned(), value: value.to_owned() })
            }
            _ => Err("write KEY=VALUE, as in roles.cmps.count=4"),
        }
    }
}

/// `KEY=VALUE` in quotes and on one line, as a JSON reader takes it back.
impl fmt::Display for Override {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&quoted(&self.as_typed()))
    }
}
