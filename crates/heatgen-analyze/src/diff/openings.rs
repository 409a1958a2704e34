//! What an update opens to addresses outside the stack, and what it closes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use heatgen_hot::{ResourcePath, Symbol, Value};
use ipnet::IpNet;

use super::rules::{self, PORT, SERVER, SUBNET};
use crate::{Resource, Stack};

const EVERYONE: &str = "0.0.0.0/0";

/// Traffic that is admitted from outside.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opening {
    /// `None` for any.
    protocol: Option<String>,
    /// `None` for all.
    ports: Option<[i64; 2]>,
    /// An address range, or a name for one that is not known offline.
    pub sender: String,
}

/// Each with the resources of the root stack that it leads to.
pub type Openings = BTreeMap<Opening, BTreeSet<String>>;

/// What is newly open, and what is no longer open on the resources that stay.
pub fn opened_and_closed(old: &Stack, new: &Stack) -> [Openings; 2] {
    let [mut old, new] = [old, new].map(|root| Exposure::of(root).doors);
    let opened = beyond(&new, &old);
    old.retain(|owner, _| new.contains_key(owner));
    [opened, beyond(&old, &new)]
}

fn beyond(doors: &Doors, others: &Doors) -> Openings {
    let mut beyond = Openings::new();
    for (owner, doors) in doors {
        for (opening, is_public) in doors {
            let covers =
                |(other, is_too): &(Opening, bool)| is_too >= is_public && other.covers(opening);
            if !others.get(owner).is_some_and(|others| others.iter().any(covers)) {
                beyond.entry(opening.clone()).or_default().insert(owner.clone());
            }
        }
    }
    beyond
}

impl Opening {
    fn covers(&self, other: &Self) -> bool {
        let ranges = self.sender.parse::<IpNet>().ok().zip(other.sender.parse::<IpNet>().ok());
        let ports = |it: &Self| it.ports.unwrap_or([i64::MIN, i64::MAX]);
        (self.protocol.is_none() || self.protocol == other.protocol)
            && (ports(self)[0] <= ports(other)[0] && ports(other)[1] <= ports(self)[1])
            && (self.sender == other.sender
                || ranges.is_some_and(|(wide, narrow)| wide.contains(&narrow)))
    }

    pub fn everything() -> Self {
        Self { protocol: None, ports: None, sender: EVERYONE.to_owned() }
    }

    /// `None` for a rule that admits only a group's members, or nobody.
    fn of_rule(rule: &Value) -> Option<Self> {
        let text = |key| rule.get(key).and_then(Value::as_text);
        let by_group =
            text("remote_mode") == Some("remote_group_id") || rule.get("remote_group").is_some();
        if by_group || text("direction") == Some("egress") {
            return None;
        }
        let port = |key| rule.get(key)?.as_int();
        let everyone = if text("ethertype") == Some("IPv6") { "::/0" } else { EVERYONE };
        Some(Self {
            protocol: rule.get("protocol").map(spelt),
            ports: port("port_range_min").zip(port("port_range_max")).map(Into::into),
            sender: rule.get("remote_ip_prefix").map_or(everyone.to_owned(), spelt),
        })
    }
}

impl fmt::Display for Opening {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.protocol, self.ports) {
            (None, _) => write!(out, "every port"),
            (Some(protocol), None) => write!(out, "all of {protocol}"),
            (Some(protocol), Some([first, last])) if first == last => {
                write!(out, "{protocol} {first}")
            }
            (Some(protocol), Some([first, last])) => write!(out, "{protocol} {first}-{last}"),
        }?;
        write!(out, " to {}", self.sender)
    }
}

fn spelt(value: &Value) -> String {
    value
        .as_text()
        .filter(|_| !value.is_hidden())
        .map_or_else(|| value.to_string(), str::to_lowercase)
}

struct Exposure<'a> {
    root: &'a Stack,
    /// The stack's own subnets, and the ranges that its ports send from or that it routes to them.
    inside: Vec<IpNet>,
    /// The ports and servers that a floating IP leads to.
    public: BTreeSet<&'a ResourcePath>,
    groups: BTreeMap<&'a ResourcePath, Vec<Opening>>,
    doors: Doors,
}

/// By resource of the root stack, each with whether a floating IP leads there.
type Doors = BTreeMap<String, BTreeSet<(Opening, bool)>>;

