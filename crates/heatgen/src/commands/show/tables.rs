//! The overview as tables for people, which the text and Markdown forms share.

use heatgen_analyze::{Quota, Usage};
use heatgen_fleet::words::one_line;
use heatgen_model::{Endpoint, Pool, ProfileSource};
use serde_json::Value as Json;

use super::access::AccessRow;
use super::overview::{Attribution, NetworkRow, Overview, RoleRow};
use crate::table::Content::{Code, Number, Words};
use crate::table::{Column, Table};

/// A value that is longer, such as a script or a key, is cut.
const LONGEST_VALUE: usize = 44;

pub(super) struct Section {
    pub(super) title: &'static str,
    pub(super) table: Table,
    /// A sentence on what the table leaves out.
    pub(super) footnote: Option<String>,
}

/// What holds for the cluster as a whole, as pairs of a name and a text.
pub(super) fn facts(overview: &Overview<'_>) -> Vec<(&'static str, String)> {
    let source = match overview.source {
        ProfileSource::Project => "a file in profiles/",
        ProfileSource::BuiltIn => "built in",
        ProfileSource::Name => "the name alone",
    };
    let required = Some(overview.required_parameters.join(", ")).filter(|it| !it.is_empty());
    let facts = [
        ("Source", Some(source.to_owned())),
        ("Installer", overview.installer.clone()),
        ("Image", shared_image(overview).map(one_line)),
        ("Public network", Some(one_line(overview.public_network))),
        ("Platform", overview.baremetal.then(|| "bare metal".to_owned())),
        ("External router", overview.router_name().map(str::to_owned)),
        (
            "API",
            overview
                .api
                .map(|it| if it == Endpoint::Vip { "a virtual IP" } else { "Octavia" }.into()),
        ),
        ("Key pair", overview.key_pair.map(one_line)),
        ("Stack timeout", Some(format!("{} minutes", overview.timeout_minutes))),
        ("Give at deploy time", required),
    ];
    facts.into_iter().filter_map(|(name, text)| Some((name, text?))).collect()
}

pub(super) fn sections(overview: &Overview<'_>) -> [Section; 5] {
    [roles(overview), networks(overview), access(overview), quota(overview.quota), values(overview)]
}

/// The image, if all servers have the same.
fn shared_image<'a>(overview: &Overview<'a>) -> Option<&'a str> {
    let mut images = overview.roles_with_servers().map(|role| role.image);
    let first = images.next()?;
    images.all(|image| image == first).then_some(first)
}

fn roles(overview: &Overview<'_>) -> Section {
    let roles: Vec<_> = overview.roles_with_servers().collect();
    let images_differ = shared_image(overview).is_none();
    let labels = |role: &&RoleRow<'_>| {
        Vec::from_iter(role.labels.iter().map(|(name, value)| format!("{name}={value}")))
    };
    let columns = [
        Column::of("Role", Code, &roles, |role| [role.name]),
        Column::of("Count", Number, &roles, |role| [role.count]),
        Column::of("Type", Words, &roles, |role| [role.node_type]),
        Column::of("Flavor", Code, &roles, |role| role.flavor),
        Column::of("Image", Code, &roles, |role| images_differ.then_some(role.image)),
        Column::of("Zones", Code, &roles, |role| role.zones),
        Column::of("Volumes", Words, &roles, |role| role.disks()),
        Column::of("Labels", Code, &roles, labels),
        Column::of("Taints", Code, &roles, |role| role.taints),
    ];
    let empty = overview.roles.iter().filter(|role| role.count == 0).map(|role| role.name);
    Section::new("Roles", columns, listed("No servers", empty))
}

fn networks(overview: &Overview<'_>) -> Section {
    let networks: Vec<_> = overview.networks_in_use().collect();
    let features = |network: &&NetworkRow<'_>| {
        let router = overview.router_name().zip(network.external_router_ip);
        let features = [
            network.existing.map(|name| format!("exists as {name}")),
            network.port_security.then(|| "port security".to_owned()),
            network.routed.then(|| "routed".to_owned()),
            network.dhcp.then(|| "DHCP".to_owned()),
            network.mtu.map(|mtu| format!("MTU {mtu}")),
            router.map(|(router, address)| format!("{router} at {address}")),
        ];
        features.into_iter().flatten().reduce(|all, next| format!("{all}, {next}"))
    };
    let columns = [
        Column::of("Network", Code, &networks, |network| [network.name]),
        Column::of("CIDR", Code, &networks, |network| {
            [&network.cidr, &network.ipv6_cidr].map(Clone::clone).into_iter().flatten()
        }),
        Column::of("Gateway", Code, &networks, |network| network.gateway),
        Column::of("Pool", Code, &networks, |network| network.pool.map(short)),
        Column::of("Inner pool", Code, &networks, |network| network.inner_pool.map(short)),
        Column::of("Servers", Number, &networks, |network| [network.servers]),
        Column::of("Features", Words, &networks, features),
    ];
    let unbuilt = overview.networks.iter().filter(|it| !it.is_in_use()).map(|it| it.name);
    Section::new("Networks", columns, listed("Not built", unbuilt))
}

