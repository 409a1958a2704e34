//! Where a value came from.

use std::borrow::Cow;
use std::sync::Arc;

use heatgen_yaml::{Source, Span};
use strum::{EnumMessage, VariantArray};

#[derive(Clone, Debug)]
pub enum Provenance {
    /// In a profile, its name, the project's `defaults` or `--set`.
    Written(Span),
    /// Follows from the rest of the profile, for this reason.
    Derived(Cow<'static, str>),
}

impl Provenance {
    pub fn span(&self) -> Option<&Span> {
        if let Self::Written(span) = self { Some(span) } else { None }
    }
}

/// Whose text a span is in. Each message opens the name of such a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, VariantArray)]
pub enum Author {
    /// What it says of a role or network that the project has dropped is ignored.
    #[strum(message = "(standard topology)")]
    Standard,
    #[strum(message = "(built-in) ")]
    BuiltIn,
    #[strum(message = "profile name")]
    Name,
    #[strum(message = "--set")]
    Override,
    Project,
}

impl Author {
    pub fn of(span: &Span) -> Self {
        let name = span.source().name();
        let wrote = |it: &&Self| it.get_message().is_some_and(|mark| name.starts_with(mark));
        Self::VARIANTS.iter().find(wrote).copied().unwrap_or(Self::Project)
    }

    pub(crate) fn source(self, path: &str, text: impl Into<String>) -> Arc<Source> {
        Source::new([self.get_message().unwrap_or_default(), path].concat(), text)
    }
}

pub(crate) fn is_standard(span: &Span) -> bool {
    Author::of(span) == Author::Standard
}
