//! The values that a profile and its project set, and where each came from.

use std::fmt;

use heatgen_model::{
    Cluster, Origin, Role, RoleSetting, Setting, SettingId, is_name, is_override, is_standard,
};
use serde::Serialize;
use serde_json::Value as Json;

#[derive(Serialize)]
pub(super) struct SetValue<'a> {
    /// As `--set` spells it.
    pub(super) key: String,
    parameter: Option<&'a str>,
    /// Null for a label or a metadata entry that was removed.
    pub(super) value: Json,
    pub(super) origin: Provenance,
    /// Whether it is of a role without servers, or of a network that is not built.
    #[serde(skip)]
    pub(super) is_idle: bool,
}

#[derive(PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Provenance {
    File { file: String, line: usize },
    Name { part: String },
    Set,
    Derived { reason: String },
    Standard,
}

pub(super) fn set_values<'a>(cluster: &'a Cluster<'a>) -> Vec<SetValue<'a>> {
    let topology = cluster.topology;
    let mut values = Vec::new();
    for (id, setting) in topology.settings.iter() {
        if let SettingId::Role(role, RoleSetting::Metadata) = id {
            values.extend(metadata_entries(cluster, &topology[role], setting));
        } else if let Some((value, origin)) = cluster.value(id).zip(origin_of(cluster, id)) {
            let parameter = setting.parameter.as_deref();
            values.push(SetValue {
                key: setting.path(),
                parameter,
                value: setting.kind.to_profile(value),
                origin,
                is_idle: is_idle(cluster, id),
            });
        }
    }
    values.extend(cluster.registry.iter().map(|(kind, file)| SetValue {
        key: format!("registry.{kind}"),
        parameter: None,
        value: format!("fragments/{}", file.value).into(),
        origin: Provenance::of(&Origin::Written(file.span.clone())),
        is_idle: false,
    }));
    values
}

/// `None` for a default that is heatgen's own.
fn origin_of(cluster: &Cluster<'_>, id: SettingId) -> Option<Provenance> {
    if let Some(choice) = cluster.choice(id) {
        return Some(Provenance::of(&choice.origin));
    }
    // A role that gives a setting no value stands in as its place.
    let role = if let SettingId::Role(role, _) = id { Some(&cluster.topology[role]) } else { None };
    let place = cluster.place(id).filter(|place| {
        !is_standard(place) && role.is_none_or(|role| role.declared_at != **place)
    })?;
    Some(Provenance::of(&Origin::Written(place.clone())))
}

fn is_idle(cluster: &Cluster<'_>, id: SettingId) -> bool {
    let topology = cluster.topology;
    match id {
        SettingId::Role(_, setting) => {
            let uses_it = |role: &Role| topology.settings.find((role.id, setting)) == Some(id);
            cluster.nodes_where(uses_it) == 0
        }
        SettingId::Network(network, _) => !cluster.builds(&topology[network]),
        SettingId::Cluster(_) | SettingId::Project(_) => false,
    }
}

fn metadata_entries<'a>(
    cluster: &Cluster<'_>,
    role: &Role,
    setting: &'a Setting,
) -> Vec<SetValue<'a>> {
    let (metadata, origins) = (cluster.metadata(role), cluster.metadata_origins(role));
    let entry = |section: &str, name: &str, value: Option<Json>, origin| SetValue {
        key: format!("roles.{}.{section}.{name}", role.name),
        parameter: setting.parameter.as_deref(),
        value: value.unwrap_or_default(),
        origin: Provenance::of(origin),
        is_idle: cluster.count(role) == 0,
    };
    let labels = origins.labels.iter().map(|(name, origin)| {
        entry("labels", name, metadata.labels.get(name).cloned().map(Json::from), origin)
    });
    let other = (origins.other.iter())
        .map(|(name, origin)| entry("metadata", name, metadata.other.get(name).cloned(), origin));
    labels.chain(other).collect()
}

impl Provenance {
    fn of(origin: &Origin) -> Self {
        match origin {
            Origin::Derived(reason) => Self::Derived { reason: reason.to_string() },
            Origin::Written(span) if is_standard(span) => Self::Standard,
            Origin::Written(span) if is_override(span) => Self::Set,
            Origin::Written(span) if is_name(span) => Self::Name { part: span.text().to_owned() },
            Origin::Written(span) => {
                Self::File { file: span.source().name().to_owned(), line: span.line() }
            }
        }
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { file, line } => write!(formatter, "{file}:{line}"),
            Self::Name { part } => write!(formatter, "the name: {part}"),
            Self::Set => formatter.write_str("--set"),
            Self::Derived { reason } => write!(formatter, "derived: {reason}"),
            Self::Standard => formatter.write_str("the standard topology"),
        }
    }
}
