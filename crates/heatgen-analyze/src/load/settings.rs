//! Environment files and `--parameter`s, merged as Heat's API merges them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use heatgen_hot::{
    Environment, Fault, Kind, Map, Origin, ParameterType, ResourcePath, Template, Value,
};
use heatgen_yaml::{Diagnostic, Source, Span};

use super::{Library, Registry, tidy};
use crate::Deployment;

#[derive(Debug, Default)]
pub(crate) struct Inputs {
    /// The path of the root template.
    pub(crate) template: String,
    /// The types that env files nearby map, which are not part of this deployment.
    pub(crate) mapped_nearby: Arc<BTreeSet<String>>,
    /// For the root template.
    pub(crate) parameters: Map,
    /// For every template that declares the name.
    pub(crate) defaults: Map,
    pub(crate) registry: Registry,
    pub(crate) command_line: Map,
    pub(crate) stack_name: Option<String>,
    pub(crate) environments: Vec<Environment>,
    /// In an update, what `removal_policies` has taken out of each group before.
    pub(crate) removed_members: BTreeMap<ResourcePath, BTreeSet<String>>,
    /// Whether a nested template counts only with its parameters and the names of its outputs.
    pub(crate) is_shallow: bool,
    /// Whether the first member of a group stands for all in a check.
    pub(crate) has_alike_members: bool,
}

impl Inputs {
    /// Each entry that is meant for the root template, even one that a later one beats.
    pub(crate) fn all_parameters(
        &self,
    ) -> impl Iterator<Item = (&Arc<str>, &Option<Span>, &Value)> {
        let files = self.environments.iter().map(|environment| &environment.parameters);
        files.chain([&self.command_line]).flat_map(Map::entries)
    }

    /// `None` if an environment cannot be read, since all that follows would be wrong.
    pub(crate) fn load(
        deployment: &Deployment,
        root: Option<&Template>,
        library: &mut Library,
    ) -> Option<Self> {
        let command_line = command_line(&deployment.parameters);
        let mut settings =
            Self { parameters: command_line.clone(), command_line, ..Self::default() };
        settings.template = tidy(&deployment.template);
        settings.stack_name.clone_from(&deployment.stack_name);
        let mut merger = Merger { root, strategies: BTreeMap::new(), faults: Vec::new() };
        for path in &deployment.environments {
            let before = library.faults.len();
            let environment = library.environment(&tidy(path))?;
            let is_outline = |fault: &Diagnostic| fault.rule() != Some(Fault::DuplicateKey.name());
            if library.faults[before..].iter().any(is_outline) {
                return None;
            }
            let strategies = &environment.merge_strategies;
            merger.merge(&mut settings.parameters, &environment.parameters, strategies);
            merger.merge(&mut settings.defaults, &environment.parameter_defaults, strategies);
            settings.registry.extend(&environment.registry, library);
            settings.environments.push(environment);
        }
        library.faults.append(&mut merger.faults);
        Some(settings)
    }
}

fn command_line(parameters: &[(String, String)]) -> Map {
    let mut map = Map::default();
    for (name, text) in parameters {
        let source = Source::new(format!("--parameter {name}"), format!("{name}={text}"));
        let origin = Origin::Written(Span::new(&source, name.len() + 1..usize::MAX));
        let key = Span::new(&source, 0..name.len());
        // One that is given by mistake goes to a parameter that is not hidden.
        let value =
            Value::new(text.as_str().into(), origin).hidden_if(text.contains("PRIVATE KEY"));
        map.insert_at(name.as_str().into(), Some(key), value);
    }
    map
}

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    Overwrite,
    Merge,
    DeepMerge,
}

struct Merger<'a> {
    root: Option<&'a Template>,
    /// The first file that sets a parameter fixes its strategy.
    strategies: BTreeMap<String, Strategy>,
    faults: Vec<Diagnostic>,
}

impl Merger<'_> {
    fn merge(&mut self, old: &mut Map, new: &Map, strategies: &Map) {
        let named = |key: &str| match strategies.get(key)?.as_text()? {
            "overwrite" => Some(Strategy::Overwrite),
            "merge" => Some(Strategy::Merge),
            "deep_merge" => Some(Strategy::DeepMerge),
            _ => None,
        };
        for (name, span, value) in new.entries().filter(|(.., value)| !value.is_null()) {
            let first = named(name).or(named("default")).unwrap_or(Strategy::Overwrite);
            let strategy = *self.strategies.entry(name.to_string()).or_insert(first);
            if named(name).is_some_and(|own| own != strategy) {
                let title = format!("an earlier file merges `{name}` by another strategy");
                let fault = value.blame(Fault::InvalidStructure.titled(title), "");
                self.faults
                    .push(fault.help("give it one strategy, in the first file that sets it"));
            }
            let merged = match old.get(name) {
                Some(earlier) if strategy != Strategy::Overwrite => {
                    let (earlier, later) = (self.typed(name, earlier), self.typed(name, value));
                    combine(&earlier, &later, strategy == Strategy::DeepMerge)
                }
                _ => value.clone(),
            };
            old.insert_at(name.clone(), span.clone(), merged);
        }
    }

    /// Text may stand for a map or a list, which merge as what they stand for.
    fn typed(&self, name: &str, value: &Value) -> Value {
        let data_type = self.root.and_then(|root| root.parameters.get(name)?.data_type);
        let collection = data_type
            .filter(|t| matches!(t, ParameterType::Json | ParameterType::CommaDelimitedList));
        collection.and_then(|t| t.convert(value)).unwrap_or_else(|| value.clone())
    }
}

fn combine(old: &Value, new: &Value, deep: bool) -> Value {
    match (old.kind(), new.kind()) {
        (Kind::Text(a), Kind::Text(b)) => new.with_kind(format!("{a}{b}").as_str()),
        (Kind::List(a), Kind::List(b)) => new.with_kind([&a[..], &b[..]].concat()),
        (Kind::Map(a), Kind::Map(b)) => {
            let mut merged = Map::clone(a);
            for (key, span, value) in b.entries().filter(|(.., value)| !value.is_null()) {
                let inner = a.get(key).filter(|_| deep).map(|old| combine(old, value, deep));
                merged.insert_at(key.clone(), span.clone(), inner.unwrap_or_else(|| value.clone()));
            }
            new.with_kind(merged)
        }
        _ => new.clone(),
    }
}
