//! Whether a value changes. An id that is spelt the same changes if its resource is replaced.

use std::cell::RefCell;
use std::collections::BTreeMap;

use heatgen_hot::{Function, Kind, Piece, ResourcePath, Symbol, Value, is_volatile_yaql};

use super::{Action, Cause, paired, rules};
use crate::{Resource, Stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Same,
    /// Only the cloud can tell.
    Maybe,
    Changed,
}

use Verdict::{Changed, Maybe, Same};

/// What happens to a resource, as far as those that read it care.
pub(super) struct Fate<'a> {
    /// `None` if it is created.
    pub(super) old: Option<&'a Resource>,
    pub(super) new: &'a Resource,
    pub(super) action: Action,
    /// Whether it gets an id that it did not have.
    pub(super) new_id: Verdict,
    pub(super) changed_properties: Vec<(&'a str, Verdict)>,
    pub(super) causes: Vec<Cause>,
}

/// The resources of the new tree that are known to change so far.
#[derive(Default)]
pub(super) struct Fates<'a> {
    by_path: BTreeMap<ResourcePath, Fate<'a>>,
    keys: BTreeMap<&'a str, &'a str>,
    /// Every server may read the addresses of all. So what is found of a long list is kept, by the
    /// list's address. The fates that it reads are settled before anything reads it.
    verdicts: RefCell<BTreeMap<(usize, usize), Verdict>>,
    changing: RefCell<BTreeMap<usize, Vec<Symbol>>>,
}

const LONG_LIST: usize = 32;

impl<'a> Fates<'a> {
    pub(super) fn in_tree(new: &'a Stack) -> Self {
        Self { keys: new.keys(), ..Self::default() }
    }

    /// What the user calls a parameter.
    pub(super) fn key_of<'n>(&'n self, parameter: &'n str) -> &'n str {
        self.keys.get(parameter).unwrap_or(&parameter)
    }

    pub(super) fn record(&mut self, fate: Fate<'a>) {
        self.by_path.insert(fate.new.path.clone(), fate);
    }

