//! A profile in the making, and its text.

use std::collections::BTreeMap;

use heatgen_model::settings::{Fabric, Key, RoleSettings, Vmx, Vsrx};
use heatgen_model::{Metadata, RoleId, SettingId, SettingValue, Topology};
use heatgen_yaml::{Node, Span, Tree, Writer};
use indexmap::IndexMap;
use serde_json::{Map, Value as Json, json};

/// Sections with an entry for each role or network, which get a line each.
const LISTINGS: [&str; 3] = ["roles", "networks", "registry"];

pub(super) struct Sketch<'t> {
    topology: &'t Topology,
    pub(super) values: BTreeMap<SettingId, SettingValue>,
    pub(super) metadata: BTreeMap<RoleId, Difference>,
    /// Files in `fragments/`, by resource type.
    pub(super) registry: BTreeMap<String, String>,
}

/// What to merge over a role's derived metadata. Null removes an entry.
#[derive(Default)]
pub(super) struct Difference {
    labels: Map<String, Json>,
    other: Map<String, Json>,
}

impl Difference {
    pub(super) fn between(derived: &Metadata, wanted: &Metadata) -> Self {
        Self {
            labels: edits(&derived.labels, &wanted.labels),
            other: edits(&derived.other, &wanted.other),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.other.is_empty()
    }
}

fn edits<T: Clone + PartialEq + Into<Json>>(
    from: &IndexMap<String, T>,
    to: &IndexMap<String, T>,
) -> Map<String, Json> {
    let set = to.iter().filter(|(key, value)| from.get(*key) != Some(value));
    let removed = from.keys().filter(|key| !to.contains_key(*key));
    (set.map(|(key, value)| (key.clone(), value.clone().into())))
        .chain(removed.map(|key| (key.clone(), Json::Null)))
        .collect()
}

/// One key of the profile.
struct Line {
    id: SettingId,
    path: String,
    value: Json,
}

impl<'t> Sketch<'t> {
    pub(super) fn new(topology: &'t Topology) -> Self {
        Self {
            topology,
            values: BTreeMap::new(),
            metadata: BTreeMap::new(),
            registry: BTreeMap::new(),
        }
    }

    pub(super) fn write(&self, mut writer: Writer) -> String {
        let mut root = json!({});
        for Line { path, value, .. } in self.lines() {
            *path.split('.').fold(&mut root, |section, key| &mut section[key]) = value;
        }
        for (kind, file) in &self.registry {
            root["registry"][kind] = format!("fragments/{file}").into();
        }
        for (key, value) in root.as_object().into_iter().flatten() {
            match compact(value) {
                Tree::Inline(entries) if LISTINGS.contains(&key.as_str()) => {
                    writer.top(key, &entries)
                }
                tree => writer.top(key, &tree),
            }
        }
        writer.finish()
    }

    /// The settings that are written at `span`, given `root` as this sketch's text reads back.
    pub(super) fn settings_at(&self, root: &Node, span: &Span) -> Vec<SettingId> {
        let is_there = |line: &Line| {
            let (sections, key) = line.path.rsplit_once('.').unwrap_or(("", &line.path));
            let entry = sections.split_terminator('.').try_fold(root, Node::get)?.entry(key)?;
            Some(entry.key.span == *span || entry.value.span == *span)
        };
        self.lines()
            .into_iter()
            .filter(|line| is_there(line) == Some(true))
            .map(|it| it.id)
            .collect()
    }

    fn lines(&self) -> Vec<Line> {
        let mut lines: Vec<_> =
            self.values.iter().map(|(id, value)| self.line(*id, value)).collect();
        for (role, Difference { labels, other }) in &self.metadata {
            let line = |key: &str, entries: &Map<_, _>| Line {
                id: RoleSettings::metadata.of(*role).id,
                path: format!("roles.{}.{key}", self.topology[*role].name),
                value: entries.clone().into(),
            };
            lines.extend((!labels.is_empty() || other.is_empty()).then(|| line("labels", labels)));
            lines.extend((!other.is_empty()).then(|| line("metadata", other)));
        }
        lines.sort_by_key(|line| line.id);
        lines
    }

    fn line(&self, id: SettingId, value: &SettingValue) -> Line {
        let settings = &self.topology.settings;
        let (setting, value) = if id.is(Vmx::enabled) || id.is(Vsrx::enabled) {
            let is_on =
                |flag: Key<bool>| self.values.get(&flag.id).and_then(|it| it.get()) == Some(&true);
            let kinds = [(Vsrx::enabled, "vsrx"), (Vmx::enabled, "vmx")];
            let kind = kinds.into_iter().find(|(flag, _)| is_on(*flag));
            (&settings[Fabric::router.id], kind.map_or("none", |(_, word)| word).into())
        } else {
            (&settings[id], value.to_json())
        };
        Line { id, path: setting.path(), value }
    }
}

/// Each list and map on one line, where it fits.
fn compact(value: &Json) -> Tree {
    match value {
        Json::Array(items) => Tree::list(items.iter().map(compact)).inline(),
        Json::Object(entries) => {
            Tree::map(entries.iter().map(|(key, it)| (key.as_str(), compact(it)))).inline()
        }
        _ => value.clone().into(),
    }
}
