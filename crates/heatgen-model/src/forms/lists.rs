//! Lists of words, hosts, taints and manifests. Each item gets its one right spelling.

use derive_more::Display;
use heatgen_yaml::{Diagnostic, Node};
use serde::Serialize;

use super::metadata::{is_label_name, label_key_flaw};
use super::{MOST_SERVERS, is_url, spell_key};
use crate::problems::mistake;
use crate::reading::{Domain, Form, scalar};

const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
const CHECKSUM_MARK: &str = "#sha256=";

/// Where a Kubernetes manifest is.
#[derive(Clone, Debug, Display)]
pub enum Manifest {
    #[display("{url}{CHECKSUM_MARK}{checksum}")]
    Url { url: String, checksum: String },
    /// A path in the project.
    File(String),
    /// The manifest itself, as it is in an env file.
    Text(String),
}

impl Serialize for Manifest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

type Read<T> = fn(&str, &Node) -> Result<T, Diagnostic>;

fn of_words(domain: Domain, read: Read<String>) -> Form<Vec<String>> {
    Form::new(domain, move |node| {
        scalar::words(node)?.into_iter().map(|(word, item)| read(word, item)).collect()
    })
}

/// Their items may have commas in them.
fn of_items<T: 'static>(read: fn(&Node) -> Result<T, Diagnostic>) -> Form<Vec<T>> {
    Form::new(Domain::List(Domain::Text.into()), move |it| {
        scalar::items(it).iter().map(read).collect()
    })
}

pub(crate) fn word_list() -> Form<Vec<String>> {
    of_words(Domain::Words(Domain::Text.into()), |word, _| Ok(word.to_owned()))
}

pub(crate) fn text_list() -> Form<Vec<String>> {
    of_words(Domain::List(Domain::Text.into()), |word, _| Ok(word.to_owned()))
}

/// Each is a key, or the path of a file.
pub(crate) fn ssh_keys() -> Form<Vec<String>> {
    of_items(|node| match scalar::text(node)?.trim() {
        path if is_key_file(path) => path_in_project(path, node),
        key => spell_key(key, node).map(Option::unwrap_or_default),
    })
}

pub(crate) fn is_key_file(typed: &str) -> bool {
    !typed.contains(" AAAA") && !typed.contains("PRIVATE KEY") && !typed.contains('\n')
}

fn path_in_project(typed: &str, node: &Node) -> Result<String, Diagnostic> {
    let path = typed.replace('\\', "/");
    let leaves = path.starts_with(['/', '~']) || path.split('/').any(|it| it == "..");
    if leaves || path.contains(':') {
        return Err(scalar::expected("a file of the project", node)
            .help("put the file in the project, and give its path from there"));
    }
    Ok(path)
}

/// The names of a group's members, which are their indexes.
pub(crate) fn members() -> Form<Vec<String>> {
    let index = Domain::Number { min: 0, max: MOST_SERVERS };
    of_words(Domain::Words(index.into()), |word, item| match word.parse::<u32>() {
        Ok(index) => Ok(index.to_string()),
        Err(_) => Err(scalar::expected("the index of a server", item)
            .help("a server named workers-2-mylab has the index 2")),
    })
}

/// Hosts, domains and ranges, as in `no_proxy`.
pub(crate) fn hosts() -> Form<Vec<String>> {
    of_words(Domain::List(Domain::Text.into()), host)
}

pub(crate) fn taints() -> Form<Vec<String>> {
    Form::new(Domain::List(Domain::Text.into()), read_taints)
}

pub(crate) fn manifests() -> Form<Vec<Manifest>> {
    of_items(manifest)
}

fn host(typed: &str, node: &Node) -> Result<String, Diagnostic> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || ".:/_-".contains(it);
    // curl and apt know no wildcard, and a leading dot means the same to every program.
    let host = typed.strip_prefix('*').filter(|rest| rest.starts_with('.')).unwrap_or(typed);
    if host.chars().all(is_allowed) && !host.contains("//") {
        return Ok(host.to_lowercase());
    }
    Err(scalar::expected("a host, a domain or an address range", node)
        .help("for example `[mirror.example.org, .example.org, 192.0.2.0/24]`"))
}

fn read_taints(node: &Node) -> Result<Vec<String>, Diagnostic> {
    let (mut taints, mut seen) = (Vec::new(), Vec::new());
    for (typed, node) in scalar::words(node)? {
        let wrong = |way_out: &str| scalar::expected("a taint", node).help(way_out);
        let (pair, effect) = typed.rsplit_once(':').unwrap_or((typed, ""));
        let effect = EFFECTS.into_iter().find(|it| it.eq_ignore_ascii_case(effect.trim()));
        let effect = effect.ok_or_else(|| {
            wrong("write `key=value:Effect`, with NoSchedule, PreferNoSchedule or NoExecute")
        })?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        if label_key_flaw(key).is_some() || !(value.is_empty() || is_label_name(value)) {
            return Err(wrong("its key and its value are spelt as those of a label are"));
        }
        if seen.contains(&(key, effect)) {
            let title = format!("two taints have `{key}` and `{effect}`");
            return Err(mistake(&node.span, title, "Kubernetes allows only one: remove the other"));
        }
        seen.push((key, effect));
        taints.push(format!("{}:{effect}", pair.trim_end_matches('=')));
    }
    Ok(taints)
}

fn manifest(node: &Node) -> Result<Manifest, Diagnostic> {
    let wrong =
        |way_out: &str| scalar::expected("a URL or a file of the project", node).help(way_out);
    let typed = scalar::word(node).filter(|it| !it.is_empty());
    let typed = typed.ok_or_else(|| wrong("for example `[manifests/storage.yaml]`"))?;
    let is_sha256 = |it: &str| it.len() == 64 && it.bytes().all(|it| it.is_ascii_hexdigit());
    if typed.contains('\n') {
        return Ok(Manifest::Text(scalar::text(node)?.to_owned()));
    } else if !typed.contains("://") {
        return path_in_project(typed, node).map(Manifest::File);
    }
    match typed.split_once(CHECKSUM_MARK).map_or((typed, None), |(url, sum)| (url, Some(sum))) {
        (url, _) if url.contains(|it: char| it == '#' || it.is_whitespace()) => {
            Err(wrong("only `#sha256=` and a checksum may follow the URL"))
        }
        (url, Some(checksum)) if is_url(url) && is_sha256(checksum) => {
            Ok(Manifest::Url { url: url.to_owned(), checksum: checksum.to_lowercase() })
        }
        (url, Some(_)) if is_url(url) => {
            Err(wrong("a checksum is the 64 hex digits that `sha256sum` prints"))
        }
        (url, None) if is_url(url) => Err(Diagnostic::error("this manifest has no checksum")
            .at(&node.span, "")
            .help("end the URL in `#sha256=` and the file's checksum, so that it cannot change unseen")),
        _ => Err(wrong("use http or https")),
    }
}
