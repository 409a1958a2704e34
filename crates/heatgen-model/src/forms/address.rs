//! Addresses, ranges and routes.

use std::fmt;
use std::net::Ipv4Addr;

use heatgen_yaml::{Diagnostic, Node};
use indexmap::IndexSet;
use ipnet::{Ipv4Net, Ipv6Net};
use serde::Serialize;

use crate::problems::mistake;
use crate::reading::{Domain, Form, Member, scalar};

/// Neutron's limits for one subnet.
const MOST_DNS_SERVERS: usize = 5;
const MOST_HOST_ROUTES: usize = 20;

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Run<T> {
    pub start: T,
    pub end: T,
}

pub type Pool = Run<Ipv4Addr>;
pub type Ports = Run<u16>;

impl Pool {
    /// All of `cidr` but its network and broadcast addresses.
    pub(crate) fn usable(cidr: Ipv4Net) -> Self {
        let start = cidr.network().to_bits().saturating_add(1);
        let end = cidr.broadcast().to_bits().saturating_sub(1);
        Self { start: start.into(), end: end.into() }
    }

    pub(crate) fn size(self) -> u64 {
        (u64::from(self.end.to_bits()) + 1).saturating_sub(self.start.to_bits().into())
    }

    pub(crate) fn contains(self, address: Ipv4Addr) -> bool {
        (self.start..=self.end).contains(&address)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

impl<T: fmt::Display + PartialEq> fmt::Display for Run<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { start, end } = self;
        if start == end { write!(out, "{start}") } else { write!(out, "{start}-{end}") }
    }
}

