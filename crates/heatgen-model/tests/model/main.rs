//! From a project's files to parameter values or messages, all in memory.

#![allow(clippy::unwrap_used, reason = "a test's helpers may fail as the test does")]

mod closed_mistakes;
mod kubernetes;
mod profile_mistakes;
mod topology_mistakes;
mod values;

use std::collections::BTreeMap;

use heatgen_model::{Candidate, Cluster, Problems, ProfileName, Profiles, Request, Topology};
use heatgen_yaml::Source;
use serde_json::Value;

struct Outcome {
    parameters: Option<Value>,
    messages: String,
}

/// Resolves a profile: `request` is its name, and then any `KEY=VALUE`. Files other than
/// `heatgen.yaml` and those in `manifests/` are named by their path in `profiles/`.
fn render(request: &str, files: &[(&str, &str)]) -> Outcome {
    let mut words = request.split(' ');
    let name = ProfileName::new(words.next().unwrap()).unwrap();
    let request = Request { name, overrides: words.map(|word| word.parse().unwrap()).collect() };
    let (project, profiles): (Vec<_>, Vec<_>) =
        files.iter().partition(|(name, _)| *name == "heatgen.yaml");
    let project = project.first().map(|(name, text)| Source::new(*name, *text));
    let source = |(name, text): (&str, &str)| {
        (name.to_owned(), Source::new(format!("profiles/{name}.yaml"), text))
    };
    let manifests = files.iter().filter(|(path, _)| path.starts_with("manifests/"));
    let manifests = manifests.map(|&(path, text)| (path.to_owned(), Source::new(path, text)));
    let manifests = BTreeMap::from_iter(manifests);
    let profiles = profiles.into_iter().map(source).collect();

    let mut problems = Problems::default();
    let parameters = Topology::load(project.as_ref(), &mut problems).and_then(|topology| {
        let types = ["MCP2::NetworkTun", "MCP2::VMX"].map(str::to_owned).into();
        let profiles = Profiles::new(profiles, &topology, types, &mut problems);
        let candidate = Candidate::of(&request, &topology, &profiles, &manifests, &mut problems)?;
        let cluster = Cluster::check(candidate, Vec::new(), &mut problems).ok()?;
        let parameter = |(id, it): (_, &heatgen_model::Setting)| {
            Some((it.parameter.clone()?, it.to_parameter(cluster.choices.value(id)?)))
        };
        Some(topology.settings.iter().filter_map(parameter).collect())
    });
    Outcome {
        parameters: parameters.filter(|_| problems.errors() == 0),
        messages: problems.into_sorted().iter().map(|it| it.render(false) + "\n\n").collect(),
    }
}

/// Declares tests whose messages are snapshots. Each renders, or does not, as `$renders` says.
macro_rules! messages {
    ($renders:literal, $render:path: $($name:ident: $input:expr,)*) => {$(
        #[test]
        fn $name() {
            let outcome = $render($input);
            assert_eq!(outcome.parameters.is_some(), $renders, "{}", outcome.messages);
            assert!(!outcome.messages.is_empty());
            insta::with_settings!({omit_expression => true}, {
                insta::assert_snapshot!(outcome.messages);
            });
        }
    )*};
}
use messages;
