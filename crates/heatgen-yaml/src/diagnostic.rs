//! A message about the user's files, as plain data.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Span;

/// An error or a warning, with the places that it concerns and ways out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Parts>);

// Boxed, because a diagnostic is the error of many a `Result`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Parts {
    is_error: bool,
    code: Option<&'static str>,
    title: String,
    primary: Option<Label>,
    secondary: Vec<Label>,
    help: Vec<String>,
}

/// A place, and what is said about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    pub fn error(title: impl Into<String>) -> Self {
        Self(Box::new(Parts { is_error: true, title: title.into(), ..Parts::default() }))
    }

    pub fn warning(title: impl Into<String>) -> Self {
        Self::error(title).into_warning()
    }

    #[must_use]
    pub fn into_warning(mut self) -> Self {
        self.0.is_error = false;
        self
    }

    /// Sets the place of the mistake. The label may be empty.
    #[must_use]
    pub fn at(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.0.primary = Some(Label { span: span.clone(), text: label.into() });
        self
    }

    /// Adds a related place, which may be in another file.
    #[must_use]
    pub fn also(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.0.secondary.push(Label { span: span.clone(), text: label.into() });
        self
    }

    /// Adds a way out.
    #[must_use]
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.help.push(text.into());
        self
    }

    /// Sets the stable name of the rule that was broken.
    #[must_use]
    pub fn code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    pub fn is_error(&self) -> bool {
        self.0.is_error
    }

    pub fn title(&self) -> &str {
        &self.0.title
    }

    /// What [`Self::code`] has set.
    pub fn rule(&self) -> Option<&'static str> {
        self.0.code
    }

    /// The place of the mistake.
    pub fn span(&self) -> Option<&Span> {
        self.primary().map(|label| &label.span)
    }

    pub fn primary(&self) -> Option<&Label> {
        self.0.primary.as_ref()
    }

    pub fn secondary(&self) -> &[Label] {
        &self.0.secondary
    }

    pub fn helps(&self) -> &[String] {
        &self.0.help
    }

    /// The message with its excerpts, without a final newline.
    pub fn render(&self, colour: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut title = level.primary_title(self.title());
        if let Some(code) = self.rule() {
            title = title.id(code);
        }
        let help = self.helps().iter().map(|text| Level::HELP.message(printable(text)));
        let group = Group::with_title(title).elements(self.excerpts()).elements(help);
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }

    /// One excerpt for each file, that of the mistake first.
    fn excerpts(&self) -> Vec<Snippet<'_, annotate_snippets::Annotation<'_>>> {
        let primary = self.primary().map(|label| (AnnotationKind::Primary, label));
        let secondary = self.secondary().iter().map(|label| (AnnotationKind::Context, label));
        let mut files = indexmap::IndexMap::<_, (_, Vec<_>)>::new();
        for (kind, Label { span, text }) in primary.into_iter().chain(secondary) {
            let source = span.source();
            let label = (!text.is_empty()).then(|| printable(text));
            let file = files.entry((source.name(), source.text())).or_insert((source, Vec::new()));
            file.1.push(kind.span(span.range()).label(label));
        }
        let excerpts = files.into_values().map(|(source, annotations)| {
            Snippet::source(source.text()).path(source.name()).annotations(annotations)
        });
        excerpts.collect()
    }
}

/// Labels and help quote the user's text, which must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
