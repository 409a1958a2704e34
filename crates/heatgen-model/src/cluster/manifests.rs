//! Puts the text of each manifest file in place of its path, so that the env file carries it.

use heatgen_yaml::Diagnostic;

use super::Choices;
use crate::forms::Manifest;
use crate::problems::Problems;
use crate::profile::ProjectFiles;
use crate::settings::{Kubernetes, SettingValue};

pub(super) fn load(choices: &mut Choices<'_>, files: &dyn ProjectFiles, problems: &mut Problems) {
    let key = Kubernetes::manifests;
    let load = |item: &Manifest| {
        let Manifest::File(path) = item else { return Ok(item.clone()) };
        text_of(path, files).map(Manifest::Text).map_err(|cause| {
            let error = Diagnostic::error(format!("cannot use the manifest {path}: {cause}"));
            let error = choices.blame(error, &[(key.id, "")]);
            error.help("name a file of Kubernetes resources, by its path from the project's folder")
        })
    };
    let items = choices.get(key).into_iter().flatten();
    let loaded = Vec::from_iter(items.filter_map(|item| problems.take(load(item))));
    choices.chosen.entry(key.id).and_modify(|it| it.value = SettingValue::new(loaded));
}

fn text_of(path: &str, files: &dyn ProjectFiles) -> Result<String, String> {
    let text = files.read(path)?.text_with_lf();
    if !text.contains("apiVersion") {
        return Err("it has no `apiVersion`".to_owned());
    }
    // kubectl reads a file that opens with a brace as JSON, which has no comments.
    let origin =
        if text.trim_start().starts_with('{') { String::new() } else { format!("# {path}\n") };
    Ok(format!("{origin}{text}{}", if text.ends_with('\n') { "" } else { "\n" }))
}