impl<'a> Exposure<'a> {
    fn of(root: &'a Stack) -> Self {
        let cidr = |it: &Resource| it.property("cidr")?.as_text()?.parse().ok();
        let pairs = root.walk().flat_map(|it| it.items("allowed_address_pairs"));
        let paired = pairs.filter_map(|it| it.get("ip_address")?.as_text()?.parse().ok());
        let routes = root.walk().filter(|it| it.is("OS::Neutron::ExtraRoute"));
        let routed = routes.filter_map(|it| it.property("destination")?.as_text()?.parse().ok());
        // A port may send from anywhere, and a route may lead there, but the world is not inside.
        let paired = paired.chain(routed).filter(|range: &IpNet| range.prefix_len() >= 8);
        let floating = root.walk().filter(|it| it.builtin_name().contains("::FloatingIP"));
        let targets = floating.flat_map(|it| ["port_id", "server_id"].map(|key| it.property(key)));
        let groups = root.walk().filter(|it| it.is("OS::Neutron::SecurityGroup"));
        let mut all = Self {
            root,
            inside: root.walk().filter(|it| it.is(SUBNET)).filter_map(cidr).chain(paired).collect(),
            public: targets.filter_map(target).collect(),
            groups: groups.map(|group| (&group.path, admitted(group, root))).collect(),
            doors: BTreeMap::new(),
        };
        let mut plugged = BTreeSet::new();
        for server in root.walk().filter(|it| it.is(SERVER)) {
            for nic in server.items("networks") {
                let port = target(nic.get("port"))
                    .and_then(|path| root.find(path))
                    .filter(|it| it.is(PORT));
                plugged.extend(port.map(|it| &it.path));
                all.add_nic(server, port.unwrap_or(server), nic.get("floating_ip").is_some());
            }
        }
        // A virtual IP.
        for port in root.walk().filter(|it| it.is(PORT) && !plugged.contains(&it.path)) {
            if all.public.contains(&port.path) {
                all.add_nic(port, port, true);
            }
        }
        root.walk().filter(|it| it.is("OS::Octavia::Listener")).for_each(|it| all.add_listener(it));
        all
    }

    /// `port` is the server itself if Nova makes the port.
    fn add_nic(&mut self, owner: &Resource, port: &Resource, is_public: bool) {
        let is_public = is_public || [owner, port].iter().any(|it| self.public.contains(&it.path));
        let network = target(port.property("network")).and_then(|path| self.root.find(path));
        let is_guarded = [Some(port), network]
            .into_iter()
            .flatten()
            .find_map(|it| it.property("port_security_enabled"));
        let openings = match is_guarded.and_then(Value::as_bool) {
            Some(false) => Vec::from_iter(is_public.then(Opening::everything)),
            _ => {
                let groups = port
                    .items("security_groups")
                    .iter()
                    .filter_map(|id| self.groups.get(target(Some(id))?));
                groups.flatten().cloned().collect()
            }
        };
        self.add(owner, openings, is_public);
    }

    fn add_listener(&mut self, listener: &Resource) {
        let is_public =
            target(listener.property("loadbalancer")).is_some_and(|it| self.public.contains(it));
        let is_udp = listener.property("protocol").and_then(Value::as_text) == Some("UDP");
        let protocol = Some(if is_udp { "udp" } else { "tcp" }.to_owned());
        let ports =
            listener.property("protocol_port").and_then(Value::as_int).map(|port| [port; 2]);
        let mut senders = Vec::from_iter(
            listener.property("allowed_cidrs").into_iter().flat_map(Value::one_or_many).map(spelt),
        );
        senders.extend((senders.is_empty() && is_public).then(|| EVERYONE.to_owned()));
        let opening = |sender| Opening { protocol: protocol.clone(), ports, sender };
        self.add(listener, senders.into_iter().map(opening).collect(), is_public);
    }

    fn add(&mut self, owner: &Resource, mut openings: Vec<Opening>, is_public: bool) {
        let is_inside = |range: IpNet| self.inside.iter().any(|subnet| subnet.contains(&range));
        openings.retain(|it| !it.sender.parse().is_ok_and(is_inside));
        let doors = self.doors.entry(owner.path.names()[0].to_string()).or_default();
        doors.extend(openings.into_iter().map(|it| (it, is_public)));
    }
}

fn target(id: Option<&Value>) -> Option<&ResourcePath> {
    id?.as_symbol().and_then(Symbol::resource)
}

fn admitted(group: &Resource, root: &Stack) -> Vec<Opening> {
    let separate = rules::separate_rules(group, root).map(|rule| &rule.properties);
    let rules = group.property("rules").into_iter().flat_map(Value::one_or_many).chain(separate);
    // Rules that are not known offline may admit anything.
    let opening = |rule: &Value| match rule.as_map() {
        Some(_) => Opening::of_rule(rule),
        None => {
            Some(Opening { sender: format!("whomever {rule} admits"), ..Opening::everything() })
        }
    };
    rules.filter_map(opening).collect()
}
