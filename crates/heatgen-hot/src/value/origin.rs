//! The way from a value back to the text that made it.

use std::sync::Arc;

use heatgen_yaml::{Diagnostic, Source, Span};

use super::Value;
use crate::Function;

/// The last step in the making of a value. The parts of a list or map have origins of their own.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A default of Heat's, or something that the cloud supplies.
    Heat,
    /// Written here, in a template or an environment.
    Written(Span),
    /// The content of a file, by `get_file`.
    File { at: Span, path: Arc<str> },
    /// Read by `get_param`. `given` is the parameter's value, or the part that a path chose.
    Parameter { at: Span, name: Arc<str>, given: Value },
    /// Read by `get_attr` or `get_resource`, such as the output of a nested template.
    Resource { at: Span, name: Arc<str>, given: Value },
    /// Chosen by `if`.
    Branch { at: Span, condition: Value, chosen: Value },
    /// Computed by any other function, from its resolved arguments.
    Call { at: Span, function: Function, arguments: Value },
}

impl Origin {
    pub fn span(&self) -> Option<&Span> {
        match self {
            Self::Heat => None,
            Self::Written(at)
            | Self::File { at, .. }
            | Self::Parameter { at, .. }
            | Self::Resource { at, .. }
            | Self::Branch { at, .. }
            | Self::Call { at, .. } => Some(at),
        }
    }

    /// The values that this step read.
    pub fn inputs(&self) -> impl Iterator<Item = &Value> {
        let inputs = match self {
            Self::Heat | Self::Written(_) | Self::File { .. } => [None, None],
            Self::Parameter { given, .. } | Self::Resource { given, .. } => [Some(given), None],
            Self::Branch { condition, chosen, .. } => [Some(condition), Some(chosen)],
            Self::Call { arguments, .. } => [Some(arguments), None],
        };
        inputs.into_iter().flatten()
    }
}

impl Value {
    /// The place of the last step.
    pub fn span(&self) -> Option<&Span> {
        self.origin().span()
    }

    /// This value, then each earlier form of it that a parameter or an `if` only handed on.
    pub fn trail(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |value| match value.origin() {
            Origin::Parameter { given, .. } | Origin::Branch { chosen: given, .. } => Some(given),
            _ => None,
        })
    }

    /// Where the value was written or computed: the place to mend it.
    pub fn source(&self) -> Option<&Span> {
        self.trail().filter_map(Self::span).last()
    }

    /// Points a diagnostic at the source of this value, and at each parameter that carried it.
    pub fn blame(&self, diagnostic: Diagnostic, label: impl Into<String>) -> Diagnostic {
        let Some(source) = self.source() else { return diagnostic };
        let is_literal = self.trail().any(|step| matches!(step.origin(), Origin::Written(_)));
        let shown = if self.is_hidden() && is_literal { masked(source) } else { source.clone() };
        let reads = self.trail().filter_map(|step| match step.origin() {
            Origin::Parameter { at, .. } if at != source => Some(at),
            _ => None,
        });
        reads.enumerate().fold(diagnostic.at(&shown, label), |diagnostic, (step, at)| {
            diagnostic.also(at, if step == 0 { "used here" } else { "passed on here" })
        })
    }
}

/// The same place in a copy of the file that has stars there, so that an excerpt shows no secret.
fn masked(span: &Span) -> Span {
    let stars: String = span.text().bytes().map(|b| if b == b'\n' { '\n' } else { '*' }).collect();
    let mut text = span.source().text().to_owned();
    text.replace_range(span.range(), &stars);
    Span::new(&Source::new(span.source().name(), text), span.range())
}
