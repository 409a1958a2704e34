//! The value of any setting, for code that treats them all alike.

use std::any::Any;
use std::fmt::Debug;
use std::net::Ipv4Addr;
use std::sync::Arc;

use ipnet::Ipv4Net;
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::forms::moved;

/// What a setting can hold.
pub trait Plain: Any + Debug + Send + Sync {
    fn to_json(&self) -> Json;
}

impl<T: Any + Debug + Send + Sync + Serialize> Plain for T {
    fn to_json(&self) -> Json {
        json!(self)
    }
}

#[derive(Clone, Debug)]
pub struct SettingValue(Arc<dyn Plain>);

impl SettingValue {
    pub fn new(value: impl Plain) -> Self {
        Self(Arc::new(value))
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// As a profile spells it. What is left blank is empty text.
    pub fn to_json(&self) -> Json {
        Some(self.0.to_json()).filter(|it| !it.is_null()).unwrap_or_else(|| "".into())
    }

    /// What it becomes when its network moves, if it is an address.
    pub(crate) fn moved(&self, from: Ipv4Net, to: Ipv4Net) -> Option<Self> {
        match self.get::<Option<Ipv4Addr>>() {
            Some(address) => Some(Self::new(Some(moved((*address)?, from, to)))),
            None => Some(Self::new(moved(*self.get()?, from, to))),
        }
    }
}

impl PartialEq for SettingValue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.to_json() == other.to_json()
    }
}
