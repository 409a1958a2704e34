//! `heatgen check`: runs the rules over templates and deployments.
//!
//! Each template is expanded once with its parameters unknown and every condition going both ways,
//! which reaches what a deployment switches off. Each deployment is then expanded with its values.

mod baseline;
mod demand;
mod discover;
mod file_role;
mod findings;
mod floating_ips;
mod fold;
mod formats;
mod networks;
mod ordering;
mod rule;
mod rules;
mod subject;
mod task;
mod type_map;
mod user_data;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use heatgen_hot::side_by_side;
use heatgen_yaml::Diagnostic;

pub use self::baseline::Baseline;
pub use self::file_role::{FileRole, top_of};
use self::findings::Findings;
pub use self::fold::fold;
pub use self::formats::Format;
use self::rule::Found;
pub use self::rule::{Example, Rule, Severity};
pub use self::rules::RULES;
use self::subject::Subject;
use self::task::{Done, Task};
pub use self::type_map::{Provider, TypeMap};
use crate::expand::Values;
use crate::load::{Inputs, Registry, tidy};
use crate::{Deployment, Library, Limits, Stack, TemplateFile};

/// So many deployments are in memory at once.
const BATCH: usize = 32;

type Loaded = (Arc<TemplateFile>, Inputs);

/// Gives a file the name under which a report or a baseline knows it.
type Locate<'a> = &'a dyn Fn(&str) -> String;

/// Collects the findings of any number of checks. What they have in common is checked once.
pub struct Checker<'a> {
    library: &'a mut Library,
    limits: Limits,
    findings: Findings,
    /// For each template, the registries and `parameter_defaults` that it has been checked under.
    checked: BTreeMap<String, Vec<(Registry, BTreeSet<String>)>>,
    /// The types that lone env files map.
    mapped_nearby: Arc<BTreeSet<String>>,
    /// Set by one who knows that no fault depends on a member's index. A group's first member is then
    /// judged for all.
    pub has_alike_members: bool,
}

/// How much of a deployment the user has named.
#[derive(Clone, Copy, Default)]
struct Expectations<'a> {
    /// Whether a parameter may get its value only when the stack is created.
    values_later: bool,
    /// Set if a custom type may be mapped elsewhere, to those that may not.
    custom_types: Option<&'a BTreeSet<String>>,
    /// Whether the environments are unknown, and so may give any `parameter_defaults`.
    alone: bool,
}

