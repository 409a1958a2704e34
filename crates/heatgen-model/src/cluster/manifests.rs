//! Reads each manifest, and decides whether the env file carries them to the first boot.

use std::sync::Arc;

use heatgen_yaml::{Node, Source, read_stream};
use sha2::{Digest, Sha256};

use super::Choices;
use crate::forms::Manifest;
use crate::problems::Problems;
use crate::profile::ProjectFiles;
use crate::settings::{Kubernetes, Owner, Reach, Setting};

/// How many bytes of manifests may travel in user data.
const ROOM: usize = 12_000;

/// A manifest, as `deploy` applies it.
#[derive(Clone, Debug)]
pub struct Addon {
    /// Its text, or its URL.
    pub manifest: Manifest,
    /// The hidden ones that it names as `${NAME}`.
    pub parameters: Vec<String>,
    pub is_in_user_data: bool,
}

/// Why a manifest cannot be used, and the way out. It quotes nothing, which might be secret.
struct Flaw(String, &'static str);

const NAME_ANOTHER: &str =
    "name a file of Kubernetes resources, by its path from the project's folder";

pub(super) fn load(
    choices: &mut Choices<'_>,
    files: &dyn ProjectFiles,
    problems: &mut Problems,
) -> Vec<Addon> {
    let (key, settings) = (Kubernetes::manifests, choices.topology.settings.iter());
    let own = settings.filter(|(id, it)| matches!(id.owner, Owner::Project(_)) && it.secret);
    let hidden = Vec::from_iter(own.map(|(_, it)| it));
    let load = |(index, item): (usize, &Manifest)| {
        let (name, text) = match item {
            Manifest::Url { .. } => return Ok((item.clone(), Vec::new())),
            Manifest::File(path) => (path.clone(), text_of(path, files, &hidden)),
            Manifest::Text(text) => {
                let checked = inspect(&Source::new("", text.clone()), &hidden);
                (format!("number {}", index + 1), checked.map(|()| text.clone()))
            }
        };
        let loaded = text.and_then(|text| Ok((parameters_of(&text, &hidden)?, text)));
        loaded.map(|(names, text)| (Manifest::Text(text), names)).map_err(|Flaw(cause, way_out)| {
            let title = format!("cannot use the manifest {name}: {cause}");
            choices.blame(title, &[(key.id, "")]).help(way_out)
        })
    };
    let items = choices.get(key).into_iter().flatten().enumerate();
    let (manifests, parameters): (Vec<_>, Vec<_>) =
        items.filter_map(|item| problems.take(load(item))).unzip();

    // All or none, since one may need another, and the nodes would wait for a pod network.
    let fit = manifests.is_empty() || Manifest::bytes_in_user_data(&manifests, files) > 0;
    let is_in_user_data = fit && parameters.concat().is_empty();
    choices.expand(key, if is_in_user_data { manifests.clone() } else { Vec::new() });
    if !is_in_user_data {
        let sums = manifests.iter().map(checksum).collect();
        choices.derive(Kubernetes::manifest_sums, sums, "the manifests do not travel in user data");
    }
    let addon = |(manifest, parameters)| Addon { manifest, parameters, is_in_user_data };
    manifests.into_iter().zip(parameters).map(addon).collect()
}

impl Manifest {
    /// None travel there if they are too large.
    pub(crate) fn bytes_in_user_data(all: &[Self], files: &dyn ProjectFiles) -> usize {
        let text = |manifest: &Self| match manifest {
            Self::File(path) => files.read(path).map(|it| it.text_with_lf()).unwrap_or_default(),
            other => other.to_string(),
        };
        let bytes = all.iter().map(|it| serde_json::json!(text(it)).to_string().len()).sum();
        if bytes <= ROOM { bytes } else { 0 }
    }
}

fn checksum(manifest: &Manifest) -> String {
    Sha256::digest(manifest.to_string()).iter().map(|it| format!("{it:02x}")).collect()
}

fn named_in<'a>(text: &str, hidden: &[&'a Setting]) -> Vec<&'a Setting> {
    hidden.iter().copied().filter(|it| text.contains(&format!("${{{}}}", it.name()))).collect()
}

fn parameters_of(text: &str, hidden: &[&Setting]) -> Result<Vec<String>, Flaw> {
    let named = named_in(text, hidden);
    match named.iter().find(|it| it.reach == Reach::EveryNode) {
        Some(it) => Err(Flaw(
            format!("its parameter `{}` would be in every server's user data", it.name()),
            "give the parameter `roles: []` in heatgen.yaml",
        )),
        None => Ok(named.iter().map(|it| it.name().to_owned()).collect()),
    }
}

fn text_of(path: &str, files: &dyn ProjectFiles, hidden: &[&Setting]) -> Result<String, Flaw> {
    let source = files.read(path).map_err(|cause| Flaw(cause, NAME_ANOTHER))?;
    inspect(&source, hidden)?;
    let text = source.text_with_lf();
    // kubectl reads a file that opens with a brace as JSON, which has no comments.
    let origin =
        if text.trim_start().starts_with('{') { String::new() } else { format!("# {path}\n") };
    Ok(format!("{origin}{text}{}", if text.ends_with('\n') { "" } else { "\n" }))
}

fn inspect(source: &Arc<Source>, hidden: &[&Setting]) -> Result<(), Flaw> {
    let resources = read_stream(source).map_err(|error| {
        let line = error.span().map(|it| format!(" at line {}", it.line())).unwrap_or_default();
        Flaw(format!("it is not YAML{line}"), "`kubectl apply --dry-run=client` tells more")
    })?;
    let is_literal = |it: &&Node| named_in(&it.to_json().to_string(), hidden).is_empty();
    if let Some(kind) = resources.iter().filter(is_literal).find_map(secret_in) {
        let cause = format!("its Secret at line {} would be committed", kind.span.line());
        let way_out = "write its values under `stringData` as `${NAME}`, of hidden parameters";
        return Err(Flaw(cause, way_out));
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
