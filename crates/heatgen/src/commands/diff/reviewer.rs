//! Pairs the deployments of two sides, and predicts the update of each.

use heatgen_analyze::diff::Diff;
use heatgen_analyze::{Deployment, Stack};
use heatgen_fleet::review::{Presence, Review, StackReview};
use heatgen_fleet::{Expander, Outlook};
use heatgen_yaml::Diagnostic;

use super::pairs::{Pair, pairs};
use super::sides::{Deployed, Side};
use crate::console;
use crate::failure::Failure;

const GONE: &str = "its env file is gone, so nothing shows what becomes of a stack that runs it";
const A_PART: &str = "this env file changes, and makes no stack alone; compare its stack with `-e`";

pub(super) fn review(
    old: &Side,
    new: &Side,
    given: &[(String, String)],
) -> Result<Review, Failure> {
    let mut reviewer = Reviewer { old, new, given, expander: Expander::default() };
    let stacks = pairs(old, new)?.into_iter().map(|pair| reviewer.review(pair));
    let stacks = stacks.collect::<Result<_, _>>()?;
    console::report(&reviewer.expander.finish(given));
    Ok(Review { stacks })
}

struct Reviewer<'a> {
    old: &'a Side,
    new: &'a Side,
    given: &'a [(String, String)],
    expander: Expander,
}

impl Reviewer<'_> {
    fn review(&mut self, pair: Pair<'_>) -> Result<StackReview, Failure> {
        let (presence, diff, outlook) = match (pair.old, pair.new) {
            (_, None) => (Presence::Removed, Diff::in_doubt(GONE), Outlook::default()),
            (None, Some(Deployed { may_run: Some(why), .. })) => {
                (Presence::Added, Diff::in_doubt(why), Outlook::default())
            }
            (None, Some(new)) => match self.expand(self.new, new, None) {
                Err(_) if new.may_be_a_part => {
                    (Presence::Added, Diff::in_doubt(A_PART), Outlook::default())
                }
                after => (Presence::Added, Diff::from_nothing(&after?), Outlook::default()),
            },
            (Some(old), Some(new)) => match self.expand(self.old, old, None) {
                Err(_) if old.may_be_a_part => {
                    let title = format!("the env file `{}` makes no stack alone", pair.env);
                    let help = "to compare a stack of several env files, name each with `-e`";
                    self.expander.warnings.push(Diagnostic::warning(title).help(help));
                    let diff = (old.text != new.text).then(|| Diff::in_doubt(A_PART));
                    (Presence::Both, diff.unwrap_or_default(), Outlook::default())
                }
                before => {
                    let before = before?;
                    let after = self.expand(self.new, new, Some(&before))?;
                    let mut diff = Diff::between(&before, &after);
                    let outlook = Outlook::offline(&before, &after, &mut diff);
                    (Presence::Both, diff, outlook)
                }
            },
        };
        let (env, renamed_from) = (pair.env.to_owned(), pair.renamed_from.map(str::to_owned));
        Ok(StackReview { env, renamed_from, title: pair.title, presence, diff, outlook })
    }

    fn expand(
        &mut self,
        side: &Side,
        stack: &Deployed,
        running: Option<&Stack>,
    ) -> Result<Stack, Failure> {
        let deployment = Deployment { parameters: self.given.to_vec(), ..stack.deployment.clone() };
        Ok(self.expander.expand(
            &mut side.library.borrow_mut(),
            &deployment,
            running,
            &side.label,
        )?)
    }
}
