//! Spells a value as HOT again: what is known as data, and the rest as the calls that will make it.

mod unknowns;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use heatgen_hot::{Fault, Function, Kind, Map, Origin, Piece, ResourcePath, Shape, Symbol, Value};
use heatgen_yaml::{Diagnostic, Span, Tree};
use indexmap::IndexSet;

use super::calls::{call, join, replace};
use super::document::LEAST_VERSION;
use super::size::too_large;
use super::texts::{LONG, name_of};
use super::{or_refuse, refusal};
use crate::load::is_upload;
use crate::{Limits, Stack};

/// However far the cloud has raised its limit. So many take some 300 MB of memory.
const MOST_VALUES: usize = 4_000_000;

pub(super) struct Speller<'a> {
    root: &'a Stack,
    /// How many more values may be spelt. A list that many members share is spelt for each.
    room: usize,
    /// The resource or output at hand, for a fault that has no better place.
    subject: Option<Span>,
    /// The resources that it is sure to read, and so waits for.
    read: BTreeSet<ResourcePath>,
    /// The undecided conditions under which the value at hand is needed.
    guards: Vec<Tree>,
    spelt: Spelt,
    faults: Vec<Diagnostic>,
}

/// What the spelt values need of the template around them.
#[derive(Default)]
pub(super) struct Spelt {
    /// Each with the stack that declares it.
    pub(super) parameters: IndexSet<(ResourcePath, Arc<str>)>,
    /// What `OS::Heat::Value`s must hold, in the order of their [`lookup_name`]s.
    pub(super) lookups: IndexSet<Tree>,
    pub(super) text_names: BTreeMap<Arc<str>, String>,
}

impl<'a> Speller<'a> {
    pub(super) fn new(root: &'a Stack, limits: &Limits) -> Self {
        let (subject, read, guards, spelt, faults) = Default::default();
        let room = limits.template_size.min(MOST_VALUES);
        Self { root, room, subject, read, guards, spelt, faults }
    }

    pub(super) fn about(&mut self, subject: Option<&Span>) -> &mut Self {
        self.subject = subject.cloned();
        self.read.clear();
        self.guards.clear();
        self
    }

    /// Says that the subject exists only under these conditions, and gives them as one.
    pub(super) fn only_if(&mut self, conditions: &[&Value]) -> Option<Tree> {
        self.guards = conditions.iter().map(|it| self.condition(it)).collect();
        self.guard()
    }

    fn guard(&self) -> Option<Tree> {
        match &self.guards[..] {
            [] | [_] => self.guards.first().cloned(),
            all => Some(call(Function::And, Tree::List(all.to_vec()))),
        }
    }

    pub(super) fn has_read(&self, resource: &ResourcePath) -> bool {
        self.read.contains(resource)
    }

    pub(super) fn finish(self) -> Result<Spelt, Vec<Diagnostic>> {
        if self.room == 0 {
            let title = "the bundle is far too large".to_owned();
            return Err(too_large(title, "max_template_size", self.root));
        }
        or_refuse(self.faults).map(|()| self.spelt)
    }

    pub(super) fn value(&mut self, value: &Value) -> Tree {
        self.room = self.room.saturating_sub(1);
        match value.kind() {
            _ if self.room == 0 => Tree::Null,
            Kind::Text(text) if text.len() >= LONG => self.long_text(value, text),
            Kind::Text(text) => text.clone().into(),
            Kind::List(items) => Tree::list(items.iter().map(|item| self.value(item))),
            Kind::Map(map) => self.map(map),
            Kind::Partial(pieces) => self.pieces(pieces),
            Kind::Unknown(unknown) => self.symbol(value, &unknown.symbol),
            Kind::Null | Kind::Bool(_) | Kind::Int(_) | Kind::Float(_) => value.to_json().into(),
        }
    }

    /// Heat decides a condition before it makes anything, and with few functions.
    pub(super) fn condition(&mut self, condition: &Value) -> Tree {
        let mut is_decidable = condition.shape() != Shape::Text;
        condition.for_each_symbol(&mut |symbol| {
            is_decidable &= match symbol {
                Symbol::Call { function, .. } => function.works_in_conditions(LEAST_VERSION),
                Symbol::Part(parts) => is_parameter(&parts[0]),
                Symbol::Parameter { stack, name } => stack.is_root() || !name.starts_with("OS::"),
                _ => false,
            }
        });
        if !is_decidable {
            let help = "let it depend only on parameters of the top template, or give those values";
            return self.refuse(condition, "this condition is known only at run time", help);
        }
        self.value(condition)
    }

    /// For where no resource may be read.
    pub(super) fn constant(&mut self, value: &Value) -> Tree {
        if reads_a_resource(value) {
            let help = "let it depend only on parameters of the top template";
            return self.refuse(value, "this is known only at run time", help);
        }
        self.value(value)
    }

    /// A text that was put together is put together again, since its parts are what others share.
    fn long_text(&mut self, value: &Value, text: &Arc<str>) -> Tree {
        if let Some((function, arguments)) = value.recipe() {
            return self.call(value, function, arguments);
        }
        self.spelt.text_names.entry(text.clone()).or_insert_with(|| name_of(value));
        text.clone().into()
    }

    /// Data must not pass for a call, nor for the name of a file that the client is to send.
    fn map(&mut self, map: &Map) -> Tree {
        let mut entry = |key: &str, value: &Value| match value.as_text() {
            Some(text) if is_upload(key, text) => join("", [text.into()]),
            _ => self.value(value),
        };
        match map.iter().next() {
            Some((key, value)) if map.len() == 1 && Function::named(key).is_some() => {
                let renaming = Tree::map([("keys", Tree::map([("key", key)]))]);
                let disguised = Tree::map([("key", entry(key, value))]);
                call(Function::MapReplace, Tree::list([disguised, renaming]))
            }
            _ => Tree::map(map.entries().map(|(key, _, value)| (key.clone(), entry(key, value)))),
        }
    }

    fn pieces(&mut self, pieces: &[Piece]) -> Tree {
        let as_text = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone().into(),
            Piece::Unknown(value) => replace("%".into(), Tree::map([("%", self.value(value))])),
        };
        join("", pieces.iter().map(as_text))
    }

    fn refuse(&mut self, value: &Value, title: impl Into<String>, help: &str) -> Tree {
        let fault = match first_place(value).or(self.subject.as_ref()) {
            Some(at) => refusal(title, at),
            None => Fault::InvalidStructure.titled(title),
        };
        self.faults.push(fault.help(help));
        Tree::Null
    }
}

/// A bundle may be bundled again, and then has such resources already.
pub(super) fn lookup_name(index: usize, root: &Stack) -> String {
    const PREFIX: &str = "heatgen_lookup_";
    let taken = root.resources.keys().filter(|it| it.starts_with(PREFIX)).count();
    format!("{PREFIX}{}", taken + index)
}

/// Where it was written, be that in the output of a nested template.
fn first_place(value: &Value) -> Option<&Span> {
    match value.trail().last()?.origin() {
        Origin::Resource { at, given, .. } => first_place(given).or(Some(at)),
        _ => value.source(),
    }
}

fn is_parameter(value: &Value) -> bool {
    matches!(value.as_symbol(), Some(Symbol::Parameter { .. }))
}

fn reads_a_resource(value: &Value) -> bool {
    let mut found = false;
    value.for_each_symbol(&mut |symbol| found |= symbol.resource().is_some());
    found
}
