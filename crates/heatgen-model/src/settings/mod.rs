//! Everything that a profile can choose, each declared once.
//!
//! A declaration is a typed field, such as [`Cloud::image`], and a [`Key`] of the same name. From it
//! come the reader, the schema, the line in the manual and the parameter of the top template.

mod cluster;
mod declare;
mod key;
mod network;
mod role;
mod table;
mod value;

pub use cluster::*;
pub use declare::{Reach, Setting};
pub(crate) use declare::{Requirement, parameter_only};
pub use key::{Key, KeyId, Owner, SettingId};
pub use network::NetworkSettings;
pub use role::RoleSettings;
pub use table::Settings;
pub use value::{Plain, SettingValue};

pub(crate) use self::cluster::DECLARED as OF_CLUSTER;
pub(crate) use self::network::DECLARED as OF_NETWORK;
pub(crate) use self::role::DECLARED as OF_ROLE;
