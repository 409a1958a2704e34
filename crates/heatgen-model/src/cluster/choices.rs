//! A profile's layers laid over each other: which value each setting ends with, and from where.

use std::collections::BTreeMap;

use heatgen_yaml::{Diagnostic, Span};
use indexmap::IndexMap;

use crate::profile::{Edit, Layer, Layers};
use crate::provenance::{Provenance, is_standard};
use crate::settings::{Key, KeyId, Owner, Plain, SettingId, SettingValue};
use crate::topology::{Role, Topology};
use crate::vocabulary::RoleId;

#[derive(Debug)]
pub struct Choices<'t> {
    pub topology: &'t Topology,
    /// What the profile chose, instead of leaving the default.
    pub(super) chosen: BTreeMap<SettingId, Edit>,
    /// What last set or removed each of a role's labels, and each other entry of its metadata.
    pub(super) entries: BTreeMap<RoleId, [IndexMap<String, Provenance>; 2]>,
    /// The profile as a whole, for errors that no one line causes.
    span: Span,
    pub(crate) flawed: Vec<SettingId>,
    /// Counts that the name seems to state, but does not set.
    pub(crate) hinted: Vec<Edit>,
    /// For each setting, the last written choice that a later layer replaced.
    pub(crate) overruled: BTreeMap<SettingId, Edit>,
}

impl<'t> Choices<'t> {
    pub(super) fn of(profile: &Layers, defaults: &[Layer], topology: &'t Topology) -> Self {
        let (mut chosen, mut overruled) = (BTreeMap::<_, Edit>::new(), BTreeMap::new());
        let layers = || defaults.iter().chain(&profile.layers);
        for edit in layers().flat_map(|layer| layer.edits_beside(defaults)) {
            let earlier = chosen.insert(edit.id, edit.clone());
            overruled
                .extend(earlier.filter(|it| it.provenance.span().is_some()).map(|it| (it.id, it)));
        }
        let flawed = layers().flat_map(|layer| &layer.flawed).copied().collect();
        let (span, hinted) = (profile.span.clone(), profile.hinted.clone());
        Self { topology, chosen, entries: BTreeMap::new(), span, flawed, hinted, overruled }
    }

    /// `None` if the setting is left at its default.
    pub fn provenance(&self, id: impl Into<SettingId>) -> Option<&Provenance> {
        self.chosen.get(&self.topology.settings.find(id)?).map(|it| &it.provenance)
    }

    /// The chosen value or else the default. `None` if the topology lacks the setting, or if it
    /// is left for deploy time.
    pub fn value(&self, id: impl Into<SettingId>) -> Option<&SettingValue> {
        let id = self.topology.settings.find(id)?;
        let chosen = self.chosen.get(&id).map(|it| &it.value);
        chosen.or_else(|| self.topology.settings[id].default.as_ref())
    }

    pub fn get<T: Plain>(&self, key: Key<T>) -> Option<&T> {
        self.value(key)?.get()
    }

    /// Whether the value is another than the default.
    pub fn changes(&self, id: impl Into<SettingId>) -> bool {
        let id = id.into();
        self.value(id) != self.topology.settings.get(id).and_then(|it| it.default.as_ref())
    }

    pub(crate) fn of_owner<'a>(
        &'a self,
        owner: Owner,
    ) -> impl Fn(KeyId) -> Option<&'a SettingValue> {
        move |key| self.value(key.of(owner))
    }

    pub(crate) fn is_on(&self, key: Key<bool>) -> bool {
        self.get(key) == Some(&true)
    }

    pub(super) fn count(&self, role: &Role) -> u32 {
        self.get(role.count_key()).copied().unwrap_or(1)
    }

    pub(crate) fn written_at(&self, id: impl Into<SettingId>) -> Option<&Span> {
        self.provenance(id)?.span()
    }

    /// Where to point for a setting: at the line that sets it, or else at its default.
    pub(crate) fn place(&self, id: SettingId) -> Option<&Span> {
        self.written_at(id).or_else(|| self.topology.settings.get(id)?.declared_at.as_ref())
    }

    /// An error at each setting's place, with these labels. The first that the user wrote leads.
    pub fn blame(&self, title: impl Into<String>, causes: &[(SettingId, &str)]) -> Diagnostic {
        let users = |id| self.place(id).filter(|span| !is_standard(span));
        let mut places =
            Vec::from_iter(causes.iter().filter_map(|&(id, it)| Some((users(id)?, it))));
        places.dedup_by_key(|(span, _)| *span);
        let mut places = places.into_iter();
        let (span, label) = places.next().unwrap_or((&self.span, ""));
        let error = Diagnostic::error(title).at(span, label);
        places.fold(error, |error, (span, label)| error.also(span, label))
    }

    /// The same, as a warning.
    pub fn caution(&self, title: impl Into<String>, causes: &[(SettingId, &str)]) -> Diagnostic {
        self.blame(title, causes).into_warning()
    }

    pub(super) fn set(&mut self, id: SettingId, value: SettingValue, provenance: Provenance) {
        self.chosen.insert(id, Edit { id, value, provenance });
    }

    /// Puts what a chosen value stands for in its place.
    pub(super) fn expand<T: Plain>(&mut self, key: Key<T>, value: T) {
        self.chosen.entry(key.id).and_modify(|it| it.value = SettingValue::new(value));
    }
}
