//! What an env file asks for, in the model's terms.

use std::collections::BTreeMap;
use std::sync::Arc;

use heatgen_compile::{Templates, is_generated};
use heatgen_hot::Environment;
use heatgen_model::settings::{Booting, Cloud, Fabric, Key, RoleSettings, Vmx, Vsrx};
use heatgen_model::{Role, RoleId, Setting, SettingId, SettingValue, Topology};
use heatgen_yaml::{Diagnostic, Entry, Node, Source, Span, nearest};
use indexmap::IndexMap;

use super::registry::Registry;
use super::remark::Remark;
use super::values;

/// The sections that have a meaning in a profile.
const SECTIONS: [&str; 3] = ["parameter_defaults", "parameters", "resource_registry"];

/// Parameters of earlier hand-written templates, each with the reason that it is gone.
const RETIRED: [(&str, &str); 2] = [
    ("host_interface", "a node finds each NIC by the MAC address of its port"),
    ("key_name", "the stack makes its own key pair from `cluster_public_key`"),
];

/// The first hand-written templates gave every server this parameter as its flavor. They had no role
/// that has a server unless the env file says so.
const ONE_FLAVOR: &str = "flavor";

pub(super) struct EnvFile<'t> {
    pub(super) source: Arc<Source>,
    topology: &'t Topology,
    /// The values that the file sets, and that a profile can hold.
    pub(super) given: BTreeMap<SettingId, SettingValue>,
    /// Where the file sets each parameter.
    pub(super) places: BTreeMap<SettingId, Span>,
    /// The settings that cannot have the value that Heat gave them, each with the reason.
    pub(super) refused: BTreeMap<SettingId, Diagnostic>,
    pub(super) registry: Registry,
    /// The roles that the file's templates did not have.
    pub(super) absent_roles: Vec<RoleId>,
    pub(super) remarks: Vec<Remark>,
}

impl<'t> EnvFile<'t> {
    pub(super) fn read(
        source: &Arc<Source>,
        topology: &'t Topology,
        templates: &Templates,
    ) -> Result<Self, Diagnostic> {
        let document = heatgen_yaml::read(source)?;
        let [defaults, parameters, registry] = sections(&document.root, source)?;
        let mut remarks = other_sections(&document.root);
        remarks.extend(document.duplicates.iter().map(|it| {
            let reason =
                format!("line {} sets it again, and Heat takes the last", it.second.line());
            Remark::left_out(Some(&it.first), &it.key, &reason)
        }));
        let mut file = Self {
            source: source.clone(),
            topology,
            given: BTreeMap::new(),
            places: BTreeMap::new(),
            refused: BTreeMap::new(),
            registry: Registry::read(registry, topology, templates, &mut remarks),
            absent_roles: Vec::new(),
            remarks,
        };
        let entries = file.winners(defaults.iter().chain(parameters));
        let is_one_flavor = |it: &&Entry| {
            it.name() == ONE_FLAVOR && topology.settings.by_parameter(ONE_FLAVOR).is_none()
        };
        let (one_flavor, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_one_flavor);
        others.into_iter().for_each(|entry| file.take(entry));
        one_flavor.into_iter().for_each(|entry| file.take_one_flavor(entry));
        file.drop_ignored_vmx();
        Ok(file)
    }

