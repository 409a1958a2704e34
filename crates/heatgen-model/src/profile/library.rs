//! The profiles that exist, and the layers that one of them stands for.

use std::collections::BTreeMap;
use std::sync::Arc;

use heatgen_yaml::{Diagnostic, Source, Span, nearest};
use include_dir::{Dir, include_dir};

use super::tokens::Parts;
use super::{Change, Edit, Layer, Override, ProfileName};
use crate::keys::read_document;
use crate::{At, Cluster, Problems, Topology, checks, cluster};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/profiles");

/// How many layers one profile may be made of.
const MOST_LAYERS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// A profile's layers, lowest first.
pub(crate) struct Stack {
    pub(crate) name: ProfileName,
    pub(crate) source: ProfileSource,
    /// The profile as a whole, for errors that no one line causes.
    pub(crate) span: Span,
    pub(crate) description: Option<String>,
    pub(crate) layers: Vec<Layer>,
    /// Counts that a name seems to state, but does not set.
    pub(crate) hinted: Vec<Edit>,
}

/// The built-in profiles and the project's, by their path in `profiles/` without the ending.
#[derive(Debug)]
pub struct Library {
    project: BTreeMap<String, Arc<Source>>,
    built_in: BTreeMap<String, Arc<Source>>,
}

impl Library {
    pub fn new(project: BTreeMap<String, Arc<Source>>) -> Self {
        let files = BUILT_IN.files().chain(BUILT_IN.dirs().flat_map(Dir::files));
        let source = |file: &include_dir::File<'_>| {
            let path = file.path().to_str()?.replace('\\', "/");
            let source = Source::new(format!("(built-in) profiles/{path}"), file.contents_utf8()?);
            Some((path.strip_suffix(".yaml")?.to_owned(), source))
        };
        Self { project, built_in: files.filter_map(source).collect() }
    }

    /// The profiles from `source` that get an env file, which those in subfolders do not.
    pub fn names(&self, source: ProfileSource) -> Vec<ProfileName> {
        let names = self.project.keys().chain(self.built_in.keys());
        let mut names: Vec<_> = names
            .filter(|name| self.source_of(name) == source)
            .filter_map(|it| ProfileName::new(it))
            .collect();
        names.sort();
        names.dedup();
        names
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
            self.stack(
                &Request { name: name.clone(), overrides: Vec::new() },
                topology,
                &mut problems,
            );
        }
        problems.errors() == 0
    }

    /// Files whose names are at most one count away from `name`, and whose flavors it lacks.
    pub fn near_misses(&self, name: &ProfileName) -> Vec<&str> {
        let parts = |name: &str| Parts::of(name, &name_span(name));
        let own = parts(name.as_str());
        let mut near: Vec<_> =
            self.file_names().filter(|it| own.differs_by_one_count(&parts(it))).collect();
        near.sort_unstable();
        near.dedup();
        near
    }

    /// The cluster that `request` describes, unless it has errors. `limits` checks what only the
    /// compiler can know, so that its errors show in the same run.
    pub fn resolve<'t>(
        &self,
        request: &Request,
        topology: &'t Topology,
        limits: impl Fn(&Cluster<'t>) -> Vec<Diagnostic>,
        problems: &mut Problems,
    ) -> Option<Cluster<'t>> {
        let before = problems.errors();
        let cluster = cluster::assemble(&self.stack(request, topology, problems)?, topology);
        checks::run(&cluster, problems);
        problems.extend(limits(&cluster));
        (problems.errors() == before).then_some(cluster)
    }

    fn stack(
        &self,
        request: &Request,
        topology: &Topology,
        problems: &mut Problems,
    ) -> Option<Stack> {
        let name = request.name.as_str();
        let span = name_span(self.project.get(name).map_or(name, |file| file.name()));
        let mut stacker = Stacker {
            library: self,
            topology,
            problems,
            layers: Vec::new(),
            open: Vec::new(),
            steps: 0,
        };
        let is_sound = stacker.push(&At { value: name.to_owned(), span: span.clone() });
        let mut layers = stacker.layers;
        let mut description = layers.last().and_then(|layer| layer.description.clone());
        for change in &request.overrides {
            let layer = change.to_layer(topology, problems);
            description = layer.description.clone().or(description);
            layers.push(layer);
        }
        let parts = Parts::of(name, &span);
        let only_hints = !parts.is_meant_as_counts(topology) && request.overrides.is_empty();
        let hinted = if only_hints { parts.stated(topology) } else { Vec::new() };
        let (name, source) = (request.name.clone(), self.source_of(name));
        is_sound.then_some(Stack { name, source, span, description, layers, hinted })
    }

    fn file_names(&self) -> impl Iterator<Item = &str> {
        self.project.keys().chain(self.built_in.keys()).map(String::as_str)
    }
}

/// A name is in no file, so it is shown as a text of its own.
fn name_span(name: &str) -> Span {
    Span::whole(&Source::new("profile name", name))
}

