//! Pairs the deployments of two sides, and predicts the update of each.

use heatgen_analyze::diff::Diff;
use heatgen_analyze::{Deployment, Stack};
use heatgen_yaml::Diagnostic;

use super::alerts::alerts;
use super::expander::Expander;
use super::pairs::{Pair, pairs};
use super::sides::{Deployed, Side};
use crate::failure::Failure;
use crate::nodes::ranks;

const GONE: &str = "its env file is gone, so nothing shows what becomes of a stack that runs it";
const A_PART: &str = "this env file changes, and makes no stack alone; compare its stack with `-e`";

pub(super) struct Review {
    pub(super) stacks: Vec<StackReview>,
}

pub(super) struct StackReview {
    /// The name of the env file, on the new side if it has one.
    pub(super) env: String,
    pub(super) renamed_from: Option<String>,
    /// What it is called in a heading.
    pub(super) title: String,
    pub(super) presence: Presence,
    pub(super) diff: Diff,
    pub(super) alerts: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Both,
    Added,
    Removed,
}

impl Review {
    pub(super) fn of(old: &Side, new: &Side, given: &[(String, String)]) -> Result<Self, Failure> {
        let mut reviewer = Reviewer { old, new, given, expander: Expander::default() };
        let stacks = pairs(old, new)?.into_iter().map(|pair| reviewer.review(pair));
        let stacks = stacks.collect::<Result<_, _>>()?;
        reviewer.expander.finish(given);
        Ok(Self { stacks })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.stacks.iter().all(StackReview::is_unchanged)
    }

    pub(super) fn is_dangerous(&self) -> bool {
        self.stacks.iter().any(|stack| stack.diff.is_dangerous())
    }
}

impl StackReview {
    pub(super) fn is_unchanged(&self) -> bool {
        self.presence == Presence::Both && self.renamed_from.is_none() && self.diff.is_empty()
    }
}

struct Reviewer<'a> {
    old: &'a Side,
    new: &'a Side,
    given: &'a [(String, String)],
    expander: Expander,
}

impl Reviewer<'_> {
    fn review(&mut self, pair: Pair<'_>) -> Result<StackReview, Failure> {
        let (presence, diff, alerts) = match (pair.old, pair.new) {
            (_, None) => (Presence::Removed, Diff::in_doubt(GONE), Vec::new()),
            (None, Some(Deployed { may_run: Some(why), .. })) => {
                (Presence::Added, Diff::in_doubt(why), Vec::new())
            }
            (None, Some(new)) => match self.expand(self.new, new, None) {
                Err(_) if new.may_be_a_part => {
                    (Presence::Added, Diff::in_doubt(A_PART), Vec::new())
                }
                after => (Presence::Added, Diff::from_nothing(&after?), Vec::new()),
            },
            (Some(old), Some(new)) => match self.expand(self.old, old, None) {
                Err(_) if old.may_be_a_part => {
                    let title = format!("the env file `{}` makes no stack alone", pair.env);
                    let help = "to compare a stack of several env files, name each with `-e`";
                    self.expander.warnings.push(Diagnostic::warning(title).help(help));
                    let diff = (old.text != new.text).then(|| Diff::in_doubt(A_PART));
                    (Presence::Both, diff.unwrap_or_default(), Vec::new())
                }
                before => {
                    let before = before?;
                    let after = self.expand(self.new, new, Some(&before))?;
                    let diff = Diff::between(&before, &after);
                    let alerts = alerts(&before, &after, &ranks(&before), &diff.changes);
                    (Presence::Both, diff, alerts)
                }
            },
        };
        let (env, renamed_from) = (pair.env.to_owned(), pair.renamed_from.map(str::to_owned));
        Ok(StackReview { env, renamed_from, title: pair.title, presence, diff, alerts })
    }

    fn expand(
        &mut self,
        side: &Side,
        stack: &Deployed,
        running: Option<&Stack>,
    ) -> Result<Stack, Failure> {
        let deployment = Deployment { parameters: self.given.to_vec(), ..stack.deployment.clone() };
        self.expander.expand(&mut side.library.borrow_mut(), &deployment, running, &side.label)
    }
}