    pub(super) fn of(&self, path: &ResourcePath) -> Option<&Fate<'a>> {
        self.by_path.get(path)
    }

    /// The changing resource that a symbol reads.
    pub(super) fn behind(&self, symbol: &Symbol) -> Option<&Fate<'a>> {
        match symbol {
            Symbol::Parameter { stack, name } if name.starts_with("OS::") => self.of(stack),
            _ => self.of(symbol.resource()?),
        }
    }

    /// The symbols in `value` that read a changing resource. Of many alike, only the first few.
    pub(super) fn changing_in(&self, value: &Value) -> Vec<Symbol> {
        let key = value.as_list().filter(|it| it.len() > LONG_LIST).map(|it| it.as_ptr().addr());
        if let Some(known) = key.and_then(|key| self.changing.borrow().get(&key).cloned()) {
            return known;
        }
        let mut found =
            Vec::from_iter(value.as_symbol().filter(|it| self.behind(it).is_some()).cloned());
        value.for_each_unknown_part(|part| found.extend(self.changing_in(part)));
        if let Some(key) = key {
            let mut seen = BTreeMap::<_, usize>::new();
            found.retain(|symbol| {
                let fate = self.behind(symbol).map(|fate| (fate.action, fate.new_id));
                let count = seen.entry((fate, matches!(symbol, Symbol::Id(_)))).or_default();
                *count += 1;
                *count <= LONG_LIST
            });
            self.changing.borrow_mut().insert(key, found.clone());
        }
        found
    }

    pub(super) fn compare_optional(&self, old: Option<&Value>, new: Option<&Value>) -> Verdict {
        match (old, new) {
            (Some(old), Some(new)) => self.compare(old, new),
            (None, None) => Same,
            _ => Changed,
        }
    }

    pub(super) fn compare(&self, old: &Value, new: &Value) -> Verdict {
        if old.is_known() && new.is_known() {
            return if old == new { Same } else { Changed };
        }
        match (old.kind(), new.kind()) {
            (Kind::List(old), Kind::List(new)) if new.len() > LONG_LIST => {
                let key = (old.as_ptr().addr(), new.as_ptr().addr());
                let known = self.verdicts.borrow().get(&key).copied();
                let verdict = known.unwrap_or_else(|| self.lists(old, new));
                *self.verdicts.borrow_mut().entry(key).or_insert(verdict)
            }
            (Kind::List(old), Kind::List(new)) => self.lists(old, new),
            (Kind::Map(old), Kind::Map(new)) => {
                gravest(paired(old, new).map(|(_, old, new)| self.compare_optional(old, new)))
            }
            (Kind::Unknown(a), Kind::Unknown(b)) => {
                let verdict = self.symbols(&a.symbol, &b.symbol);
                // The same input is another value once its parameter has another type.
                let retyped = if a.shape == b.shape { Same } else { Maybe };
                verdict.unwrap_or_else(|| self.unrelated(old, new)).max(retyped)
            }
            (Kind::Partial(_) | Kind::Text(_), Kind::Partial(_) | Kind::Text(_)) => {
                self.texts(&old.pieces(), &new.pieces()).unwrap_or_else(|| self.unrelated(old, new))
            }
            _ => self.unrelated(old, new),
        }
    }

    fn lists(&self, old: &[Value], new: &[Value]) -> Verdict {
        if old.len() != new.len() {
            return Changed;
        }
        gravest(old.iter().zip(new).map(|(old, new)| self.compare(old, new)))
    }

    /// `None` if their unknown pieces do not line up, and what is known does not settle it.
    fn texts(&self, old: &[Piece], new: &[Piece]) -> Option<Verdict> {
        let unknowns =
            |all: &[Piece]| Vec::from_iter(all.iter().filter_map(Piece::unknown).cloned());
        let (old_unknowns, new_unknowns) = (unknowns(old), unknowns(new));
        if old.iter().map(Piece::text).eq(new.iter().map(Piece::text)) {
            return Some(self.lists(&old_unknowns, &new_unknowns));
        }
        if old_unknowns == new_unknowns {
            return Some(Changed);
        }
        let clash = |old: Option<&Piece>, new: Option<&Piece>, fits: fn(&str, &str) -> bool| {
            let texts = old.and_then(Piece::text).zip(new.and_then(Piece::text));
            texts.is_some_and(|(old, new)| !fits(old, new) && !fits(new, old))
        };
        let differs = clash(old.first(), new.first(), |a, b| a.starts_with(b))
            || clash(old.last(), new.last(), |a, b| a.ends_with(b));
        differs.then_some(Changed)
    }

    /// `None` if they stand for different things.
    fn symbols(&self, old: &Symbol, new: &Symbol) -> Option<Verdict> {
        Some(match (old, new) {
            (
                Symbol::Call { function, arguments: old },
                Symbol::Call { function: other, arguments: new },
            ) if function == other => {
                let most = if keeps_differences(*function) { Changed } else { Maybe };
                let least = if sees_more_than_equality(*function, old, new) { Maybe } else { Same };
                self.compare(old, new).clamp(least, most)
            }
            (Symbol::Part(old), Symbol::Part(new)) => self.lists(old, new).min(Maybe),
            (Symbol::Failed(old), Symbol::Failed(new)) => self.compare(old, new).min(Maybe),
            (Symbol::Untracked(_), _) => Maybe,
            _ if old == new => self.reread(new),
            (Symbol::Id(_), Symbol::Id(_)) => Changed,
            _ => return None,
        })
    }

    /// Two values that are made in different ways, at least one of them by the cloud.
    fn unrelated(&self, old: &Value, new: &Value) -> Verdict {
        let is_from_resource =
            |value: &Value| value.as_symbol().and_then(Symbol::resource).is_some();
        let is_blank = |value: &Value| value.is_null() || value.as_text() == Some("");
        let is_new_id = |symbol| self.behind(symbol).is_some_and(|fate| fate.new_id == Changed);
        let changing = self.changing_in(new);
        let holds_new_id = changing.iter().any(is_new_id);
        let is_computed = matches!(new.as_symbol(), Some(Symbol::Call { .. } | Symbol::Part(_)));
        let differs = (holds_new_id && !is_computed)
            || (is_blank(old) && is_from_resource(new))
            || (is_from_resource(old) && is_blank(new));
        if differs { Changed } else { Maybe }
    }

    /// Whether a symbol has another value after the update.
    fn reread(&self, symbol: &Symbol) -> Verdict {
        let Symbol::Attribute { resource, path } = symbol else {
            return self.behind(symbol).map_or(Same, |fate| fate.new_id);
        };
        let Some(fate) = self.of(resource) else { return Same };
        let Some(old) = fate.old else { return Changed };
        let Some((attribute, _)) = path.split_first() else { return fate.new_id.max(Maybe) };

        // Most attributes that are named like a property tell what that property asked for.
        let (old_part, new_part, depth) =
            deepest_parts(&old.properties, &fate.new.properties, path);
        let is_scalar = !matches!(new_part.kind(), Kind::List(_) | Kind::Map(_));
        let is_asked_for = depth == path.len() && is_scalar && new_part.as_text() != Some("");
        let is_overridden = fate.changed_properties.iter().any(|it| it.0 == rules::VALUE_SPECS);
        if depth > 0
            && !is_overridden
            && (is_asked_for || fate.new_id == Same)
            && self.is_settled(old_part, new_part)
        {
            return Same;
        }
        let attribute = attribute.as_text().unwrap_or("show");
        let effects = fate.changed_properties.iter().map(|&(property, verdict)| {
            verdict.min(rules::effect_on_attribute(fate.new, property, attribute))
        });
        gravest(effects).max(fate.new_id)
    }

    /// A test for sameness that reads no further attributes, so that chains of them cost nothing.
    fn is_settled(&self, old: &Value, new: &Value) -> bool {
        let keeps_its_id = |symbol: &Symbol| {
            matches!(symbol, Symbol::Id(_))
                && self.behind(symbol).is_none_or(|it| it.new_id == Same)
        };
        old == new && self.changing_in(new).iter().all(keeps_its_id)
    }
}

