//! One module for each command: its arguments, and what it does with them.

pub(crate) mod backup;
pub(crate) mod bundle;
pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod deploy;
mod desired;
pub(crate) mod destroy;
pub(crate) mod diff;
pub(crate) mod import;
pub(crate) mod init;
pub(crate) mod inventory;
pub(crate) mod kubeconfig;
pub(crate) mod list;
pub(crate) mod lsp;
mod options;
pub(crate) mod preflight;
pub(crate) mod render;
pub(crate) mod replace;
pub(crate) mod schema;
pub(crate) mod show;
pub(crate) mod status;
mod steps;
