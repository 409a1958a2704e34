//! Follows two values that differ back through their origins, to the edits that make them differ.

use heatgen_hot::{Function, Kind, Origin, Value};

use super::cause::Step;
use super::compare::{Fate, Fates, Verdict};
use super::{Action, Cause, paired};

/// Values share their parts, so the ways through them can be far more than the values.
const MAX_VISITS: usize = 2000;

/// Adds to `causes` the edits behind a change of what is called `name`.
pub(super) fn explain(
    fates: &Fates<'_>,
    name: &str,
    (old, new): (Option<&Value>, Option<&Value>),
    causes: &mut Vec<Cause>,
) {
    let mut tracer = Tracer { fates, causes, visits_left: MAX_VISITS };
    let way = Way { passed: Vec::new(), name: name.to_owned(), keys: String::new(), hidden: false };
    tracer.part(old, new, &way);
}

struct Tracer<'a> {
    fates: &'a Fates<'a>,
    causes: &'a mut Vec<Cause>,
    visits_left: usize,
}

/// How the tracer came to a value.
#[derive(Clone)]
struct Way {
    passed: Vec<Step>,
    /// The last property or parameter.
    name: String,
    /// The keys from there to the value. They are told only at the end of a chain.
    keys: String,
    /// Whether the value goes into a hidden parameter, however open it is here.
    hidden: bool,
}

impl Way {
    fn through(&self, parameter: &str, key: &str) -> Self {
        let is_handed_on = [parameter, key].contains(&self.name.as_str());
        let passed = if is_handed_on { self.passed.clone() } else { self.steps() };
        Self { passed, name: key.to_owned(), keys: String::new(), hidden: self.hidden }
    }

    fn at(&self, key: impl std::fmt::Display) -> Self {
        let keys = if self.hidden { self.keys.clone() } else { format!("{}.{key}", self.keys) };
        Self { keys, ..self.clone() }
    }

    fn steps(&self) -> Vec<Step> {
        [&self.passed[..], &[Step::Text(self.name.clone())]].concat()
    }
}

