//! A project's topology, profiles and templates, and the clusters that they make.

use std::collections::BTreeMap;
use std::sync::Arc;

use derive_more::Deref;
use heatgen_analyze::{Deployment, Usage};
use heatgen_compile::{Mapping, ProjectFragments, TOP, Templates, trial_environment};
use heatgen_model::{
    Candidate, Cluster, Override, Problems, ProfileName, Profiles, ProjectFiles, Request, Topology,
};
use heatgen_yaml::{Diagnostic, Source};

use crate::size::{self, StackLayout};
use crate::verifier;

/// The texts of a project. Each may be missing.
pub struct Sources {
    /// `heatgen.yaml`.
    pub topology: Option<Arc<Source>>,
    /// By their path in `profiles/`, without the ending.
    pub profiles: BTreeMap<String, Arc<Source>>,
    pub fragments: ProjectFragments,
    /// Any other file that a profile names.
    pub others: Box<dyn ProjectFiles>,
}

pub struct Project {
    pub topology: Topology,
    pub profiles: Profiles,
    pub templates: Templates,
    /// How its clusters are to be deployed, which decides what fits Heat's limits.
    pub layout: StackLayout,
    pub(crate) sources: Sources,
}

/// A cluster that fits the cloud's limits, and what it takes there.
#[derive(Debug, Deref)]
pub struct Measured<'p> {
    #[deref]
    pub cluster: Cluster<'p>,
    pub usage: Usage,
}

impl Sources {
    /// A project with this `heatgen.yaml`, and these profiles by name.
    pub fn of(topology: &str, profiles: &[(&str, &str)]) -> Self {
        let profile = |&(name, text): &(&str, &str)| {
            (name.to_owned(), Source::new(format!("profiles/{name}.yaml"), text))
        };
        Self {
            topology: Some(Source::new("heatgen.yaml", topology)),
            profiles: profiles.iter().map(profile).collect(),
            fragments: ProjectFragments::default(),
            others: Box::new(BTreeMap::new()),
        }
    }
}

impl Project {
    /// A project may come back with errors in `problems`, so that one run finds the profiles' too.
    pub fn load(sources: Sources, problems: &mut Problems) -> Option<Self> {
        let topology = Topology::load(sources.topology.as_ref(), problems)?;
        let types = Mapping::all(&topology).into_iter().map(|it| it.kind).collect();
        let profiles = Profiles::new(sources.profiles.clone(), &topology, types, problems);
        let demands = profiles.demands(&topology, &*sources.others);
        let templates = Templates::compile(&topology, &sources.fragments, &demands, problems);
        Some(Self { topology, profiles, templates, layout: StackLayout::Nested, sources })
    }

    pub fn request(&self, typed: &str, overrides: &[Override]) -> Result<Request, Diagnostic> {
        let name = ProfileName::new(&self.profiles.spelling(typed.trim())).ok_or_else(|| {
            Diagnostic::error(format!("{typed:?} cannot be the name of a profile"))
                .help(ProfileName::RULE)
                .help(
                    "give the name alone; a file in a subfolder of profiles/ serves only `extends`",
                )
        })?;
        Ok(Request { name, overrides: overrides.to_vec() })
    }

    /// The cluster that `request` describes, unless it has errors.
    pub fn resolve(&self, request: &Request, problems: &mut Problems) -> Option<Measured<'_>> {
        let cluster = self.cluster(request, problems)?;
        let usage = self.usage(&cluster);
        Measured::of(cluster, usage, problems)
    }

    /// The same, but not yet held against the cloud's limits.
    pub(crate) fn cluster(
        &self,
        request: &Request,
        problems: &mut Problems,
    ) -> Option<Cluster<'_>> {
        self.check(self.candidate(request, &self.profiles, problems)?, problems)
    }

    pub(crate) fn candidate(
        &self,
        request: &Request,
        profiles: &Profiles,
        problems: &mut Problems,
    ) -> Option<Candidate<'_>> {
        Candidate::of(request, &self.topology, profiles, &*self.sources.others, problems)
    }

    /// One that fails is measured all the same, so that the run reports every mistake.
    pub(crate) fn check<'p>(
        &self,
        it: Candidate<'p>,
        problems: &mut Problems,
    ) -> Option<Cluster<'p>> {
        let faults = self.templates.admit(&it);
        let checked = Cluster::check(it, faults, problems);
        checked.map_err(|it| problems.extend(self.usage(&it).err().into_iter().flatten())).ok()
    }

    /// From a sample of its stack, which takes little time.
    pub(crate) fn usage(&self, cluster: &Candidate<'_>) -> Result<Usage, Vec<Diagnostic>> {
        const TRIAL: &str = "env/trial.yaml";
        let environments = [(TRIAL.to_owned(), trial_environment(cluster, &self.templates))].into();
        let mut library = verifier::library(&self.topology, &self.templates, environments);
        let stack = library.sample(&Deployment::of(TOP, TRIAL));
        size::judge(cluster, stack.as_ref(), self.layout, &self.sources.fragments)
    }
}

impl<'p> Measured<'p> {
    pub(crate) fn of(
        cluster: Cluster<'p>,
        usage: Result<Usage, Vec<Diagnostic>>,
        problems: &mut Problems,
    ) -> Option<Self> {
        Some(Self { cluster, usage: usage.map_err(|errors| problems.extend(errors)).ok()? })
    }
}