/// Follows `extends`, depth first.
struct Stacker<'a> {
    library: &'a Library,
    topology: &'a Topology,
    problems: &'a mut Problems,
    layers: Vec<Layer>,
    /// The files being read, each with the place that named it.
    open: Vec<(&'a Arc<Source>, At<String>)>,
    steps: usize,
}

impl<'a> Stacker<'a> {
    /// Adds the layers of a profile. Returns whether enough of it is known to check the whole.
    fn push(&mut self, named: &At<String>) -> bool {
        self.steps += 1;
        if self.steps > MOST_LAYERS {
            let top = self.open.first().map_or(named, |(_, top)| top);
            self.problems.report(
                Diagnostic::error(format!(
                    "`{}` is made of more than {MOST_LAYERS} profiles",
                    top.value
                ))
                .at(&top.span, "")
                .help("merge some of the files that it extends"),
            );
            return false;
        }
        let name = self.library.spelling(&named.value);
        match self.file(&name, named) {
            Ok(Some((source, built_in))) => self.push_file(source, built_in, &name, named),
            Ok(None) => self.push_name(&name, named),
            Err(circle) => {
                self.problems.report(circle);
                false
            }
        }
    }

    /// A project's file hides the built-in one of its name, except from its own `extends`.
    fn file(
        &self,
        name: &str,
        named: &At<String>,
    ) -> Result<Option<(&'a Arc<Source>, bool)>, Diagnostic> {
        let position =
            |source: &Arc<Source>| self.open.iter().position(|(it, _)| Arc::ptr_eq(it, source));
        let (own, built_in) = (self.library.project.get(name), self.library.built_in.get(name));
        let extends_itself = own.and_then(position).is_some_and(|at| at + 1 == self.open.len());
        let file = match (own, built_in) {
            (Some(_), Some(built_in)) if extends_itself => (built_in, true),
            (Some(own), _) => (own, false),
            (None, Some(built_in)) => (built_in, true),
            (None, None) => return Ok(None),
        };
        let Some(start) = position(file.0) else { return Ok(Some(file)) };
        let circle = &self.open[start..];
        let names: Vec<_> = circle.iter().map(|(_, it)| it.value.as_str()).chain([name]).collect();
        let error =
            Diagnostic::error(format!("`extends` goes in a circle: {}", names.join(" -> ")))
                .at(&named.span, "this closes it")
                .help("move what these profiles share into a third, and extend that");
        Err(circle[1..]
            .iter()
            .fold(error, |error, (_, step)| error.also(&step.span, "by way of this")))
    }

    fn push_name(&mut self, name: &str, named: &At<String>) -> bool {
        let parts = Parts::of(&named.value, &named.span);
        let near = nearest(name, self.library.file_names());
        if parts.is_whole() && (near.is_none() || parts.has_known_token(self.topology)) {
            let before = self.problems.errors();
            let edits = parts.counts(self.topology, self.problems);
            self.layers.push(Layer { edits, ..Layer::default() });
            return self.problems.errors() == before;
        }
        let error = Diagnostic::error(format!("there is no profile `{name}`")).at(&named.span, "");
        let error = near
            .into_iter()
            .fold(error, |error, near| error.help(format!("did you mean `{near}`?")));
        self.problems.report(error.help(
            "`heatgen list` shows the profiles; without a file, each part of a name is a token and a count",
        ));
        false
    }

    fn push_file(
        &mut self,
        source: &'a Arc<Source>,
        built_in: bool,
        name: &str,
        named: &At<String>,
    ) -> bool {
        let Some(node) = read_document(source, self.problems) else { return false };
        let layer = Layer::read(&node, built_in, self.topology, self.problems);
        self.open.push((source, named.clone()));
        let unsound = layer.extends.iter().filter(|base| !self.push(base)).count();
        self.open.pop();

        let parts = Parts::of(name, &name_span(source.name()));
        let mut is_sound = unsound == 0;
        if parts.is_meant_as_counts(self.topology) {
            let before = self.problems.errors();
            let edits = parts.counts(self.topology, self.problems);
            is_sound &= self.problems.errors() == before;
            if is_sound {
                let contradictions =
                    edits.iter().filter_map(|edit| contradiction(edit, &layer, self.topology));
                self.problems.extend(contradictions);
            }
            self.layers.push(Layer { edits, ..Layer::default() });
        }
        self.layers.push(layer);
        is_sound
    }
}

fn contradiction(from_name: &Edit, file: &Layer, topology: &Topology) -> Option<Diagnostic> {
    let Change::Set(id, named) = &from_name.change else { return None };
    let (_, origin) = file.setting(*id).filter(|(written, _)| *written != named)?;
    let (key, count) = (topology.settings[*id].name(), named.number()?);
    let error = Diagnostic::error("this file contradicts its name")
        .at(origin.span()?, format!("the name makes `{key}` {count}"))
        .help("remove this count, or rename the file");
    Some(from_name.origin.span().into_iter().fold(error, |error, span| error.also(span, "")))
}