impl Tracer<'_> {
    /// Returns whether they differ.
    fn part(&mut self, old: Option<&Value>, new: Option<&Value>, way: &Way) -> bool {
        if self.fates.compare_optional(old, new) == Verdict::Same {
            return false;
        }
        let hidden = way.hidden || old.into_iter().chain(new).any(is_hidden_here);
        let way = &Way { hidden, ..way.clone() };
        self.visits_left = self.visits_left.saturating_sub(1);
        let is_explained = match (old, new) {
            _ if self.visits_left == 0 => !self.causes.is_empty(),
            (Some(old), Some(new)) => self.origins(old, new, way) || self.contents(old, new, way),
            _ => false,
        };
        if !is_explained {
            self.edit(old, new, way);
        }
        true
    }

    fn both(&mut self, old: &Value, new: &Value, way: &Way) -> bool {
        self.part(Some(old), Some(new), way)
    }

    /// Returns whether the difference is older than the last step in their making.
    fn origins(&mut self, old: &Value, new: &Value, way: &Way) -> bool {
        use Origin::{Branch, Call, File, Parameter, Resource};
        match (old.origin(), new.origin()) {
            (Parameter { given: old, .. }, Parameter { name, given: new, .. }) => {
                self.both(old, new, &way.through(name, self.fates.key_of(name)))
            }
            (Resource { given: old, .. }, Resource { given: new, .. }) => self.both(old, new, way),
            (Branch { condition: was, chosen: old, .. }, Branch { condition, chosen, .. }) => {
                self.both(was, condition, way) || self.both(old, chosen, way)
            }
            (Call { function: was, arguments: old, .. }, Call { function, arguments, .. })
                if was == function =>
            {
                self.arguments(*function, old, arguments, way)
            }
            (File { .. }, File { path, .. }) => {
                let edit = file_edit(path, old.as_text(), new.as_text());
                Cause::plain(edit, None).after(&way.steps()).add_to(self.causes);
                true
            }
            _ => false,
        }
    }

    /// A key of `str_replace` that its template lacks causes nothing.
    fn arguments(&mut self, function: Function, old: &Value, new: &Value, way: &Way) -> bool {
        let params = |arguments: &Value| arguments.get("params")?.as_map().cloned();
        let (Function::StrReplace, Some(template), Some(old_params), Some(new_params)) =
            (function, new.get("template"), params(old), params(new))
        else {
            return self.both(old, new, way);
        };
        let mut differs = self.part(old.get("template"), Some(template), way);
        for (key, old, new) in paired(&old_params, &new_params) {
            if template.mentions(key) || template.as_text().is_none() {
                differs |= self.part(old, new, &way.at(key));
            }
        }
        differs
    }

    /// Returns whether the difference lies in their parts, or in a resource that they read.
    fn contents(&mut self, old: &Value, new: &Value, way: &Way) -> bool {
        let mut differs = false;
        match (old.kind(), new.kind()) {
            (Kind::Map(old), Kind::Map(new)) => {
                for (key, old, new) in paired(old, new) {
                    differs |= self.part(old, new, &way.at(key));
                }
            }
            (Kind::List(old), Kind::List(new)) if old.len() == new.len() => {
                for (index, (old, new)) in old.iter().zip(new.iter()).enumerate() {
                    differs |= self.both(old, new, &way.at(index));
                }
            }
            _ => differs = self.resources(new, old == new, way),
        }
        differs
    }

    /// Continues with the causes of the resources that a value reads. If the value is spelt
    /// otherwise than before, only a resource that is new can be to blame.
    fn resources(&mut self, value: &Value, is_spelt_alike: bool, way: &Way) -> bool {
        let changing = self.fates.changing_in(value);
        let mut read = Vec::from_iter(changing.iter().filter_map(|it| self.fates.behind(it)));
        read.retain(|fate| is_spelt_alike || fate.action == Action::Create);
        for fate in &read {
            let mut steps = way.steps();
            steps.push(Step::Resource(fate.new.path.clone(), words_for(fate)));
            fate.causes.iter().for_each(|cause| cause.after(&steps).add_to(self.causes));
        }
        !read.is_empty()
    }

    fn edit(&mut self, old: Option<&Value>, new: Option<&Value>, way: &Way) {
        let is_hidden = way.hidden || old.into_iter().chain(new).any(Value::is_hidden);
        let shown = |value: Option<&Value>| value.map_or("not set".to_owned(), Value::to_string);
        let (was, now) = (shown(old), shown(new));
        let what = match () {
            () if is_hidden => "a hidden value changes".to_owned(),
            // The short forms end before the difference.
            () if was == now => "edited".to_owned(),
            () => format!("was {was}, now {now}"),
        };
        let edit = format!("{}{}: {what}", way.name, way.keys);
        Cause::plain(edit, new.and_then(Value::source)).after(&way.passed).add_to(self.causes);
    }
}

/// Whether the value is hidden as it stands, and not just for something hidden that went into it.
fn is_hidden_here(value: &Value) -> bool {
    let is_literal = matches!(value.origin(), Origin::Written(_));
    match value.kind() {
        Kind::List(_) | Kind::Map(_) if is_literal => value.is_hidden_whole() && value.is_known(),
        _ => value.is_hidden() && !value.origin().inputs().any(Value::is_hidden),
    }
}

fn words_for(fate: &Fate<'_>) -> &'static str {
    match (fate.action, fate.new_id) {
        (Action::Create, _) => "is new",
        (_, Verdict::Changed) => "is replaced",
        (_, Verdict::Maybe) => "may be replaced",
        (_, Verdict::Same) => "changes",
    }
}

fn file_edit(path: &str, old: Option<&str>, new: Option<&str>) -> String {
    let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
    if old.lines().eq(new.lines()) {
        return format!("{path}: its line ends differ");
    }
    let same = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
    format!("{path}: edited, first at line {}", same + 1)
}
