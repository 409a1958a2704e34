//! The overview as networks and what is attached to them, which the Mermaid and SVG forms share.

use std::net::Ipv4Addr;

use heatgen_analyze::Quota;
use heatgen_fleet::words::{counted, one_line};
use heatgen_model::{Endpoint, Purpose};

use super::access::API;
use super::overview::{NetworkRow, Overview, RoleRow};

/// Of middling lightness, to stand out on white and on black.
const COLOURS: [&str; 10] = [
    "#3b82f6", "#e8890c", "#16a765", "#0ea5b7", "#8b5cf6", "#ef4d5e", "#d44fc0", "#7ba313",
    "#b5793f", "#6478d3",
];
const PUBLIC_COLOUR: &str = "#7d8896";
/// The position of the public network among the lanes.
const PUBLIC: usize = 0;

pub(super) struct Diagram {
    pub(super) title: String,
    pub(super) description: Option<String>,
    /// The main figures of the quota.
    pub(super) summary: String,
    pub(super) lanes: Vec<Lane>,
    /// The routers, the API, and then the roles.
    pub(super) devices: Vec<Device>,
}

pub(super) struct Lane {
    pub(super) name: String,
    /// The address range, or what kind of network it is if the stack does not make it.
    pub(super) detail: String,
    pub(super) colour: &'static str,
}

pub(super) struct Device {
    pub(super) name: String,
    /// `None` for a router.
    pub(super) count: Option<u32>,
    pub(super) details: Vec<String>,
    pub(super) labels: Vec<String>,
    /// What security groups admit, and from whom.
    pub(super) admitted: Vec<(String, String)>,
    pub(super) links: Vec<Link>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link {
    /// A position in [`Diagram::lanes`].
    pub(super) lane: usize,
    pub(super) kind: LinkKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LinkKind {
    /// A server's NIC, counted from 1.
    Nic(usize),
    /// A router's port, with its address if that is fixed.
    Port(Option<Ipv4Addr>),
    /// A floating IP; or on bare metal, a port that only reserves an address.
    AddressOnly,
}

impl Diagram {
    pub(super) fn of(overview: &Overview<'_>) -> Self {
        let public = Lane {
            name: one_line(overview.public_network),
            detail: if overview.baremetal { "provisioning network" } else { "external network" }
                .into(),
            colour: PUBLIC_COLOUR,
        };
        // A network keeps its colour in every profile of a project.
        let coloured = overview.networks.iter().zip(COLOURS.into_iter().cycle());
        let built =
            coloured.filter(|(network, _)| network.is_in_use()).map(|(network, colour)| Lane {
                name: network.name.to_owned(),
                detail: network.cidr.clone().unwrap_or_default(),
                colour,
            });
        let routers =
            [router(overview), external_router(overview), api(overview)].into_iter().flatten();
        let roles = overview.roles_with_servers().map(|role| servers(overview, role));
        Self {
            title: overview.profile.to_owned(),
            description: overview.description.map(one_line),
            summary: summary(overview),
            lanes: [public].into_iter().chain(built).collect(),
            devices: routers.chain(roles).collect(),
        }
    }

    /// What [`LinkKind::AddressOnly`] means on a lane.
    pub(super) fn address_only(lane: usize) -> &'static str {
        if lane == PUBLIC { "floating IP" } else { "address only" }
    }
}

fn summary(overview: &Overview<'_>) -> String {
    let figures = [
        (overview.quota[Quota::Servers], "server"),
        (overview.quota[Quota::Networks], "network"),
        (overview.quota[Quota::Ports], "port"),
        (overview.quota[Quota::FloatingIps], "floating IP"),
        (overview.quota[Quota::Volumes], "volume"),
    ];
    let figures = figures.into_iter().filter(|(count, _)| *count > 0);
    Vec::from_iter(figures.map(|(count, noun)| counted(count, noun))).join(" · ")
}

/// The networks that have a lane, each with its position.
fn lanes<'a>(overview: &'a Overview<'_>) -> impl Iterator<Item = (usize, &'a NetworkRow<'a>)> {
    (PUBLIC + 1..).zip(overview.networks_in_use().map(|network| network as &NetworkRow<'a>))
}

fn router(overview: &Overview<'_>) -> Option<Device> {
    let gateway = |network: &NetworkRow<'_>| network.gateway.filter(|_| network.routed);
    (overview.quota[Quota::Routers] > 0)
        .then(|| routing(overview, "router", LinkKind::Port(None), gateway))
}

fn external_router(overview: &Overview<'_>) -> Option<Device> {
    let name = overview.router_name()?;
    Some(routing(overview, name, LinkKind::AddressOnly, |network| network.external_router_ip))
}

fn routing(
    overview: &Overview<'_>,
    name: &str,
    uplink: LinkKind,
    address_on: impl Fn(&NetworkRow<'_>) -> Option<Ipv4Addr>,
) -> Device {
    let ports = lanes(overview).filter_map(|(lane, network)| {
        Some(Link { lane, kind: LinkKind::Port(Some(address_on(network)?)) })
    });
    Device {
        name: name.to_owned(),
        count: None,
        details: Vec::new(),
        labels: Vec::new(),
        admitted: Vec::new(),
        links: [Link { lane: PUBLIC, kind: uplink }].into_iter().chain(ports).collect(),
    }
}

fn api(overview: &Overview<'_>) -> Option<Device> {
    let control = lanes(overview).find(|(_, network)| network.purpose == Purpose::Control)?.0;
    let holder = if overview.api? == Endpoint::Vip { "virtual IP" } else { "load balancer" };
    Some(Device {
        name: API.to_owned(),
        count: Some(1),
        details: vec![holder.to_owned()],
        labels: Vec::new(),
        admitted: admitted(overview, API),
        links: vec![
            Link { lane: PUBLIC, kind: LinkKind::AddressOnly },
            Link { lane: control, kind: LinkKind::Nic(1) },
        ],
    })
}

fn admitted(overview: &Overview<'_>, to: &str) -> Vec<(String, String)> {
    let rules = overview
        .access
        .iter()
        .filter(|it| it.to == to && it.open_network.is_none() && !it.is_perimeter);
    rules.map(|rule| (rule.traffic(), rule.from.clone())).collect()
}

fn servers(overview: &Overview<'_>, role: &RoleRow<'_>) -> Device {
    let public = overview
        .baremetal
        .then_some(LinkKind::Nic(1))
        .or(role.floating_ip.then_some(LinkKind::AddressOnly));
    let nics = lanes(overview).filter_map(|(lane, network)| {
        let number = 1 + role.networks.iter().position(|name| *name == network.name)?;
        let kind = if overview.baremetal { LinkKind::AddressOnly } else { LinkKind::Nic(number) };
        Some(Link { lane, kind })
    });
    let label = |(name, value): (&String, &String)| match value.as_str() {
        "enabled" => name.clone(),
        _ => format!("{name}={value}"),
    };
    Device {
        name: role.name.to_owned(),
        count: Some(role.count),
        details: role.flavor.map(one_line).into_iter().chain(role.disks()).collect(),
        labels: role.labels.iter().map(label).collect(),
        admitted: admitted(overview, role.name),
        links: public.map(|kind| Link { lane: PUBLIC, kind }).into_iter().chain(nics).collect(),
    }
}
