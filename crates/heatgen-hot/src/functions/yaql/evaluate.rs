//! Walks an expression: variables, keys, and all that decides what else is evaluated.

use super::library;
use super::parse::{Node, is_word};
use crate::{Kind, Map, Value};

/// Heat's defaults for `limit_iterators` and, roughly, `memory_quota`. A cloud may have others.
pub(super) const MOST_ITEMS: usize = 200;
const MOST_BYTES: usize = 2000;
const MOST_STEPS: usize = 100_000;

pub(super) enum Halt {
    /// Only yaql itself can tell, or it fails in some other way.
    Unknown,
    NoKey {
        key: String,
        map: Value,
    },
}

pub(super) struct Operand {
    pub(super) value: Value,
    /// Whether it is a list that can be gone through only once, and has no index.
    pub(super) is_lazy: bool,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self { value, is_lazy: false }
    }
}

type Step<T = Operand> = Result<T, Halt>;

pub(super) fn evaluate(tree: &Node<'_>, dollar: &Value) -> Step<Value> {
    Machine { steps: 0 }.node(tree, dollar).map(|it| it.value)
}

struct Machine {
    steps: usize,
}

impl Machine {
    fn node(&mut self, node: &Node<'_>, dollar: &Value) -> Step {
        self.steps += 1;
        let result = match node {
            _ if self.steps > MOST_STEPS => return Err(Halt::Unknown),
            Node::Atom(text) => atom(text, dollar).ok_or(Halt::Unknown)?.into(),
            Node::Key { of, key, passes_null } => match self.node(of, dollar)? {
                null if null.value.is_null() && *passes_null => null,
                whole if whole.value.as_list().is_some() => {
                    self.each(&whole.value, |_, item| entry(item, key).map(Some))?
                }
                whole => entry(&whole.value, key)?.into(),
            },
            Node::Method { name, arguments, passes_null } => {
                match self.node(&arguments[0], dollar)? {
                    null if null.value.is_null() && *passes_null => null,
                    receiver => self.method(name, receiver, &arguments[1..], dollar)?,
                }
            }
            Node::Function(name, arguments) => self.function(name, arguments, dollar)?,
        };
        let is_small = result.value.items().len() <= MOST_ITEMS
            && result.value.as_text().is_none_or(|it| it.len() <= MOST_BYTES);
        is_small.then_some(result).ok_or(Halt::Unknown)
    }

    fn plain(&mut self, node: &Node<'_>, dollar: &Value) -> Step<Value> {
        let Operand { value, is_lazy } = self.node(node, dollar)?;
        (!is_lazy).then_some(value).ok_or(Halt::Unknown)
    }

    fn holds(&mut self, node: &Node<'_>, dollar: &Value) -> Step<bool> {
        self.plain(node, dollar)?.is_truthy().ok_or(Halt::Unknown)
    }

    /// yaql may never come to an item, so what goes wrong for one is no fault for sure.
    fn each(
        &mut self,
        list: &Value,
        mut map: impl FnMut(&mut Self, &Value) -> Step<Option<Value>>,
    ) -> Step {
        let items = list.as_list().ok_or(Halt::Unknown)?.iter();
        let made = items.filter_map(|it| map(self, it).transpose()).collect::<Step<Vec<_>>>();
        Ok(Operand { value: list.with_kind(made.or(Err(Halt::Unknown))?), is_lazy: true })
    }

