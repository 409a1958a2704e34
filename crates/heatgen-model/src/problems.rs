//! Collects what is wrong with the input, so that one run reports all of it.

use heatgen_yaml::{Diagnostic, Help, Span, nearest};
use indexmap::IndexSet;

/// A value, and the place where it was written.
#[derive(Clone, Debug)]
pub struct At<T> {
    pub value: T,
    pub span: Span,
}

impl<T> At<T> {
    pub(crate) fn new(value: T, span: &Span) -> Self {
        Self { value, span: span.clone() }
    }
}

#[derive(Debug, Default)]
pub struct Problems {
    found: IndexSet<Diagnostic>,
    errors: usize,
}

impl Problems {
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error());
        self.found.insert(diagnostic);
    }

    pub fn refuse(&mut self, span: &Span, title: impl Into<String>, way_out: impl Into<Help>) {
        self.report(mistake(span, title, way_out));
    }

    /// The value of `result`, or else `None` with its error reported.
    pub fn take<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.report(diagnostic)).ok()
    }

    /// How many errors were reported, repeats included.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Each problem once, by file and then by position.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_cached_key(|diagnostic| {
            diagnostic.span().map(|span| (span.source().name().to_owned(), span.range().start))
        });
        self.found.into_iter().collect()
    }
}

impl Extend<Diagnostic> for Problems {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
    }
}

/// An error that has one place and one way out.
pub fn mistake(span: &Span, title: impl Into<String>, way_out: impl Into<Help>) -> Diagnostic {
    Diagnostic::error(title).at(span, "").help(way_out)
}

/// The error for a name that is not one of `known`: with the nearest, or else all of them.
pub(crate) fn unknown<'a>(
    what: &str,
    name: &str,
    span: &Span,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    const LONGEST_USEFUL_LIST: usize = 30;
    let known: Vec<&str> = known.into_iter().collect();
    let error = Diagnostic::error(format!("unknown {what} `{name}`")).at(span, "");
    match nearest(name, known.iter().copied()) {
        Some(near) => error.help(Help::did_you_mean(name, near)),
        None if known.is_empty() => error.help("remove it"),
        None if known.len() > LONGEST_USEFUL_LIST => {
            error.help(format!("remove it, or look up the {what} in the generated top.yaml"))
        }
        None => error.help(format!("use one of: {}", known.join(", "))),
    }
}

pub(crate) fn repeated(key: &str, first: &Span, second: &Span) -> Diagnostic {
    Diagnostic::error(format!("`{key}` is given twice"))
        .at(second, "again here")
        .also(first, "first here")
        .help("keep one of the two")
}

pub(crate) fn too_many(what: &str, most: usize, first_extra: &Span) -> Diagnostic {
    Diagnostic::error(format!("this map has more than {most} {what}"))
        .at(first_extra, "the limit is passed here")
        .help("remove some, or split the project")
}
