//! What a server's `user_data` is by the time it reaches Nova and cloud-init.

use heatgen_hot::{Kind, Piece, Symbol, Value};

use super::Subject;
use crate::Resource;

/// The least that a handle's `curl_cli` takes, with its token and its URL.
const CURL_CLI_BYTES: usize = 400;
/// The least that the headers and boundaries of a MIME text take, and those of each part.
const MIME_BYTES: usize = 140;
const PART_BYTES: usize = 136;
/// The least that Heat's own parts add, in the two formats that have them.
const CFNTOOLS_BYTES: usize = 8000;
const SOFTWARE_CONFIG_BYTES: usize = 3100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Raw,
    SoftwareConfig,
    /// The default. Heat's own script runs the text as a program.
    Cfntools,
}

pub(super) struct UserData<'a> {
    pub(super) given: &'a Value,
    /// `None` if it is not known offline.
    pub(super) format: Option<Format>,
    pub(super) content: Content<'a>,
}

pub(super) enum Content<'a> {
    Text(&'a Value),
    /// The map of an `OS::Heat::CloudConfig`.
    CloudConfig(&'a Value),
    Mime(Vec<Part<'a>>),
}

pub(super) struct Part<'a> {
    /// The item of `parts`.
    pub(super) item: &'a Value,
    pub(super) content: Content<'a>,
}

impl<'a> UserData<'a> {
    pub(super) fn of(server: &'a Resource, subject: &Subject<'a>) -> Option<Self> {
        let given = server.property("user_data")?;
        let format = server.property("user_data_format").and_then(Value::as_text);
        let format = format.map(|name| match name {
            "RAW" => Format::Raw,
            "SOFTWARE_CONFIG" => Format::SoftwareConfig,
            _ => Format::Cfntools,
        });
        let content = match given.as_symbol() {
            Some(Symbol::Id(_)) if format == Some(Format::Cfntools) => Content::Text(given),
            _ => Content::of(given, subject, &mut Budget::default()),
        };
        Some(Self { given, format, content })
    }

    /// The least that Nova is sent, before base64.
    pub(super) fn bytes(&self) -> usize {
        let is_ignition =
            || self.content.value().is_some_and(|it| opens(it, |it| it.starts_with('{')));
        match self.format {
            Some(Format::Cfntools) => CFNTOOLS_BYTES + self.content.bytes_in_mime(),
            Some(Format::SoftwareConfig) if !is_ignition() => {
                SOFTWARE_CONFIG_BYTES + self.content.bytes_in_mime()
            }
            _ => self.content.bytes(),
        }
    }
}

/// How many more configs to follow. Ones that name each other would lead on for ever.
struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(200)
    }
}

impl<'a> Content<'a> {
    fn of(value: &'a Value, subject: &Subject<'a>, budget: &mut Budget) -> Self {
        budget.0 = budget.0.saturating_sub(1);
        let path = value.as_symbol().and_then(Symbol::resource).filter(|_| budget.0 > 0);
        let Some(config) = path.and_then(|it| subject.root.find(it)) else {
            return Self::Text(value);
        };
        match config.builtin_name() {
            "OS::Heat::SoftwareConfig" => Self::Text(config.property("config").unwrap_or(value)),
            "OS::Heat::CloudConfig" => {
                Self::CloudConfig(config.property("cloud_config").unwrap_or(value))
            }
            "OS::Heat::MultipartMime" => {
                let part = |item: &'a Value| {
                    Some(Part { item, content: Self::of(item.get("config")?, subject, budget) })
                };
                Self::Mime(config.items("parts").iter().filter_map(part).collect())
            }
            _ => Self::Text(value),
        }
    }

    /// The place to look at, if it is one value.
    pub(super) fn value(&self) -> Option<&'a Value> {
        match self {
            Self::Text(value) | Self::CloudConfig(value) => Some(value),
            Self::Mime(_) => None,
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Text(value) | Self::CloudConfig(value) => least_bytes(value),
            Self::Mime(parts) => {
                let part = |it: &Part<'_>| match it.content {
                    Content::Mime(_) => it.content.bytes() - MIME_BYTES,
                    _ => PART_BYTES + it.content.bytes_in_mime(),
                };
                MIME_BYTES + parts.iter().map(part).sum::<usize>()
            }
        }
    }

    /// One character outside ASCII has a whole part sent in base64.
    pub(super) fn needs_base64(&self) -> bool {
        let is_foreign = |piece: &Piece| piece.text().is_some_and(|it| !it.is_ascii());
        matches!(self, Self::Text(text) if text.pieces().iter().any(is_foreign))
    }

    /// A line of base64 takes 77 bytes for 57.
    fn bytes_in_mime(&self) -> usize {
        if self.needs_base64() { self.bytes() * 77 / 57 } else { self.bytes() }
    }
}

impl<'a> Part<'a> {
    /// Without one of its own, Heat takes the stem of its file name. `None` if it is not known.
    pub(super) fn subtype(&self) -> Option<&'a str> {
        let given = |key| self.item.get(key).filter(|it| it.is_truthy() != Some(false));
        let stem = |name: &'a str| name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        match (given("subtype"), given("filename")) {
            (Some(subtype), _) => subtype.as_text(),
            (None, Some(name)) => name.as_text().map(stem),
            (None, None) => Some(""),
        }
    }

    /// Whether Heat takes its parts, in place of its text.
    pub(super) fn is_spliced(&self) -> bool {
        self.item.get("type").and_then(Value::as_text) == Some("multipart")
    }
}

/// Of text, or of a map or list written as YAML.
fn least_bytes(value: &Value) -> usize {
    let is_curl = |key: &Value| key.as_text() == Some("curl_cli");
    let of_piece = |piece: &Piece| match (piece.text(), piece.unknown().and_then(Value::as_symbol))
    {
        (Some(text), _) => text.len(),
        (_, Some(Symbol::Attribute { path, .. })) if path.iter().any(is_curl) => CURL_CLI_BYTES,
        _ => 0,
    };
    match value.kind() {
        Kind::Map(map) => map.iter().map(|(key, it)| key.len() + 2 + least_bytes(it)).sum(),
        Kind::List(items) => items.iter().map(|it| 2 + least_bytes(it)).sum(),
        _ => value.pieces().iter().map(of_piece).sum(),
    }
}

pub(super) const UNKNOWN: &str = "unknown";

/// Whether `test` holds for the text before the first unknown. Unlike [`outline`], it copies nothing.
pub(super) fn opens(text: &Value, test: impl Fn(&str) -> bool) -> bool {
    text.pieces().first().and_then(Piece::text).is_some_and(test)
}

/// The text, with a word in the place of each unknown. `None` if even its start is unknown.
pub(super) fn outline(text: &Value) -> Option<String> {
    let pieces = text.pieces();
    pieces.first()?.text()?;
    Some(pieces.iter().map(|piece| piece.text().unwrap_or(UNKNOWN)).collect())
}
