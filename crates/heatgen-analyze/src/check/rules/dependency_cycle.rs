use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Check, Report, Rule, Severity, Subject};
use crate::expand::dependencies_first;
use crate::{Dependency, Resource, Stack};

pub(super) const RULE: Rule = Rule {
    name: "dependency-cycle",
    severity: Severity::Error,
    summary: "Resources wait for each other.",
    why: "`depends_on`, `get_resource` and `get_attr` each make a resource wait, and Heat \
        refuses a circle.",
    wrong: "
resources:
  net: {type: OS::Neutron::Net, depends_on: port}
  port:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}}
",
    mend: (", depends_on: port", ""),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for stack in subject.stacks().filter(|stack| stack.template.is_some()) {
        for mut cycle in cycles(stack) {
            // Resources under two unknown conditions may never exist together.
            let mut conditions =
                cycle.iter().map(|(from, _)| &from.condition).filter(|c| !c.is_known());
            if conditions.next().is_some_and(|first| conditions.any(|other| other != first)) {
                continue;
            }
            let first = (0..cycle.len()).min_by_key(|&step| cycle[step].1.span.range().start);
            cycle.rotate_left(first.unwrap_or(0));
            let label = |(from, to): &(&Resource, &Dependency)| {
                format!("`{}` waits for `{}`", from.name(), to.name)
            };
            report.add(format!("`{}` waits for itself", cycle[0].0.name()), |finding| {
                let finding = finding
                    .at(&cycle[0].1.span, label(&cycle[0]))
                    .help("remove one of these references");
                cycle[1..]
                    .iter()
                    .take(SHOWN)
                    .fold(finding, |finding, step| finding.also(&step.1.span, label(step)))
            });
        }
    }
}

const SHOWN: usize = 10;

/// One shortest cycle from each tangle.
fn cycles(stack: &Stack) -> Vec<Vec<(&Resource, &Dependency)>> {
    let edges_of = |from: usize| {
        let certain = stack.resources[from].dependencies.iter().filter(|edge| edge.certain);
        certain.filter_map(|edge| Some((stack.resources.get_index_of(&edge.name)?, edge)))
    };
    let graph: Vec<Vec<_>> =
        (0..stack.resources.len()).map(|from| edges_of(from).map(|(to, _)| to).collect()).collect();
    let (mut done, mut tangled, mut cycles) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for start in dependencies_first(&graph) {
        // Only an edge that closes a cycle points to what comes later in this order.
        if graph[start].iter().any(|to| !done.contains(to)) && !tangled.contains(&start) {
            let (mut came_by, mut pending) = (BTreeMap::new(), VecDeque::from([start]));
            while let Some(from) = pending.pop_front() {
                for (to, edge) in edges_of(from) {
                    came_by.entry(to).or_insert_with(|| {
                        pending.push_back(to);
                        (from, edge)
                    });
                }
            }
            let back = |&&(from, _): &&(usize, _)| came_by.get(&from).filter(|_| from != start);
            let steps = std::iter::successors(came_by.get(&start), back);
            let mut cycle: Vec<_> =
                steps.map(|&(from, edge)| (&*stack.resources[from], edge)).collect();
            cycle.reverse();
            cycles.push(cycle);
            tangled.extend(came_by.keys().copied());
        }
        done.insert(start);
    }
    cycles
}
