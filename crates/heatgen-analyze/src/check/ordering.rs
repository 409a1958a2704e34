//! Whether one resource is sure to exist before Heat starts on another.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_hot::{ResourcePath, Symbol, Value};
use heatgen_yaml::Diagnostic;

use super::Subject;
use super::networks::Networks;
use super::rule::Report;
use crate::{Resource, Stack};

/// The order of creation, and the races found in it.
pub(super) struct Ordering<'s, 'a> {
    root: &'a Stack,
    networks: &'s Networks<'a>,
    /// What each resource waits for in its own stack, directly or not.
    waits: BTreeMap<&'a ResourcePath, BTreeSet<&'a str>>,
    /// For each resource that is needed, those that do not wait for it.
    races: BTreeMap<&'a ResourcePath, (&'a Resource, Vec<&'a Resource>)>,
}

const MOST_RACERS: usize = 20;

impl<'s, 'a> Ordering<'s, 'a> {
    pub(super) fn new(subject: &'s Subject<'a>) -> Self {
        let (root, networks) = (subject.root, subject.networks());
        Self { root, networks, waits: BTreeMap::new(), races: BTreeMap::new() }
    }

    /// The subnets that the tree puts on a network.
    pub(super) fn subnets_of(&self, network: &Value) -> &'s [&'a Resource] {
        path_of(network).map(|path| self.networks.subnets_on(path)).unwrap_or_default()
    }

    /// Notes a race unless `user` waits for at least one of `needed`.
    pub(super) fn require(&mut self, user: &'a Resource, needed: &[&'a Resource]) {
        let mut racing = Vec::new();
        for &one in needed {
            match self.racer(user, one) {
                Some(racer) => racing.push((one, racer)),
                None => return,
            }
        }
        if let Some(&(needed, racer)) = racing.first() {
            let (_, racers) = self.races.entry(&needed.path).or_insert((needed, Vec::new()));
            if racers.len() < MOST_RACERS && racers.iter().all(|known| known.span != racer.span) {
                racers.push(racer);
            }
        }
    }

    /// Whether either waits for the other.
    pub(super) fn are_in_turn(&mut self, one: &Resource, other: &Resource) -> bool {
        self.racer(one, other).is_none() || self.racer(other, one).is_none()
    }

    /// Reports once for each resource that is needed, with all that race for it.
    pub(super) fn report(self, report: &mut Report<'_>, what: &str) {
        for (needed, racers) in self.races.into_values() {
            let depth = racers.first().map_or(0, |racer| racer.path.names().len() - 1);
            let sibling = needed.path.names().get(depth).map_or("", |name| name);
            let label = |finding: Diagnostic, racer: &&Resource| {
                finding.also(&racer.span, "does not wait for it")
            };
            report.add(format!("{what} may be created before `{}`", needed.name()), |finding| {
                let finding = racers.iter().fold(finding.at(&needed.span, ""), label);
                finding.help(format!("add `depends_on: {sibling}` to each that does not wait"))
            });
        }
    }

    /// What holds `user` in the stack where it parts from `needed`, if that does not wait.
    fn racer(&mut self, user: &Resource, needed: &Resource) -> Option<&'a Resource> {
        let mut stack = self.root;
        for (mine, theirs) in user.path.names().iter().zip(needed.path.names()) {
            let holder = &**stack.resources.get(mine)?;
            if mine != theirs {
                return (!self.waits(stack, holder).contains(&**theirs)).then_some(holder);
            }
            stack = holder.nested.as_ref()?;
        }
        None
    }

    fn waits(&mut self, stack: &'a Stack, resource: &'a Resource) -> &BTreeSet<&'a str> {
        if !self.waits.contains_key(&resource.path) {
            let (mut found, mut pending) = (BTreeSet::new(), vec![resource]);
            while let Some(next) = pending.pop() {
                // Heat adds these edges itself, but only inside one template.
                let subnets = networks(next).flat_map(|network| self.subnets_of(network));
                let implied =
                    subnets.filter(|subnet| are_siblings(subnet, next)).map(|it| it.name());
                let direct =
                    next.dependencies.iter().map(|dependency| &*dependency.name).chain(implied);
                let new = direct.filter(|name| found.insert(*name));
                pending.extend(new.filter_map(|name| stack.resources.get(name)).map(|r| &**r));
            }
            self.waits.insert(&resource.path, found);
        }
        &self.waits[&resource.path]
    }
}

pub(super) fn are_siblings(a: &Resource, b: &Resource) -> bool {
    a.path.names().split_last().map(|(_, parent)| parent)
        == b.path.names().split_last().map(|(_, parent)| parent)
}

/// The networks that a port or a server is on.
fn networks(resource: &Resource) -> impl Iterator<Item = &Value> {
    let of_port = resource.property("network").filter(|_| resource.is("OS::Neutron::Port"));
    let of_server = resource.items("networks").iter().filter(|_| resource.is("OS::Nova::Server"));
    of_port.into_iter().chain(of_server.filter_map(|nic| nic.get("network")))
}

fn path_of(id: &Value) -> Option<&ResourcePath> {
    id.as_symbol().and_then(Symbol::resource)
}
