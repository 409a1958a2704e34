//! The env file of one cluster.

use heatgen_hot::build::Environment;
use heatgen_model::settings::RoleSettings;
use heatgen_model::{Candidate, Cluster, ProfileName, Request, Setting, SettingId};
use indexmap::IndexMap;

use crate::header;
use crate::templates::Templates;

pub fn environment_path(name: &ProfileName) -> String {
    format!("env/{name}.yaml")
}

pub fn environment(cluster: &Cluster<'_>, templates: &Templates, request: &Request) -> String {
    build(cluster, templates).into_yaml(&header::of_environment(request, cluster))
}

/// Only to measure the stack. It has no header, so `render` would never take it for its own.
pub fn trial_environment(cluster: &Candidate<'_>, templates: &Templates) -> String {
    build(cluster, templates).into_yaml("")
}

fn build(cluster: &Candidate<'_>, templates: &Templates) -> Environment {
    let mut topics: IndexMap<&str, Vec<_>> = IndexMap::new();
    for (id, setting) in cluster.topology.settings.iter() {
        // An env file beats `--parameter`, so it holds only the counts and what the profile decides.
        let is_count = id.is(RoleSettings::count);
        if (is_count || setting.template_default.is_some() || cluster.provenance(id).is_some())
            && let Some((name, value)) = setting.parameter.clone().zip(cluster.value(id))
        {
            let topic = if is_count && value.get() == Some(&0_u32) { "" } else { &setting.topic };
            topics.entry(topic).or_default().push((name, setting.to_parameter(value)));
        }
    }
    // The roles without servers stand together, at the end.
    topics.sort_by_cached_key(|topic, _| topic.is_empty());
    Environment {
        registry: templates.registry(cluster),
        parameters: topics.into_values().collect(),
    }
}

/// The settings that must be given at deploy time, since neither file has a value for them.
pub fn required_inputs<'t>(cluster: &Cluster<'t>) -> Vec<(SettingId, &'t Setting)> {
    let settings = cluster.topology.settings.iter();
    settings.filter(|(id, it)| it.default.is_none() && cluster.value(*id).is_none()).collect()
}
