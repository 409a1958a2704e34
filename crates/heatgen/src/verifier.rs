//! Checks a tree before it is written, as `heatgen check` would afterwards.

use std::collections::BTreeMap;

use heatgen_analyze::Limits;
use heatgen_analyze::check::Checker;
use heatgen_yaml::Diagnostic;

use crate::project::Project;

/// `environments` are the env files by their path in the tree.
pub(crate) fn verify(
    project: &Project,
    environments: &BTreeMap<String, String>,
) -> Vec<Diagnostic> {
    // A project's fragment has the same path in the tree, so its own text gives the right lines.
    let templates = project.templates.files.iter().map(|(path, file)| match &file.carried {
        Some(original) if is_template(path) => (path.clone(), original.text()),
        _ => (path.clone(), file.text.as_str()),
    });
    let profiles = environments.iter().map(|(path, text)| (path.clone(), text.as_str()));
    let files: BTreeMap<_, _> = templates.chain(profiles).collect();

    let mut checker = Checker::new(&files, limits(project), &[]);
    for environment in environments.keys() {
        checker.profile("top.yaml", environment);
    }
    let carried = project.templates.files.iter().filter(|(_, file)| file.carried.is_some());
    for (path, _) in carried.filter(|(path, _)| is_template(path)) {
        checker.template(path);
    }
    let name_the_key = |finding: Diagnostic| match finding.rule() {
        Some("heat-limit") => finding.help("`render` takes these from `limits` in heatgen.yaml"),
        _ => finding,
    };
    checker.finish().into_iter().map(name_the_key).collect()
}

fn is_template(path: &str) -> bool {
    !path.ends_with(".sh")
}

pub(crate) fn limits(project: &Project) -> Limits {
    let declared = project.topology.limits;
    Limits {
        resources: declared.resources as usize,
        template_size: declared.template_bytes as usize,
        request_size: declared.request_bytes as usize,
        ..Limits::default()
    }
}
