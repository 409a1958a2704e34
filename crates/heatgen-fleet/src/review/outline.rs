//! A review as people read it: the gravest first, and like things told once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use heatgen_analyze::Bundle;
use heatgen_analyze::diff::{Action, Cause, Change, Diff, QuotaChange, ValueChange};
use heatgen_hot::ResourcePath;
use heatgen_yaml::Source;
use indexmap::IndexMap;

use super::{Presence, Review, StackReview};
use crate::fold::fold;
use crate::words::{counted, printable};

const SERVER: &str = "OS::Nova::Server";

/// What is worth naming in a template or group that comes or goes whole.
const NOUNS: [(&str, &str); 7] = [
    (SERVER, "server"),
    ("OS::Cinder::Volume", "volume"),
    ("OS::Neutron::Net", "network"),
    ("OS::Neutron::Subnet", "subnet"),
    ("OS::Neutron::Router", "router"),
    ("OS::Neutron::Port", "port"),
    ("OS::Neutron::FloatingIP", "floating IP"),
];

/// The stacks that have the same changes.
pub(super) struct Section {
    pub(super) titles: Vec<String>,
    pub(super) entries: Vec<Item>,
}

/// A change with its explanation, or a list such as that of the parameters.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub(super) tone: Tone,
    /// An action, or the name of the list.
    pub(super) label: &'static str,
    pub(super) subject: String,
    pub(super) details: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Tone {
    Failing,
    Destructive,
    Changing,
    Adding,
    Quiet,
}

impl Section {
    pub(super) fn tone(&self) -> Tone {
        self.entries.iter().map(|entry| entry.tone).min().unwrap_or(Tone::Quiet)
    }
}

impl Item {
    fn new(tone: Tone, label: &'static str, subject: impl Into<String>) -> Self {
        Self { tone, label, subject: subject.into(), details: Vec::new() }
    }

    pub(super) fn is_dangerous(&self) -> bool {
        self.tone <= Tone::Destructive
    }

    /// The label, padded so that all that follows lines up, and the text of each line.
    pub(super) fn lines(&self) -> impl Iterator<Item = (String, String)> {
        let details = self.details.iter().map(|detail| ("", detail));
        let lines = [(self.label, &self.subject)].into_iter().chain(details);
        lines.map(|(label, text)| (format!("{label:<11}"), printable(text)))
    }
}

pub(super) fn sections(review: &Review) -> Vec<Section> {
    let mut alike = IndexMap::<_, Vec<String>>::new();
    for stack in review.stacks.iter().filter(|stack| !stack.is_unchanged()) {
        alike.entry(entries(stack)).or_default().push(printable(&stack.title));
    }
    let sections = alike.into_iter().map(|(entries, titles)| Section { titles, entries });
    let mut sections = Vec::from_iter(sections);
    sections.sort_by_key(Section::tone);
    sections
}

fn entries(stack: &StackReview) -> Vec<Item> {
    let Diff { changes, refusals, parameters, outputs, quota } = &stack.diff;
    let uncompared = changes.first().filter(|it| it.path.is_root()).and_then(|it| it.doubt);
    let mut entries = match (uncompared, stack.presence) {
        (Some(why), _) => vec![Item::new(Tone::Destructive, "not sure", why)],
        (None, Presence::Added) => {
            vec![Item::new(Tone::Adding, "added", "no stack runs this yet")]
        }
        (None, _) => resources(changes),
    };
    let refusals = refusals.iter().map(|why| Item::new(Tone::Failing, "refused", why));
    let hazards = stack.outlook.hazards.iter().map(|hazard| match hazard.is_refused() {
        true => Item::new(Tone::Failing, "refused", hazard.to_string()),
        false => Item::new(Tone::Destructive, "beware", hazard.to_string()),
    });
    entries.splice(..0, refusals.chain(hazards));
    entries.extend(list("steps", stack.outlook.rehearsal.lines()));
    if stack.renamed_from.is_some() {
        entries.push(Item::new(
            Tone::Quiet,
            "renamed",
            "the env file is compared with its old self",
        ));
    }
    entries.extend(list("parameters", value_lines(parameters)));
    entries.extend(list("outputs", value_lines(outputs)));
    entries.extend(list("quota", quota_lines(quota)));
    entries
}

fn list(label: &'static str, mut lines: Vec<String>) -> Option<Item> {
    let first = (!lines.is_empty()).then(|| lines.remove(0))?;
    Some(Item { details: lines, ..Item::new(Tone::Quiet, label, first) })
}

