//! The diagram as a Mermaid flowchart: roles on the left, networks between, routers on the right.
//!
//! Users' names are only ever labels. Nodes go by position, since `end` or `class` is a keyword.

use indexmap::IndexMap;

use super::diagram::{Device, Diagram, Link, LinkKind};

pub(super) fn write(diagram: &Diagram) -> String {
    let mut lines = vec![format!("accTitle: Networks of {}", diagram.title)];
    let mut edges: Vec<(String, usize)> = Vec::new();
    for (index, lane) in diagram.lanes.iter().enumerate() {
        let (label, colour) = (label(&lane.name, "", [&lane.detail]), lane.colour);
        lines.push(format!("net{index}([{label}])"));
        lines.push(format!("style net{index} fill:{colour}33,stroke:{colour},stroke-width:2px"));
    }
    let (routers, roles): (Vec<_>, Vec<_>) =
        diagram.devices.iter().partition(|it| it.count.is_none());
    let mut nodes = IndexMap::new();
    for (index, group) in with_the_same_links(roles.clone()).iter().enumerate() {
        lines.push(format!("subgraph group{index} [\" \"]"));
        lines.push("  direction LR".to_owned());
        for (position, role) in group.iter().enumerate() {
            let count = format!(" × {}", role.count.unwrap_or(1));
            let label = label(&role.name, &count, &role.details);
            lines.push(format!("  role{index}_{position}({label})"));
            nodes.insert(&*role.name, format!("role{index}_{position}"));
        }
        lines.push("end".to_owned());
        lines.push(format!("style group{index} fill:#8881,stroke:#8886"));
        let edge =
            |link: &Link| (format!("group{index} {} net{}", line(link), link.lane), link.lane);
        edges.extend(group[0].links.iter().map(edge));
    }
    for (index, router) in routers.iter().enumerate() {
        lines.push(format!("router{index}{{{{{}}}}}", label(&router.name, "", [])));
        let edge =
            |link: &Link| (format!("net{} {} router{index}", link.lane, line(link)), link.lane);
        edges.extend(router.links.iter().map(edge));
    }
    lines.extend(edges.iter().map(|(edge, _)| edge.clone()));
    lines.extend(arrows(&roles, nodes));
    for (index, lane) in diagram.lanes.iter().enumerate() {
        let on_it = edges.iter().enumerate().filter(|(_, (_, lane))| *lane == index);
        let positions = Vec::from_iter(on_it.map(|(position, _)| position.to_string())).join(",");
        if !positions.is_empty() {
            lines.push(format!("linkStyle {positions} stroke:{},stroke-width:2px", lane.colour));
        }
    }
    format!("flowchart LR\n  {}\n", lines.join("\n  "))
}

/// One for each rule, from its sender. `nodes` has those of the roles, by name.
fn arrows<'a>(roles: &[&'a Device], mut nodes: IndexMap<&'a str, String>) -> Vec<String> {
    let mut lines = Vec::new();
    for role in roles {
        for (traffic, from) in &role.admitted {
            let node = format!("sender{}", nodes.len());
            let sender = nodes.entry(from).or_insert_with(|| {
                lines.push(format!("{node}>{}]", label(from, "", [])));
                node
            });
            let sender = sender.clone();
            lines.push(format!("{sender} ==>|\"{traffic}\"| {}", nodes[&*role.name]));
        }
    }
    lines
}

/// One line for each group and network keeps a large cluster legible.
fn with_the_same_links(roles: Vec<&Device>) -> Vec<Vec<&Device>> {
    let mut groups: Vec<Vec<&Device>> = Vec::new();
    for role in roles {
        match groups.iter_mut().find(|group| group[0].links == role.links) {
            Some(group) => group.push(role),
            None => groups.push(vec![role]),
        }
    }
    groups
}

fn line(link: &Link) -> String {
    match link.kind {
        LinkKind::Nic(_) | LinkKind::Port(None) => "---".to_owned(),
        LinkKind::Port(Some(address)) => format!("---|\"{address}\"|"),
        LinkKind::AddressOnly => "-.-".to_owned(),
    }
}

fn label<'a>(name: &str, suffix: &str, details: impl IntoIterator<Item = &'a String>) -> String {
    let details: String = details.into_iter().map(|it| format!("<br>{}", escaped(it))).collect();
    format!("\"<b>{}</b>{suffix}{details}\"", escaped(name))
}

/// A label is read as Mermaid, then as Markdown, then as HTML. An entity code passes all three.
fn escaped(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let is_letter = |index: usize| characters.get(index).is_some_and(|it| it.is_alphanumeric());
    let escape = |(index, &character): (usize, &char)| match character {
        '_' if is_letter(index.wrapping_sub(1)) && is_letter(index + 1) => "_".to_owned(),
        '-' | '.' | '/' | ',' => character.to_string(),
        _ if character.is_ascii_punctuation() => format!("#{};", u32::from(character)),
        _ => character.to_string(),
    };
    characters.iter().enumerate().map(escape).collect()
}
