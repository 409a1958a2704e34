//! Joins the built-in modules and the project's steps into a script.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_model::Topology;

use super::module::{self, MARK_START, MODULES, Module};
use super::need::{Fact, Need, Test};
use super::own::Step;
use super::{known, shell};
use crate::copies::ProjectFragments;
use crate::header;
use crate::parameters::is_after_format_1;

/// Has what every server needs, and a mark in the place of each other module.
pub(super) const FOR_ALL: &str = "scripts/instance_boot.sh";

pub(super) struct Steps {
    own: BTreeMap<String, Step>,
    /// The modules whose functions the project's shell may call, directly or through each other.
    called: BTreeSet<&'static str>,
}

impl Steps {
    pub(super) fn new(
        own: BTreeMap<String, Step>,
        overrides: &[String],
        can: impl Fn(&Need) -> bool,
    ) -> Self {
        let steps = own.iter().map(|(name, step)| (step.own_text.as_str(), Module::named(name)));
        let mut unread = Vec::new();
        for (text, original) in steps.chain(overrides.iter().map(|it| (it.as_str(), None))) {
            let used = shell::names_used(text);
            // An edited copy keeps the guards of its original.
            let guarded = original.into_iter().flat_map(Module::callees);
            let guarded = Vec::from_iter(guarded.filter_map(|name| name.strip_suffix('?')));
            let others = MODULES.iter().filter(|it| !guarded.contains(&it.name.as_str()));
            unread.extend(others.filter(|it| it.functions().any(|name| used.contains(name))));
        }
        let mut called = BTreeSet::new();
        while let Some(module) = unread.pop() {
            if can(&module.works) && called.insert(module.name.as_str()) {
                unread.extend(module.callees().filter_map(Module::named));
            }
        }
        Self { own, called }
    }

    /// With the modules whose need it `meets`. Also gives the values that it reads, unless the
    /// project has steps, which may compute a name.
    pub(super) fn whole(
        &self,
        meets: impl Fn(&Need) -> bool,
    ) -> (String, Option<BTreeSet<&'static str>>) {
        let mut read = BTreeSet::new();
        let text = self.join(|module| {
            let is_needed = meets(&module.need);
            read.extend(module.values().filter(|_| is_needed || self.calls(module)));
            is_needed.then(|| module.text.clone())
        });
        (text, self.own.is_empty().then_some(read))
    }

    /// [`FOR_ALL`] and each module's file, by path, and the modules that have a mark in it.
    pub(super) fn for_all(
        &self,
        topology: &Topology,
        project: &ProjectFragments,
    ) -> (BTreeMap<String, String>, Vec<(&'static Module, Need)>) {
        let known = |fact: Fact| match (fact.value, fact.test) {
            ("kubernetes_installer", Test::IsSet) => Some(true),
            _ => known::of_topology(topology, fact),
        };
        let readers = project.carried.values().map(|it| it.text());
        let readers = Vec::from_iter(readers.filter(|text| text.contains(FOR_ALL)));
        let mut marked = Vec::new();
        let text = self.join(|module| {
            let mut need = module.need.given(known);
            let is_old = need.given(of_format_1).may_hold();
            // A copy of a fragment fills only the marks that there were then. In format 1, none.
            let is_unfilled = |copy: &&str| {
                (is_old || copy.contains(MARK_START)) && !copy.contains(&module.mark())
            };
            if need.always_holds() || self.calls(module) || readers.iter().any(is_unfilled) {
                return need.may_hold().then(|| module.text.clone());
            }
            need.0.extend(is_old.then(|| called_by_override(module)));
            need.may_hold().then(|| marked.push((module, need))).map(|()| module.mark())
        });
        let files =
            MODULES.iter().map(|it| (it.path(), format!("# {}\n{}", header::MARK, it.text)));
        (files.chain([(FOR_ALL.to_owned(), text)]).collect(), marked)
    }

    fn calls(&self, module: &Module) -> bool {
        self.called.contains(module.name.as_str())
    }

    /// Of a module for which `text_of` has nothing, it takes the functions if they are called.
    fn join(&self, mut text_of: impl FnMut(&'static Module) -> Option<String>) -> String {
        let own = self.own.iter().map(|(name, step)| ((step.order, name), step.text.clone()));
        let built_in = MODULES.iter().filter(|it| !self.own.contains_key(&it.name));
        let built_in = built_in.filter_map(|module| {
            let functions = || self.calls(module).then(|| module.definitions.clone());
            Some(((module.order, &module.name), text_of(module).or_else(functions)?))
        });
        let header = header::made_from("a step in fragments/boot/");
        let mut script = format!("#!/bin/bash\n# {header}\n{}", module::opening());
        for text in BTreeMap::from_iter(own.chain(built_in)).values().filter(|it| !it.is_empty()) {
            let gap = if text.starts_with(MARK_START) { "" } else { "\n" };
            script.extend([gap, text.trim_end(), "\n"]);
        }
        script
    }
}

/// What no server of format 1 could have.
fn of_format_1(Fact { value, test }: Fact) -> Option<bool> {
    let is_part = value.starts_with("nic.") || value.starts_with("metadata.");
    (test == Test::OneOf("kubeadm") || (is_after_format_1(value) && !is_part)).then_some(false)
}

/// In format 1 every node had every function, so `functions_override` may call any. Heat can look
/// for a name in it, but a test for each of many names would swamp the template. With kubeadm,
/// which came later, all of them would not fit.
fn called_by_override(module: &Module) -> Vec<(Fact, bool)> {
    match Vec::from_iter(module.functions())[..] {
        [name] => vec![(Fact { value: "functions_override", test: Test::Mentions(name) }, true)],
        _ => Need::terms("functions_override !kubernetes_installer=kubeadm"),
    }
}
