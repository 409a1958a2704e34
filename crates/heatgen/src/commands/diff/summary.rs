//! The whole review in one line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use heatgen_analyze::diff::{Action, Change};

use super::outline::SERVER;
use super::review::{Presence, Review, StackReview};
use crate::console::counted;

pub(super) fn summary(review: &Review) -> String {
    if review.is_empty() {
        return "No change.".to_owned();
    }
    let count =
        |holds: &dyn Fn(&StackReview) -> bool| review.stacks.iter().filter(|it| holds(it)).count();
    let running = review.stacks.iter().filter(|stack| stack.presence == Presence::Both);
    let changes = Vec::from_iter(running.flat_map(|it| &it.diff.changes).filter(|it| !it.is_stack));
    let (servers, others): (Vec<_>, Vec<_>) = changes.iter().partition(|it| it.type_name == SERVER);

    let mut sentences = Vec::new();
    if review.stacks.len() > 1 {
        let changed = count(&|it| !it.is_unchanged());
        sentences.push(format!("Profiles changed: {changed} of {}", review.stacks.len()));
    }
    sentences.extend(tally("Servers", &servers));
    sentences.extend(tally("Other resources", &others));
    sentences.push(match changes.iter().filter(|it| it.destructive).count() {
        0 => "Nothing is destroyed".to_owned(),
        destructive => counted(destructive, "destructive change"),
    });
    let obstacles = Vec::from_iter(changes.iter().filter_map(|it| it.obstacle.as_ref()));
    if count(&|it| !it.diff.refusals.is_empty()) > 0 || obstacles.iter().any(|it| it.certain) {
        sentences.push("The update fails".to_owned());
    } else if !obstacles.is_empty() {
        sentences.push("The update may fail".to_owned());
    }
    sentences.join(". ") + "."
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
