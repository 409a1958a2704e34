//! The whole review in one line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use heatgen_analyze::diff::{Action, Change};

use super::{Presence, Review};
use crate::words::counted;

/// For people: whether it is safe, and then how much changes.
pub(super) fn headline(review: &Review) -> String {
    let mut verdict = verdict(review);
    verdict.reverse();
    sentences(review, [verdict, tallies(review).into_iter().chain(lossless(review)).collect()])
}

/// For programs, which may look for the verdict at its end.
pub(super) fn summary(review: &Review) -> String {
    sentences(review, [tallies(review), verdict(review)])
}

fn sentences(review: &Review, parts: [Vec<String>; 2]) -> String {
    if review.is_empty() { "No change.".to_owned() } else { parts.concat().join(". ") + "." }
}

fn verdict(review: &Review) -> Vec<String> {
    let diffs = || review.stacks.iter().map(|stack| &stack.diff);
    let changes = || diffs().flat_map(|diff| &diff.changes);
    let destructive = changes().filter(|it| it.destructive).count();
    let unsure = changes().filter(|it| it.destructive && it.doubt.is_some()).count();
    let loss = match (destructive, unsure) {
        (0, _) => "Nothing is destroyed".to_owned(),
        (_, 0) => counted(destructive, "destructive change"),
        _ => format!("{}, {unsure} of them unsure", counted(destructive, "destructive change")),
    };
    let mut obstacles = changes().filter_map(|it| it.obstacle.as_ref()).peekable();
    let may_fail = obstacles.peek().is_some();
    let fails = diffs().any(|it| !it.refusals.is_empty()) || obstacles.any(|it| it.certain);
    let failure = fails.then_some("The update fails").or(may_fail.then_some("The update may fail"));
    let is_refused = review.stacks.iter().any(|stack| stack.outlook.is_refused());
    let failure = failure.or(is_refused.then_some("`deploy` refuses it"));
    [loss].into_iter().chain(failure.map(str::to_owned)).collect()
}

fn tallied(review: &Review) -> impl Iterator<Item = &Change> {
    let running = review.stacks.iter().filter(|stack| stack.presence == Presence::Both);
    running.flat_map(|it| &it.diff.changes).filter(|it| !it.is_stack && !it.path.is_root())
}

/// Without this, the tallies would seem to add up to more destructive changes than there are.
fn lossless(review: &Review) -> Option<String> {
    let count =
        tallied(review).filter(|it| it.action >= Action::Replace && !it.destructive).count();
    (count > 0 && tallied(review).any(|it| it.destructive))
        .then(|| format!("{count} of them {} with no loss", if count == 1 { "goes" } else { "go" }))
}

fn tallies(review: &Review) -> Vec<String> {
    let (servers, others): (Vec<_>, Vec<_>) = tallied(review).partition(|it| it.is_of_server());
    let changed = review.stacks.iter().filter(|it| !it.is_unchanged()).count();
    let profiles = (review.stacks.len() > 1)
        .then(|| format!("Profiles changed: {changed} of {}", review.stacks.len()));
    [profiles, tally("Servers", &servers), tally("Other resources", &others)]
        .into_iter()
        .flatten()
        .collect()
}

fn tally(kind: &str, changes: &[&Change]) -> Option<String> {
    let mut counts = BTreeMap::new();
    for change in changes {
        *counts.entry(Reverse(change.action)).or_insert(0) += 1;
    }
    let parts = counts.iter().map(|(Reverse(action), count)| match action {
        Action::Deferred => format!("{count} deferred"),
        _ => format!("{count} to {}", action.word()),
    });
    (!changes.is_empty()).then(|| format!("{kind}: {}", Vec::from_iter(parts).join(", ")))
}
