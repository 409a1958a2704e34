use std::collections::BTreeMap;

use heatgen_hot::{Symbol, Value};
use heatgen_yaml::Span;

use super::{Check, Report, Rule, Severity, Subject};
use crate::Resource;
use crate::check::networks::net_of;

pub(super) const RULE: Rule = Rule {
    name: "security-group-rule",
    severity: Severity::Error,
    summary: "Neutron refuses a rule of a security group.",
    why: "Heat passes these, and the create fails: ports without a protocol, or with one that \
        has none; port 0, or half a range; an ICMP type or code above 255, or a code without a \
        type; a prefix or protocol of the other IP version; and a `SecurityGroupRule` that its \
        group already has.",
    wrong: "
resources:
  web:
    type: OS::Neutron::SecurityGroup
    properties:
      rules: [{port_range_min: 80, port_range_max: 80}]
",
    mend: ("[{port", "[{protocol: tcp, port"),
    check: Check::Tree(check),
};

const ICMP: u8 = 1;
const ICMP_V6: u8 = 58;
/// TCP, UDP, DCCP, SCTP and UDP-Lite.
const WITH_PORTS: [u8; 5] = [6, 17, 33, 132, 136];
const OF_IPV6: [u8; 6] = [41, 43, 44, ICMP_V6, 59, 60];
#[rustfmt::skip]
const NUMBERS: [(&str, u8); 22] = [
    ("ah", 51), ("dccp", 33), ("egp", 8), ("esp", 50), ("gre", 47), ("icmp", ICMP),
    ("icmpv6", ICMP_V6), ("igmp", 2), ("ipv6-encap", 41), ("ipv6-frag", 44), ("ipv6-icmp", ICMP_V6),
    ("ipv6-nonxt", 59), ("ipv6-opts", 60), ("ipv6-route", 43), ("ospf", 89), ("pgm", 113),
    ("rsvp", 46), ("sctp", 132), ("tcp", 6), ("udp", 17), ("udplite", 136), ("vrrp", 112),
];

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let mut existing = BTreeMap::new();
    for judged in subject.resources.iter().filter(|it| it.resource.is("OS::Neutron::SecurityGroup"))
    {
        let group = judged.resource;
        for rule in group.items("rules").iter().filter_map(|map| Permission::read(map, group)) {
            rule.check(report);
            // Heat forgives a repeat within a group's own list.
            existing.extend(rule.identity().map(|it| ((group.path.to_string(), it), rule.span)));
        }
    }
    for judged in
        subject.resources.iter().filter(|it| it.resource.is("OS::Neutron::SecurityGroupRule"))
    {
        let resource = judged.resource;
        let Some(rule) = Permission::read(&resource.properties, resource) else { continue };
        rule.check(report);
        let Some(group) = resource.property("security_group").filter(|_| judged.certain) else {
            continue;
        };
        let Some(key) = name_of(group).zip(rule.identity()) else { continue };
        if judged.copies > 1 && !is_among_its_copies(subject, group, judged.copies) {
            report.at(
                &resource.span,
                "every member of the group makes this same rule",
                "make it once, outside the group",
            );
        } else if let Some(first) = existing.insert(key, rule.span) {
            report.add("the security group already has this rule", |finding| {
                finding.at(&resource.span, "").also(first, "the same rule").help("remove one")
            });
        }
    }
}

/// A rule as Neutron reads it.
struct Permission<'a> {
    map: &'a Value,
    owner: &'a Resource,
    span: &'a Span,
    is_ipv6: bool,
    protocol: Option<u8>,
    ports: [Option<i64>; 2],
}

impl<'a> Permission<'a> {
    /// `None` unless its protocol and ports are known.
    fn read(map: &'a Value, owner: &'a Resource) -> Option<Self> {
        let is_ipv6 = map.get("ethertype")?.as_text()? == "IPv6";
        let protocol = match map.get("protocol").map(Value::as_text) {
            None | Some(Some("")) => None,
            Some(name) => Some(number_of(name?)?),
        };
        let protocol = protocol.map(|it| if is_ipv6 && it == ICMP { ICMP_V6 } else { it });
        // A null is 0 here, as it is to Heat.
        let port = |key| match map.get(key) {
            Some(port) => port.as_int().map(Some),
            None => Some(None),
        };
        let ports = [port("port_range_min")?, port("port_range_max")?];
        let span = if map.is(&owner.properties) { None } else { map.source() };
        Some(Self { map, owner, span: span.unwrap_or(&owner.span), is_ipv6, protocol, ports })
    }

