//! The defaults that a topology gives to the settings of a role or a network.

use std::collections::BTreeMap;

use heatgen_yaml::Span;

use crate::problems::At;
use crate::reading::record::Slot;
use crate::settings::{Key, KeyId, Plain, Setting, SettingValue};

#[derive(Clone, Debug, Default)]
pub(crate) struct Defaults {
    pub(super) values: BTreeMap<KeyId, At<SettingValue>>,
    /// Whether a value was written but is wrong, so that its absence is no second mistake.
    pub(super) flawed: bool,
}

impl Defaults {
    /// The keys of `settings`, for a record that has its defaults at a place yet to be named.
    pub(super) fn slots<R: 'static>(
        settings: &'static [(KeyId, Setting)],
        subject: &'static str,
    ) -> impl Fn(fn(&mut R) -> &mut Self) -> Vec<Slot<R>> {
        move |place| {
            let slot = |(id, setting): &'static (KeyId, Setting)| {
                Some(Slot(
                    setting.to_member(subject)?,
                    Box::new(move |record, node, problems| match setting.read(node, problems) {
                        Some(value) => {
                            drop(place(record).values.insert(*id, At::new(value, &node.span)))
                        }
                        None => place(record).flawed = true,
                    }),
                ))
            };
            settings.iter().filter_map(slot).collect()
        }
    }

    pub(super) fn get<T: 'static, O>(&self, key: Key<T, O>) -> Option<&T> {
        self.values.get(&key.id.key)?.value.get()
    }

    pub(super) fn place<T, O>(&self, key: Key<T, O>) -> Option<&Span> {
        self.values.get(&key.id.key).map(|it| &it.span)
    }

    pub(super) fn fill<T: Plain, O>(&mut self, key: Key<T, O>, value: T, span: &Span) {
        self.values.entry(key.id.key).or_insert_with(|| At::new(SettingValue::new(value), span));
    }

    pub(super) fn overlay(&mut self, over: Self) {
        self.values.extend(over.values);
    }
}
