//! The settings of one topology, in the order of the top template.

use std::collections::BTreeMap;
use std::ops::Index;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{Setting, SettingId};

#[derive(Debug, Default)]
pub struct Settings {
    declared: IndexMap<SettingId, Setting, RandomState>,
    /// Roles that name the same parameter share the first one's setting.
    shared: BTreeMap<SettingId, SettingId>,
    by_parameter: BTreeMap<String, SettingId>,
}

impl Settings {
    pub fn iter(&self) -> impl Iterator<Item = (SettingId, &Setting)> {
        self.declared.iter().map(|(id, setting)| (*id, setting))
    }

    /// The id under which a setting is kept, if the topology has it.
    pub fn find(&self, id: impl Into<SettingId>) -> Option<SettingId> {
        let id = id.into();
        if self.declared.contains_key(&id) { Some(id) } else { self.shared.get(&id).copied() }
    }

    pub fn get(&self, id: impl Into<SettingId>) -> Option<&Setting> {
        self.declared.get(&self.find(id)?)
    }

    pub fn by_parameter(&self, name: &str) -> Option<SettingId> {
        self.by_parameter.get(name).copied()
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = &str> {
        self.by_parameter.keys().map(String::as_str)
    }

    pub(crate) fn declare(&mut self, id: SettingId, setting: Setting) {
        self.by_parameter.extend(setting.parameter.clone().map(|name| (name, id)));
        self.declared.insert(id, setting);
    }

    pub(crate) fn sorted(mut self) -> Self {
        self.declared.sort_keys();
        self
    }

    pub(crate) fn share(&mut self, id: SettingId, with: SettingId) {
        self.shared.insert(id, with);
    }
}

impl Index<SettingId> for Settings {
    type Output = Setting;

    fn index(&self, id: SettingId) -> &Setting {
        self.get(id).expect("an id comes from the settings that it indexes")
    }
}
