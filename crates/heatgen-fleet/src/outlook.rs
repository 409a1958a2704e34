//! What becomes of a stack's servers on the way from one tree to another.

use std::collections::BTreeSet;

use heatgen_analyze::Stack;
use heatgen_analyze::diff::{Action, Diff, Observed, Opening, opened_and_closed};
use heatgen_hot::{ResourcePath, Value};
use heatgen_yaml::Diagnostic;

use crate::description::Description;
use crate::due::Sides;
use crate::fleet::Fleet;
use crate::hazard::Hazard;
use crate::live::belongs_to;
use crate::node::{Ailment, Due, Fit, StackNode, State};
use crate::rehearsal::Rehearsal;
use crate::single_update::SingleUpdate;
use crate::wishes::Wishes;

/// The parameters that a cluster keeps for life, their keys, and what the installers take for none:
/// kubeadm and k0s, and then MKE.
const FIXED: [(&str, &str, &[&str]); 3] = [
    ("kubernetes_pod_cidr", "kubernetes.pod_cidr", &["10.244.0.0/16", "192.168.0.0/16"]),
    ("kubernetes_service_cidr", "kubernetes.service_cidr", &["10.96.0.0/12", "10.96.0.0/16"]),
    ("kubernetes.cni", "kubernetes.cni", &[]),
];

const DESTRUCTIVE: &str = "this update is destructive, so nothing was changed";

#[derive(Debug, Default)]
pub struct Outlook {
    pub hazards: Vec<Hazard>,
    pub rehearsal: Rehearsal,
    to_restore: Vec<ResourcePath>,
}

impl Outlook {
    /// With no cloud to ask, and so for a reader who may use `deploy` or the client.
    pub fn offline(old: &Stack, new: &Stack, diff: &mut Diff) -> Self {
        let mut fleet = Fleet::planned(old);
        let takes_turns = aim(&mut fleet, old, new, diff);
        let mut outlook = Self::of(&fleet, [old, new], diff, takes_turns, true);
        outlook.delete_first([old, new], diff, &Observed::default());
        if takes_turns {
            let by_hand = SingleUpdate::of([old, new], &fleet, &diff.changes).hazards();
            let by_hand = by_hand.into_iter().filter(|it| !outlook.hazards.contains(it));
            let by_hand = Vec::from_iter(by_hand.map(|it| Hazard::ByHand(it.into())));
            outlook.hazards.extend(by_hand);
        }
        outlook
    }

    /// Of one update by the client.
    pub(crate) fn by_hand(fleet: &Fleet, stacks: [&Stack; 2], diff: &Diff) -> Self {
        let single = SingleUpdate::of(stacks, fleet, &diff.changes).hazards();
        Self { hazards: with_common(single, fleet, stacks, diff), ..Self::default() }
    }

    /// `fleet` has been aimed at the new stack.
    pub(crate) fn of(
        fleet: &Fleet,
        stacks: [&Stack; 2],
        diff: &Diff,
        takes_turns: bool,
        logs_in: bool,
    ) -> Self {
        let mut rehearsal = Rehearsal::of(fleet, logs_in);
        let single = SingleUpdate::of(stacks, fleet, &diff.changes);
        let mut hazards = single.hazards();
        if rehearsal.restores() {
            hazards.retain(|hazard| matches!(hazard, Hazard::Unawaited { .. }));
            hazards.extend(single.roles_down().filter(|_| !takes_turns));
        } else if takes_turns {
            // No turns help a cluster whose first node or only manager goes.
            let has_one_manager = fleet.voters().count() == 1;
            hazards.retain(|hazard| match hazard {
                Hazard::FirstNodeDeleted | Hazard::SecondCluster | Hazard::AllAfresh => true,
                Hazard::OnlyManagerRestarts | Hazard::ClusterLost => has_one_manager,
                _ => false,
            });
        } else {
            hazards.retain(|hazard| *hazard != Hazard::MajorityLeaves);
            hazards.extend(single.roles_down());
        }
        if hazards.iter().any(Hazard::is_refused) {
            rehearsal.steps.clear();
        } else {
            hazards.extend(rehearsal.stop.clone());
        }
        if rehearsal.steps.iter().flat_map(|(step, _)| step.nodes()).any(StackNode::has_joined) {
            hazards.extend(
                fleet.spent_budgets.iter().cloned().map(|name| Hazard::SpentBudget { name }),
            );
        }
        let to_restore = fleet.managers().filter(|_| fleet.is_to_be_restored());
        let to_restore = to_restore.map(|node| node.path.clone()).collect();
        Self { hazards: with_common(hazards, fleet, stacks, diff), rehearsal, to_restore }
    }

