//! Nova's limits on a server's metadata, which holds the labels as one value.

use heatgen_yaml::Diagnostic;
use serde_json::Value as Json;

use crate::value::length_as_json;
use crate::{Cluster, Problems, Role, RoleSetting};

const LONGEST_VALUE: usize = 255;
const MOST_ENTRIES: usize = 128;

pub(super) fn check(cluster: &Cluster<'_>, problems: &mut Problems) {
    for role in &cluster.topology.roles {
        let Json::Object(entries) = cluster.metadata(role).to_json() else { continue };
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

fn blame(cluster: &Cluster<'_>, role: &Role, title: String) -> Diagnostic {
    let own_label =
        role.label_rules.iter().flat_map(|rule| &rule.labels.0).map(|(key, _)| &key.span);
    let own_label = own_label.rev().find(|span| !crate::topology::is_standard(span));
    match cluster.written_at((role.id, RoleSetting::Metadata)).or(own_label) {
        Some(span) => Diagnostic::error(title).at(span, ""),
        None => cluster
            .blame(Diagnostic::error(title), &[((role.id, RoleSetting::Metadata).into(), "")]),
    }
}
