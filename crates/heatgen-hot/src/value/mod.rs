//! Values as Heat resolves them. What only a cloud knows stays symbolic.

mod convert;
mod kind;
mod map;
mod origin;
mod python;
mod text;
mod unknown;

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use crate::Shape;
pub use kind::Kind;
pub use map::Map;
pub use origin::Origin;
pub use text::{Piece, TextBuilder};
pub use unknown::{ResourcePath, Symbol, Unknown};

/// A value, with where it came from. A clone shares everything.
///
/// Equality is Python's (`1 == 1.0 == true`, and maps have no order) and ignores origins. Two
/// unknowns are equal if they are the same symbol.
#[derive(Clone)]
pub struct Value(Arc<Inner>);

struct Inner {
    kind: Kind,
    origin: Origin,
    summary: Summary,
    /// The length of the longest chain of values that this one keeps alive.
    height: u32,
}

/// Facts about a value and all its parts, kept so that asking costs nothing.
#[derive(Clone, Copy, Default)]
struct Summary {
    has_unknown: bool,
    hidden: bool,
    size: usize,
    depth: u32,
}

/// Origins further back than this are forgotten, so that dropping a value needs little stack.
const MAX_HEIGHT: u32 = 500;

impl Value {
    pub fn new(kind: Kind, origin: Origin) -> Self {
        let mut summary = Summary {
            has_unknown: matches!(kind, Kind::Unknown(_)),
            size: 8 + kind.own_text_len(),
            ..Summary::default()
        };
        let mut height = 0;
        kind.for_each_part(|part| {
            let Summary { has_unknown, hidden, size, depth } = part.0.summary;
            summary.has_unknown |= has_unknown;
            summary.hidden |= hidden;
            summary.size = summary.size.saturating_add(size);
            summary.depth = summary.depth.max(depth + 1);
            height = height.max(part.0.height + 1);
        });
        Self::assemble(kind, origin, summary, height)
    }

