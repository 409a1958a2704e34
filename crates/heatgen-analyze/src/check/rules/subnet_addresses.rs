use std::collections::BTreeMap;

use heatgen_hot::{Symbol, Value};
use ipnet::IpNet;

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::networks::{Address, Subnet, ip_of, net_of};

pub(super) const RULE: Rule = Rule {
    name: "subnet-addresses",
    severity: Severity::Error,
    summary: "A subnet's addresses do not fit together.",
    why: "Heat passes these, and Neutron refuses them: a pool outside its CIDR, backwards, over \
        another pool or over the gateway; a CIDR, gateway, name server or route of the wrong IP \
        version; a reserved gateway or CIDR; IPv6 modes that do not suit the subnet; subnets that \
        overlap on one network or router; and a port's fixed address outside its subnet.",
    wrong: "
resources:
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: private
      cidr: 10.0.0.0/24
      allocation_pools: [{start: 10.0.0.10, end: 10.0.1.20}]
",
    mend: ("10.0.1.20", "10.0.0.20"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let networks = subject.networks();
    for subnet in networks.subnets.values() {
        let Some((cidr, net)) = subnet.cidr else { continue };
        let of_cidr = cidr_fault(subnet, net).map(|(title, help)| (cidr, title, help));
        // Only the first fault is told, since a wrong CIDR puts all else outside.
        if let Some((culprit, title, help)) = of_cidr.or_else(|| service_fault(subnet, net)) {
            report.add(title, |finding| culprit.blame(finding, "").help(help));
        } else if let Some((culprit, title)) = pool_fault(subnet) {
            refuse(report, cidr, culprit, title);
        }
    }
    for &Address { subnet, fixed } in networks.nics.iter().flat_map(|it| it.addresses()) {
        if let Some(((cidr, net), fixed)) = subnet.and_then(|it| it.cidr).zip(fixed)
            && ip_of(fixed).is_some_and(|ip| !net.contains(&ip))
        {
            refuse(report, cidr, fixed, format!("the address {fixed} is outside its subnet"));
        }
    }
    check_overlaps(subject, report);
}

fn refuse(report: &mut Report<'_>, cidr: &Value, culprit: &Value, title: String) {
    report.add(title, |finding| {
        let finding = culprit.blame(finding, "");
        cidr.source().into_iter().fold(finding, |finding, span| finding.also(span, "the subnet"))
    });
}

fn cidr_fault(subnet: &Subnet<'_>, net: IpNet) -> Option<(&'static str, &'static str)> {
    let property = |name| subnet.resource.property(name);
    let version = if net.addr().is_ipv4() { 4 } else { 6 };
    let is_reserved = net.addr().is_multicast()
        || net.addr().is_loopback()
        || (version == 4 && net.addr().is_unspecified());
    let modes = subnet.ipv6_modes();
    let lacks_dhcp = property("enable_dhcp").and_then(Value::as_bool) == Some(false);
    Some(if property("ip_version").and_then(Value::as_int).is_some_and(|it| it != version) {
        ("the CIDR is not of the subnet's `ip_version`", "set `ip_version` to match")
    } else if subnet.has_dhcp() && net.max_prefix_len() - net.prefix_len() < 2 {
        ("the subnet is too small for DHCP", "widen it, or set `enable_dhcp: false`")
    } else if subnet.has_dhcp() && is_reserved {
        ("DHCP cannot serve this reserved range", "choose a private one, such as 10.0.0.0/24")
    } else if version == 6 && subnet.has_slaac() && net.prefix_len() != 64 {
        ("SLAAC needs a /64", "change the prefix length, or use `dhcpv6-stateful`")
    } else if version == 6 && lacks_dhcp && modes.iter().any(Option::is_some) {
        ("a subnet without DHCP cannot have an IPv6 mode", "remove the modes, or turn DHCP on")
    } else if matches!(modes, [Some(one), Some(other)] if one != other) {
        ("the subnet's two IPv6 modes differ", "make them the same, or remove one")
    } else {
        return None;
    })
}

/// Of the gateway, the name servers and the routes.
fn service_fault<'a>(
    subnet: &Subnet<'a>,
    net: IpNet,
) -> Option<(&'a Value, &'static str, &'static str)> {
    let resource = subnet.resource;
    let (servers, routes) = (resource.items("dns_nameservers"), resource.items("host_routes"));
    let gateway = resource
        .property("gateway_ip")
        .filter(|it| !matches!(it.as_text(), None | Some("" | "~" | "auto")));
    let ends = routes.iter().flat_map(|route| [route.get("destination"), route.get("nexthop")]);
    let is_foreign = |value: &&Value| {
        ip_of(value)
            .or(net_of(value).map(|it| it.addr()))
            .is_some_and(|it| it.is_ipv4() != net.addr().is_ipv4())
    };
    let is_reserved = |ip| net.addr().is_ipv4() && [net.network(), net.broadcast()].contains(&ip);
    let is_repeat =
        |(at, server): &(usize, &Value)| server.is_known() && servers[..*at].contains(server);
    Some(if let Some(gateway) = gateway.filter(|it| ip_of(it).is_none()) {
        (gateway, "`gateway_ip` must be an IP address", "give null for no gateway")
    } else if let Some(gateway) = gateway.filter(|it| ip_of(it).is_some_and(is_reserved)) {
        (
            gateway,
            "the gateway cannot be the first or last address of its subnet",
            "choose one between",
        )
    } else if let Some(value) =
        gateway.into_iter().chain(servers).chain(ends.flatten()).find(is_foreign)
    {
        (value, "this is not of the subnet's IP version", "remove it, or move it to another subnet")
    } else if servers.len() > 5 {
        (
            resource.property("dns_nameservers")?,
            "Neutron takes at most 5 name servers",
            "remove some",
        )
    } else if routes.len() > 20 {
        (resource.property("host_routes")?, "Neutron takes at most 20 host routes", "remove some")
    } else {
        (
            servers.iter().enumerate().find(is_repeat)?.1,
            "this name server is listed twice",
            "remove one",
        )
    })
}

