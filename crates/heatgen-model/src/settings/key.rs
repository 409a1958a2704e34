//! How code names a setting.

use std::marker::PhantomData;

use derive_more::From;

use crate::vocabulary::{NetworkId, RoleId};

/// A declaration, by its place among all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyId(pub(super) [u8; 3]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, From)]
pub enum Owner {
    Cluster,
    /// A project's own parameter, by position.
    Project(usize),
    Role(RoleId),
    Network(NetworkId),
}

/// One setting of a topology. They sort as the top template lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SettingId {
    pub owner: Owner,
    pub key: KeyId,
}

/// Names a setting whose value is a `T`. With an `O`, it still has to be told whose.
#[derive(Debug)]
pub struct Key<T, O = ()> {
    pub id: SettingId,
    marker: PhantomData<fn(O) -> T>,
}

impl KeyId {
    pub fn of(self, owner: impl Into<Owner>) -> SettingId {
        SettingId { owner: owner.into(), key: self }
    }
}

impl SettingId {
    /// Whether this is `key`, of any owner.
    pub fn is<T, O>(self, key: Key<T, O>) -> bool {
        self.key == key.id.key
    }

    pub(crate) fn is_in_group_of<T>(self, key: Key<T>) -> bool {
        self.key.0[..2] == key.id.key.0[..2]
    }
}

impl<T, O> Key<T, O> {
    pub(super) const fn new(key: KeyId) -> Self {
        Self { id: SettingId { owner: Owner::Cluster, key }, marker: PhantomData }
    }
}

impl<T, O: Into<Owner>> Key<T, O> {
    pub fn of(self, owner: O) -> Key<T> {
        Key { id: self.id.key.of(owner), marker: PhantomData }
    }
}

impl<T, O> Copy for Key<T, O> {}

impl<T, O> Clone for Key<T, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> From<Key<T>> for SettingId {
    fn from(key: Key<T>) -> Self {
        key.id
    }
}
