//! The script that is sent with each call, so that a node of any age knows every verb.

use derive_more::Display;
use serde_json::Value as Json;

use crate::wishes::Wishes;
use crate::words::shell_word;

/// The first two are boot modules too, of which only the functions are sent.
const PARTS: [&str; 5] = [
    include_str!("../node/settings.sh"),
    include_str!("../node/upkeep.sh"),
    include_str!("../node/refit.sh"),
    include_str!("../node/provide.sh"),
    include_str!("../node/verbs.sh"),
];

/// What a step does to nodes.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
#[display(rename_all = "snake_case")]
pub enum Verb {
    /// Saves a backup on another manager.
    Snapshot,
    /// Saves one on the caller's machine, for the manager that comes next.
    Backup,
    Drain,
    /// Has a manager give up the API's address and the lead of etcd.
    StepDown,
    /// Has a manager stand ready to take the API's address.
    StepUp,
    /// Takes them out of etcd and Kubernetes.
    Dismiss,
    /// Notes that their settings are about to change.
    Unseal,
    /// Gives a node the wished version and settings.
    Refit,
    /// Notes that they have them.
    Seal,
    /// Gives a manager new certificates, if its own have ended.
    Renew,
    /// Waits until they do their work.
    Await,
    Uncordon,
}

impl Verb {
    /// The others run on a manager that is not among the nodes.
    pub fn runs_on_the_node(self) -> bool {
        matches!(self, Self::StepDown | Self::StepUp | Self::Refit | Self::Renew)
    }
}

/// `more` is a map of what one verb needs beyond the wishes. It is in no argument, and so may be secret.
pub fn script(wishes: &Wishes, more: Json) -> String {
    let mut input = wishes.values.clone();
    input.extend(if let Json::Object(more) = more { more } else { Default::default() });
    let functions = PARTS.map(|it| it.split("# At first boot:").next().unwrap_or(it));
    format!("INPUT={}\n{}", shell_word(&Json::Object(input).to_string()), functions.concat())
}
