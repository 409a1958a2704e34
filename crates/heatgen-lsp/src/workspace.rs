//! The open documents, and the findings that the editor has been told of.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;

use heatgen_analyze::Library;
use lsp_types::{
    CodeAction, CodeActionKind, CompletionItem, Hover, Location, PublishDiagnosticsParams, Range,
    TextDocumentContentChangeEvent, TextDocumentPositionParams, Uri, WorkspaceEdit,
};

use crate::answers::Question;
use crate::document::Document;
use crate::findings::Finding;
use crate::neighbours::Neighbours;
use crate::survey::{Strictness, Survey, Surveyed};
use crate::text::Text;
use crate::texts::{Disk, Texts};
use crate::uri::path_of;

pub struct Workspace {
    texts: Texts,
    strictness: Strictness,
    documents: BTreeMap<String, Document>,
    /// What the last survey has read, less what was edited since.
    library: Library,
    /// By file, which need not be open.
    findings: BTreeMap<String, Vec<Finding>>,
    published: BTreeMap<String, PublishDiagnosticsParams>,
    /// Counts the changes to any file.
    revision: u64,
    /// The revision of the last survey that was handed out.
    surveyed: u64,
}

impl Workspace {
    /// `roots` are the folders that the editor has open.
    pub fn new(disk: Arc<dyn Disk>, roots: &[Uri], strictness: Strictness) -> Self {
        let folder = |uri| Some(format!("{}/", path_of(uri)?.trim_end_matches('/')));
        let roots = roots.iter().filter_map(folder).collect();
        let texts = Texts { disk, roots, open: Arc::default() };
        let (documents, findings, published, revision, surveyed) = Default::default();
        let library = Library::new(texts.clone());
        Self { texts, strictness, documents, library, findings, published, revision, surveyed }
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: String) {
        let Some(path) = path_of(&uri) else { return };
        self.documents.insert(path.clone(), Document::new(version));
        Arc::make_mut(&mut self.texts.open).insert(path.clone(), (uri, Arc::new(Text::new(text))));
        self.read_again(&path);
    }

    pub fn edit(&mut self, uri: &Uri, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let Some(path) = path_of(uri) else { return };
        let Some((document, (_, text))) =
            self.documents.get_mut(&path).zip(Arc::make_mut(&mut self.texts.open).get_mut(&path))
        else {
            return;
        };
        let old = text.clone();
        changes.into_iter().for_each(|it| *text = Arc::new(text.edited(it.range, it.text)));
        // What only a survey can find stays until the next one.
        let (own, line_now) = (mem::take(&mut document.own), old.lines_in(text));
        let findings = self.findings.entry(path.clone()).or_default();
        findings.retain(|finding| !own.iter().any(|it| it.is(finding)));
        *findings = findings.drain(..).filter_map(|it| it.moved(&line_now)).collect();
        (document.version, document.is_checked) = (version, false);
        self.read_again(&path);
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(path) = path_of(uri) else { return };
        self.documents.remove(&path);
        Arc::make_mut(&mut self.texts.open).remove(&path);
        self.read_again(&path);
    }

    /// Takes note that some file has changed on the disk.
    pub fn saved(&mut self) {
        self.revision += 1;
    }

    fn read_again(&mut self, path: &str) {
        self.library = self.library.again(Arc::new(self.texts.clone()), path);
        self.revision += 1;
    }

    /// Checks each edited template or environment by itself, and gives what to tell the editor.
    pub fn check_edits(&mut self) -> Vec<PublishDiagnosticsParams> {
        let mut checked = Vec::new();
        for (path, document) in self.documents.iter_mut().filter(|(_, it)| !it.is_checked) {
            let file = Neighbours { path, texts: &self.texts };
            let Some(found) = document.check(file, &mut self.library, &self.strictness) else {
                continue;
            };
            let findings = self.findings.entry(path.clone()).or_default();
            findings.retain(|finding| !found.iter().any(|it| it.is(finding)));
            findings.extend(found);
            checked.push(path.clone());
        }
        checked.into_iter().filter_map(|path| self.news(path)).collect()
    }

    pub fn needs_survey(&self) -> bool {
        self.surveyed != self.revision
    }

    pub fn survey(&mut self) -> Survey {
        self.surveyed = self.revision;
        let (texts, strictness) = (self.texts.clone(), self.strictness.clone());
        Survey { revision: self.revision, texts, strictness }
    }

    /// Takes over a survey's findings, unless a file has changed since. Gives what to tell the editor.
    pub fn conclude(&mut self, mut survey: Surveyed) -> Vec<PublishDiagnosticsParams> {
        if survey.revision != self.revision {
            return Vec::new();
        }
        for (path, document) in &mut self.documents {
            let found = survey.findings.get(path).map(Vec::as_slice).unwrap_or_default();
            document.learn(found, survey.types.remove(path));
            if (Neighbours { path, texts: &self.texts }).kind().is_some() {
                survey.findings.entry(path.clone()).or_default();
            }
        }
        (self.library, self.findings) = (survey.library, survey.findings);
        let paths = BTreeSet::from_iter(self.findings.keys().chain(self.published.keys()).cloned());
        paths.into_iter().filter_map(|path| self.news(path)).collect()
    }

    /// A file's findings, unless the editor has just these for just this version.
    fn news(&mut self, path: String) -> Option<PublishDiagnosticsParams> {
        let findings = self.findings.get(&path).into_iter().flatten();
        let mut diagnostics = Vec::from_iter(findings.map(|it| it.shown.clone()));
        diagnostics.sort_by_key(|it| it.range.start);
        let version = self.documents.get(&path).map(|it| it.version);
        let news = PublishDiagnosticsParams::new(self.texts.uri(&path)?, diagnostics, version);
        let earlier = match self.findings.contains_key(&path) {
            true => self.published.insert(path, news.clone()),
            false => self.published.remove(&path),
        };
        (earlier.as_ref() != Some(&news)).then_some(news)
    }

    /// The fixes for the findings on the lines of `range`.
    pub fn fixes(&self, uri: &Uri, Range { start, end }: Range) -> Vec<CodeAction> {
        let findings = path_of(uri).and_then(|path| self.findings.get(&path));
        let action = |Finding { shown, fix, .. }: &Finding| {
            let fix = fix.clone()?;
            let is_near = shown.range.start.line <= end.line
                && start.line <= shown.range.end.line.max(fix.range.end.line);
            is_near.then(|| CodeAction {
                title: format!("Change to `{}`", fix.new_text),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![shown.clone()]),
                edit: Some(WorkspaceEdit::new([(uri.clone(), vec![fix])].into())),
                is_preferred: Some(true),
                ..CodeAction::default()
            })
        };
        findings.into_iter().flatten().filter_map(action).collect()
    }

    pub fn completions(&self, at: &TextDocumentPositionParams) -> Vec<CompletionItem> {
        Question::new(&self.texts, at).and_then(|it| it.completions()).unwrap_or_default()
    }

    pub fn hover(&self, at: &TextDocumentPositionParams) -> Option<Hover> {
        Question::new(&self.texts, at)?.hover()
    }

    pub fn definition(&self, at: &TextDocumentPositionParams) -> Option<Location> {
        Question::new(&self.texts, at)?.definition()
    }
}
