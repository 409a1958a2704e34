//! Decides a whole tree in memory: which env files it has, and what each file holds.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_analyze::check::Checker;
use heatgen_analyze::{Bundle, Deployment, Library};
use heatgen_compile::{TOP, described, environment, environment_path};
use heatgen_hot::side_by_side;
use heatgen_model::{Cluster, Override, Problems, ProfileName, ProfileSource, Request};
use heatgen_yaml::Diagnostic;
use indexmap::IndexSet;

use crate::existing::{Existing, ExistingFiles, FileChange};
use crate::project::{Measured, Project};
use crate::recorded::{self, Recorded};
use crate::size::{self, StackLayout};
use crate::verifier;

pub enum Selection {
    Profiles(Vec<Request>),
    /// Every profile that has a source, with these set over each.
    All(Vec<Override>),
}

pub struct Rendering<'p> {
    project: &'p Project,
    /// The clusters that were asked for.
    pub clusters: Vec<Measured<'p>>,
    /// The env files, by path in the tree.
    environments: BTreeMap<String, String>,
    /// Generated env files that stay as they are.
    kept: BTreeMap<String, String>,
    /// The tree as the verifier has loaded it. After an earlier error, that does not run.
    pub verified: Option<Library>,
}

impl<'p> Rendering<'p> {
    pub fn new(
        project: &'p Project,
        selection: &Selection,
        existing: &ExistingFiles,
        problems: &mut Problems,
    ) -> Self {
        let mut rendering = Self {
            project,
            clusters: Vec::new(),
            environments: BTreeMap::new(),
            kept: BTreeMap::new(),
            verified: None,
        };
        let recorded = recorded::requests(project, existing);
        let requests = match selection {
            Selection::Profiles(requests) => requests.clone(),
            Selection::All(overrides) => all(project, &recorded, overrides),
        };
        let mut names = BTreeSet::new();
        let requests = Vec::from_iter(requests.iter().filter(|it| names.insert(&it.name)));
        let rendered = side_by_side(requests, |(), request| {
            let mut own = Problems::default();
            let rendered = with_environment(project, request, &mut own);
            if let (Selection::All(given), Some((cluster, _))) = (selection, &rendered) {
                own.extend(recorded::overruled_edits(project, request, given, cluster));
            }
            (rendered, own)
        });
        let mut clusters = Vec::new();
        for (rendered, own) in rendered {
            problems.extend(own.into_sorted());
            let Some((cluster, text)) = rendered else { continue };
            rendering.environments.insert(environment_path(&cluster.name), text);
            clusters.push(cluster);
        }
        if matches!(selection, Selection::Profiles(_)) && problems.errors() == 0 {
            rendering.keep_in_step(&recorded, existing, problems);
        }
        rendering.verify(clusters, problems);
        rendering
    }