fn resources(changes: &[Change]) -> Vec<Item> {
    let mut contents = BTreeMap::<_, Vec<&Change>>::new();
    // Members without a name share one path, and the first stands for all.
    let mut seen = BTreeSet::new();
    for change in
        changes.iter().filter(|it| it.part_of.is_none() || seen.insert((&it.path, it.action)))
    {
        contents.entry(change.part_of.as_ref()).or_default().push(change);
    }
    let mut alike = IndexMap::<_, Vec<&ResourcePath>>::new();
    for change in contents.get(&None).into_iter().flatten() {
        let inside = contents.get(&Some(&change.path)).map_or(&[][..], Vec::as_slice);
        let has_server = inside.iter().chain([change]).any(|it| it.is_of_server());
        let entry = entry(change, inside);
        let rank = (entry.tone, !has_server, Reverse(change.action));
        alike.entry((rank, entry)).or_default().push(&change.path);
    }
    alike.sort_by(|(one, _), _, (other, _), _| one.cmp(other));
    let named = alike.into_iter().map(|((_, entry), paths)| {
        let is_nameless = paths.len() > 1 && paths.iter().all(|it| *it == paths[0]);
        let many = if is_nameless { format!("{} members, ", paths.len()) } else { String::new() };
        let is_counted = paths.len() > 1 && entry.subject.starts_with(char::is_numeric);
        let each = many + if is_counted { "each " } else { "" };
        Item { subject: format!("{}  ({each}{})", fold(&paths).join(", "), entry.subject), ..entry }
    });
    named.collect()
}

/// The entry of a change, with what it is in place of its path.
fn entry(change: &Change, inside: &[&Change]) -> Item {
    let all = || [change].into_iter().chain(inside.iter().copied());
    let tone = match change.action {
        _ if all().any(|it| it.obstacle.is_some()) => Tone::Failing,
        _ if all().any(|it| it.destructive) => Tone::Destructive,
        Action::Create => Tone::Adding,
        Action::Deferred => Tone::Quiet,
        _ => Tone::Changing,
    };
    let count = |(type_name, noun): &(&str, &str)| {
        let count = inside.iter().filter(|it| it.type_name == *type_name).count();
        (count > 0).then(|| counted(count, noun))
    };
    let held = Vec::from_iter(NOUNS.iter().filter_map(count)).join(", ");
    let what = if held.is_empty() { change.type_name.clone() } else { held };

    let mut details = Vec::from_iter(change.causes.iter().map(|cause| told(cause, &change.path)));
    let obstacles = all().filter_map(|it| it.obstacle.as_ref()).map(|obstacle| {
        format!("{}: {}", if obstacle.certain { "fails" } else { "may fail" }, obstacle.reason)
    });
    let notes = all().flat_map(|it| &it.notes).map(|note| format!("note: {note}"));
    for line in obstacles.chain(change.doubt.map(|why| format!("not sure: {why}"))).chain(notes) {
        if !details.contains(&line) {
            details.push(line);
        }
    }
    Item { details, ..Item::new(tone, change.action.word(), what) }
}

/// A place in an env file or a bundle is left out: a name finds it, and like changes still fold.
fn told(cause: &Cause, subject: &ResourcePath) -> String {
    let is_needless = |file: &Source| {
        file.name().rsplit('/').nth(1) == Some("env") || Bundle::is_one(file.text())
    };
    match cause.place.as_ref().is_some_and(|it| is_needless(it.source())) {
        // A role's labels have a key of their own.
        true => cause.told_from(subject).replace(".metadata.labels.", ".labels."),
        false => cause.told_with_place(subject),
    }
}

fn value_lines(changes: &[ValueChange]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut named = IndexMap::<_, Vec<&str>>::new();
    for ValueChange { key: name, old, new, known, .. } in changes {
        match (old, new) {
            (Some(old), Some(new)) if *known && old != new => {
                lines.push(format!("{name}: was {old}, now {new}"));
            }
            (Some(_), Some(_)) => named.entry("changed").or_default().push(name),
            (None, _) => named.entry("added").or_default().push(name),
            (_, None) => named.entry("removed").or_default().push(name),
        }
    }
    for (how, names) in named {
        lines.extend(wrapped(&format!("{how}: "), names));
    }
    lines
}

fn quota_lines(changes: &[QuotaChange]) -> Vec<String> {
    let words = |QuotaChange { name, old, new, peak }: &QuotaChange| {
        let amount = if old == new { old.to_string() } else { format!("{old} -> {new}") };
        let meanwhile =
            if peak > old.max(new) { format!(" (up to {peak})") } else { String::new() };
        format!("{name} {amount}{meanwhile}")
    };
    wrapped("", changes.iter().map(words))
}

/// A list with commas, over as many lines as it needs.
fn wrapped(opening: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    const WIDTH: usize = 85;
    let mut lines = Vec::<String>::new();
    for item in items {
        let item = item.as_ref();
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + 2 <= WIDTH => line.extend([", ", item]),
            Some(line) => {
                line.push(',');
                lines.push(format!("{}{item}", " ".repeat(opening.len())));
            }
            None => lines.push(format!("{opening}{item}")),
        }
    }
    lines
}
