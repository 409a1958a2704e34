//! What an editor asks of Heat templates and profiles: texts in, answers out.
//! Internal to heatgen: no stable interface.
//!
//! A [`Workspace`] holds the open documents over a [`Disk`]. It checks an edited one at once, and
//! hands out a [`Survey`] of all that the edit may bear on, which can run on another thread.

mod answers;
mod cursor;
mod document;
mod findings;
mod half_typed;
mod neighbours;
mod reread;
mod survey;
mod terms;
mod text;
mod texts;
mod uri;
mod vicinity;
mod workspace;

pub use survey::{Strictness, Survey, Surveyed};
pub use texts::Disk;
pub use workspace::Workspace;
