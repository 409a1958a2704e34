//! How YAML becomes typed values. Unlike serde, it goes on after a mistake.

mod form;
pub(crate) mod keys;
pub(crate) mod record;
pub(crate) mod scalar;

pub use form::{Domain, Spelt};
pub(crate) use form::{Form, Member, Named, Word, words};