    /// A server that takes its turn is deleted before the new one is made, with its root volume. So
    /// it needs no more quota, and Cinder is never asked to change a volume that is in use.
    pub(crate) fn delete_first(
        &self,
        [old, new]: [&Stack; 2],
        diff: &mut Diff,
        observed: &Observed,
    ) {
        let sides = Sides::of(old, new, &[]);
        let spent =
            |node: &StackNode| [Some(node.path.clone()), sides.loses_root_volume(&node.path)];
        let in_turn = self.rehearsal.replaced().chain(&self.rehearsal.held_up);
        diff.delete_first(old, new, observed, &in_turn.flat_map(spent).flatten().collect());
    }

    /// Whether it is part of a manager that the user has asked to restore.
    fn is_restored(&self, path: &ResourcePath) -> bool {
        self.to_restore.iter().any(|manager| belongs_to(manager, path))
    }

    pub fn is_refused(&self) -> bool {
        self.hazards.iter().any(Hazard::is_refused)
    }

    /// Whether `deploy` would refuse it, or want `--allow-destructive`, whatever the diff.
    pub(crate) fn is_dangerous(&self) -> bool {
        self.is_refused() || self.hazards.iter().any(Hazard::is_destructive)
    }

    /// Whether there is nothing to do.
    pub fn is_idle(&self) -> bool {
        self.rehearsal.steps.is_empty() && !self.is_refused()
    }

    /// Why the plan must not be sent, if it must not.
    pub fn objection(&self, diff: &Diff, may_destroy: bool) -> Option<Diagnostic> {
        let obstacles = || diff.changes.iter().filter_map(|it| it.obstacle.as_ref());
        let is_destructive =
            diff.changes.iter().any(|it| it.destructive && !self.is_restored(&it.path))
                || self.hazards.iter().any(Hazard::is_destructive)
                || self.rehearsal.replaced().any(|node| {
                    node.ailment != Some(Ailment::Unbuilt) && !self.is_restored(&node.path)
                });
        let (title, way_out) = match self.hazards.first() {
            _ if !diff.refusals.is_empty() => {
                ("Heat would refuse this update", "undo that edit, or make a new stack")
            }
            Some(Hazard::OtherForm { is_bundle }) if !may_destroy || self.is_refused() => {
                match is_bundle {
                    true => (DESTRUCTIVE, "the stack runs as a bundle: pass `--bundle`"),
                    false => {
                        (DESTRUCTIVE, "the stack does not run as a bundle: leave `--bundle` out")
                    }
                }
            }
            _ if self.is_refused() => {
                return self.hazards.iter().find(|it| it.is_refused()).map(Hazard::refusal);
            }
            _ if obstacles().any(|it| it.certain) => (
                "this update would fail, so nothing was changed",
                "undo that edit, or make a new stack",
            ),
            _ if is_destructive && !may_destroy => {
                (DESTRUCTIVE, "if that is what you want, pass `--allow-destructive`")
            }
            _ => return None,
        };
        Some(Diagnostic::error(title).help(way_out))
    }
}

