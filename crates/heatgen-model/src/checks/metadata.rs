//! Nova's limits on a server's metadata, which holds the labels as one value.

use heatgen_yaml::Diagnostic;
use serde_json::{Value as Json, json};

use crate::cluster::Candidate;
use crate::problems::Problems;
use crate::provenance::is_standard;
use crate::settings::RoleSettings;
use crate::topology::Role;

const LONGEST_VALUE: usize = 255;
const MOST_ENTRIES: usize = 128;

pub(super) fn check(cluster: &Candidate<'_>, problems: &mut Problems) {
    for role in &cluster.topology.roles {
        let Json::Object(entries) = json!(cluster[role.id].metadata) else { continue };
        let name = &role.name;
        if entries.len() > MOST_ENTRIES {
            let title = format!(
                "`{name}` has {} metadata entries, and Nova allows {MOST_ENTRIES}",
                entries.len()
            );
            problems.report(blame(cluster, role, title).help("remove some"));
        }
        for (key, value) in &entries {
            let length =
                value.as_str().map_or_else(|| length_as_json(value), |it| it.chars().count());
            if length > LONGEST_VALUE {
                let title = format!(
                    "the `{key}` of `{name}` take {length} characters, and Nova allows {LONGEST_VALUE}"
                );
                problems.report(blame(cluster, role, title).help(format!(
                    "Nova stores them as one value, derived ones included: cut {} characters",
                    length - LONGEST_VALUE
                )));
            }
        }
    }
}

fn blame(cluster: &Candidate<'_>, role: &Role, title: String) -> Diagnostic {
    let key = RoleSettings::metadata.of(role.id);
    let labels = role.label_rules.iter().flat_map(|rule| &rule.labels).map(|(key, _)| &key.span);
    match cluster.written_at(key).or(labels.rev().find(|span| !is_standard(span))) {
        Some(span) => Diagnostic::error(title).at(span, ""),
        None => cluster.blame(title, &[(key.id, "")]),
    }
}

/// As Heat writes it: in ASCII, with a space after each comma and colon.
fn length_as_json(value: &Json) -> usize {
    let joined = |lengths: Vec<usize>| 2 * lengths.len().max(1) + lengths.iter().sum::<usize>();
    match value {
        Json::Array(items) => joined(items.iter().map(length_as_json).collect()),
        Json::Object(entries) => {
            let entry = |(key, value): (&String, _)| {
                length_as_json(&key.as_str().into()) + 2 + length_as_json(value)
            };
            joined(entries.iter().map(entry).collect())
        }
        _ => value
            .to_string()
            .chars()
            .map(|it| if it.is_ascii() { 1 } else { 6 * it.len_utf16() })
            .sum(),
    }
}
