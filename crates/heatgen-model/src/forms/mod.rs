//! The forms that a key's value can have.

mod address;
mod lists;
mod metadata;
mod patterns;
mod pem_text;
mod plain;

pub(crate) use address::*;
pub use address::{Pool, Ports};
pub use lists::Manifest;
pub(crate) use lists::*;
pub use metadata::Metadata;
pub(crate) use metadata::{LabelEdits, MetadataEdits, labels, metadata};
pub(crate) use patterns::*;
pub(crate) use plain::*;
