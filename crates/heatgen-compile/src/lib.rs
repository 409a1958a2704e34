//! Turns a cluster model into Heat templates and a boot script. Internal to heatgen: no stable
//! interface.
//!
//! A topology compiles to the [`Templates`], and each cluster of it to one environment file.

mod boot;
mod copies;
mod environment;
mod fragments;
mod header;
mod parameters;
mod registry;
mod templates;
mod timeout;
mod top;
mod wires;

pub use boot::BOOT_STEP_RULE;
pub use copies::ProjectFragments;
pub use environment::{environment, environment_path, required_inputs, trial_environment};
pub use header::{
    MARK as GENERATED_MARK, described, has_lost_its_profile, is_generated, recorded_request,
};
pub use parameters::type_of;
pub use registry::Mapping;
pub use templates::{File, GIT_ATTRIBUTES, TOP, Templates};
pub use timeout::timeout_minutes;