    fn assemble(kind: Kind, origin: Origin, summary: Summary, height: u32) -> Self {
        let behind = origin.inputs().map(|input| input.0.height + 1).max().unwrap_or(0);
        let (origin, height) = match origin.span() {
            Some(span) if behind > MAX_HEIGHT => (Origin::Written(span.clone()), height),
            _ => (origin, height.max(behind)),
        };
        Self(Arc::new(Inner { kind, origin, summary, height }))
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// Other content from the same origin, as after a conversion. It stays hidden.
    #[must_use]
    pub fn with_kind(&self, kind: impl Into<Kind>) -> Self {
        Self::new(kind.into(), self.origin().clone()).hidden_if(self.is_hidden_whole())
    }

    /// The same content, one step further on its way.
    #[must_use]
    pub fn with_origin(&self, origin: Origin) -> Self {
        Self::assemble(self.kind().clone(), origin, self.0.summary, self.0.height)
    }

    /// Whether any part comes from a hidden parameter, and so must not be printed.
    pub fn is_hidden(&self) -> bool {
        self.0.summary.hidden
    }

    /// A list or map that merely holds a hidden part is not hidden as a whole.
    pub fn is_hidden_whole(&self) -> bool {
        let mut has_open_part = false;
        if matches!(self.kind(), Kind::List(_) | Kind::Map(_)) {
            self.kind().for_each_part(|part| has_open_part |= !part.is_hidden());
        }
        self.is_hidden() && !has_open_part
    }

    /// Marks the value and all its parts as hidden.
    #[must_use]
    pub fn hidden_if(self, hide: bool) -> Self {
        if !hide {
            return self;
        }
        let kind = self.map_parts(|part| part.clone().hidden_if(true));
        let summary = Summary { hidden: true, ..self.0.summary };
        Self::assemble(kind, self.origin().clone(), summary, self.0.height)
    }

    /// The content, with each item of a list or value of a map changed.
    pub fn map_parts(&self, mut change: impl FnMut(&Self) -> Self) -> Kind {
        match self.kind() {
            Kind::List(items) => Kind::List(items.iter().map(change).collect()),
            Kind::Map(map) => map.map_values(|_, value| change(value)).into(),
            other => other.clone(),
        }
    }

    /// Whether no part is unknown.
    pub fn is_known(&self) -> bool {
        !self.0.summary.has_unknown
    }

    /// Roughly the bytes that the value would take if nothing were shared.
    pub(crate) fn size(&self) -> usize {
        self.0.summary.size
    }

    pub(crate) fn depth(&self) -> usize {
        self.0.summary.depth as usize
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind(), Kind::Null)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind() { Some(*value) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Kind::Int(value) = self.kind() { Some(*value) } else { None }
    }

    /// A number of any kind. To Python, booleans are numbers too.
    pub fn as_number(&self) -> Option<f64> {
        match *self.kind() {
            Kind::Bool(value) => Some(u8::from(value).into()),
            Kind::Int(value) => Some(value as f64),
            Kind::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Kind::Text(text) = self.kind() { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let Kind::List(items) = self.kind() { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Kind::Map(map) = self.kind() { Some(map) } else { None }
    }

    pub fn as_symbol(&self) -> Option<&Symbol> {
        if let Kind::Unknown(unknown) = self.kind() { Some(&unknown.symbol) } else { None }
    }

    /// The entry of a map, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?.get(key).filter(|value| !value.is_null())
    }

    /// The items of a list, or none.
    pub fn items(&self) -> &[Self] {
        self.as_list().unwrap_or_default()
    }

    /// The items of a list, or else the value alone.
    pub fn one_or_many(&self) -> &[Self] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    /// The outermost type. Null fits everywhere, so its shape is `Any`.
    pub fn shape(&self) -> Shape {
        match self.kind() {
            Kind::Null => Shape::Any,
            Kind::Bool(_) => Shape::Bool,
            Kind::Int(_) | Kind::Float(_) => Shape::Number,
            Kind::Text(_) | Kind::Partial(_) => Shape::Text,
            Kind::List(_) => Shape::LIST,
            Kind::Map(_) => Shape::MAP,
            Kind::Unknown(unknown) => unknown.shape,
        }
    }

    /// Equal values have the same, and others seldom.
    pub(crate) fn fingerprint(&self) -> u64 {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        match self.kind() {
            Kind::Text(text) => hasher.hash_one(text),
            Kind::List(items) => {
                hasher.hash_one(Vec::from_iter(items.iter().map(Self::fingerprint)))
            }
            Kind::Map(map) => {
                map.iter().fold(0, |all, (key, it)| all ^ hasher.hash_one((key, it.fingerprint())))
            }
            _ => self.as_number().unwrap_or_default() as u64,
        }
    }

    /// Whether one is a clone of the other.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether the two will be equal on the cloud, if that can be told.
    pub fn same(&self, other: &Self) -> Option<bool> {
        let equal = self == other;
        // Templates test an optional id against the empty text.
        let is_id_and_blank = |id: &Self, blank: &Self| {
            matches!(id.as_symbol(), Some(Symbol::Id(_))) && blank.as_text() == Some("")
        };
        let differ = is_id_and_blank(self, other) || is_id_and_blank(other, self);
        (equal || differ || (self.is_known() && other.is_known())).then_some(equal)
    }

    /// Calls `visit` for each item, entry, piece or argument that is not wholly known.
    pub fn for_each_unknown_part(&self, mut visit: impl FnMut(&Self)) {
        if !self.is_known() {
            self.kind().for_each_part(|part| {
                if !part.is_known() {
                    visit(part)
                }
            });
        }
    }

    /// Calls `visit` for each symbol in the value, those inside other symbols included.
    pub fn for_each_symbol<'a>(&'a self, visit: &mut impl FnMut(&'a Symbol)) {
        if let Some(symbol) = self.as_symbol() {
            visit(symbol);
        }
        if !self.is_known() {
            self.kind().for_each_part(|part| part.for_each_symbol(visit));
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.is(other)
            || match (self.kind(), other.kind()) {
                (Kind::Null, Kind::Null) => true,
                (Kind::Int(a), Kind::Int(b)) => a == b,
                (Kind::Text(a), Kind::Text(b)) => a == b,
                (Kind::List(a), Kind::List(b)) => a == b,
                (Kind::Map(a), Kind::Map(b)) => a == b,
                (Kind::Partial(a), Kind::Partial(b)) => a == b,
                (Kind::Unknown(a), Kind::Unknown(b)) => a.symbol == b.symbol,
                _ => self.as_number().is_some_and(|number| Some(number) == other.as_number()),
            }
    }
}

/// A short form for messages. It never shows what is hidden.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 60;
        if self.is_hidden() {
            return f.write_str("<hidden>");
        }
        if let Some(symbol) = self.as_symbol() {
            return write!(f, "<{symbol}>");
        }
        let json = self.to_json().to_string();
        match json.char_indices().nth(SHOWN) {
            Some((end, _)) => write!(f, "{}...", &json[..end]),
            None => f.write_str(&json),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
