//! The files as the user sees them: what the editor holds, over what is saved.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use heatgen_analyze::{Files, beside};
use heatgen_model::ProjectFiles;
use heatgen_project::Sources;
use heatgen_yaml::{Diagnostic, Source, Span};
use lsp_types::{Location, Uri};

use crate::text::Text;
use crate::uri::uri_of;

/// What is saved. Every path is absolute, and that of a folder ends in `/`.
pub trait Disk: Files {
    /// The names in a folder. That of a folder ends in `/`.
    fn list(&self, folder: &str) -> Vec<String>;

    /// The project in a folder, with each source named by its path.
    fn project(&self, folder: &str) -> Result<Sources, Vec<Diagnostic>>;
}

/// A copy is cheap, and no later edit reaches it.
#[derive(Clone)]
pub(crate) struct Texts {
    pub(crate) disk: Arc<dyn Disk>,
    /// The folders that the editor has open.
    pub(crate) roots: Arc<[String]>,
    /// Each with the editor's own spelling of its URI.
    pub(crate) open: Arc<BTreeMap<String, (Uri, Arc<Text>)>>,
}

impl Texts {
    pub(crate) fn text(&self, path: &str) -> Option<Arc<Text>> {
        if let Some((_, text)) = self.open.get(path) {
            return Some(text.clone());
        }
        // An editor that opens the file will not count its byte order mark.
        let bytes = self.disk.read(path).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        Some(Arc::new(Text::new(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned())))
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.read(path).is_ok()
    }

    pub(crate) fn list(&self, folder: &str) -> BTreeSet<String> {
        let open = self.open.keys().filter_map(|path| path.strip_prefix(folder));
        let open = open.filter(|name| !name.contains('/')).map(str::to_owned);
        open.chain(self.disk.list(folder)).collect()
    }

    pub(crate) fn uri(&self, path: &str) -> Option<Uri> {
        self.open.get(path).map(|(uri, _)| uri.clone()).or_else(|| uri_of(path))
    }

    /// `None` for a text that is built in.
    pub(crate) fn location(&self, span: &Span) -> Option<Location> {
        let path = Some(span.source().name()).filter(|name| name.starts_with('/'))?;
        Some(Location::new(self.uri(path)?, self.text(path)?.range(span.range())))
    }

    /// `message` with its paths starting at the editor's folder.
    pub(crate) fn shortened(&self, message: &str) -> String {
        let roots = self.roots.iter().filter(|root| root.len() > 1);
        roots.fold(message.to_owned(), |message, root| message.replace(root, ""))
    }

    pub(crate) fn project(&self, folder: &str) -> Result<Sources, Vec<Diagnostic>> {
        let mut sources = self.disk.project(folder)?;
        for (path, (_, text)) in &*self.open {
            let Some(inside) = path.strip_prefix(folder) else { continue };
            let source = || Source::new(path, text.body());
            if let Some(name) = profile_name(inside) {
                sources.profiles.insert(name.to_owned(), source());
            } else if TOPOLOGY_FILES.contains(&inside) {
                sources.topology = Some(source());
            }
            let fragments = &mut sources.fragments;
            let saved = fragments.carried.values_mut().chain(fragments.boot.values_mut());
            saved.filter(|it| it.name() == path).for_each(|it| *it = source());
        }
        sources.others = Box::new(InProject { texts: self.clone(), folder: folder.to_owned() });
        Ok(sources)
    }
}

pub(crate) const TOPOLOGY_FILES: [&str; 2] = ["heatgen.yaml", "heatgen.yml"];

/// The name of the profile at a path in a project.
pub(crate) fn profile_name(path: &str) -> Option<&str> {
    let (name, ending) = path.strip_prefix("profiles/")?.rsplit_once('.')?;
    ["yaml", "yml"].iter().any(|it| it.eq_ignore_ascii_case(ending)).then_some(name)
}

impl Files for Texts {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.open.get(path).map_or_else(|| self.disk.read(path), |(_, it)| Ok(it.body().into()))
    }
}

struct InProject {
    texts: Texts,
    folder: String,
}

impl ProjectFiles for InProject {
    fn read(&self, path: &str) -> Result<Arc<Source>, String> {
        let bytes = self.texts.read(&beside(&self.folder, path)).map_err(|it| it.to_string())?;
        Ok(Source::new(path, String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?))
    }
}
