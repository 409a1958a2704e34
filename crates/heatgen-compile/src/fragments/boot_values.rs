//! What a server's fragment makes its user data of: the boot values, and the script.

use heatgen_hot::ParameterType;
use heatgen_hot::build::{Condition, Expr, Parameter, Template};
use heatgen_model::{NetworkId, Reach};
use serde_json::json;

use super::Fragment;
use crate::boot::{self, Binding, Boot, Fact, Kit, Need, Test};
use crate::copies::{BOOT_SECRETS, BOOT_VALUES};
use crate::wires::Wire;

pub(super) struct BootValues {
    entries: Vec<(String, Expr)>,
    /// Those from the top template.
    maps: Vec<Expr>,
}

impl BootValues {
    pub(super) fn take(fragment: &mut Fragment<'_>, boot: &Boot, kit: &Kit) -> Self {
        let mut values = Self { entries: Vec::new(), maps: Vec::new() };
        for value in &kit.values {
            match value.property() {
                Some((name, wire)) => {
                    values.add(&value.name, fragment.input(name, value.parameter.clone(), wire))
                }
                None => fragment.value_names.push(value.name.clone()),
            }
        }
        let ignored =
            fragment.topology.settings.iter().filter(|(_, it)| it.reach == Reach::Ignored);
        ignored.for_each(|(id, _)| drop(fragment.setting(id)));
        if boot.binding == Binding::AtRender {
            let map = |description| Parameter::new(ParameterType::Json, description);
            // The secrets join the others for the sake of a copy that has no place for them.
            let hidden = fragment.is_withheld(BOOT_SECRETS);
            let open = Parameter { hidden, ..map("What the boot script is told.") };
            let secrets = map("Its secrets.").hidden().default(json!({}));
            values.maps.push(fragment.input(BOOT_VALUES, open, Wire::BootValues));
            values.maps.push(fragment.input(BOOT_SECRETS, secrets, Wire::BootSecrets));
        }
        values
    }

    pub(super) fn add(&mut self, key: &str, value: Expr) {
        self.entries.push((key.to_owned(), value));
    }

    /// A value by its name, or a part of one by a dotted path.
    pub(super) fn get(&self, path: &str) -> Option<Expr> {
        let named =
            |name| self.entries.iter().find(|(key, _)| key == name).map(|(_, it)| it.clone());
        named(path).or_else(|| {
            let (name, keys) = path.split_once('.')?;
            named(name)?.within_parameter(keys.split('.'))
        })
    }

    pub(super) fn finish(self, fragment: &mut Fragment<'_>) -> Expr {
        fragment.value_names.extend(self.entries.iter().map(|(key, _)| key.clone()));
        Expr::map_merge(self.maps.into_iter().chain([Expr::map(self.entries)]))
    }

    /// `script`, with the marks filled for a server that has a NIC on each of `plugged`.
    pub(super) fn fill(
        &self,
        script: Expr,
        boot: &Boot,
        fragment: &mut Fragment<'_>,
        plugged: &[NetworkId],
    ) -> Expr {
        let Fragment { topology, template, .. } = fragment;
        let known = |fact: Fact| {
            boot::of_nics(topology, plugged, fact)
                .or(self.get(fact.value).is_none().then_some(false))
        };
        let mut conditions = Conditions { template, values: self, of_facts: Vec::new() };
        let modules = boot.marked.iter().map(|(module, need)| {
            let file = Expr::get_file(&format!("../{}", module.path()));
            let text = match need.given(known) {
                need if need.always_holds() => file,
                need if need.may_hold() => conditions.of_need(&module.name, &need).choose(file, ""),
                _ => "".into(),
            };
            (module.mark(), text)
        });
        Expr::str_replace(script, modules)
    }
}

struct Conditions<'a> {
    template: &'a mut Template,
    values: &'a BootValues,
    of_facts: Vec<(Fact, Condition)>,
}

impl Conditions<'_> {
    fn of_need(&mut self, module: &str, Need(lines): &Need) -> Condition {
        if let [(fact, true)] = lines.concat()[..] {
            return self.of_fact(fact);
        }
        let mut term = |&(fact, holds): &(Fact, bool)| match self.of_fact(fact) {
            condition if holds => Expr::from(&condition),
            condition => Expr::negation(&condition),
        };
        let test = Expr::any(lines.iter().map(|terms| Expr::all(terms.iter().map(&mut term))));
        self.template.condition(&format!("needs_{module}"), test)
    }

    fn of_fact(&mut self, fact: Fact) -> Condition {
        if let Some((_, condition)) = self.of_facts.iter().find(|(it, _)| *it == fact) {
            return condition.clone();
        }
        let (name, value) = (fact.value, self.values.get(fact.value).unwrap_or(Expr::NULL));
        let blanks = json!(["", 0, false, [], {}]);
        let (name, test) = match fact.test {
            Test::IsSet => (format!("has_{name}"), Expr::negation(Expr::is_among(value, blanks))),
            Test::OneOf(words) => {
                let test = Expr::is_among(value, Expr::list(words.split('|')));
                (format!("{name}_is_{}", words.replace('|', "_or_")), test)
            }
            Test::Mentions(word) => (format!("calls_{word}"), Expr::is_among(word, value)),
        };
        let name = name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "_");
        let condition = self.template.condition(&name, test);
        self.of_facts.push((fact, condition.clone()));
        condition
    }
}
