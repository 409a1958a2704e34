use std::net::IpAddr;

use ipnet::IpAdd;

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::demand::Demand;
use crate::check::networks::{Address, Subnet, ip_of};

pub(super) const RULE: Rule = Rule {
    name: "dhcp-address",
    severity: Severity::Warning,
    summary: "A port needs an address that Neutron's DHCP port is likely to take.",
    why: "A subnet with DHCP gets a port of Neutron's own as soon as it is made, mostly at the \
        start of its pool. Whoever comes second fails with \"IP address already allocated\".",
    wrong: "
resources:
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: private, cidr: 10.0.0.0/24}
  port:
    type: OS::Neutron::Port
    properties:
      network: private
      fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.0.0.2}]
",
    mend: ("0/24}", "0/24, allocation_pools: [{start: 10.0.0.9, end: 10.0.0.99}]}"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let networks = subject.networks();
    for &Address { subnet, fixed } in networks.nics.iter().flat_map(|it| it.addresses()) {
        let Some((subnet, fixed)) = subnet.filter(Subnet::has_dhcp).zip(fixed) else { continue };
        if first_free(&subnet).is_some_and(|first| ip_of(fixed) == Some(first)) {
            report.add(format!("the DHCP port is likely to take {fixed}"), |finding| {
                let finding = fixed.blame(finding, "this is the first address of the pool");
                finding.help("choose an address outside the subnet's `allocation_pools`")
            });
        }
    }
    for Demand { subnet, ports, room } in Demand::on_each_subnet(networks) {
        if ports == room && subnet.has_dhcp() {
            let title =
                format!("the ports of `{}` leave no address for DHCP", subnet.resource.name());
            report.at(&subnet.resource.span, title, "widen its CIDR or its allocation pools");
        }
    }
}

fn first_free(subnet: &Subnet<'_>) -> Option<IpAddr> {
    let IpAddr::V4(first) = subnet.pools()?.iter().map(|it| *it.start()).min()? else {
        return None;
    };
    Some(first.saturating_add(u32::from(subnet.gateway() == Some(first.into()))).into())
}
