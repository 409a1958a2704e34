use std::collections::BTreeMap;
use std::net::IpAddr;

use heatgen_hot::{Symbol, Value};
use ipnet::{IpAdd, IpNet, IpSub};

use super::{Check, Report, Rule, Severity, Subject};
use crate::Resource;

pub(super) const RULE: Rule = Rule {
    name: "subnet-addresses",
    severity: Severity::Error,
    summary: "A subnet's addresses do not fit together.",
    why: "Heat passes these, and Neutron refuses them: a pool outside its CIDR, backwards, over \
        another pool or over the gateway; a CIDR of the wrong IP version; subnets that overlap \
        on one network or router; and a port's fixed address outside its subnet.",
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
    for subnet in subject.all("OS::Neutron::Subnet").filter_map(Subnet::of) {
        if subnet.check_cidr(report) {
            subnet.check_pools(report);
        }
    }
    for fixed in subject.all("OS::Neutron::Port").flat_map(|port| port.items("fixed_ips")) {
        let subnet = fixed.get("subnet").and_then(|id| subject.target(id)).and_then(Subnet::of);
        if let Some((subnet, (value, address))) = subnet.zip(address(fixed, "ip_address"))
            && !subnet.net.contains(&address)
        {
            subnet.refuse(report, value, format!("the address {value} is outside its subnet"));
        }
    }
    check_overlaps(subject, report);
}

fn address<'a>(map: &'a Value, key: &str) -> Option<(&'a Value, IpAddr)> {
    let value = map.get(key)?;
    Some((value, value.as_text()?.parse().ok()?))
}

struct Subnet<'a> {
    resource: &'a Resource,
    cidr: &'a Value,
    net: IpNet,
}

impl<'a> Subnet<'a> {
    fn of(resource: &'a Resource) -> Option<Self> {
        let cidr = resource.property("cidr").filter(|_| resource.is("OS::Neutron::Subnet"))?;
        Some(Self { resource, cidr, net: cidr.as_text()?.parse::<IpNet>().ok()?.trunc() })
    }

    fn refuse(&self, report: &mut Report<'_>, culprit: &Value, title: String) {
        report.add(title, |finding| {
            let finding = culprit.blame(finding, "");
            self.cidr.source().into_iter().fold(finding, |f, span| f.also(span, "the subnet"))
        });
    }

    /// The first and the last address that a pool may hold.
    fn usable(&self) -> (IpAddr, IpAddr) {
        match self.net {
            IpNet::V4(net) if net.prefix_len() > 30 => {
                (net.network().into(), net.broadcast().into())
            }
            IpNet::V4(net) => {
                (net.network().saturating_add(1).into(), net.broadcast().saturating_sub(1).into())
            }
            IpNet::V6(net) => (net.network().saturating_add(1).into(), net.broadcast().into()),
        }
    }

    fn check_cidr(&self, report: &mut Report<'_>) -> bool {
        let property = |name| self.resource.property(name);
        let version = if self.net.addr().is_ipv4() { 4 } else { 6 };
        let has_dhcp = property("enable_dhcp").and_then(Value::as_bool) == Some(true);
        let (culprit, title, help) = match (property("gateway_ip"), property("dns_nameservers")) {
            _ if property("ip_version")
                .and_then(Value::as_int)
                .is_some_and(|given| given != version) =>
            {
                (
                    self.cidr,
                    "the CIDR is not of the subnet's `ip_version`",
                    "set `ip_version` to match",
                )
            }
            _ if has_dhcp && self.net.max_prefix_len() - self.net.prefix_len() < 2 => (
                self.cidr,
                "the subnet is too small for DHCP",
                "widen it, or set `enable_dhcp: false`",
            ),
            (Some(gateway), _) if gateway.as_text().is_some_and(is_bad_gateway) => {
                (gateway, "`gateway_ip` must be an IP address", "give null for no gateway")
            }
            (_, Some(servers)) if servers.is_known() && servers.items().len() > 5 => {
                (servers, "Neutron takes at most 5 name servers", "remove some")
            }
            _ => return true,
        };
        report.add(title, |finding| culprit.blame(finding, "").help(help));
        false
    }

    /// Reports only the first fault, since a wrong CIDR puts every pool outside.
    fn check_pools(&self, report: &mut Report<'_>) {
        let (first, last) = self.usable();
        let gateway = match self.resource.property("gateway_ip").map(Value::as_text) {
            None | Some(Some("auto")) => Some(first).filter(IpAddr::is_ipv4),
            Some(text) => text.and_then(|text| text.parse().ok()),
        };
        let mut earlier = Vec::new();
        for pool in self.resource.items("allocation_pools") {
            let ends = [address(pool, "start"), address(pool, "end")];
            if let Some((value, _)) =
                ends.iter().flatten().find(|(_, end)| !(first..=last).contains(end))
            {
                return self.refuse(
                    report,
                    value,
                    format!("the pool reaches {value}, outside {first} to {last}"),
                );
            }
            let [Some((value, start)), Some((_, end))] = ends else { continue };
            let title = match gateway.filter(|gateway| (start..=end).contains(gateway)) {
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
            return self.refuse(report, value, title);
        }
    }
}

fn is_bad_gateway(text: &str) -> bool {
    !matches!(text, "" | "~" | "auto") && text.parse::<IpAddr>().is_err()
}

fn check_overlaps(subject: &Subject<'_>, report: &mut Report<'_>) {
    let mut joined = BTreeMap::<_, Vec<Subnet<'_>>>::new();
    for resource in
        subject.resources.iter().filter(|judged| judged.unconditional).map(|judged| judged.resource)
    {
        let (joint, subnet) = match resource.is("OS::Neutron::RouterInterface") {
            true => ("router", resource.property("subnet").and_then(|id| subject.target(id))),
            false => ("network", Some(resource)),
        };
        let Some(subnet) = subnet.and_then(Subnet::of) else { continue };
        let Some(Symbol::Id(path)) = resource.property(joint).and_then(Value::as_symbol) else {
            continue;
        };
        let others = joined.entry(path).or_default();
        let overlaps = |other: &&Subnet<'_>| {
            other.net.contains(&subnet.net) || subnet.net.contains(&other.net)
        };
        if let Some(other) = others.iter().find(overlaps) {
            let title = format!("{} overlaps another subnet on the {joint} `{path}`", subnet.cidr);
            other.refuse(report, subnet.cidr, title);
        }
        others.push(subnet);
    }
}
