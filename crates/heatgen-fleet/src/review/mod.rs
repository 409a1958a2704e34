//! What an update does to each of some stacks, told to people and to programs.

mod json;
mod markdown;
mod outline;
mod summary;
mod text;

use heatgen_analyze::diff::Diff;

use crate::outlook::Outlook;

pub struct Review {
    pub stacks: Vec<StackReview>,
}

pub struct StackReview {
    /// The name of the env file, on the new side if it has one.
    pub env: String,
    pub renamed_from: Option<String>,
    /// What it is called in a heading.
    pub title: String,
    pub presence: Presence,
    pub diff: Diff,
    pub outlook: Outlook,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Both,
    Added,
    Removed,
}

impl Review {
    pub fn of_one(name: &str, diff: Diff, outlook: Outlook) -> Self {
        let (env, title, presence) = (name.to_owned(), name.to_owned(), Presence::Both);
        Self {
            stacks: vec![StackReview { env, renamed_from: None, title, presence, diff, outlook }],
        }
    }

    pub fn is_empty(&self) -> bool {
        self.stacks.iter().all(StackReview::is_unchanged)
    }

    pub fn is_dangerous(&self) -> bool {
        self.stacks.iter().any(|stack| stack.diff.is_dangerous() || stack.outlook.is_dangerous())
    }
}

impl StackReview {
    fn is_unchanged(&self) -> bool {
        self.presence == Presence::Both
            && self.renamed_from.is_none()
            && self.diff.is_empty()
            && self.outlook.rehearsal.lines().is_empty()
    }
}
