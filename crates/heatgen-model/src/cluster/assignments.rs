//! All that a profile and its project set, as one flat list.

use serde_json::{Value as Json, json};

use super::Candidate;
use crate::provenance::{Provenance, is_standard};
use crate::settings::{Owner, RoleSettings, Setting, SettingId};

#[derive(Debug)]
pub struct Assignment<'a> {
    /// As `--set` spells it.
    pub path: String,
    pub parameter: Option<&'a str>,
    /// Null for a label or a metadata entry that was removed.
    pub value: Json,
    pub provenance: Provenance,
    /// Whether it is only the default that `heatgen.yaml` declares with the setting.
    pub is_default: bool,
    /// Whether it is of a role without servers, or of a network that is not built.
    pub is_idle: bool,
}

impl Candidate<'_> {
    pub fn assignments(&self) -> Vec<Assignment<'_>> {
        let mut all = Vec::new();
        for (id, setting) in self.topology.settings.iter() {
            let (parameter, is_idle) = (setting.parameter.as_deref(), self.is_idle(id));
            let mut add = |path, value, provenance, is_default| {
                all.push(Assignment { path, parameter, value, provenance, is_default, is_idle });
            };
            if let (Owner::Role(role), true) = (id.owner, id.is(RoleSettings::metadata)) {
                let (name, metadata) = (&self.topology[role].name, &self[role].metadata);
                let sections =
                    [("labels", json!(metadata.labels)), ("metadata", json!(metadata.other))];
                let entries = &self.entries[&role];
                for ((section, values), entries) in sections.iter().zip(entries) {
                    for (key, provenance) in entries {
                        let path = format!("roles.{name}.{section}.{key}");
                        add(path, values[key].clone(), provenance.clone(), false);
                    }
                }
            } else if let Some(value) = self.value(id) {
                let chosen = self.provenance(id).cloned();
                let is_default = chosen.is_none();
                if let Some(provenance) = chosen.or_else(|| self.own_default(id, setting)) {
                    add(setting.path(), value.to_json(), provenance, is_default);
                }
            }
        }
        all.extend(self.registry.iter().map(|(kind, file)| Assignment {
            path: format!("registry.{kind}"),
            parameter: None,
            value: format!("fragments/{}", file.value).into(),
            provenance: Provenance::Written(file.span.clone()),
            is_default: false,
            is_idle: false,
        }));
        all
    }

    /// `None` for a default that is heatgen's own. A role stands in as the place of such a one.
    fn own_default(&self, id: SettingId, setting: &Setting) -> Option<Provenance> {
        let place = setting.declared_at.as_ref().filter(|place| !is_standard(place))?;
        let is_the_roles =
            matches!(id.owner, Owner::Role(it) if self.topology[it].declared_at == *place);
        (!is_the_roles).then(|| Provenance::Written(place.clone()))
    }

    fn is_idle(&self, id: SettingId) -> bool {
        let is_used_by = |role| self.topology.settings.find(id.key.of(role)) == Some(id);
        match id.owner {
            Owner::Role(_) => self.count_where(|role| is_used_by(role.id)) == 0,
            Owner::Network(network) => !self[network].is_in_use(),
            Owner::Cluster | Owner::Project(_) => false,
        }
    }
}
