//! The name of a profile.

use derive_more::Display;

/// Safe as the stem of a file's name, and in a shell command.
#[derive(Clone, Debug, Display, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProfileName(String);

impl ProfileName {
    const LONGEST: usize = 200;
    pub const RULE: &str = "a profile's name starts with a letter or digit, and has up to 200 letters, digits and `-_.`";

    pub fn new(name: &str) -> Option<Self> {
        let is_valid = name.len() <= Self::LONGEST
            && name.starts_with(|it: char| it.is_ascii_alphanumeric())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
        is_valid.then(|| Self(name.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
