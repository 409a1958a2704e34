//! The profiles that exist, and the layers that one of them stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use heatgen_yaml::{Source, Span};
use include_dir::{Dir, File, include_dir};
use serde::Serialize;

use super::keys::ProfileKeys;
use super::tokens::Parts;
use super::{Edit, Layer, Override, ProfileName, extends};
use crate::forms::Manifest;
use crate::problems::{At, Problems};
use crate::provenance::Author;
use crate::reading::keys::read_document;
use crate::settings::{Booting, Cloud, Kubernetes};
use crate::topology::Topology;

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/profiles");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum ProfileSource {
    Project,
    BuiltIn,
    /// There is no file: the name is the whole profile.
    Name,
}

/// A profile to resolve, and what to set over it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub name: ProfileName,
    pub overrides: Vec<Override>,
}

impl From<ProfileName> for Request {
    fn from(name: ProfileName) -> Self {
        Self { name, overrides: Vec::new() }
    }
}

/// A profile's layers, lowest first.
pub(crate) struct Layers {
    pub(crate) name: ProfileName,
    pub(crate) source: ProfileSource,
    /// The profile as a whole, for errors that no one line causes.
    pub(crate) span: Span,
    pub(crate) description: Option<String>,
    pub(crate) layers: Vec<Layer>,
    /// Counts that a name seems to state, but does not set.
    pub(crate) hinted: Vec<Edit>,
}

/// What the project's profiles ask of the templates, which serve them all.
pub struct Demands {
    /// Resource types, each with a file in the project's `fragments/`.
    pub registry: Vec<(String, At<String>)>,
    pub overrides: Vec<String>,
    /// At most how many bytes of certificates, overrides and manifests a server's user data gets.
    pub texts: usize,
}

/// The other files of a project, which a profile may name.
pub trait ProjectFiles: Send + Sync {
    /// The file at `path` in the project, or why it cannot be read.
    fn read(&self, path: &str) -> Result<Arc<Source>, String>;
}

impl ProjectFiles for BTreeMap<String, Arc<Source>> {
    fn read(&self, path: &str) -> Result<Arc<Source>, String> {
        self.get(path).cloned().ok_or_else(|| "there is no such file".to_owned())
    }
}

/// The built-in profiles and the project's, by their path in `profiles/` without the ending.
#[derive(Clone, Debug)]
pub struct Profiles {
    pub(super) project: BTreeMap<String, Arc<Source>>,
    pub(super) built_in: BTreeMap<String, Arc<Source>>,
    pub(super) keys: Arc<ProfileKeys>,
    /// The `defaults` of the base and of `heatgen.yaml`.
    pub(crate) defaults: Vec<Layer>,
}

