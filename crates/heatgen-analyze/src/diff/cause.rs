//! The chain from a change back to an edit.

use heatgen_hot::ResourcePath;
use heatgen_yaml::Span;

/// How many edits are named for one change.
const MAX_CAUSES: usize = 12;
/// The middle of a longer chain is left out.
const MAX_STEPS: usize = 12;

/// One edit, and the way from it to a change.
#[derive(Clone, Debug)]
pub struct Cause {
    /// From the changed property backwards. The last one is the edit.
    steps: Vec<Step>,
    /// Where the edit is.
    pub place: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    Text(String),
    /// Another resource, and what happens to it: "is replaced".
    Resource(ResourcePath, &'static str),
}

impl Cause {
    pub(super) fn new(mut steps: Vec<Step>, place: Option<&Span>) -> Self {
        if steps.len() > MAX_STEPS {
            let middle = MAX_STEPS / 2 - 1..steps.len() - MAX_STEPS / 2;
            steps.splice(middle, [Step::Text("...".to_owned())]);
        }
        Self { steps, place: place.cloned() }
    }

    pub(super) fn plain(text: impl Into<String>, place: Option<&Span>) -> Self {
        Self::new(vec![Step::Text(text.into())], place)
    }

    /// The same edit, as the cause of something further on.
    pub(super) fn after(&self, steps: &[Step]) -> Self {
        Self::new([steps, &self.steps].concat(), self.place.as_ref())
    }

    /// The chain in words. Other resources are named as seen from `subject`, so that the members
    /// of a group tell the same story.
    pub fn told_from(&self, subject: &ResourcePath) -> String {
        let words = self.steps.iter().map(|step| match step {
            Step::Text(text) => text.clone(),
            Step::Resource(path, fate) => {
                let names = path.names();
                let shared = names.iter().zip(subject.names()).take_while(|(a, b)| a == b).count();
                format!("{} {fate}", names[shared.min(names.len() - 1)..].join("/"))
            }
        });
        words.collect::<Vec<_>>().join(" <- ")
    }

    pub fn told_with_place(&self, subject: &ResourcePath) -> String {
        let place = |at: &Span| format!(" ({}:{})", at.source().name(), at.line());
        self.told_from(subject) + &self.place.as_ref().map(place).unwrap_or_default()
    }

    /// Adds this to a list that names each edit once, by its shortest chain.
    pub(super) fn add_to(self, causes: &mut Vec<Self>) {
        let edit = |cause: &Self| (cause.place.clone(), cause.steps.last().cloned());
        match causes
            .iter()
            .position(|known| known.steps == self.steps || edit(known) == edit(&self))
        {
            Some(at) if self.steps.len() < causes[at].steps.len() => causes[at] = self,
            None if causes.len() < MAX_CAUSES => causes.push(self),
            _ => {}
        }
    }
}
