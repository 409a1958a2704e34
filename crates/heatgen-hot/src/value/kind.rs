//! What a value holds.

use std::sync::Arc;

use super::{Map, Piece, Shape, Symbol, Unknown, Value};

#[derive(Clone, Debug)]
pub enum Kind {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Arc<str>),
    List(Arc<[Value]>),
    Map(Arc<Map>),
    /// Text of which at least one piece is unknown. Known pieces never touch.
    Partial(Arc<[Piece]>),
    Unknown(Arc<Unknown>),
}

impl Kind {
    pub fn unknown(symbol: Symbol, shape: Shape) -> Self {
        Self::Unknown(Arc::new(Unknown { symbol, shape }))
    }

    pub(super) fn for_each_part<'a>(&'a self, visit: impl FnMut(&'a Value)) {
        match self {
            Self::List(items) => items.iter().for_each(visit),
            Self::Map(map) => map.iter().map(|(_, value)| value).for_each(visit),
            Self::Partial(pieces) => pieces.iter().filter_map(Piece::unknown).for_each(visit),
            Self::Unknown(unknown) => unknown.symbol.parts().iter().for_each(visit),
            _ => {}
        }
    }

    pub(super) fn own_text_len(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Map(map) => map.keys().map(str::len).sum(),
            Self::Partial(pieces) => pieces.iter().filter_map(Piece::text).map(str::len).sum(),
            _ => 0,
        }
    }
}

impl From<&str> for Kind {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Vec<Value>> for Kind {
    fn from(items: Vec<Value>) -> Self {
        Self::List(items.into())
    }
}

impl From<Map> for Kind {
    fn from(map: Map) -> Self {
        Self::Map(Arc::new(map))
    }
}