fn access(overview: &Overview<'_>) -> Section {
    let (open, rules): (Vec<_>, Vec<_>) =
        overview.access.iter().partition(|it| it.open_network.is_some());
    // What admits everything is the same for many, and is said once.
    let mut all = indexmap::IndexMap::<_, (&AccessRow, Vec<&str>)>::new();
    for (index, row) in rules.into_iter().enumerate() {
        let key = if row.is_perimeter { Ok(&row.from) } else { Err(index) };
        all.entry(key).or_insert((row, Vec::new())).1.push(&row.to);
    }
    let rules = Vec::from_iter(all.into_values());
    let from = |row: &AccessRow| match &row.ranges[..] {
        ranges if ranges.is_empty() || ranges.contains(&row.from) => row.from.clone(),
        ranges => format!("{} ({})", row.from, ranges.join(", ")),
    };
    let columns = [
        Column::of("Reaches", Words, &rules, |(_, to)| [to.join(", ")]),
        Column::of("Traffic", Words, &rules, |(row, _)| [row.traffic()]),
        Column::of("From", Words, &rules, |(row, _)| [from(row)]),
    ];
    let open =
        indexmap::IndexSet::<_>::from_iter(open.iter().filter_map(|it| it.open_network.as_deref()));
    Section::new("Access", columns, listed("Every port is open on", open.into_iter()))
}

/// `10.0.0.2-70`, where the ends differ only in their last number.
fn short(pool: Pool) -> String {
    let ([start @ .., _], [end @ .., last]) = (pool.start.octets(), pool.end.octets());
    if start == end { format!("{}-{last}", pool.start) } else { pool.to_string() }
}

fn quota(quota: &Usage) -> Section {
    let mut needs = vec![
        ("Servers", quota[Quota::Servers]),
        ("Server groups", quota[Quota::ServerGroups]),
        ("Ports", quota[Quota::Ports]),
        ("Floating IPs", quota[Quota::FloatingIps]),
        ("Networks", quota[Quota::Networks]),
        ("Subnets", quota[Quota::Subnets]),
        ("Routers", quota[Quota::Routers]),
        ("Security groups", quota[Quota::SecurityGroups]),
        ("Volumes", quota[Quota::Volumes]),
        ("Volume GB", quota[Quota::VolumeGigabytes]),
        ("Heat resources", quota[Quota::HeatResources]),
    ];
    needs.retain(|(_, needed)| *needed > 0);
    let columns = [
        Column::of("Quota", Words, &needs, |(name, _)| [*name]),
        Column::of("Needed", Number, &needs, |(_, needed)| [*needed]),
    ];
    Section::new("Quota", columns, None)
}

fn values(overview: &Overview<'_>) -> Section {
    let mut values = Vec::from_iter(&overview.values);
    values.retain(|it| !it.is_idle && it.origin != Attribution::Standard);
    let columns = [
        Column::of("Key", Code, &values, |it| [it.key.clone()]),
        Column::of("Value", Code, &values, |it| [brief(&it.value)]),
        Column::of("From", Words, &values, |it| [it.origin.to_string()]),
    ];
    Section::new("Values", columns, None)
}

fn brief(value: &Json) -> String {
    let text = match value {
        Json::Null => "(removed)".to_owned(),
        Json::String(text) if !text.trim().is_empty() => one_line(text),
        _ => value.to_string(),
    };
    if text.chars().count() <= LONGEST_VALUE {
        return text;
    }
    text.chars().take(LONGEST_VALUE - 1).chain(['…']).collect()
}

fn listed<'a>(lead: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names: Vec<_> = names.collect();
    (!names.is_empty()).then(|| format!("{lead}: {}.", names.join(", ")))
}

impl Section {
    /// A column with nothing in it is left out.
    fn new(
        title: &'static str,
        columns: impl IntoIterator<Item = Column>,
        footnote: Option<String>,
    ) -> Self {
        let columns = columns.into_iter().filter(|it| !it.is_blank()).collect();
        Self { title, table: Table { columns }, footnote }
    }
}