impl<'a> Checker<'a> {
    /// The rules in `allowed` report nothing.
    pub fn new(library: &'a mut Library, limits: Limits, allowed: &[&'static Rule]) -> Self {
        let (checked, mapped_nearby, has_alike_members) = Default::default();
        Self {
            library,
            limits,
            findings: Findings::new(allowed),
            checked,
            mapped_nearby,
            has_alike_members,
        }
    }

    /// Judges all that `openstack stack create` would be given, and gives its stack.
    pub fn deployment(&mut self, deployment: &Deployment) -> Option<Stack> {
        let loaded = self.load(deployment);
        self.with_values(&[loaded], Expectations::default(), |_, stack| stack).pop()?
    }

    /// Judges deployments whose values may come at deploy time. Gives what `measure` makes of each
    /// one's index and stack, unless that is too large to expand.
    pub fn profiles<R: Send>(
        &mut self,
        deployments: &[Deployment],
        measure: impl Fn(usize, Stack) -> R + Sync,
    ) -> Vec<Option<R>> {
        let expected = Expectations { values_later: true, ..Expectations::default() };
        let mut measured = Vec::new();
        for batch in deployments.chunks(BATCH) {
            let first = measured.len();
            let loaded = Vec::from_iter(batch.iter().map(|it| self.load(it)));
            let measure = |index, stack| measure(first + index, stack);
            measured.extend(self.with_values(&loaded, expected, measure));
        }
        measured
    }

    /// Judges a template with its parameters unknown, unless another check has reached it.
    pub fn template(&mut self, path: &str) {
        self.template_among(path, &TypeMap::default());
    }

    /// The same, where `types` tell what its custom types are.
    pub fn template_among(&mut self, path: &str, types: &TypeMap) {
        self.alone(path, types, false);
    }

    /// The same, without looking into the templates nested in it.
    pub fn template_itself(&mut self, path: &str, types: &TypeMap) {
        self.alone(path, types, true);
    }

    fn alone(&mut self, path: &str, types: &TypeMap, is_shallow: bool) {
        let deployment = Deployment { template: tidy(path), ..Deployment::default() };
        let is_new = !self.checked.contains_key(&deployment.template);
        let Some((file, settings)) = self.load(&deployment).filter(|_| is_new) else { return };
        let settings = Inputs { is_shallow, mapped_nearby: self.mapped_nearby.clone(), ..settings };
        let expected =
            Expectations { values_later: true, custom_types: Some(&BTreeSet::new()), alone: true };
        let (registry, values) = (types.registry.clone(), Values::Any);
        let task = Task { file: file.clone(), registry, settings: &settings, values };
        self.with_any_values(Vec::new(), vec![task], expected);
        // With no environment in sight, the defaults are what the parameters will get.
        for parameter in file.parameters.values() {
            let given = parameter.default.iter().map(|default| parameter.convert(default));
            self.findings.extend(given.filter_map(Result::err));
        }
    }

    /// The findings by file and line, one for each cause.
    pub fn finish(self) -> Vec<Diagnostic> {
        fold(self.unfolded())
    }

    /// The same, with one for each place.
    pub fn unfolded(self) -> Vec<Diagnostic> {
        self.findings.into_sorted()
    }

    fn load(&mut self, deployment: &Deployment) -> Option<Loaded> {
        let loaded = self.library.load(deployment);
        self.findings.extend(self.library.take_faults());
        let has_alike_members = self.has_alike_members;
        loaded.map(|(file, inputs)| (file, Inputs { has_alike_members, ..inputs }))
    }

    fn with_values<R: Send>(
        &mut self,
        loaded: &[Option<Loaded>],
        expected: Expectations<'_>,
        measure: impl Fn(usize, Stack) -> R + Sync,
    ) -> Vec<Option<R>> {
        let loaded_ones =
            || loaded.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)));
        let tasks = |values| loaded_ones().map(move |(index, it)| (index, Task::of(it, values)));
        let general = tasks(Values::Any).filter(|(_, task)| self.is_new(task));
        let tasks = Vec::from_iter(general.chain(tasks(Values::Given)));
        let (library, limits) = (&*self.library, &self.limits);
        let results = side_by_side(tasks, |(), (index, task)| {
            let (done, stack) = task.run(library, limits, expected);
            let stack = stack.filter(|_| done.task.values == Values::Given);
            (index, done, stack.map(|stack| measure(index, stack)))
        });

        let mut measured = Vec::from_iter(loaded.iter().map(|_| None));
        for (index, done, result) in results {
            let sequels = Vec::from_iter(done.sequels());
            if done.task.values == Values::Any {
                self.with_any_values(vec![done], sequels, expected);
                continue;
            }
            measured[index] = result;
            self.findings.name_environments(&done.task.settings.environments);
            self.accept(done);
            self.findings.name_environments(&[]);
            // Such as those whose type comes from a parameter.
            self.with_any_values(Vec::new(), sequels, expected);
        }
        measured
    }

    /// Runs `pending` and all that they reach, and takes their findings with those of `all`.
    fn with_any_values<'t>(
        &mut self,
        mut all: Vec<Done<'t>>,
        mut pending: Vec<Task<'t>>,
        expected: Expectations<'_>,
    ) {
        while !pending.is_empty() {
            pending.retain(|task| self.is_new(task));
            let (library, limits) = (&*self.library, &self.limits);
            let done = side_by_side(pending, |(), task| task.run(library, limits, expected).0);
            pending = done.iter().flat_map(Done::sequels).collect();
            all.extend(done);
        }
        // Inner templates first, so that a fault of theirs is not blamed on what they are passed.
        all.into_iter().rev().for_each(|done| self.accept(done));
    }

    /// Whether this is the first time that the template is judged in such surroundings.
    fn is_new(&mut self, Task { file, registry, settings, .. }: &Task<'_>) -> bool {
        let names = settings.defaults.keys().map(str::to_owned).collect();
        let contexts = self.checked.entry(file.path().to_owned()).or_default();
        let is_new = contexts
            .iter()
            .all(|(known, its_names)| !known.has_types_of(registry) || *its_names != names);
        contexts.extend(is_new.then(|| (registry.clone(), names)));
        is_new
    }

    fn accept(&mut self, Done { task, found, library, .. }: Done<'_>) {
        self.library.adopt(library);
        for Found { finding, needs_a_sound_template } in found {
            if !needs_a_sound_template || !self.findings.has_error_in(task.file.path()) {
                self.findings.add(finding);
            }
        }
    }
}
