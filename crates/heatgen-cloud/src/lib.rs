//! Talks to the APIs of an OpenStack cloud. Internal to heatgen: no stable interface.
//!
//! A [`Session`] is a login. Each other module adds the calls of one subject to it.

mod error;
mod hosts;
mod login;
mod offer;
pub mod preflight;
mod resources;
mod retry;
mod session;
mod stacks;

pub use error::{CloudError, Service};
pub use hosts::Host;
pub use offer::{Flavor, Image, NamedNetwork};
pub use resources::{LiveResource, LiveResources};
pub use session::Session;
pub use stacks::{LiveStack, Order, Phase, StackName, Status};