impl Profiles {
    /// `resource_types` are those that a profile's `registry` can map.
    pub fn new(
        project: BTreeMap<String, Arc<Source>>,
        topology: &Topology,
        resource_types: Vec<String>,
        problems: &mut Problems,
    ) -> Self {
        let files = BUILT_IN.files().chain(BUILT_IN.dirs().flat_map(Dir::files));
        let source = |file: &File<'_>| {
            let path = file.path().to_str()?.replace('\\', "/");
            let source = Author::BuiltIn.source(&format!("profiles/{path}"), file.contents_utf8()?);
            Some((path.strip_suffix(".yaml")?.to_owned(), source))
        };
        let keys = ProfileKeys::of(topology, resource_types);
        let read = |node| Layer::read(node, false, (topology, &keys), problems);
        let defaults = topology.defaults.iter().map(read).collect::<Vec<_>>();
        defaults.iter().for_each(|layer| layer.check_as_defaults(problems));
        // They are made for the standard topology, and each counts on its first node.
        let suits =
            |file: &&File<'_>| file.path().starts_with("common") || topology.first_node().is_some();
        let built_in = files.filter(suits).filter_map(source).collect();
        Self { project, built_in, keys: keys.into(), defaults }
    }

    pub fn demands(&self, topology: &Topology, files: &dyn ProjectFiles) -> Demands {
        let read = |source| {
            let (mut ignored, setup) = (Problems::default(), (topology, &*self.keys));
            Some(Layer::read(&read_document(source, &mut ignored)?, false, setup, &mut ignored))
        };
        let own = Vec::from_iter(self.project.values().filter_map(read));
        let layers = || self.defaults.iter().chain(&own);
        let edits = |id| layers().flat_map(|it| &it.edits).filter(move |it| it.id == id);
        let overrides = edits(Booting::functions_override.id);
        let bytes = |edit: &Edit| match edit.value.get::<Vec<Manifest>>() {
            Some(manifests) => Manifest::bytes_in_user_data(manifests, files),
            None => edit.value.to_json().to_string().len(),
        };
        let long =
            [Cloud::ca_certificates.id, Booting::functions_override.id, Kubernetes::manifests.id];
        Demands {
            texts: long.into_iter().filter_map(|id| edits(id).map(bytes).max()).sum(),
            registry: layers().flat_map(|it| it.registry.clone()).collect(),
            overrides: overrides.filter_map(|it| it.value.get().cloned()).collect(),
        }
    }

    /// The same, as if the project had this file and no other.
    pub fn with_only(&self, name: &ProfileName, source: Arc<Source>) -> Self {
        Self { project: [(name.to_string(), source)].into(), ..self.clone() }
    }

    /// The profiles from `source` that get an env file, which those in subfolders do not.
    pub fn names(&self, source: ProfileSource) -> Vec<ProfileName> {
        let names = self.file_names().filter(|name| self.source_of(name) == source);
        BTreeSet::from_iter(names.filter_map(ProfileName::new)).into_iter().collect()
    }

    pub fn source_of(&self, name: &str) -> ProfileSource {
        match (self.project.contains_key(name), self.built_in.contains_key(name)) {
            (true, _) => ProfileSource::Project,
            (false, true) => ProfileSource::BuiltIn,
            (false, false) => ProfileSource::Name,
        }
    }

    /// `typed` as its file spells it, or else in lower case.
    pub fn spelling(&self, typed: &str) -> String {
        let typed = [".yaml", ".yml"].iter().find_map(|it| typed.strip_suffix(it)).unwrap_or(typed);
        if self.source_of(typed) != ProfileSource::Name {
            return typed.to_owned();
        }
        let found = self.file_names().find(|name| name.eq_ignore_ascii_case(typed));
        found.map_or_else(|| typed.to_lowercase(), str::to_owned)
    }

    /// Whether `name` is a file, or can be a profile without one.
    pub fn has(&self, name: &ProfileName, topology: &Topology) -> bool {
        let mut problems = Problems::default();
        if self.source_of(name.as_str()) == ProfileSource::Name {
            self.layers(&Request::from(name.clone()), topology, &mut problems);
        }
        problems.errors() == 0
    }

    pub(crate) fn layers(
        &self,
        request: &Request,
        topology: &Topology,
        problems: &mut Problems,
    ) -> Option<Layers> {
        let name = request.name.as_str();
        let span = name_span(self.project.get(name).map_or(name, |file| file.name()));
        let named = At::new(name.to_owned(), &span);
        let (mut layers, is_sound) = extends::layers(&named, self, topology, problems);
        let mut description = layers.last().and_then(|layer| layer.description.clone());
        for change in &request.overrides {
            let layer = change.to_layer((topology, &self.keys), problems);
            description = layer.description.clone().or(description);
            layers.push(layer);
        }
        let parts = Parts::of(name, &span);
        let only_hints = !parts.is_meant_as_counts(topology) && request.overrides.is_empty();
        let hinted = if only_hints { parts.stated(topology) } else { Vec::new() };
        let source = if self.is_copy(name) { ProfileSource::BuiltIn } else { self.source_of(name) };
        let name = request.name.clone();
        let span = self.project.get(name.as_str()).map_or(span, |file| Span::new(file, 0..0));
        is_sound.then_some(Layers { name, source, span, description, layers, hinted })
    }

    /// Whether the project's file of this name is the built-in one, unchanged.
    fn is_copy(&self, name: &str) -> bool {
        let both = self.project.get(name).zip(self.built_in.get(name));
        both.is_some_and(|(own, built_in)| own.text_with_lf() == built_in.text_with_lf())
    }

    pub(super) fn file_names(&self) -> impl Iterator<Item = &str> {
        self.project.keys().chain(self.built_in.keys()).map(String::as_str)
    }
}

/// A name is in no file, so it is shown as a text of its own.
pub(super) fn name_span(name: &str) -> Span {
    Span::whole(&Author::Name.source("", name))
}
