//! What an import has to own up to. It goes to the terminal, and into the profile as a comment.

use heatgen_yaml::{Diagnostic, Span};
use serde_json::Value as Json;

/// A remark names a line but never quotes it: any line of an env file may hold a password.
pub(super) struct Remark {
    line: Option<usize>,
    text: String,
    ways_out: Vec<String>,
}

impl Remark {
    pub(super) fn new(span: Option<&Span>, text: impl Into<String>) -> Self {
        Self { line: span.map(Span::line), text: text.into(), ways_out: Vec::new() }
    }

    pub(super) fn left_out(span: Option<&Span>, name: &str, reason: &str) -> Self {
        Self::new(span, format!("`{name}` is left out: {reason}"))
    }

    pub(super) fn help(mut self, ways_out: impl IntoIterator<Item: Into<String>>) -> Self {
        self.ways_out.extend(ways_out.into_iter().map(Into::into));
        self
    }

    /// Remarks on what the file lacks come last.
    pub(super) fn line(&self) -> usize {
        self.line.unwrap_or(usize::MAX)
    }

    pub(super) fn to_comment(&self, file: &str) -> String {
        let place = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{file}{place}: {}", self.text)
    }

    pub(super) fn to_warning(&self, file: &str) -> Diagnostic {
        self.ways_out.iter().fold(Diagnostic::warning(self.to_comment(file)), Diagnostic::help)
    }
}

/// A value for a message: on one line, and cut if it is long.
pub(super) fn shown(value: &Json) -> String {
    const LONGEST: usize = 100;
    let text = value.to_string();
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