    fn check(&self, report: &mut Report<'_>) {
        if let Some((key, title, help)) = self.port_fault().or_else(|| self.version_fault()) {
            let span = self.map.as_map().and_then(|map| map.key_span(key));
            report.at(span.unwrap_or(self.span), title, help);
        }
    }

    fn port_fault(&self) -> Option<Fault> {
        let [min, max] = self.ports;
        let given = if min.is_some() { "port_range_min" } else { "port_range_max" };
        let high = if min > Some(255) { "port_range_min" } else { "port_range_max" };
        let is_icmp = matches!(self.protocol, Some(ICMP | ICMP_V6));
        Some(match (self.protocol, min, max) {
            (_, None, None) => return None,
            _ if is_icmp && min.max(max) > Some(255) => (
                high,
                "for ICMP the range is a type and a code, which end at 255",
                "leave both out to allow all of ICMP",
            ),
            (_, None, _) if is_icmp => (given, "an ICMP code needs a type", "add `port_range_min`"),
            _ if is_icmp => return None,
            // Neutron drops this range before it looks at the protocol.
            (_, Some(1), Some(65535)) => return None,
            (None, ..) => {
                (given, "a rule with ports needs a protocol", "add `protocol: tcp`, or `udp`")
            }
            (Some(other), ..) if !WITH_PORTS.contains(&other) => {
                (given, "this protocol has no ports", "remove the port range")
            }
            (_, Some(0), _) | (_, _, Some(0)) => (
                given,
                "Neutron refuses port 0",
                "start at 1, or leave both out to allow all ports",
            ),
            (_, Some(min), Some(max)) if min <= max => return None,
            (_, Some(_), Some(_)) => {
                (given, "`port_range_min` is above `port_range_max`", "change one of them")
            }
            _ => (given, "a port range needs both ends", "for one port, give it twice"),
        })
    }

    fn version_fault(&self) -> Option<Fault> {
        if !self.is_ipv6 && self.protocol.is_some_and(|it| OF_IPV6.contains(&it)) {
            return Some((
                "protocol",
                "this protocol is of IPv6, and the rule of IPv4",
                "add `ethertype: IPv6`",
            ));
        }
        let is_ipv6 = net_of(self.prefix()?)?.addr().is_ipv6();
        (is_ipv6 != self.is_ipv6).then_some((
            "remote_ip_prefix",
            "the prefix is not of the rule's IP version",
            "set `ethertype`, which is IPv4 by default",
        ))
    }

    fn is_of_a_remote_group(&self) -> bool {
        self.map.get("remote_mode").is_some_and(|it| it.as_text() != Some("remote_ip_prefix"))
    }

    fn prefix(&self) -> Option<&'a Value> {
        self.map.get("remote_ip_prefix").filter(|_| !self.is_of_a_remote_group())
    }

    /// What Neutron compares to find a repeat. `None` unless all of that is known.
    fn identity(&self) -> Option<String> {
        let group = match self.is_of_a_remote_group() {
            true => Some(self.map.get("remote_group_id")),
            false => self.map.get("remote_group").map(Some),
        };
        let remote = match (group, self.prefix()) {
            (Some(None), _) => self.owner.path.to_string(),
            (Some(Some(group)), _) => name_of(group)?,
            (None, Some(prefix)) => Some(net_of(prefix)?)
                .filter(|it| it.prefix_len() > 0)
                .map(|it| it.to_string())
                .unwrap_or_default(),
            (None, None) => String::new(),
        };
        let ports = Some(self.ports).filter(|it| *it != [Some(1), Some(65535)]).unwrap_or_default();
        let direction = self.map.get("direction")?.as_text()?;
        Some(format!("{direction} {} {:?} {ports:?} {remote}", self.is_ipv6, self.protocol))
    }
}

/// The key at fault, what is wrong, and the way out.
type Fault = (&'static str, &'static str, &'static str);

/// Of a security group: its path in the tree, or its name or id if it is from outside.
fn name_of(group: &Value) -> Option<String> {
    let outside = || Some(format!("{:?}", group.as_text()?));
    group.as_symbol().and_then(Symbol::resource).map(ToString::to_string).or_else(outside)
}

/// Whether each copy of a rule has a security group of its own.
fn is_among_its_copies(subject: &Subject<'_>, group: &Value, copies: usize) -> bool {
    let path = group.as_symbol().and_then(Symbol::resource);
    subject.resources.iter().any(|it| it.copies == copies && Some(&it.resource.path) == path)
}

fn number_of(protocol: &str) -> Option<u8> {
    let named = NUMBERS.iter().find(|(name, _)| *name == protocol);
    named.map(|(_, number)| *number).or_else(|| protocol.parse().ok())
}