fn gravest(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let mut gravest = Same;
    for verdict in verdicts {
        if verdict == Changed {
            return Changed;
        }
        gravest = gravest.max(verdict);
    }
    gravest
}

/// Follows `path` into both values as far as both go, and says how far that is.
fn deepest_parts<'v>(
    old: &'v Value,
    new: &'v Value,
    path: &[Value],
) -> (&'v Value, &'v Value, usize) {
    let mut reached = (old, new, 0);
    for step in path {
        let part = |value: &'v Value| match step.as_int() {
            Some(index) => value.items().get(usize::try_from(index).ok()?),
            None => value.get(step.as_text()?),
        };
        let Some((old, new)) = part(reached.0).zip(part(reached.1)) else { break };
        reached = (old, new, reached.2 + 1);
    }
    reached
}

/// Whether equal arguments may give another result: by the order of a map, or by the time.
fn sees_more_than_equality(function: Function, old: &Value, new: &Value) -> bool {
    let expression = new.get("expression").and_then(Value::as_text);
    let is_reordered =
        |key| old.get(key).zip(new.get(key)).is_some_and(|(a, b)| !is_in_order(a, b));
    match function {
        Function::Yaql => is_reordered("data") || expression.is_some_and(is_volatile_yaql),
        Function::Repeat => is_reordered("for_each"),
        _ => false,
    }
}

fn is_in_order(old: &Value, new: &Value) -> bool {
    match (old.kind(), new.kind()) {
        (Kind::Map(old), Kind::Map(new)) => {
            old.iter().zip(new.iter()).all(|(old, new)| old.0 == new.0 && is_in_order(old.1, new.1))
        }
        (Kind::List(old), Kind::List(new)) => {
            old.iter().zip(&**new).all(|(a, b)| is_in_order(a, b))
        }
        (Kind::Unknown(old), Kind::Unknown(new)) => {
            old.symbol.parts().iter().zip(new.symbol.parts()).all(|(a, b)| is_in_order(a, b))
        }
        _ => true,
    }
}

/// Whether other arguments give another result. A query or a choice may not look at what differs.
fn keeps_differences(function: Function) -> bool {
    use Function as F;
    matches!(
        function,
        F::ListJoin | F::ListConcat | F::StrSplit | F::Digest | F::MakeUrl | F::Repeat
    )
}
