//! The files that a tree's folder holds now, and what is to become of them.

use std::collections::BTreeMap;

use heatgen_compile::is_generated;

/// By path in the tree.
pub type ExistingFiles = BTreeMap<String, Existing>;

#[derive(Debug)]
pub enum Existing {
    Generated(String),
    /// A file or link that heatgen did not write, with its text if it has any.
    Foreign(String),
}

#[derive(Debug)]
pub struct FileChange<'a> {
    pub path: &'a str,
    pub old: Option<&'a Existing>,
    /// `None` removes the file.
    pub new: Option<&'a str>,
}

impl Existing {
    pub fn of(text: &str) -> Self {
        // Git may have checked the tree out with CRLF.
        let text = text.replace("\r\n", "\n");
        if is_generated(&text) { Self::Generated(text) } else { Self::Foreign(text) }
    }

    pub fn text(&self) -> &str {
        let (Self::Generated(text) | Self::Foreign(text)) = self;
        text
    }
}