/// Notes what is due on each node. Gives whether they can take turns; if not, one update does all.
pub(crate) fn aim(fleet: &mut Fleet, old: &Stack, new: &Stack, diff: &Diff) -> bool {
    let (sides, roles) = (Sides::of(old, new, &diff.changes), Description::of(new));
    let former = std::mem::replace(&mut fleet.wishes, Wishes::of(new));
    // A cluster that kubeadm has not made cannot follow in place.
    fleet.wishes.version =
        fleet.wishes.version.filter(|_| former.version.is_some() || !fleet.has_cluster());
    for node in &mut fleet.nodes {
        node.fit.lacks_settings = !former.has_same_settings(&fleet.wishes, node.manages());
        node.due = sides.due(&node.path);
        node.role.max_unavailable = roles.role_at(&node.path).max_unavailable;
        // It has nothing to lose, and Heat would wait for it before it replaced it.
        if node.is_held() && node.state == State::Booting {
            node.ailment = Some(Ailment::FailedToBoot);
        }
    }
    let waiting =
        Vec::from_iter(fleet.nodes.iter().filter(|it| it.is_held() && !it.needs_new_server()));
    let takes_turns = waiting.iter().all(|node| sides.hold(&node.path).is_some());
    let turns = Vec::from_iter(fleet.nodes.iter().filter(|node| node.is_held()));
    let is_other = |path| turns.iter().all(|node| !belongs_to(&node.path, path));
    fleet.has_other_changes =
        diff.changes.iter().any(|it| it.action != Action::Deferred && is_other(&it.path));
    fleet.is_settled = diff.is_empty();
    let present = BTreeSet::from_iter(fleet.nodes.iter().map(|node| &node.path));
    let planned = Fleet::planned(new).nodes.into_iter();
    fleet.coming = planned.filter(|node| !present.contains(&node.path)).collect();
    // A new node takes the version of the cluster that it joins.
    let joined = if fleet.has_cluster() { former.version } else { fleet.wishes.version };
    let newcomers = fleet.nodes.iter_mut().filter(|node| !node.has_joined());
    newcomers
        .chain(&mut fleet.coming)
        .for_each(|it| it.fit = Fit { version: joined, ..Fit::default() });
    if !takes_turns {
        fleet.nodes.iter_mut().for_each(|node| node.due = node.due.filter(|it| *it == Due::Remove));
    }
    takes_turns
}

/// `hazards`, and those that do not depend on how the update is made.
fn with_common(
    hazards: Vec<Hazard>,
    fleet: &Fleet,
    [old, new]: [&Stack; 2],
    diff: &Diff,
) -> Vec<Hazard> {
    if !old.resources.is_empty() && old.is_bundle() != new.is_bundle() {
        let other_form = Hazard::OtherForm { is_bundle: old.is_bundle() };
        return [other_form]
            .into_iter()
            .chain(fleet.has_cluster().then_some(Hazard::AllAfresh))
            .collect();
    }
    let access = (!diff.changes.is_empty()).then(|| access(old, new)).into_iter().flatten();
    let is_mke = old.parameters.get("kubernetes_installer").and_then(Value::as_text) == Some("ucp");
    let is_changed = |(parameter, _, defaults): &&(&str, &str, &[&str])| {
        let [old, new] = [old, new].map(|it| it.parameters.get(parameter).and_then(Value::as_text));
        old.zip(new).is_some_and(|(old, new)| match (old, new) {
            ("", other) | (other, "") if defaults.get(usize::from(is_mke)) == Some(&other) => false,
            _ => old != new,
        })
    };
    let has_nodes = fleet.has_cluster();
    let fixed = FIXED.iter().filter(|_| has_nodes).filter(is_changed);
    fixed.map(|(_, key, _)| Hazard::Fixed { key }).chain(hazards).chain(access).collect()
}

/// What opens and what closes, but for the pods, which are inside the cluster.
fn access(old: &Stack, new: &Stack) -> impl Iterator<Item = Hazard> {
    let (parameter, _, usual) = FIXED[0];
    let pods = |root: &Stack| match root.parameters.get(parameter).and_then(Value::as_text) {
        Some("") => Some(usual[0].to_owned()),
        given => given.map(str::to_owned),
    };
    let (pods, is_ours) = ([old, new].map(pods), Description::is_stated(new));
    let [opened, closed] = opened_and_closed(old, new).map(|all| {
        let outside = all.into_iter().filter(|(it, _)| !pods.contains(&Some(it.sender.clone())));
        Vec::from_iter(outside.map(|(what, owners)| (what, Vec::from_iter(owners).join(", "))))
    });
    let opened =
        opened.into_iter().map(|(what, owners)| Hazard::Opens { what: what.to_string(), owners });
    opened.chain(closed.into_iter().map(move |(what, owners)| {
        match what == Opening::everything() {
            true if is_ours => Hazard::Guards { owners },
            _ => Hazard::Closes { what: what.to_string(), owners },
        }
    }))
}
