//! Diagnostics as an editor shows them, each with its fix.

use std::collections::BTreeMap;
use std::ops;
use std::sync::Arc;

use heatgen_analyze::beside;
use heatgen_model::Author;
use heatgen_yaml::{Diagnostic, Label, Slip, Span};
use lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Range, TextEdit,
};

use crate::text::Text;
use crate::texts::Texts;

#[derive(Clone)]
pub(crate) struct Finding {
    pub(crate) title: String,
    pub(crate) shown: lsp_types::Diagnostic,
    pub(crate) fix: Option<TextEdit>,
}

impl Finding {
    /// Whether both tell of one mistake, although their help may differ.
    pub(crate) fn is(&self, other: &Self) -> bool {
        (&self.title, self.shown.range) == (&other.title, other.shown.range)
    }

    /// The same after an edit, unless that has touched its lines.
    pub(crate) fn moved(mut self, line_now: impl Fn(u32) -> Option<u32>) -> Option<Self> {
        let fixed = self.fix.as_mut().map(|fix| &mut fix.range);
        for Range { start, end } in fixed.into_iter().chain([&mut self.shown.range]) {
            (start.line, end.line) = (line_now(start.line)?, line_now(end.line)?);
        }
        Some(self)
    }
}

/// Sorts diagnostics into the files that they are about.
pub(crate) struct Sorter<'a> {
    texts: &'a Texts,
    /// So that each file is read once.
    read: BTreeMap<String, Option<Arc<Text>>>,
    pub(crate) by_file: BTreeMap<String, Vec<Finding>>,
}

/// Bytes of a file that the editor can open.
struct Place {
    path: String,
    text: Arc<Text>,
    bytes: ops::Range<usize>,
}

impl<'a> Sorter<'a> {
    pub(crate) fn new(texts: &'a Texts) -> Self {
        Self { texts, read: BTreeMap::new(), by_file: BTreeMap::new() }
    }

    /// Relative names start at `folder`. What is in no file goes to the start of `fallback`.
    pub(crate) fn add(&mut self, diagnostic: &Diagnostic, folder: &str, fallback: &str) {
        let labels = diagnostic.primary().into_iter().chain(diagnostic.secondary());
        let mut places =
            Vec::from_iter(labels.filter_map(|it| Some((it, self.place(&it.span, folder)?))))
                .into_iter();
        let (label, place) = places.next().unzip();
        let Some(place) = place.or_else(|| self.in_file(fallback.to_owned(), 0..0)) else { return };
        let is_at_home = label == diagnostic.primary();
        let related =
            Vec::from_iter(places.filter_map(|(label, place)| self.related(label, place)));
        let shown = lsp_types::Diagnostic {
            range: place.text.range(place.bytes.clone()),
            severity: Some(match diagnostic.is_error() {
                true => DiagnosticSeverity::ERROR,
                false => DiagnosticSeverity::WARNING,
            }),
            code: diagnostic.rule().map(|rule| NumberOrString::String(rule.to_owned())),
            source: Some("heatgen".to_owned()),
            message: self.texts.shortened(&message(diagnostic, is_at_home)),
            related_information: Some(related).filter(|it| !it.is_empty()),
            ..Default::default()
        };
        let fix = diagnostic.slip().filter(|_| is_at_home).and_then(|slip| fix(slip, &place));
        let finding = Finding { title: diagnostic.title().to_owned(), shown, fix };
        let known = self.by_file.entry(place.path).or_default();
        if !known.iter().any(|it| it.is(&finding)) {
            known.push(finding);
        }
    }

    fn place(&mut self, span: &Span, folder: &str) -> Option<Place> {
        match Author::of(span) {
            Author::Project => self.in_file(beside(folder, span.source().name()), span.range()),
            // That text is the path of the profile whose name is wrong.
            Author::Name => self.in_file(beside(folder, span.source().text()), 0..0),
            _ => None,
        }
    }

    fn in_file(&mut self, path: String, bytes: ops::Range<usize>) -> Option<Place> {
        let text = self.read.entry(path.clone()).or_insert_with(|| self.texts.text(&path));
        Some(Place { path, text: text.clone()?, bytes })
    }

    fn related(&self, label: &Label, place: Place) -> Option<DiagnosticRelatedInformation> {
        Some(DiagnosticRelatedInformation {
            location: Location::new(self.texts.uri(&place.path)?, place.text.range(place.bytes)),
            message: self.texts.shortened(&label.text),
        })
    }
}

fn message(diagnostic: &Diagnostic, is_at_home: bool) -> String {
    let label = diagnostic.primary().map(|it| it.text.clone()).filter(|it| !it.is_empty());
    let elsewhere = diagnostic.span().filter(|_| !is_at_home).map(|span| format!("at {span}"));
    let helps = diagnostic.helps().iter().map(|help| format!("help: {help}"));
    let lines = [diagnostic.title().to_owned()].into_iter().chain(label).chain(elsewhere);
    Vec::from_iter(lines.chain(helps)).join("\n")
}

fn fix(slip: &Slip, Place { text, bytes, .. }: &Place) -> Option<TextEdit> {
    Some(TextEdit::new(text.range(slip.place(text.body(), bytes.clone())?), slip.meant.clone()))
}