    /// The file's name without its folder, which means nothing to those who read the profile.
    pub(super) fn name(&self) -> &str {
        self.source.name().rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// What Heat would have used, unless that is refused or had to be given at deploy time.
    pub(super) fn wanted(&self, id: SettingId) -> Option<SettingValue> {
        let setting = self.topology.settings.get(id).filter(|_| !self.refused.contains_key(&id))?;
        if id.is(Cloud::baremetal) {
            return Some(SettingValue::new(self.registry.is_baremetal));
        }
        if self.absent_roles.iter().any(|role| id == RoleSettings::count.of(*role).id) {
            return Some(SettingValue::new(0_u32));
        }
        let had_default = setting.template_default.is_none() && self.could_set(setting);
        self.given.get(&id).or(setting.default.as_ref().filter(|_| had_default)).cloned()
    }

    /// The hand-written templates had no parameter with a dot, so the project's defaults decide those.
    pub(super) fn could_set(&self, setting: &Setting) -> bool {
        is_generated(self.source.text())
            || setting.parameter.as_deref().is_some_and(|it| !it.contains('.'))
    }

    pub(super) fn wanted_count(&self, role: &Role) -> u32 {
        let count = self.wanted(role.count_key().id).and_then(|it| it.get().copied());
        count.unwrap_or(role.single.into())
    }

    pub(super) fn refuse(&mut self, id: SettingId, reason: Diagnostic) {
        self.given.remove(&id);
        self.refused.insert(id, reason);
    }

    /// The last entry of each name that has a value.
    fn winners<'n>(&mut self, entries: impl Iterator<Item = &'n Entry>) -> Vec<&'n Entry> {
        let mut winners = IndexMap::new();
        for entry in entries {
            if entry.value.is_null() {
                self.leave_out(entry, "it has no value, so Heat passes over it", None);
            } else if let Some(loser) = winners.insert(entry.name(), entry) {
                let reason = format!("`parameters` sets it too, on line {}", entry.key.span.line());
                self.leave_out(loser, &reason, None);
            }
        }
        winners.into_values().collect()
    }

    fn take(&mut self, entry: &Entry) {
        let settings = &self.topology.settings;
        let Some(id) = settings.by_parameter(entry.name()) else { return self.unknown(entry) };
        self.places.insert(id, entry.key.span.clone());
        if settings[id].secret {
            let way_out = format!("give it at deploy time: `--parameter {}=...`", entry.name());
            return self.leave_out(
                entry,
                "it is a secret, and profiles are committed",
                Some(way_out),
            );
        }
        if id.is(Booting::first_node_timeout) && !is_generated(self.source.text()) {
            let reason =
                "the last hand-written templates never applied it, and an install may take longer";
            let way_out = "to enforce it, set `boot.first_node_timeout`".to_owned();
            return self.leave_out(entry, reason, Some(way_out));
        }
        match values::read(entry, &settings[id], &mut self.remarks) {
            Ok(value) => drop(self.given.insert(id, value)),
            Err(reason) => self.refuse(id, reason),
        }
    }

    fn take_one_flavor(&mut self, entry: &Entry) {
        // A flavor is read as an image is.
        let flavor = match values::read(
            entry,
            &self.topology.settings[Cloud::image.id],
            &mut self.remarks,
        ) {
            Ok(flavor) => flavor,
            Err(reason) => return self.leave_out(entry, reason.title(), None),
        };
        for role in &self.topology.roles {
            let count = role.count_key().id;
            if role.count_if_unnamed > 0 && !self.places.contains_key(&count) {
                self.absent_roles.push(role.id);
            }
            let has_servers = self.wanted_count(role) > 0;
            if let Some(id) = self
                .topology
                .settings
                .find(RoleSettings::flavor.of(role.id))
                .filter(|_| has_servers)
            {
                self.given.entry(id).or_insert_with(|| flavor.clone());
                self.places.entry(id).or_insert_with(|| entry.key.span.clone());
            }
        }
    }

    fn unknown(&mut self, entry: &Entry) {
        if let Some((_, reason)) = RETIRED.iter().find(|(name, _)| *name == entry.name()) {
            return self.leave_out(entry, reason, None);
        }
        let known = self.topology.settings.iter().filter_map(|(_, it)| it.parameter.as_deref());
        let way_out = match nearest(entry.name(), known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "to keep it, declare it under `parameters` in heatgen.yaml".to_owned(),
        };
        self.leave_out(entry, "top.yaml has no such parameter", Some(way_out));
    }

    /// A profile would refuse these flags, or turn Tungsten Fabric on and build the vMX.
    fn drop_ignored_vmx(&mut self) {
        let is_on = |flag: Key<bool>| self.wanted(flag.id) == Some(SettingValue::new(true));
        if is_on(Vmx::enabled) && (is_on(Vsrx::enabled) || !is_on(Fabric::tungsten)) {
            let reason = "Heat builds a vMX only with Tungsten Fabric, and without a vSRX";
            self.remarks.push(Remark::left_out(
                self.places.get(&Vmx::enabled.id),
                "vmx_enabled",
                reason,
            ));
            self.given.remove(&Vmx::enabled.id);
        }
    }

    fn leave_out(&mut self, entry: &Entry, reason: &str, way_out: Option<String>) {
        self.remarks
            .push(Remark::left_out(Some(&entry.key.span), entry.name(), reason).help(way_out));
    }
}

fn sections<'n>(root: &'n Node, source: &Source) -> Result<[&'n [Entry]; 3], Diagnostic> {
    let is_template = root.get("heat_template_version").is_some();
    if is_template || SECTIONS.iter().all(|name| root.get(name).is_none()) {
        let what = if is_template { "a template, not an env file" } else { "not an env file" };
        return Err(Diagnostic::error(format!("{} is {what}", source.name())).help(
            "give the file that follows `-e` in `openstack stack create`: it has `parameters`",
        ));
    }
    let [defaults, parameters, registry] = SECTIONS.map(|name| {
        let Some(node) = root.get(name).filter(|node| !node.is_null()) else { return Ok(&[][..]) };
        node.as_map().ok_or_else(|| {
            Diagnostic::error(format!("`{name}` takes keys and values"))
                .at(&node.span, "this is not a map")
                .help("write `name: value` on each line, with a space after the colon")
        })
    });
    Ok([defaults?, parameters?, registry?])
}

fn other_sections(root: &Node) -> Vec<Remark> {
    let others = root.as_map().into_iter().flatten().filter(|it| !SECTIONS.contains(&it.name()));
    let remark = |entry: &Entry| {
        let (reason, way_out) = if Environment::SECTIONS.contains(&entry.name()) {
            ("a profile has no such section", "keep it in a file of its own, for a second `-e`")
        } else {
            ("Heat knows no such section", "if it is a parameter, indent it under `parameters`")
        };
        Remark::left_out(Some(&entry.key.span), entry.name(), reason).help([way_out])
    };
    others.map(remark).collect()
}
