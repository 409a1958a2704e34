//! Reads one profile file as a list of edits. Typed keys and `parameters` give the same edits.

use std::collections::BTreeMap;

use heatgen_yaml::{Node, Span};

use super::keys::{Meaning, ProfileKeys, TopKey};
use crate::forms::{MetadataEdits, labels};
use crate::problems::{At, Problems, repeated, unknown};
use crate::provenance::Provenance;
use crate::reading::keys::{Field, Visit, fields};
use crate::reading::scalar;
use crate::settings::{Fabric, Key, RoleSettings, RouterName, SettingId, SettingValue, Vmx, Vsrx};
use crate::topology::Topology;
use crate::vocabulary::RoleId;

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) id: SettingId,
    pub(crate) value: SettingValue,
    pub(crate) provenance: Provenance,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layer {
    pub(crate) description: Option<String>,
    pub(crate) extends: Vec<At<String>>,
    pub(crate) edits: Vec<Edit>,
    /// What to merge into a role's metadata, after the edits.
    pub(crate) merges: Vec<(RoleId, At<MetadataEdits>)>,
    /// Resource types, each with a file in the project's `fragments/`.
    pub(crate) registry: Vec<(String, At<String>)>,
    /// Settings whose value here is wrong, so that checks do not blame what depends on them.
    pub(crate) flawed: Vec<SettingId>,
    pub(crate) built_in: bool,
}

impl Layer {
    pub(super) fn read(
        node: &Node,
        built_in: bool,
        (topology, keys): (&Topology, &ProfileKeys),
        problems: &mut Problems,
    ) -> Self {
        let layer = Self { built_in, ..Self::default() };
        let mut reader = Reader { layer, set_at: BTreeMap::new(), topology, keys, problems };
        for visit in keys.meanings.visit(node, reader.problems) {
            match visit {
                Visit::Known(meaning, field) => reader.known(*meaning, &field),
                // A built-in profile may size a role that it does not use, and that the project dropped.
                Visit::Unknown { parent, field }
                    if built_in && parent == "roles" && field.value.get("count").is_none() => {}
                Visit::Unknown { parent, field } => {
                    reader.problems.report(keys.unknown(&parent, &field, topology));
                }
            }
        }
        reader.layer
    }

    /// The project's `defaults` beat a built-in profile, wherever `extends` puts it.
    pub(crate) fn edits_beside<'a>(
        &'a self,
        defaults: &'a [Self],
    ) -> impl Iterator<Item = &'a Edit> {
        let is_beaten = |edit: &Edit| {
            self.built_in && defaults.iter().flat_map(|it| &it.edits).any(|it| it.id == edit.id)
        };
        self.edits.iter().filter(move |edit| !is_beaten(edit))
    }

    /// Refuses what the `defaults` of `heatgen.yaml` cannot hold.
    pub(super) fn check_as_defaults(&self, problems: &mut Problems) {
        let counts = self.edits.iter().filter(|edit| edit.id.is(RoleSettings::count));
        let counts = counts.filter_map(|edit| Some((edit.provenance.span()?, "set a count")));
        for (span, what) in
            counts.chain(self.extends.iter().map(|it| (&it.span, "extend a profile")))
        {
            problems.refuse(span, format!("`defaults` cannot {what}"), "move this to a profile");
        }
    }
}

struct Reader<'a> {
    layer: Layer,
    set_at: BTreeMap<SettingId, At<SettingValue>>,
    topology: &'a Topology,
    keys: &'a ProfileKeys,
    problems: &'a mut Problems,
}

impl Reader<'_> {
    fn known(&mut self, meaning: Meaning, field: &Field<'_>) {
        let node = field.value;
        match meaning {
            Meaning::Top(TopKey::Description) => {
                let text = self.problems.take(scalar::text(node)).map(str::trim);
                self.layer.description = text.filter(|it| !it.is_empty()).map(str::to_owned);
            }
            Meaning::Top(TopKey::Extends) => {
                let names = self.problems.take(scalar::words(node)).into_iter().flatten();
                self.layer.extends.extend(names.map(|(name, it)| At::new(name.into(), &it.span)));
            }
            Meaning::Top(TopKey::Parameters) => {
                fields(node, self.problems).iter().for_each(|it| self.parameter(it));
            }
            Meaning::Top(TopKey::Registry) => {
                fields(node, self.problems).iter().for_each(|it| self.register(it));
            }
            Meaning::Labels(role) => {
                let labels = labels().read(node, self.problems).unwrap_or_default();
                let edits = MetadataEdits::of_labels(labels);
                self.layer.merges.push((role, At::new(edits, field.span)));
            }
            Meaning::Metadata(role) => {
                let edits = MetadataEdits::read(node, self.problems);
                self.layer.merges.push((role, At::new(edits, field.span)));
            }
            Meaning::Setting(id) => self.set(id, node),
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
            None => {
                let known = settings.parameters();
                self.problems.report(unknown("parameter", field.key, field.span, known));
            }
        }
    }

    fn set(&mut self, id: SettingId, node: &Node) {
        match self.topology.settings[id].read(node, self.problems) {
            Some(value) if id.is(Fabric::router) => {
                self.router_flag(Vmx::enabled, value.get() == Some(&RouterName::Vmx), node);
                self.router_flag(Vsrx::enabled, value.get() == Some(&RouterName::Vsrx), node);
            }
            Some(value) => self.assign(id, value, &node.span),
            None => self.layer.flawed.push(id),
        }
    }

    fn router_flag(&mut self, flag: Key<bool>, is_on: bool, node: &Node) {
        if self.topology.settings.find(flag).is_some() {
            self.assign(flag.id, SettingValue::new(is_on), &node.span);
        } else if is_on {
            let way_out = "a vMX takes networks with the purposes `evpn` and `tunnel`";
            self.problems.refuse(&node.span, "this topology has no vMX", way_out);
        }
    }

    fn assign(&mut self, id: SettingId, value: SettingValue, span: &Span) {
        let first = self.set_at.entry(id).or_insert_with(|| At::new(value.clone(), span));
        if first.value != value {
            let setting = &self.topology.settings[id];
            let name = setting.parameter.as_deref().unwrap_or(setting.name());
            self.problems.report(repeated(name, &first.span, span));
        }
        self.layer.edits.push(Edit { id, value, provenance: Provenance::Written(span.clone()) });
    }

    fn register(&mut self, field: &Field<'_>) {
        let kinds = || self.keys.resource_types.iter().map(String::as_str);
        let Some(kind) = kinds().find(|kind| kind.eq_ignore_ascii_case(field.key)) else {
            return self.problems.report(unknown("resource type", field.key, field.span, kinds()));
        };
        let path = scalar::word(field.value).unwrap_or_default();
        let file = ["./", "../", "fragments/"]
            .iter()
            .fold(path, |it, start| it.strip_prefix(start).unwrap_or(it));
        if file.contains(['/', '\\']) || ![".yaml", ".template"].iter().any(|it| file.ends_with(it))
        {
            let wanted = "a template directly in the project's fragments/";
            let way_out = "write `fragments/NAME.yaml`; Heat takes no other ending but `.template`";
            return self.problems.report(scalar::expected(wanted, field.value).help(way_out));
        }
        self.layer.registry.push((kind.to_owned(), At::new(file.to_owned(), &field.value.span)));
    }
}
