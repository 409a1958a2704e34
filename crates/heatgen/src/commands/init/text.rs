//! Puts values in a starter's text, and leaves its comments alone.

use heatgen_yaml::Writer;
use serde_json::Value as Json;

/// An entry of the starters, and what is to stand in its place.
pub(super) struct Edit {
    stand_in: String,
    entries: Vec<(&'static str, Json)>,
}

impl Edit {
    pub(super) fn new(key: &'static str, stand_in: &str, value: impl Into<Json>) -> Self {
        Self { stand_in: format!("{key}: {stand_in}"), entries: vec![(key, value.into())] }
    }

    pub(super) fn and(mut self, key: &'static str, value: impl Into<Json>) -> Self {
        self.entries.push((key, value.into()));
        self
    }
}

/// A line at a time, since a cloud may call its small flavor what the starter calls the large one.
pub(super) fn apply(edits: &[Edit], starter: &str) -> String {
    let line = |line: &str| {
        let edited = edits.iter().find_map(|edit| {
            let (start, end) = line.split_once(&edit.stand_in)?;
            let is_in_braces = end.contains('}');
            let entries = edit.entries.iter().map(|(key, it)| entry(key, it, is_in_braces));
            let joint = if is_in_braces { ", ".to_owned() } else { format!("\n{start}") };
            Some(format!("{start}{}{end}", Vec::from_iter(entries).join(&joint)))
        });
        edited.unwrap_or_else(|| line.to_owned())
    };
    starter.split_inclusive('\n').map(line).collect()
}

fn entry(key: &str, value: &Json, is_in_braces: bool) -> String {
    let is_awkward = |it: char| it.is_control() || is_in_braces && ",{}[]".contains(it);
    if value.as_str().is_none_or(|it| it.is_empty() || it.contains(is_awkward)) {
        return format!("{key}: {value}");
    }
    let mut writer = Writer::default();
    writer.top(key, &value.clone().into());
    writer.finish().trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_goes_in_once_and_stays_text() {
        let edits = [("m1.small", "m1.large"), ("m1.large", "4, no")]
            .map(|(stand_in, found)| Edit::new("flavor", stand_in, found).and("size", 9));
        assert_eq!(
            apply(&edits, "a:\n  flavor: m1.small\nb: {flavor: m1.large}\n"),
            "a:\n  flavor: m1.large\n  size: 9\nb: {flavor: \"4, no\", size: 9}\n"
        );
    }
}