    fn method(&mut self, name: &str, receiver: Operand, rest: &[Node<'_>], dollar: &Value) -> Step {
        let list = &receiver.value;
        match (name, rest) {
            ("select" | "map", [body]) => self.each(list, |me, it| me.plain(body, it).map(Some)),
            ("where" | "filter" | "any" | "all", [test]) => {
                let kept = self.each(list, |me, it| Ok(me.holds(test, it)?.then(|| it.clone())))?;
                let count = kept.value.items().len();
                Ok(match name {
                    "any" => list.with_kind(Kind::Bool(count > 0)).into(),
                    "all" => list.with_kind(Kind::Bool(count == list.items().len())).into(),
                    _ => kept,
                })
            }
            _ => {
                let rest = rest.iter().map(|it| self.plain(it, dollar));
                library::method(name, &receiver, &rest.collect::<Step<Vec<_>>>()?)
                    .ok_or(Halt::Unknown)
            }
        }
    }

    fn function(&mut self, name: &str, arguments: &[Node<'_>], dollar: &Value) -> Step {
        let made = |kind: Kind| Ok(dollar.with_kind(kind).into());
        match (name, arguments) {
            ("and" | "or", [left, right]) => {
                let left = self.plain(left, dollar)?;
                let is_decided = left.is_truthy().ok_or(Halt::Unknown)? == (name == "or");
                if is_decided { Ok(left.into()) } else { self.node(right, dollar) }
            }
            ("not", [operand]) => made(Kind::Bool(!self.holds(operand, dollar)?)),
            ("bool", [operand]) => made(Kind::Bool(self.holds(operand, dollar)?)),
            ("coalesce", _) => {
                for argument in arguments {
                    match self.node(argument, dollar)? {
                        it if it.value.as_symbol().is_some() => return Err(Halt::Unknown),
                        it if it.value.is_null() => {}
                        it => return Ok(it),
                    }
                }
                made(Kind::Null)
            }
            ("switch", _) => {
                for [test, result] in pairs(arguments)? {
                    if self.holds(test, dollar)? {
                        return self.node(result, dollar);
                    }
                }
                made(Kind::Null)
            }
            ("{" | "dict", _) => {
                let mut map = Map::default();
                for [key, value] in pairs(arguments)? {
                    let key = self.plain(key, dollar)?;
                    let key = key.as_text().ok_or(Halt::Unknown)?;
                    map.insert_at(key.into(), None, self.plain(value, dollar)?);
                }
                made(map.into())
            }
            ("[", _) => {
                let items = arguments.iter().map(|it| self.plain(it, dollar));
                made(items.collect::<Step<Vec<_>>>()?.into())
            }
            ("[]", [whole, index]) => {
                let (whole, index) = (self.plain(whole, dollar)?, self.plain(index, dollar)?);
                let item = || whole.as_list().and(whole.python_item(index.as_int()?));
                match index.as_text() {
                    Some(key) if !index.is_hidden() => entry(&whole, key).map(Into::into),
                    _ => item().map(Into::into).ok_or(Halt::Unknown),
                }
            }
            _ => {
                let all = arguments.iter().map(|it| self.node(it, dollar));
                library::function(name, &all.collect::<Step<Vec<_>>>()?).ok_or(Halt::Unknown)
            }
        }
    }
}

/// The sides of each `A => B`.
fn pairs<'n, 'a>(arguments: &'n [Node<'a>]) -> Step<Vec<&'n [Node<'a>; 2]>> {
    let sides = |argument: &'n Node<'a>| match argument {
        Node::Function("=>", sides) => sides.first_chunk(),
        _ => None,
    };
    arguments.iter().map(sides).collect::<Option<_>>().ok_or(Halt::Unknown)
}

fn entry(map: &Value, key: &str) -> Step<Value> {
    let found = map.as_map().ok_or(Halt::Unknown)?.get(key).cloned();
    found.ok_or_else(|| Halt::NoKey { key: key.to_owned(), map: map.clone() })
}

fn atom(text: &str, dollar: &Value) -> Option<Value> {
    Some(dollar.with_kind(match text {
        "$" | "$1" => return Some(dollar.clone()),
        "null" => Kind::Null,
        "true" | "false" => Kind::Bool(text == "true"),
        _ if text.contains('\\') => return None,
        _ if text.starts_with(['"', '\'', '`']) => text[1..text.len() - 1].into(),
        _ if is_word(text) => text.into(),
        _ => Kind::Int(text.parse().ok()?),
    }))
}
