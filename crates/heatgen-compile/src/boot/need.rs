//! Which nodes need a module of the boot script.
//!
//! A step's guard already says so, in shell. This reads the few forms that the built-in guards
//! have, so that Heat can leave a step out for the same reason that the node would skip it.

use std::iter::Peekable;

use serde_json::{Value as Json, json};

/// Something that is true of a node or not, in terms of its boot values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    OneOf {
        value: &'static str,
        words: Vec<&'static str>,
    },
    IsSet(&'static str),
    /// The text of `value` has `word` in it.
    Mentions {
        value: &'static str,
        word: &'static str,
    },
    /// A NIC by its purpose or its index. Bare metal has none but the first.
    HasNetwork(&'static str),
}

impl Fact {
    /// The values of which `is_set` is false.
    pub(crate) fn unset_values() -> [Json; 4] {
        [json!(""), json!(0), json!(false), json!([])]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Fact(Fact),
    /// One that several modules share, and that a template states once.
    Named(String, Box<Self>),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

type Words = Peekable<std::vec::IntoIter<&'static str>>;

impl Need {
    pub(crate) const ALWAYS: Self = Self::All(Vec::new());
    pub(crate) const NEVER: Self = Self::Any(Vec::new());

    /// `None` if the guard has a form that this does not know.
    pub(super) fn of_guard(guard: &'static str) -> Option<Self> {
        let words = guard.split([' ', ';']).filter(|word| !word.is_empty());
        let mut words = words.collect::<Vec<_>>().into_iter().peekable();
        Self::of_list(&mut words).filter(|_| words.next().is_none())
    }

    pub(super) fn named(self, name: &str) -> Self {
        Self::Named(name.to_owned(), self.into())
    }

    /// What is left to ask, once `known` has answered what it can.
    pub(crate) fn given(&self, known: &impl Fn(&Fact) -> Option<bool>) -> Self {
        let given = |parts: &[Self]| parts.iter().map(|it| it.given(known)).collect();
        match self {
            Self::Fact(fact) => match known(fact) {
                Some(true) => Self::ALWAYS,
                Some(false) => Self::NEVER,
                None => self.clone(),
            },
            Self::Named(name, need) => match need.given(known) {
                need if need == Self::ALWAYS || need == Self::NEVER => need,
                need => need.named(name),
            },
            Self::Not(need) => match need.given(known) {
                need if need == Self::ALWAYS => Self::NEVER,
                need if need == Self::NEVER => Self::ALWAYS,
                need => Self::Not(need.into()),
            },
            Self::All(parts) => Self::joined(given(parts), Self::All, Self::NEVER),
            Self::Any(parts) => Self::joined(given(parts), Self::Any, Self::ALWAYS),
        }
    }

    /// `parts` joined by `join`, unless one of them is `decisive`.
    fn joined(mut parts: Vec<Self>, join: fn(Vec<Self>) -> Self, decisive: Self) -> Self {
        parts.retain(|part| *part != join(Vec::new()));
        match parts.len() {
            _ if parts.contains(&decisive) => decisive,
            1 => parts.remove(0),
            _ => join(parts),
        }
    }

    /// In the shell, `&&` binds no tighter than `||`.
    fn of_list(words: &mut Words) -> Option<Self> {
        let mut need = Self::of_command(words)?;
        while let Some(operator) = words.next_if(|word| ["&&", "||"].contains(word)) {
            let next = Self::of_command(words)?;
            need = match (operator, need) {
                ("&&", Self::All(parts)) => Self::All([parts, vec![next]].concat()),
                ("&&", need) => Self::All(vec![need, next]),
                (_, need) => Self::Any(vec![need, next]),
            };
        }
        Some(need)
    }

    fn of_command(words: &mut Words) -> Option<Self> {
        let one_of = |value, words: &[_]| Self::Fact(Fact::OneOf { value, words: words.to_vec() });
        let in_cluster = || one_of("node_type", &["ucp", "master", "worker"]).named("in_cluster");
        let command = words.next()?;
        match command {
            "!" => return Some(Self::Not(Self::of_command(words)?.into())),
            "{" => return Self::of_list(words).filter(|_| words.next() == Some("}")),
            _ => {}
        }
        let argument = || words.next_if(|word| !["&&", "||", "}"].contains(word));
        Some(match (command, &std::iter::from_fn(argument).collect::<Vec<_>>()[..]) {
            ("in_cluster", []) => in_cluster(),
            ("founds_cluster", []) => one_of("node_type", &["ucp"]),
            ("manages_cluster", []) => one_of("node_type", &["ucp", "master"]),
            ("node_is", types) => one_of("node_type", types),
            ("installer_is", &[name]) => {
                Self::All(vec![in_cluster(), one_of("kubernetes_installer", &[name])])
                    .named(&format!("installs_{name}"))
            }
            ("is_set", &[value]) => Self::Fact(Fact::IsSet(value)),
            ("has_network", &[nic]) => Self::Fact(Fact::HasNetwork(nic)),
            ("[[", &["$(value", value, "==", word, "]]"]) => {
                one_of(value.strip_suffix(')')?, &[word])
            }
            ("[[", &["$(value", value, "!=", word, "]]"]) => {
                Self::Not(one_of(value.strip_suffix(')')?, &[word]).into())
            }
            _ => return None,
        })
    }
}
