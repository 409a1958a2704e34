//! Talks to the APIs of an OpenStack cloud. Internal to heatgen: no stable interface.
//!
//! A [`Session`] is a login. Each other module adds the calls of one subject to it.

mod error;
mod key_pairs;
mod leftovers;
mod login;
mod offer;
pub mod preflight;
mod resources;
mod retry;
mod rollout;
mod running;
mod session;
mod stacks;

pub use error::{CloudError, Service};
pub use leftovers::Leftovers;
pub use login::web::RequestLog;
pub use offer::{Flavor, Image, NamedNetwork};
pub use rollout::{Errand, Rollout, Watch};
pub use session::Session;
pub use stacks::{LiveStack, StackName};
