//! Decides how a running stack gets to what its profile says, one safe step at a time.
//! Internal to heatgen: no stable interface.
//!
//! A cloud tells what is [`Running`]. A [`Goal`] makes a [`Prediction`] of that, with a [`Fleet`] of
//! [`StackNode`]s. [`next`] picks a [`Step`] from the fleet alone, and [`run`] looks, picks and acts
//! until none is left. A [`Rehearsal`] is the same run, in memory.

mod backup;
mod description;
mod due;
mod expander;
pub mod failures;
mod fleet;
mod fold;
mod goal;
mod hazard;
mod hold;
pub mod inventory;
pub mod kubeconfig;
mod live;
mod next;
mod node;
mod order;
mod outlook;
pub mod overview;
mod rehearsal;
mod report;
pub mod review;
mod route;
mod run;
mod running;
pub mod silence;
mod single_update;
mod verbs;
mod version;
mod wishes;
pub mod words;

pub use backup::Backup;
pub use description::{Rank, RoleFacts};
pub use expander::Expander;
pub use fleet::{Fleet, Restoring};
pub use fold::fold;
pub use goal::{Goal, Prediction, Updater};
pub use hazard::Hazard;
pub use live::{LivePort, LiveResource, LiveResources, LiveServer, NameAndId, Phase, Status};
pub use next::{Step, next};
pub use node::{Ailment, Due, Fit, Membership, Mending, StackNode, State};
pub use order::Order;
pub use outlook::Outlook;
pub use rehearsal::Rehearsal;
pub use report::ClusterReport;
pub use route::Route;
pub use run::{Halt, Infrastructure, Kubectl, run};
pub use running::{Running, expanded};
pub use verbs::{Verb, script};
pub use version::Release;
pub use wishes::{Wishes, marks};