/// Where `address` goes when its network moves. It keeps its distance from the start, which
/// shrinks with the network; the last address stays the last.
pub(crate) fn moved(address: Ipv4Addr, from: Ipv4Net, to: Ipv4Net) -> Ipv4Addr {
    /// Gateways and routers sit this close to the start, and would collide if squeezed.
    const FIXED_OFFSETS: u32 = 10;
    let last = Pool::usable(to).end;
    if address == Pool::usable(from).end {
        return last;
    }
    let offset = address.to_bits() & from.hostmask().to_bits();
    let shrink = to.prefix_len().saturating_sub(from.prefix_len());
    let offset = offset.unbounded_shr(shrink.into()).max(offset.min(FIXED_OFFSETS));
    Ipv4Addr::from(to.network().to_bits().saturating_add(offset)).min(last)
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct HostRoute {
    pub destination: Ipv4Net,
    pub nexthop: Ipv4Addr,
}

pub(crate) fn address() -> Form<Ipv4Addr> {
    Form::new(Domain::Address, read_address)
}

pub(crate) fn optional_address() -> Form<Option<Ipv4Addr>> {
    address().or_blank(Domain::OrBlank(&Domain::Address))
}

pub(crate) fn cidr() -> Form<Ipv4Net> {
    Form::new(Domain::Cidr, read_cidr)
}

pub(crate) fn optional_cidr() -> Form<Option<Ipv4Net>> {
    cidr().or_blank(Domain::OrBlank(&Domain::Cidr))
}

pub(crate) fn ipv6_cidr() -> Form<Ipv6Net> {
    Form::new(Domain::Text, |node| {
        let cidr = scalar::word(node).and_then(|it| it.parse::<Ipv6Net>().ok());
        cidr.filter(|it| *it == it.trunc()).ok_or_else(|| {
            scalar::expected("an IPv6 range", node)
                .help("write its first address and its prefix length, as in `\"fd00:60::/64\"`")
        })
    })
}

/// Ranges, where one address stands for itself.
pub(crate) fn cidrs() -> Form<Vec<Ipv4Net>> {
    Form::new(Domain::List(Domain::Text.into()), |node| {
        let range = |(word, item): (&str, &Node)| match word.parse::<Ipv4Addr>() {
            Ok(address) => Ok(address.into()),
            Err(_) => cidr_in(word, item),
        };
        let ranges: Result<IndexSet<_>, _> = scalar::words(node)?.into_iter().map(range).collect();
        ranges.map(Vec::from_iter)
    })
}

pub(crate) fn ports() -> Form<Ports> {
    Form::new(Domain::Name, |node| {
        let typed = scalar::word(node).unwrap_or_default();
        let (first, last) = typed.split_once('-').unwrap_or((typed, typed));
        match [first, last].map(|it| it.trim().parse::<u16>()) {
            [Ok(first @ 1..), Ok(last)] if first <= last => Ok(Ports { start: first, end: last }),
            [Ok(first), Ok(last @ 1..)] if first > last => {
                let title = format!("the ports {first}-{last} end before they start");
                Err(mistake(&node.span, title, format!("write `{last}-{first}`")))
            }
            _ => Err(scalar::expected("a port or a range of ports, from 1 to 65535", node)
                .help("write `443` or `30000-32767`; for several, write a rule for each")),
        }
    })
}

fn read_address(node: &Node) -> Result<Ipv4Addr, Diagnostic> {
    address_in(scalar::word(node).unwrap_or_default(), node)
}

fn address_in(typed: &str, node: &Node) -> Result<Ipv4Addr, Diagnostic> {
    typed.parse().map_err(|_| {
        scalar::expected("an IPv4 address", node).help(match typed.parse::<Ipv4Net>() {
            Ok(cidr) => format!("leave out the prefix length: `{}`", cidr.addr()),
            Err(_) => "write four numbers from 0 to 255, as in `10.30.0.1`".to_owned(),
        })
    })
}

fn read_cidr(node: &Node) -> Result<Ipv4Net, Diagnostic> {
    cidr_in(scalar::word(node).unwrap_or_default(), node)
}

fn cidr_in(typed: &str, node: &Node) -> Result<Ipv4Net, Diagnostic> {
    let cidr: Ipv4Net = typed.parse().map_err(|_| {
        scalar::expected("an IPv4 range", node)
            .help("write an address and a prefix length, as in `10.30.0.0/24`")
    })?;
    if cidr != cidr.trunc() {
        // The address of a range ends in zeros, and so tells its prefix. That of a host does not.
        let fitting = 32 - cidr.addr().to_bits().trailing_zeros();
        let (address, whole) = (cidr.addr(), cidr.trunc());
        let way_out = match fitting {
            ..=24 => format!("write `{address}/{fitting}`, or for the wider range `{whole}`"),
            _ => format!("write `{whole}`, or a longer prefix"),
        };
        return Err(Diagnostic::error(format!("{cidr} has host bits set"))
            .at(&node.span, format!("this range really starts at {}", cidr.network()))
            .help(way_out));
    }
    Ok(cidr)
}

pub(crate) fn dns_servers() -> Form<Vec<Ipv4Addr>> {
    Form::new(Domain::List(Domain::Address.into()), |node| {
        let words = scalar::words(node)?;
        at_most(MOST_DNS_SERVERS, "DNS servers", words.len(), node)?;
        words.into_iter().map(|(word, item)| address_in(word, item)).collect()
    })
}

pub(crate) fn host_routes() -> Form<Vec<HostRoute>> {
    let route = Domain::Record(vec![
        Member::new("destination", "The range that the route leads to.", Domain::Cidr),
        Member::new("nexthop", "The address that it goes through.", Domain::Address),
    ]);
    Form::new(Domain::List(route.into()), |node| {
        let routes = scalar::items(node);
        at_most(MOST_HOST_ROUTES, "host routes", routes.len(), node)?;
        routes.iter().map(host_route).collect()
    })
}

fn host_route(node: &Node) -> Result<HostRoute, Diagnostic> {
    let entries = node.as_map().unwrap_or_default();
    let field = |name| entries.iter().find(|it| it.name().trim().eq_ignore_ascii_case(name));
    let (Some(to), Some(via), 2) = (field("destination"), field("nexthop"), entries.len()) else {
        let title = "a route has the keys `destination` and `nexthop`, and no other";
        let way_out = "write `{destination: 10.40.0.0/16, nexthop: 10.10.0.5}`";
        return Err(mistake(&node.span, title, way_out));
    };
    Ok(HostRoute { destination: read_cidr(&to.value)?, nexthop: read_address(&via.value)? })
}

fn at_most(most: usize, what: &str, count: usize, node: &Node) -> Result<(), Diagnostic> {
    if count > most {
        return Err(Diagnostic::error(format!("Neutron allows a subnet {most} {what}"))
            .at(&node.span, format!("here are {count}"))
            .help(format!("remove {}", count - most)));
    }
    Ok(())
}
