//! What a key accepts: one value gives both its reader and its description.

use std::sync::Arc;

use heatgen_yaml::{Diagnostic, Node};
use indexmap::IndexMap;
use serde_json::Value as Json;
use strum::{EnumMessage, VariantArray};

use super::keys::fields;
use super::scalar;
use crate::problems::{At, Problems, repeated, too_many};

/// How many roles, networks or parameters a project may declare. The templates grow with the
/// product of these.
const MOST_NAMES: usize = 250;

/// The values of a key. The schema, the manual and the key's parameter are made from this.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    Any,
    /// Text of any number of lines.
    Text,
    /// One line that is not empty.
    Name,
    /// `regex` is the reader's rule or a looser one, for those who set a parameter without heatgen.
    Pattern {
        regex: &'static str,
        meaning: &'static str,
    },
    OneOf(Vec<Word>),
    Number {
        min: u32,
        max: u32,
    },
    /// A TCP or UDP port, in a parameter that holds text.
    Port,
    Flag,
    /// A flag in a parameter that holds text.
    TextFlag,
    Address,
    Cidr,
    /// A name, an address or a range, or else nothing.
    OrBlank(&'static Self),
    /// A list in a parameter that takes its items with commas between them.
    Words(Box<Self>),
    List(Box<Self>),
    /// A map whose keys the author chooses.
    Map(Box<Self>),
    Record(Vec<Member>),
    /// Any list or map.
    Data,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub(crate) word: &'static str,
    /// How a parameter spells it. A profile may do so too.
    pub parameter: &'static str,
    pub(crate) meaning: Option<&'static str>,
}

/// One key of a record. A dot in it stands for a level of nesting.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub(crate) key: String,
    pub(crate) description: String,
    pub(crate) domain: Domain,
    pub(crate) default: Option<Json>,
    pub(crate) parameter: Option<String>,
}

impl Member {
    pub(crate) fn new(key: &str, description: &str, domain: Domain) -> Self {
        let (key, description) = (key.to_owned(), description.trim().to_owned());
        Self { key, description, domain, default: None, parameter: None }
    }
}

/// Declares enums that are written as their variants' names in snake case. A variant's `message` is
/// its spelling in a parameter, where that is another.
macro_rules! words {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
        #[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        $item
    )*};
}
pub(crate) use words;

/// An enum of [`words`].
pub trait Spelt: Copy + EnumMessage + Into<&'static str> + VariantArray {
    fn in_parameter(self) -> &'static str {
        self.get_message().unwrap_or(self.into())
    }
}

impl<E: Copy + EnumMessage + Into<&'static str> + VariantArray> Spelt for E {}

/// Values by names that the author chooses, each with the place of its name.
pub(crate) type Named<T> = IndexMap<String, At<T>>;

type Read<T> = dyn Fn(&Node, &mut Problems) -> Option<T> + Send + Sync;

#[derive(Clone, derive_more::Debug)]
pub(crate) struct Form<T> {
    pub(crate) domain: Domain,
    #[debug(skip)]
    read: Arc<Read<T>>,
}

impl<T: 'static> Form<T> {
    pub(crate) fn new(
        domain: Domain,
        read: impl Fn(&Node) -> Result<T, Diagnostic> + Send + Sync + 'static,
    ) -> Self {
        Self::in_parts(domain, move |node, problems| problems.take(read(node)))
    }

    /// For a value that may have several mistakes.
    pub(crate) fn in_parts(
        domain: Domain,
        read: impl Fn(&Node, &mut Problems) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        Self { domain, read: Arc::new(read) }
    }

    /// The value that `node` holds, or `None` with the reason reported.
    pub(crate) fn read(&self, node: &Node, problems: &mut Problems) -> Option<T> {
        (self.read)(node, problems)
    }

    pub(crate) fn read_at(&self, node: &Node, problems: &mut Problems) -> Option<At<T>> {
        Some(At::new(self.read(node, problems)?, &node.span))
    }

    pub(crate) fn map<U: 'static>(self, change: fn(T) -> U) -> Form<U> {
        Form::in_parts(self.domain.clone(), move |node, it| self.read(node, it).map(change))
    }

    /// The same, or else nothing: null or empty text.
    pub(crate) fn or_blank(self, domain: Domain) -> Form<Option<T>> {
        Form::in_parts(domain, move |node, problems| match scalar::word(node) {
            Some("") => Some(None),
            _ => self.read(node, problems).map(Some),
        })
    }

    pub(crate) fn or_null(self) -> Form<Option<T>> {
        Form::in_parts(self.domain.clone(), move |node, problems| {
            if node.is_null() { Some(None) } else { self.read(node, problems).map(Some) }
        })
    }

    /// A wrong item is reported, and left out.
    pub(crate) fn list(self) -> Form<Vec<At<T>>> {
        Form::in_parts(Domain::List(self.domain.clone().into()), move |node, problems| {
            Some(scalar::items(node).iter().filter_map(|it| self.read_at(it, problems)).collect())
        })
    }

    pub(crate) fn named(self) -> Form<Named<T>> {
        Form::in_parts(Domain::Map(self.domain.clone().into()), move |node, problems| {
            let fields = fields(node, problems);
            if let Some(extra) = fields.get(MOST_NAMES) {
                problems.report(too_many("names", MOST_NAMES, extra.span));
                return None;
            }
            let mut named = Named::new();
            for field in fields {
                let Some(value) = self.read(field.value, problems) else { continue };
                let first = named.insert(field.key.to_lowercase(), At::new(value, field.span));
                problems.extend(first.map(|first| repeated(field.key, &first.span, field.span)));
            }
            (node.as_map().is_some() || node.is_null()).then_some(named)
        })
    }
}

impl<T> Default for Form<T> {
    fn default() -> Self {
        Self { domain: Domain::Any, read: Arc::new(|_, _| None) }
    }
}
