use heatgen_hot::Value;

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::ordering::{Ordering, are_siblings};

pub(super) const RULE: Rule = Rule {
    name: "subnet-race",
    severity: Severity::Warning,
    summary: "A port or server may be created before the subnet of its network.",
    why: "Heat makes them wait for the subnets only inside one template. Across templates, a \
        port may come up without an address, or Nova may refuse the server.",
    wrong: "
resources:
  net: {type: OS::Neutron::Net}
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.0.0.0/24}
  node:
    type: node.yaml
    properties: {net: {get_resource: net}}
--- node.yaml
parameters:
  net: {type: string}
resources:
  port:
    type: OS::Neutron::Port
    properties: {network: {get_param: net}}
",
    mend: ("    type: node.yaml\n", "    type: node.yaml\n    depends_on: subnet\n"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let mut ordering = Ordering::new(subject);
    let wants_none = |port: &Value| {
        port.get("fixed_ips").is_some_and(|ips| ips.is_truthy() != Some(true))
            || port.get("no_fixed_ips").is_some_and(|flag| flag.as_bool() != Some(false))
    };
    let ports = subject.all("OS::Neutron::Port").map(|port| (port, &port.properties));
    let nics = subject
        .all("OS::Nova::Server")
        .flat_map(|server| server.items("networks").iter().map(move |nic| (server, nic)));
    for (user, nic) in ports.chain(nics).filter(|(_, nic)| !wants_none(nic)) {
        let subnets = nic.get("network").map(|it| ordering.subnets_of(it)).unwrap_or_default();
        if !subnets.iter().any(|subnet| are_siblings(subnet, user)) {
            ordering.require(user, subnets);
        }
    }
    ordering.report(report, "a port or server");
}
