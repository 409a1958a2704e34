//! What the env files in the output folder say they were rendered from.

use std::collections::BTreeMap;

use heatgen_compile::{environment_path, has_lost_its_profile, recorded_request};
use heatgen_model::{Author, Cluster, Override, Problems, ProfileSource, Request};
use heatgen_yaml::Diagnostic;

use crate::existing::{Existing, ExistingFiles};
use crate::project::Project;

/// The generated env files by path, each with its request if that can be rendered again.
pub(crate) type Recorded<'a> = BTreeMap<&'a str, Option<Request>>;

pub(crate) fn requests<'a>(project: &Project, existing: &'a ExistingFiles) -> Recorded<'a> {
    let request = |path: &str, text| {
        let request = recorded_request(text).filter(|it| environment_path(&it.name) == path)?;
        // The name of a file that is gone may also be that of a built-in profile, or be tokens.
        let is_another = project.profiles.source_of(request.name.as_str())
            != ProfileSource::Project
            && project
                .cluster(&request, &mut Problems::default())
                .is_some_and(|now| has_lost_its_profile(text, &now));
        (!is_another).then_some(request)
    };
    let generated = existing.iter().filter_map(|(path, file)| match file {
        Existing::Generated(text) if path.starts_with("env/") => {
            Some((path.as_str(), request(path, text)))
        }
        _ => None,
    });
    generated.collect()
}

/// Points out what the project's files say in vain, because of a `--set` from an earlier run.
pub(crate) fn overruled_edits(
    project: &Project,
    request: &Request,
    given: &[Override],
    cluster: &Cluster<'_>,
) -> Vec<Diagnostic> {
    let is_recorded = request.overrides.iter().any(|it| !given.contains(it));
    let afresh = Request { name: request.name.clone(), overrides: given.to_vec() };
    let afresh = is_recorded.then(|| project.cluster(&afresh, &mut Problems::default()));
    let Some(afresh) = afresh.flatten() else { return Vec::new() };

    let rendered =
        BTreeMap::from_iter(cluster.assignments().into_iter().map(|it| (it.path, it.value)));
    let wanted = afresh.assignments();
    let overruled = wanted
        .iter()
        .filter(|it| !it.is_default && *rendered.get(&it.path).unwrap_or_default() != it.value);
    let places = overruled.filter_map(|it| it.provenance.span());
    let places = places.filter(|span| Author::of(span) == Author::Project);
    let (name, path) = (&request.name, environment_path(&request.name));
    let warn = |span| {
        Diagnostic::warning(format!("this has no effect: {path} records a `--set` that beats it"))
            .at(span, "")
            .help(format!("to drop every recorded `--set`, run `heatgen render --profile {name}`"))
    };
    places.map(warn).collect()
}
