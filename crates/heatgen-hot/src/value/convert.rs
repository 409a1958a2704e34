//! Values from YAML, and from and to JSON.

use heatgen_yaml::{Data, Node, Resolved};
use serde_json::Value as Json;

use super::{Kind, Map, Origin, Piece, Value};

impl Value {
    /// The data of a node, with no function called.
    pub fn from_node(node: &Node) -> Self {
        let kind = match &node.data {
            Data::Scalar(scalar) => match scalar.resolve() {
                Resolved::Null => Kind::Null,
                Resolved::Bool(value) => Kind::Bool(value),
                Resolved::Int(value) => Kind::Int(value),
                Resolved::Float(value) => Kind::Float(value),
                Resolved::Text => Kind::Text(scalar.shared_text()),
            },
            Data::List(items) => Kind::List(items.iter().map(Self::from_node).collect()),
            Data::Map(entries) => {
                let mut map = Map::with_capacity(entries.len());
                for entry in entries {
                    let span = Some(entry.key.span.clone());
                    map.insert_at(entry.json_key(), span, Self::from_node(&entry.value));
                }
                map.into()
            }
        };
        Self::new(kind, Origin::Written(node.span.clone()))
    }

    /// JSON data, every part of which has the given origin.
    pub fn from_json(json: &Json, origin: &Origin) -> Self {
        let part = |json| Self::from_json(json, origin);
        let kind = match json {
            Json::Null => Kind::Null,
            Json::Bool(value) => Kind::Bool(*value),
            Json::Number(number) => {
                number.as_i64().map_or(Kind::Float(number.as_f64().unwrap_or(f64::NAN)), Kind::Int)
            }
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Kind::List(items.iter().map(part).collect()),
            Json::Object(entries) => {
                entries.iter().map(|(k, v)| (k.as_str().into(), part(v))).collect::<Map>().into()
            }
        };
        Self::new(kind, origin.clone())
    }

    /// The value as JSON, with each unknown spelt as by `Display`. Hidden parts are included.
    pub fn to_json(&self) -> Json {
        match self.kind() {
            Kind::Null => Json::Null,
            Kind::Bool(value) => (*value).into(),
            Kind::Int(value) => (*value).into(),
            Kind::Float(value) => (*value).into(),
            Kind::Text(text) => (**text).into(),
            Kind::List(items) => items.iter().map(Self::to_json).collect(),
            Kind::Map(map) => map.iter().map(|(key, value)| (key, value.to_json())).collect(),
            Kind::Partial(pieces) => pieces.iter().map(Piece::to_string).collect::<String>().into(),
            Kind::Unknown(unknown) => format!("<{}>", unknown.symbol).into(),
        }
    }
}
