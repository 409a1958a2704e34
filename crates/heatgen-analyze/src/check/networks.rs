//! The networks that a tree makes, and what it puts on them.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::ops::RangeInclusive;

use heatgen_hot::{ResourcePath, Symbol, Value};
use ipnet::{IpAdd, IpNet, IpSub};

use super::subject::{Judged, Subject};
use crate::Resource;
pub(super) use crate::stack::{PORT, SERVER};

const NETS: [&str; 2] = ["OS::Neutron::Net", "OS::Neutron::ProviderNet"];

type ByPath<'a, T> = BTreeMap<&'a ResourcePath, T>;

#[derive(Default)]
pub(super) struct Networks<'a> {
    pub(super) subnets: ByPath<'a, Subnet<'a>>,
    pub(super) nics: Vec<Nic<'a>>,
    /// By subnet.
    pub(super) interfaces: ByPath<'a, Vec<Judged<'a>>>,
    /// Whether every subnet of the tree is known to be on a certain network.
    pub(super) has_all_subnets: bool,
    /// The same for router interfaces and their subnets.
    pub(super) has_all_interfaces: bool,
    /// By network.
    members: ByPath<'a, Vec<&'a Resource>>,
    /// The place in `nics` of the first of each port or server.
    first_nics: ByPath<'a, usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Subnet<'a> {
    pub(super) resource: &'a Resource,
    pub(super) copies: usize,
    /// `None` if it is not known offline.
    pub(super) cidr: Option<(&'a Value, IpNet)>,
}

/// A port, whether it is a resource or Heat or Nova makes it for a server.
pub(super) struct Nic<'a> {
    pub(super) owner: Judged<'a>,
    /// The port's properties, or the server's item of `networks`.
    pub(super) settings: &'a Value,
    /// `None` unless the tree makes it.
    pub(super) network: Option<&'a Resource>,
    /// `None` if they cannot be told.
    pub(super) addresses: Option<Vec<Address<'a>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Address<'a> {
    /// `None` unless the tree makes it, and it can be told.
    pub(super) subnet: Option<Subnet<'a>>,
    /// `None` if Neutron chooses it.
    pub(super) fixed: Option<&'a Value>,
}

impl<'a> Networks<'a> {
    pub(super) fn of(subject: &Subject<'a>) -> Self {
        let of_type =
            |name| subject.resources.iter().copied().filter(move |it| it.resource.is(name));
        let is_read = !subject.resources.iter().any(|it| it.resource.is_unread());
        let mut all =
            Self { has_all_subnets: is_read, has_all_interfaces: is_read, ..Self::default() };
        let made = NETS.into_iter().chain(["OS::Neutron::Subnet"]).flat_map(of_type);
        let names = BTreeSet::from_iter(
            made.filter_map(|it| Some(it.resource.property("name")?.to_string())),
        );
        // A name or an id from outside is not that of anything here, unless something has that name.
        let is_foreign = |id: Option<&Value>| {
            id.is_some_and(|id| {
                let is_given =
                    id.is_known() || matches!(id.as_symbol(), Some(Symbol::Parameter { .. }));
                is_given && !names.contains(&id.to_string())
            })
        };
        for Judged { resource, copies, .. } in of_type("OS::Neutron::Subnet") {
            let cidr = resource.property("cidr").and_then(|it| Some((it, net_of(it)?.trunc())));
            all.subnets.insert(&resource.path, Subnet { resource, copies, cidr });
            match made_network(subject, resource.property("network")) {
                Some(network) => all.members.entry(&network.path).or_default().push(resource),
                None => all.has_all_subnets &= is_foreign(resource.property("network")),
            }
        }
        for owner in of_type(PORT).chain(of_type(SERVER)) {
            all.first_nics.insert(&owner.resource.path, all.nics.len());
            let own = std::slice::from_ref(&owner.resource.properties);
            let items =
                if owner.resource.is(PORT) { own } else { owner.resource.items("networks") };
            for settings in
                items.iter().filter(|it| it.as_map().is_some() && it.get("port").is_none())
            {
                all.nics.push(all.nic(subject, owner, settings));
            }
        }
        for interface in of_type("OS::Neutron::RouterInterface") {
            let port =
                interface.resource.property("port").and_then(|id| all.nic_with_id(subject, id));
            let subnets = match port {
                Some(port) => port.subnets(),
                None => all.subnet(interface.resource.property("subnet")).map(|it| vec![it]),
            };
            all.has_all_interfaces &=
                subnets.is_some() || is_foreign(interface.resource.property("subnet"));
            for subnet in subnets.into_iter().flatten() {
                all.interfaces.entry(&subnet.resource.path).or_default().push(interface);
            }
        }
        all
    }

    /// The subnets that the tree puts on a network.
    pub(super) fn subnets_on(&self, network: &ResourcePath) -> &[&'a Resource] {
        self.members.get(network).map(Vec::as_slice).unwrap_or_default()
    }

    pub(super) fn subnet(&self, id: Option<&Value>) -> Option<Subnet<'a>> {
        let Symbol::Id(path) = id?.as_symbol()? else { return None };
        self.subnets.get(path).copied()
    }

    pub(super) fn nics_of(&self, owner: &'a Resource) -> impl Iterator<Item = &Nic<'a>> {
        let first = self.first_nics.get(&owner.path).copied().unwrap_or(self.nics.len());
        self.nics[first..].iter().take_while(|nic| nic.owner.resource.path == owner.path)
    }

    /// The NIC that a port's id stands for, however the template came by that id.
    pub(super) fn nic_with_id(&self, subject: &Subject<'a>, id: &Value) -> Option<&Nic<'a>> {
        let (owner, path) = match id.as_symbol()? {
            Symbol::Id(port) => (subject.root.find(port).filter(|it| it.is(PORT))?, &[][..]),
            Symbol::Attribute { resource, path } => (subject.root.find(resource)?, &path[..]),
            _ => return None,
        };
        let network = match path {
            [] => return self.nics_of(owner).next(),
            [_, network, _, last] if last.as_text() == Some("port") => network,
            _ => return None,
        };
        let is_named = |made: &Resource| {
            network.as_symbol().and_then(Symbol::resource) == Some(&made.path)
                || made.property("name") == Some(network)
        };
        self.nics_of(owner).find(|nic| nic.network.is_some_and(is_named))
    }

    fn nic(&self, subject: &Subject<'a>, owner: Judged<'a>, settings: &'a Value) -> Nic<'a> {
        let of_subnet = || self.subnet(settings.get("subnet"))?.resource.property("network");
        let network = made_network(subject, settings.get("network").or_else(of_subnet));
        let members = network.filter(|_| self.has_all_subnets).map(|it| self.subnets_on(&it.path));
        let address = |wish: &'a Value, key| {
            let fixed = wish.get(key).filter(|it| it.is_truthy() != Some(false));
            let mut members = members.into_iter().flatten().map(|it| self.subnets[&it.path]);
            let subnet = match (wish.get("subnet"), fixed.and_then(ip_of)) {
                (Some(id), _) => self.subnet(Some(id)),
                (None, Some(ip)) => members.find(|it| it.holds(ip) == Some(true)),
                (None, None) => members.next().filter(|_| members.next().is_none()),
            };
            Address { subnet, fixed }
        };
        let addresses = match settings.get("fixed_ips") {
            _ if settings.get("no_fixed_ips").is_some_and(|it| it.as_bool() != Some(false)) => {
                settings.get("no_fixed_ips").and_then(Value::as_bool).map(|_| Vec::new())
            }
            Some(wishes) if wishes.is_truthy() != Some(false) => {
                let wishes =
                    wishes.as_list().filter(|all| all.iter().all(|it| it.as_map().is_some()));
                wishes.map(|all| all.iter().map(|it| address(it, "ip_address")).collect())
            }
            // Heat's releases differ in what an empty list means.
            Some(_) => None,
            None if settings.get("subnet").or(settings.get("fixed_ip")).is_some() => {
                Some(vec![address(settings, "fixed_ip")])
            }
            None => members.and_then(|it| self.one_of_each_version(it)),
        };
        Nic { owner, settings, network, addresses }
    }

    /// What a port gets that asks for nothing, unless Neutron has subnets to choose from.
    fn one_of_each_version(&self, members: &[&'a Resource]) -> Option<Vec<Address<'a>>> {
        let subnets = Vec::from_iter(members.iter().take(3).map(|it| self.subnets[&it.path]));
        let is_settled = match subnets[..] {
            [_] => true,
            [one, other] => one.cidr?.1.addr().is_ipv4() != other.cidr?.1.addr().is_ipv4(),
            _ => false,
        };
        is_settled.then(|| {
            subnets.into_iter().map(|it| Address { subnet: Some(it), fixed: None }).collect()
        })
    }

    /// The subnets that a NIC is on, or else all that it may be on.
    pub(super) fn subnets_of(&self, nic: &Nic<'a>) -> Option<Vec<Subnet<'a>>> {
        nic.subnets().or_else(|| {
            let members = self.subnets_on(&nic.network.filter(|_| self.has_all_subnets)?.path);
            (!members.is_empty()).then(|| members.iter().map(|it| self.subnets[&it.path]).collect())
        })
    }
}

impl<'a> Nic<'a> {
    pub(super) fn addresses(&self) -> &[Address<'a>] {
        self.addresses.as_deref().unwrap_or_default()
    }

    /// `None` unless all are known.
    pub(super) fn subnets(&self) -> Option<Vec<Subnet<'a>>> {
        self.addresses.as_ref()?.iter().map(|it| it.subnet).collect()
    }
}

impl Subnet<'_> {
    pub(super) fn holds(&self, ip: IpAddr) -> Option<bool> {
        Some(self.cidr?.1.contains(&ip))
    }

    pub(super) fn has_dhcp(&self) -> bool {
        setting(&self.resource.properties, "enable_dhcp").and_then(Value::as_bool) == Some(true)
    }

    /// How routers advertise it, and how ports get their addresses.
    pub(super) fn ipv6_modes(&self) -> [Option<&str>; 2] {
        ["ipv6_ra_mode", "ipv6_address_mode"].map(|key| self.resource.property(key)?.as_text())
    }

    pub(super) fn has_slaac(&self) -> bool {
        self.ipv6_modes().iter().any(|it| matches!(it, Some("slaac" | "dhcpv6-stateless")))
    }

    /// The addresses that a port may have.
    pub(super) fn usable(&self) -> Option<RangeInclusive<IpAddr>> {
        Some(match self.cidr?.1 {
            IpNet::V4(net) if net.prefix_len() > 30 => {
                net.network().into()..=net.broadcast().into()
            }
            IpNet::V4(net) => {
                net.network().saturating_add(1).into()..=net.broadcast().saturating_sub(1).into()
            }
            IpNet::V6(net) => net.network().saturating_add(1).into()..=net.broadcast().into(),
        })
    }

    /// Null, unlike no value at all, asks for none. But a range that a pool chooses always has one.
    pub(super) fn lacks_gateway(&self) -> bool {
        let written = self.resource.written.as_map().and_then(|it| it.get("gateway_ip"));
        written.is_some_and(|it| it.is_null() || matches!(it.as_text(), Some("" | "~")))
            && self.resource.property("cidr").is_some_and(|it| it.is_truthy() != Some(false))
    }

    pub(super) fn gateway(&self) -> Option<IpAddr> {
        match setting(&self.resource.properties, "gateway_ip") {
            _ if self.lacks_gateway() => None,
            Some(given) if given.as_text() != Some("auto") => ip_of(given),
            _ => Some(*self.usable()?.start()).filter(IpAddr::is_ipv4),
        }
    }

    /// What Neutron chooses addresses from, the gateway aside. `None` unless all are known.
    pub(super) fn pools(&self) -> Option<Vec<RangeInclusive<IpAddr>>> {
        let given = self.resource.property("allocation_pools");
        let Some(given) = given.filter(|it| it.is_truthy() != Some(false)) else {
            return Some(vec![self.usable()?]);
        };
        let ends = |pool: &Value| Some(ip_of(pool.get("start")?)?..=ip_of(pool.get("end")?)?);
        given.as_list()?.iter().map(ends).collect()
    }
}

pub(super) fn ip_of(value: &Value) -> Option<IpAddr> {
    value.as_text()?.parse().ok()
}

pub(super) fn net_of(value: &Value) -> Option<IpNet> {
    value.as_text()?.parse().ok()
}

/// A property of a Neutron resource, which `value_specs` overrides. An unknown if it cannot be told.
pub(super) fn setting<'a>(properties: &'a Value, key: &str) -> Option<&'a Value> {
    let within = |map: &'a Value| if map.as_map().is_some() { map.get(key) } else { Some(map) };
    properties.get("value_specs").and_then(within).or_else(|| within(properties))
}

fn made_network<'a>(subject: &Subject<'a>, id: Option<&Value>) -> Option<&'a Resource> {
    let symbol = id?.as_symbol()?;
    let named = subject.root.find(symbol.resource()?)?;
    let network = match symbol {
        Symbol::Attribute { path, .. } if path.first()?.as_text()? == "network_id" => {
            subject.target(named.property("network")?)?
        }
        _ => named,
    };
    NETS.contains(&network.builtin_name()).then_some(network)
}
