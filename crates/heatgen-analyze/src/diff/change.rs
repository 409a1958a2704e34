//! What happens to one resource.

use heatgen_hot::ResourcePath;

use super::{Cause, rules};
use crate::Resource;

// The reasons to doubt a change.
pub(super) const UNKNOWN_VALUE: &str = "it depends on a value that is not known offline";
pub(super) const UNKNOWN_EXISTENCE: &str = "whether it exists is not known offline";
pub(super) const UNKNOWN_CONTENTS: &str = "what it holds is not known offline";
pub(super) const UNKNOWN_MEMBERS: &str = "which members it has is not known offline";
pub(super) const NO_RULE: &str = "heatgen has no rule that says this change is harmless";

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// Heat notes the change, and only servers made later get it.
    Deferred,
    Create,
    /// It keeps its id.
    Update,
    /// It keeps its id and loses its data, as a server does its root disk.
    Rebuild,
    /// A new one is made, and then the old one deleted.
    Replace,
    Delete,
}

impl Action {
    pub fn word(self) -> &'static str {
        match self {
            Self::Deferred => "deferred",
            Self::Create => "create",
            Self::Update => "update",
            Self::Rebuild => "rebuild",
            Self::Replace => "replace",
            Self::Delete => "delete",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: ResourcePath,
    /// A built-in type by its own name, and a template by the name that it is used under.
    pub type_name: String,
    pub action: Action,
    /// Whether a server, data, an address or a secret is lost. Heat's own records do not count.
    pub destructive: bool,
    /// Why it cannot be known offline whether this happens. A change in doubt is destructive.
    pub doubt: Option<&'static str>,
    pub causes: Vec<Cause>,
    /// Those that change, or may.
    pub properties: Vec<String>,
    /// Side effects that the action does not name.
    pub notes: Vec<String>,
    pub obstacle: Option<Obstacle>,
    /// The outermost template or group that is created or deleted together with it.
    pub part_of: Option<ResourcePath>,
    /// Whether it is a template or a group, whose contents have changes of their own.
    pub is_stack: bool,
    /// Whether a server is shut down on the way.
    pub restarts: bool,
    /// Whether a server boots afresh, and its wait condition does not wait for that.
    pub is_unawaited: bool,
}

/// Why the update fails at a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub reason: String,
    pub certain: bool,
}

impl Change {
    pub(super) fn new(resource: &Resource, action: Action, causes: Vec<Cause>) -> Self {
        let written = || resource.type_name.as_text().unwrap_or_default();
        let type_name = resource.builtin().map_or_else(written, |it| it.name).to_owned();
        let change = Self::at(resource.path.clone(), type_name, action, causes);
        Self { is_stack: resource.nested.is_some(), ..change }
    }

    pub(super) fn at(
        path: ResourcePath,
        type_name: String,
        action: Action,
        causes: Vec<Cause>,
    ) -> Self {
        Self {
            path,
            type_name,
            action,
            destructive: false,
            doubt: None,
            causes,
            properties: Vec::new(),
            notes: Vec::new(),
            obstacle: None,
            part_of: None,
            is_stack: false,
            restarts: false,
            is_unawaited: false,
        }
    }

    pub fn is_of_server(&self) -> bool {
        [rules::SERVER, rules::INSTANCE].contains(&self.type_name.as_str())
    }

    /// A doubt between outcomes that are all harmless is only worth a note.
    pub(super) fn settle_doubt(&mut self) {
        if !self.destructive && !self.is_stack {
            self.notes
                .extend(self.doubt.take().map(|why| format!("harmless either way, but {why}")));
        }
    }

    pub fn is_dangerous(&self) -> bool {
        self.destructive || self.obstacle.is_some()
    }

    /// Keeps the first obstacle, unless a later one is surer.
    pub(super) fn obstruct(&mut self, reason: impl Into<String>, certain: bool) {
        let certain = certain && self.doubt.is_none();
        if self.obstacle.as_ref().is_none_or(|known| certain && !known.certain) {
            self.obstacle = Some(Obstacle { reason: reason.into(), certain });
        }
    }
}