fn pool_fault<'a>(subnet: &Subnet<'a>) -> Option<(&'a Value, String)> {
    let (usable, mut earlier) = (subnet.usable()?, Vec::new());
    for pool in subnet.resource.items("allocation_pools") {
        let ends = ["start", "end"].map(|key| pool.get(key).and_then(|it| Some((it, ip_of(it)?))));
        if let Some((value, _)) = ends.iter().flatten().find(|(_, end)| !usable.contains(end)) {
            let (first, last) = usable.into_inner();
            return Some((value, format!("the pool reaches {value}, outside {first} to {last}")));
        }
        let [Some((value, start)), Some((_, end))] = ends else { continue };
        let title = match subnet.gateway().filter(|gateway| (start..=end).contains(gateway)) {
            _ if start > end => "the pool ends before it starts".to_owned(),
            _ if earlier.iter().any(|&(from, to)| from <= end && start <= to) => {
                "the pool overlaps another".to_owned()
            }
            Some(gateway) => format!("the pool holds the gateway, {gateway}"),
            None => {
                earlier.push((start, end));
                continue;
            }
        };
        return Some((value, title));
    }
    None
}

fn check_overlaps(subject: &Subject<'_>, report: &mut Report<'_>) {
    let networks = subject.networks();
    // For each network or router, the ranges on it so far, of which none overlaps another.
    let mut joined = BTreeMap::<_, BTreeMap<IpNet, &Value>>::new();
    for resource in subject.resources.iter().filter(|it| it.unconditional).map(|it| it.resource) {
        let (joint, subnet) = match resource.is("OS::Neutron::RouterInterface") {
            true => ("router", networks.subnet(resource.property("subnet"))),
            false => ("network", networks.subnets.get(&resource.path).copied()),
        };
        let Some((cidr, net)) = subnet.and_then(|it| it.cidr) else { continue };
        let Some(Symbol::Id(path)) = resource.property(joint).and_then(Value::as_symbol) else {
            continue;
        };
        let others = joined.entry(path).or_default();
        let neighbours = [others.range(..net).next_back(), others.range(net..).next()];
        let overlapped =
            neighbours.into_iter().flatten().find(|(it, _)| it.contains(&net) || net.contains(*it));
        match overlapped {
            Some((_, other)) => {
                refuse(
                    report,
                    other,
                    cidr,
                    format!("{cidr} overlaps another subnet on the {joint} `{path}`"),
                );
            }
            None => drop(others.insert(net, cidr)),
        }
    }
}
