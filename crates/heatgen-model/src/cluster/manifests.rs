//! Puts the text of each manifest file in place of its path, so that the env file carries it.

use std::sync::Arc;

use heatgen_yaml::{Node, Source, read_stream};

use super::Choices;
use crate::forms::Manifest;
use crate::problems::Problems;
use crate::profile::ProjectFiles;
use crate::settings::{Kubernetes, SettingValue};

/// Why a manifest cannot be used, and the way out. It quotes nothing, which might be secret.
struct Flaw(String, &'static str);

const NAME_ANOTHER: &str =
    "name a file of Kubernetes resources, by its path from the project's folder";

pub(super) fn load(choices: &mut Choices<'_>, files: &dyn ProjectFiles, problems: &mut Problems) {
    let key = Kubernetes::manifests;
    let load = |(index, item): (usize, &Manifest)| {
        let (name, text) = match item {
            Manifest::Url { .. } => return Ok(item.clone()),
            Manifest::File(path) => (path.clone(), text_of(path, files)),
            Manifest::Text(text) => {
                let checked = inspect(&Source::new("", text.clone())).map(|()| text.clone());
                (format!("number {}", index + 1), checked)
            }
        };
        text.map(Manifest::Text).map_err(|Flaw(cause, way_out)| {
            let title = format!("cannot use the manifest {name}: {cause}");
            choices.blame(title, &[(key.id, "")]).help(way_out)
        })
    };
    let items = choices.get(key).into_iter().flatten().enumerate();
    let loaded = Vec::from_iter(items.filter_map(|item| problems.take(load(item))));
    choices.chosen.entry(key.id).and_modify(|it| it.value = SettingValue::new(loaded));
}

fn text_of(path: &str, files: &dyn ProjectFiles) -> Result<String, Flaw> {
    let source = files.read(path).map_err(|cause| Flaw(cause, NAME_ANOTHER))?;
    inspect(&source)?;
    let text = source.text_with_lf();
    // kubectl reads a file that opens with a brace as JSON, which has no comments.
    let origin =
        if text.trim_start().starts_with('{') { String::new() } else { format!("# {path}\n") };
    Ok(format!("{origin}{text}{}", if text.ends_with('\n') { "" } else { "\n" }))
}

fn inspect(source: &Arc<Source>) -> Result<(), Flaw> {
    let resources = read_stream(source).map_err(|error| {
        let line = error.span().map(|it| format!(" at line {}", it.line())).unwrap_or_default();
        Flaw(format!("it is not YAML{line}"), "`kubectl apply --dry-run=client` tells more")
    })?;
    if let Some(kind) = resources.iter().find_map(secret_in) {
        let cause = format!("its Secret at line {} would be committed", kind.span.line());
        return Err(Flaw(cause, "take the Secret out, and create it with kubectl"));
    }
    match resources.iter().any(|it| it.get("apiVersion").is_some()) {
        true => Ok(()),
        false => Err(Flaw("it has no `apiVersion`".to_owned(), NAME_ANOTHER)),
    }
}

/// The `kind` of a Secret that holds anything: this resource, or one that it lists.
fn secret_in(resource: &Node) -> Option<&Node> {
    let kind = resource.get("kind")?;
    let listed = resource.get("items").and_then(Node::as_list).unwrap_or_default();
    let is_filled = |key| resource.get(key).and_then(Node::as_map).is_some_and(|it| !it.is_empty());
    match kind.text()? {
        "Secret" => ["data", "stringData"].into_iter().any(is_filled).then_some(kind),
        "SecretList" => (!listed.is_empty()).then_some(kind),
        _ => listed.iter().find_map(secret_in),
    }
}
