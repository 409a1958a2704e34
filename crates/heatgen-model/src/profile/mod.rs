//! Profiles as they are written: names, files and `--set`, each a layer of edits.

mod extends;
mod keys;
mod layer;
mod name;
mod overrides;
mod profiles;
mod tokens;

pub(crate) use keys::{TopKey, setting_members};
pub(crate) use layer::{Edit, Layer};
pub use name::ProfileName;
pub use overrides::Override;
pub(crate) use profiles::Layers;
pub use profiles::{Demands, ProfileSource, Profiles, ProjectFiles, Request};
