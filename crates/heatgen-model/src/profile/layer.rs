//! Reads one profile file as a list of edits. Typed keys and `parameters` give the same edits.

use std::collections::BTreeMap;

use heatgen_yaml::{Diagnostic, Node, Span};

use crate::keys::{Field, Keys, Visit, fields, repeated};
use crate::problems::unknown;
use crate::settings::Declared;
use crate::topology::file::Defaults;
use crate::value::{LabelEdits, MetadataEdits, scalar};
use crate::{
    At, ClusterSetting, Network, NetworkSetting, Origin, Problems, Role, RoleId, RoleSetting,
    SettingId, Settings, Topology, Value,
};

/// What a key of a profile stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Key {
    Description,
    Extends,
    Parameters,
    Registry,
    Labels(RoleId),
    Metadata(RoleId),
    Setting(SettingId),
}

impl Key {
    pub(crate) fn all(roles: &[Role], networks: &[Network], settings: &Settings) -> Keys<Self> {
        let mut keys = vec![
            ("description".to_owned(), Self::Description),
            ("extends".to_owned(), Self::Extends),
            ("parameters".to_owned(), Self::Parameters),
            ("registry".to_owned(), Self::Registry),
        ];
        let mut add = |key: String, id: SettingId| {
            keys.extend(settings.find(id).map(|id| (key, Self::Setting(id))));
        };
        for (id, setting) in settings.iter().filter(|(id, _)| matches!(id, SettingId::Cluster(_))) {
            setting.key.iter().for_each(|key| add(key.clone(), id));
        }
        for (key, id) in Defaults::<RoleSetting>::keys().zip(RoleSetting::ALL) {
            roles
                .iter()
                .for_each(|it| add(format!("roles.{}.{key}", it.name), (it.id, *id).into()));
        }
        for (key, id) in Defaults::<NetworkSetting>::keys().zip(NetworkSetting::ALL) {
            networks
                .iter()
                .for_each(|it| add(format!("networks.{}.{key}", it.name), (it.id, *id).into()));
        }
        for role in roles {
            keys.push((format!("roles.{}.labels", role.name), Self::Labels(role.id)));
            keys.push((format!("roles.{}.metadata", role.name), Self::Metadata(role.id)));
        }
        keys.into_iter().collect()
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Change {
    Set(SettingId, Value),
    /// Merges into a role's metadata.
    Merge(RoleId, MetadataEdits),
    /// Points a resource type at a file in the project's `fragments/`.
    Register {
        kind: String,
        file: String,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) change: Change,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layer {
    pub(crate) description: Option<String>,
    pub(crate) extends: Vec<At<String>>,
    pub(crate) edits: Vec<Edit>,
    /// Settings whose value here is wrong, so that checks do not blame what depends on them.
    pub(crate) flawed: Vec<SettingId>,
    pub(crate) built_in: bool,
}

impl Layer {
    pub(super) fn read(
        node: &Node,
        built_in: bool,
        topology: &Topology,
        problems: &mut Problems,
    ) -> Self {
        let layer = Self { built_in, ..Self::default() };
        let mut reader = Reader { layer, set_at: BTreeMap::new(), topology, problems };
        for visit in topology.keys.visit(node, reader.problems) {
            match visit {
                Visit::Known(key, field) => reader.known(*key, &field),
                Visit::Unknown { parent, field } => reader.unknown(&parent, &field),
            }
        }
        reader.layer
    }

    /// The `defaults` of `heatgen.yaml`.
    pub(crate) fn read_defaults(node: &Node, topology: &Topology, problems: &mut Problems) -> Self {
        let layer = Self::read(node, false, topology, problems);
        let counts = layer.edits.iter().filter_map(|edit| match edit.change {
            Change::Set(SettingId::Role(_, RoleSetting::Count), _) => edit.origin.span(),
            _ => None,
        });
        let refuse = |what: &str, span| {
            Diagnostic::error(format!("`defaults` cannot {what}"))
                .at(span, "")
                .help("move this to a profile")
        };
        problems.extend(counts.map(|span| refuse("set a count", span)));
        problems.extend(layer.extends.iter().map(|name| refuse("extend a profile", &name.span)));
        layer
    }

    /// The edit that sets `id`, with its value.
    pub(crate) fn setting(&self, id: SettingId) -> Option<(&Value, &Origin)> {
        self.edits.iter().find_map(|edit| match &edit.change {
            Change::Set(set, value) if *set == id => Some((value, &edit.origin)),
            _ => None,
        })
    }
}

struct Reader<'a> {
    layer: Layer,
    set_at: BTreeMap<SettingId, At<Value>>,
    topology: &'a Topology,
    problems: &'a mut Problems,
}

impl Reader<'_> {
    fn known(&mut self, key: Key, field: &Field<'_>) {
        let node = field.value;
        match key {
            Key::Description => {
                let text = self.problems.take(scalar::text(node));
                self.layer.description =
                    text.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
            }
            Key::Extends => {
                let names = self.problems.take(scalar::words(node)).unwrap_or_default();
                let at = |(name, item): (&str, &Node)| At {
                    value: name.to_owned(),
                    span: item.span.clone(),
                };
                self.layer.extends.extend(names.into_iter().map(at));
            }
            Key::Parameters => fields(node, self.problems).iter().for_each(|it| self.parameter(it)),
            Key::Registry => fields(node, self.problems).iter().for_each(|it| self.register(it)),
            Key::Labels(role) => {
                let labels = LabelEdits::read(node, self.problems);
                self.edit(
                    Change::Merge(role, MetadataEdits { labels, other: Vec::new() }),
                    field.span,
                );
            }
            Key::Metadata(role) => {
                let edits = MetadataEdits::read(node, self.problems);
                self.edit(Change::Merge(role, edits), field.span);
            }
            Key::Setting(id) => self.set(id, node),
        }
    }

    fn parameter(&mut self, field: &Field<'_>) {
        let settings = &self.topology.settings;
        match settings.by_parameter(&field.key.to_lowercase()) {
            Some(id) if settings[id].secret => self.problems.report(
                scalar::unquoted(field.value, &format!("`{}` is a secret", field.key))
                    .help("env files are committed: remove it, and give it to Heat at deploy time"),
            ),
            Some(id) => self.set(id, field.value),
            None => self.problems.report(unknown(
                "parameter",
                field.key,
                field.span,
                settings.parameters(),
            )),
        }
    }

    fn set(&mut self, id: SettingId, node: &Node) {
        let Some(value) = self.topology.settings[id].kind.read(node, self.problems) else {
            return self.layer.flawed.push(id);
        };
        if id == ClusterSetting::ExternalRouter.into() {
            for (flag, word) in [(ClusterSetting::Vmx, "vmx"), (ClusterSetting::Vsrx, "vsrx")] {
                self.router_flag(flag, value.text() == Some(word), node);
            }
        } else {
            self.assign(id, value, &node.span);
        }
    }

    fn router_flag(&mut self, flag: ClusterSetting, is_on: bool, node: &Node) {
        match self.topology.settings.find(flag) {
            Some(id) => self.assign(id, is_on.into(), &node.span),
            None if is_on => self.problems.report(
                Diagnostic::error("this topology has no vMX")
                    .at(&node.span, "")
                    .help("a vMX takes networks with the purposes `evpn` and `tunnel`"),
            ),
            None => {}
        }
    }

    fn assign(&mut self, id: SettingId, value: Value, span: &Span) {
        let first = self
            .set_at
            .entry(id)
            .or_insert_with(|| At { value: value.clone(), span: span.clone() });
        if first.value != value {
            let setting = &self.topology.settings[id];
            let name = setting.parameter.as_deref().unwrap_or(setting.name());
            self.problems.report(repeated(name, &first.span, span));
        }
        // Within a file, labels merge over a whole metadata parameter wherever the two stand.
        let edit = Edit { change: Change::Set(id, value), origin: Origin::Written(span.clone()) };
        let merges = self.layer.edits.iter().position(|it| matches!(it.change, Change::Merge(..)));
        self.layer.edits.insert(merges.unwrap_or(self.layer.edits.len()), edit);
    }

    fn register(&mut self, field: &Field<'_>) {
        let fragments = self.topology.fragments();
        let kinds = || fragments.iter().map(|fragment| fragment.kind.as_str());
        let Some(kind) = kinds().find(|kind| kind.eq_ignore_ascii_case(field.key)) else {
            return self.problems.report(unknown("resource type", field.key, field.span, kinds()));
        };
        let path = scalar::word(field.value).unwrap_or_default();
        let file = ["./", "../", "fragments/"]
            .iter()
            .fold(path, |it, start| it.strip_prefix(start).unwrap_or(it));
        if file.contains(['/', '\\']) || ![".yaml", ".template"].iter().any(|it| file.ends_with(it))
        {
            return self.problems.report(
                scalar::expected("a template directly in the project's fragments/", field.value)
                    .help(
                        "write `fragments/NAME.yaml`; Heat takes no other ending but `.template`",
                    ),
            );
        }
        self.edit(
            Change::Register { kind: kind.to_owned(), file: file.to_owned() },
            &field.value.span,
        );
    }

    fn edit(&mut self, change: Change, span: &Span) {
        self.layer.edits.push(Edit { change, origin: Origin::Written(span.clone()) });
    }

    fn unknown(&mut self, parent: &str, field: &Field<'_>) {
        // A built-in profile may size a role that it does not use, and that the project dropped.
        if self.layer.built_in && parent == "roles" && field.value.get("count").is_none() {
            return;
        }
        let keys = &self.topology.keys;
        let error = match parent {
            "roles" => keys.unknown("role", parent, field),
            "networks" => keys.unknown("network", parent, field),
            _ => super::misplaced::explain(parent, field, self.topology)
                .unwrap_or_else(|| keys.unknown("key", parent, field)),
        };
        self.problems.report(error);
    }
}
