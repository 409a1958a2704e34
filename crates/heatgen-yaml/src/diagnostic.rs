//! A message about the user's files, as plain data.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Help, Slip, Span};

/// An error or a warning, with the places that it concerns and ways out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic(Box<Parts>);

// Boxed, because a diagnostic is the error of many a `Result`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Parts {
    is_error: bool,
    code: Option<&'static str>,
    title: String,
    primary: Option<Label>,
    secondary: Vec<Label>,
    help: Vec<String>,
    slip: Option<Slip>,
}

/// A place, and what is said about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    pub fn error(title: impl Into<String>) -> Self {
        Self(Box::new(Parts { is_error: true, title: visible(title.into()), ..Parts::default() }))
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
        self.0.primary = Some(Label { span: span.clone(), text: visible(label.into()) });
        self
    }

    /// Adds a related place, which may be in another file.
    #[must_use]
    pub fn also(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.0.secondary.push(Label { span: span.clone(), text: visible(label.into()) });
        self
    }

    /// Adds a way out.
    #[must_use]
    pub fn help(mut self, help: impl Into<Help>) -> Self {
        let Help { text, slip } = help.into();
        self.0.help.push(visible(text));
        self.0.slip = self.0.slip.or(slip);
        self
    }

    /// Sets the stable name of the rule that was broken.
    #[must_use]
    pub fn code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Points out a character on an error's line that cannot be seen, and may be its cause.
    #[must_use]
    pub fn naming_the_invisible(self) -> Self {
        let span = self.span().filter(|_| self.is_error() && !self.title().contains("<U+"));
        let line = span.and_then(|span| span.source().line_text(span.line()));
        match line.and_then(|line| line.chars().find(|it| is_invisible(*it))) {
            Some(found) => self.help(format!("this line has the invisible character {found}")),
            None => self,
        }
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

    /// What its help asks "did you mean" about.
    pub fn slip(&self) -> Option<&Slip> {
        self.0.slip.as_ref()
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
    fn excerpts(&self) -> Vec<Snippet<'_, Annotation<'_>>> {
        let primary = self.primary().map(|label| (AnnotationKind::Primary, label));
        let secondary = self.secondary().iter().map(|label| (AnnotationKind::Context, label));
        let mut files: Vec<Vec<(_, &Label)>> = Vec::new();
        for (kind, label) in primary.into_iter().chain(secondary) {
            match files.iter_mut().find(|file| file_of(file[0].1) == file_of(label)) {
                Some(file) => file.push((kind, label)),
                None => files.push(vec![(kind, label)]),
            }
        }
        files.iter().filter_map(|labels| excerpt(labels)).collect()
    }
}

/// A copy with a secret masked counts as its file, whose excerpt would show the secret after all.
fn file_of(label: &Label) -> (&str, usize) {
    (label.span.source().name(), label.span.source().text().len())
}

/// Holds only the lines that matter, as the renderer goes through all that it is given.
fn excerpt<'a>(labels: &[(AnnotationKind, &'a Label)]) -> Option<Snippet<'a, Annotation<'a>>> {
    let source = labels.first()?.1.span.source();
    let ranges = labels.iter().map(|(_, label)| label.span.range());
    let all = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
    let (first_line, shown) = source.lines_around(all);
    let annotations = labels.iter().map(|(kind, Label { span, text })| {
        let range = span.range().start - shown.start..span.range().end - shown.start;
        kind.span(range).label((!text.is_empty()).then(|| printable(text)))
    });
    let snippet = Snippet::source(&source.text()[shown.clone()]);
    Some(snippet.line_start(first_line).path(source.name()).annotations(annotations))
}

/// Labels and help quote the user's text, which must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// Spaces other than the plain one, and characters without width. They come with pasted text.
fn is_invisible(c: char) -> bool {
    let has_no_width = matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    has_no_width || (c.is_whitespace() && !c.is_ascii())
}

fn visible(text: String) -> String {
    if !text.contains(is_invisible) {
        return text;
    }
    let shown =
        |c: char| if is_invisible(c) { format!("<U+{:04X}>", u32::from(c)) } else { c.to_string() };
    text.chars().map(shown).collect()
}