    /// Checks the tree as `heatgen check` would afterwards, and measures each cluster's stack.
    fn verify(&mut self, clusters: Vec<Cluster<'p>>, problems: &mut Problems) {
        let Project { topology, templates, .. } = self.project;
        let mut library = verifier::library(topology, templates, self.environments.clone());
        let limits = match self.project.layout {
            StackLayout::Nested => size::limits(topology),
            StackLayout::Bundled => size::limits(topology).before_bundling(),
        };
        let mut checker = Checker::new(&mut library, limits, &[]);
        // Only a project's own fragment can go wrong for one server of a role alone.
        checker.has_alike_members = self.project.sources.fragments.carried.is_empty();
        let asked = clusters.iter().map(|it| environment_path(&it.name));
        let paths = IndexSet::<_>::from_iter(asked.chain(self.environments.keys().cloned()));
        let paths = paths.iter().filter(|_| problems.errors() == 0);
        let deployments = Vec::from_iter(paths.map(|path| Deployment::of(TOP, path)));
        let (fragments, layout) = (&self.project.sources.fragments, self.project.layout);
        let judged = checker.profiles(&deployments, |index, stack| {
            Some(size::judge(clusters.get(index)?, Some(&stack), layout, fragments))
        });
        let mut judged = judged.into_iter().map(Option::flatten);
        let measured = |cluster: Cluster<'p>| {
            let usage = judged.next().flatten().unwrap_or_else(|| self.project.usage(&cluster));
            Measured::of(cluster, usage, problems)
        };
        self.clusters = clusters.into_iter().filter_map(measured).collect();
        if problems.errors() == 0 {
            problems.extend(verifier::finish(checker, &self.project.sources.fragments));
            self.verified = Some(library);
        }
    }

    /// The stack of one of its profiles, as one template.
    pub fn bundle(&mut self, request: &Request, problems: &mut Problems) -> Option<Bundle> {
        let deployment = Deployment::of(TOP, &environment_path(&request.name));
        let limits = size::limits(&self.project.topology);
        match self.verified.as_mut()?.bundle(&deployment, &limits, &described(request)) {
            Ok(mut bundle) => {
                problems.extend(bundle.warnings.drain(..));
                Some(bundle)
            }
            Err(faults) => {
                problems.extend(faults.into_iter().map(verifier::with_the_way_to_limits));
                None
            }
        }
    }

    /// Every file of the tree but the kept ones. Env files come first: should a run be cut short,
    /// the templates are then still old, which makes the next run refresh all that it must.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let environments =
            self.environments.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        environments.chain(self.templates())
    }

    /// What turns `existing` into this tree.
    pub fn changes<'a>(&'a self, existing: &'a ExistingFiles) -> Vec<FileChange<'a>> {
        let files = Vec::from_iter(self.files());
        let written = files.iter().map(|&(path, text)| FileChange {
            path,
            old: existing.get(path),
            new: Some(text),
        });
        let wanted: BTreeSet<_> = files.iter().map(|&(path, _)| path).collect();
        let is_wanted = |path: &str| wanted.contains(path) || self.kept.contains_key(path);
        let stale = existing
            .iter()
            .filter(|(path, old)| matches!(old, Existing::Generated(_)) && !is_wanted(path));
        let removed = stale.map(|(path, old)| FileChange { path, old: Some(old), new: None });
        written
            .filter(|change| change.old.map(Existing::text) != change.new)
            .chain(removed)
            .collect()
    }

    fn templates(&self) -> impl Iterator<Item = (&str, &str)> {
        let environments = self.environments.values().chain(self.kept.values());
        let environments: Vec<_> = environments.map(String::as_str).collect();
        let files = self.project.templates.files_beside(&self.project.topology, &environments);
        files.into_iter().map(|(path, file)| (path, file.text()))
    }

    /// Deals with the env files that were not asked for. An edit to one's own profile waits until
    /// that profile is rendered, unless the templates change under it.
    fn keep_in_step(
        &mut self,
        recorded: &Recorded<'_>,
        existing: &ExistingFiles,
        problems: &mut Problems,
    ) {
        let Project { topology, templates, .. } = self.project;
        let environments = Vec::from_iter(recorded.keys().map(|path| existing[*path].text()));
        let templates = templates.files_beside(topology, &environments);
        let templates_change = templates
            .iter()
            .any(|(path, file)| existing.get(*path).map(Existing::text) != Some(file.text()));
        for (&path, request) in recorded {
            if self.environments.contains_key(path) {
                continue;
            }
            let has_own_file = |it: &&Request| {
                self.project.profiles.source_of(it.name.as_str()) == ProfileSource::Project
            };
            let mut own_problems = Problems::default();
            let request = request.as_ref().filter(|it| templates_change || !has_own_file(it));
            let rendered =
                request.and_then(|it| with_environment(self.project, it, &mut own_problems));
            if let Some((_, text)) = rendered {
                self.environments.insert(path.to_owned(), text);
                continue;
            }
            self.kept.insert(path.to_owned(), existing[path].text().to_owned());
            if templates_change {
                problems
                    .extend(own_problems.into_sorted().into_iter().filter(Diagnostic::is_error));
                problems.report(
                    Diagnostic::error(format!("the templates change, and {path} cannot be rendered again"))
                        .help("mend its profile or delete the file; `render --all` removes one whose profile is gone"),
                );
            }
        }
    }
}

fn with_environment<'p>(
    project: &'p Project,
    request: &Request,
    problems: &mut Problems,
) -> Option<(Cluster<'p>, String)> {
    let cluster = project.cluster(request, problems)?;
    let text = environment(&cluster, &project.templates, request);
    Some((cluster, text))
}

/// The project's profiles and those that are rendered already, or else the built-in ones.
fn all(project: &Project, recorded: &Recorded<'_>, overrides: &[Override]) -> Vec<Request> {
    let plain = |name: ProfileName| (name.clone(), Request::from(name));
    let mut requests: BTreeMap<_, _> =
        project.profiles.names(ProfileSource::Project).into_iter().map(plain).collect();
    let with_source =
        recorded.values().flatten().filter(|it| project.profiles.has(&it.name, &project.topology));
    requests.extend(with_source.map(|request| (request.name.clone(), request.clone())));
    if requests.is_empty() && recorded.is_empty() {
        let built_in = project.profiles.names(ProfileSource::BuiltIn).into_iter().map(plain);
        requests.extend(
            built_in.filter(|(_, request)| {
                project.resolve(request, &mut Problems::default()).is_some()
            }),
        );
    }
    for request in requests.values_mut() {
        request.overrides.retain(|old| overrides.iter().all(|new| new.key() != old.key()));
        request.overrides.extend_from_slice(overrides);
    }
    requests.into_values().collect()
}
