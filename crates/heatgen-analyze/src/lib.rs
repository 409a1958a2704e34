//! Checks, compares and bundles Heat templates offline.
//! Internal to heatgen: no stable interface.
//!
//! A [`Library`] reads files once, and expands a [`Deployment`] into a tree of [`Stack`]s.

mod bundle;
pub mod check;
pub mod diff;
mod expand;
mod holdings;
mod limits;
mod load;
mod schema;
mod stack;
mod usage;

pub use bundle::Bundle;
pub use expand::Expansion;
pub use limits::Limits;
pub use load::{Deployment, Files, Library, MASK, Submission, beside};
pub use schema::{Attribute, Property, PropertyType, ResourceType, custom_constraints};
pub use stack::{Resource, Stack};
pub use usage::{Quota, Usage};

use load::TemplateFile;
use stack::{Dependency, Implementation};
