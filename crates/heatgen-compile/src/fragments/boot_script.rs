//! The boot script of one server: Heat fills in the modules that the server needs.

use std::collections::BTreeMap;

use heatgen_hot::build::{Condition, Expr, Template};
use heatgen_model::Network;
use serde_json::json;

use super::boot_values::BootValues;
use crate::boot::{Boot, Fact, Need, SCRIPT, has_network};

/// `plugged` are the networks on which the server has a NIC.
pub(super) fn build(
    template: &mut Template,
    boot: &Boot,
    values: &BootValues,
    plugged: &[&Network],
) -> Expr {
    let known = |fact: &Fact| match fact {
        Fact::HasNetwork(nic) => Some(has_network(plugged, nic)),
        Fact::IsSet(value) | Fact::OneOf { value, .. } | Fact::Mentions { value, .. } => {
            values.get(value).is_none().then_some(false)
        }
    };
    let file = |path: &str| Expr::get_file(&format!("../{path}"));
    let mut conditions = Conditions { template, values, declared: BTreeMap::new() };
    let modules = boot.optional.iter().map(|module| {
        let text = match module.need.given(&known) {
            need if need == Need::NEVER => "".into(),
            need if need == Need::ALWAYS => file(&module.path()),
            need => conditions
                .declare(&format!("needs_{}", module.name), &need)
                .choose(file(&module.path()), ""),
        };
        (module.mark(), text)
    });
    Expr::str_replace(file(SCRIPT), modules)
}

struct Conditions<'a> {
    template: &'a mut Template,
    values: &'a BootValues,
    declared: BTreeMap<String, Condition>,
}

impl Conditions<'_> {
    /// The condition for `need`, called `name` unless it has a name of its own.
    fn declare(&mut self, name: &str, need: &Need) -> Condition {
        let (name, need) = match need {
            Need::Named(name, need) => (name.clone(), &**need),
            Need::Fact(fact) => (name_of(fact), need),
            _ => (name.to_owned(), need),
        };
        if let Some(condition) = self.declared.get(&name) {
            return condition.clone();
        }
        let test = match need {
            Need::Fact(fact) => self.test_of(fact),
            _ => self.test(need),
        };
        let condition = self.template.condition(&name, test);
        self.declared.entry(name).or_insert(condition).clone()
    }

    fn test(&mut self, need: &Need) -> Expr {
        match need {
            Need::Fact(_) | Need::Named(..) => (&self.declare("", need)).into(),
            Need::Not(need) => Expr::negation(self.test(need)),
            Need::All(needs) => Expr::all(needs.iter().map(|it| self.test(it))),
            Need::Any(needs) => Expr::any(needs.iter().map(|it| self.test(it))),
        }
    }

    fn test_of(&self, fact: &Fact) -> Expr {
        let read = |value| self.values.get(value).unwrap_or(Expr::NULL);
        match fact {
            Fact::OneOf { value, words } => match words[..] {
                [word] => Expr::equals(read(value), word),
                _ => Expr::is_among(read(value), json!(words)),
            },
            Fact::IsSet(value) => {
                Expr::negation(Expr::is_among(read(value), Expr::list(Fact::unset_values())))
            }
            Fact::Mentions { value, word } => Expr::is_among(*word, read(value)),
            Fact::HasNetwork(_) => unreachable!("a fragment's networks are known"),
        }
    }
}

fn name_of(fact: &Fact) -> String {
    let name = match fact {
        Fact::OneOf { value, words } => format!("{value}_is_{}", words.join("_or_")),
        Fact::Mentions { word, .. } => format!("calls_{word}"),
        Fact::IsSet(name) | Fact::HasNetwork(name) => format!("has_{name}"),
    };
    name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "_")
}
