//! Text that is safe to show, and to hand to other programs.

use std::fmt::Display;

/// Names come from templates and from clouds, and may hold anything.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Users' text on one line, without what would steer a terminal or break XML.
pub fn one_line(text: &str) -> String {
    let is_unprintable = |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}');
    Vec::from_iter(text.split_whitespace()).join(" ").replace(is_unprintable, "\u{fffd}")
}

/// `1 file`, `2 files`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// `word` as a shell takes it back.
pub fn shell_word(word: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_./=:,+@%".contains(it);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Text from the cloud, with nothing left in it that ssh, a shell or Ansible would interpret.
pub fn as_word(text: &str) -> String {
    text.replace(|it: char| !it.is_ascii_alphanumeric() && !"_-.".contains(it), "_")
}

pub fn user_name(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.is_empty() && !text.starts_with('-') && as_word(text) == text;
    is_plain.then(|| text.to_owned()).ok_or("a user's name has letters, digits, `_`, `-` and `.`")
}
