use super::{Check, Report, Rule, Severity, Subject};
use crate::check::ordering::{Ordering, are_siblings};

pub(super) const RULE: Rule = Rule {
    name: "floating-ip-race",
    severity: Severity::Warning,
    summary: "A floating IP may be created before the router reaches its subnet.",
    why: "Heat makes a floating IP wait for the router interface only inside one template. \
        Across templates the two race, and the stack fails now and then with \"External \
        network is not reachable\".",
    wrong: "
resources:
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: private, cidr: 10.0.0.0/24}
  uplink:
    type: OS::Neutron::RouterInterface
    properties: {router: edge, subnet: {get_resource: subnet}}
  node:
    type: node.yaml
    properties: {subnet: {get_resource: subnet}}
--- node.yaml
parameters:
  subnet: {type: string}
resources:
  port:
    type: OS::Neutron::Port
    properties: {network: private, fixed_ips: [{subnet: {get_param: subnet}}]}
  address:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: public, port_id: {get_resource: port}}
",
    mend: ("    type: node.yaml\n", "    type: node.yaml\n    depends_on: uplink\n"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let mut ordering = Ordering::new(subject);
    let target = |id: Option<_>| subject.target(id?);
    let interfaces = subject.all("OS::Neutron::RouterInterface").filter_map(|interface| {
        let port = target(interface.property("port"));
        let of_port = port.and_then(|port| port.items("fixed_ips").first()?.get("subnet"));
        Some((interface, target(interface.property("subnet").or(of_port))?))
    });
    let interfaces: Vec<_> = interfaces.collect();
    for address in subject
        .all("OS::Neutron::FloatingIP")
        .chain(subject.all("OS::Neutron::FloatingIPAssociation"))
    {
        let Some(port) = target(address.property("port_id")) else { continue };
        let mut subnets: Vec<_> =
            port.items("fixed_ips").iter().filter_map(|ip| target(ip.get("subnet"))).collect();
        if subnets.is_empty() {
            subnets.extend(
                port.property("network").into_iter().flat_map(|id| ordering.subnets_of(id)),
            );
        }
        let serving =
            interfaces.iter().filter(|(_, subnet)| subnets.iter().any(|s| s.path == subnet.path));
        let serving: Vec<_> = serving.map(|&(interface, _)| interface).collect();
        if !serving.iter().any(|interface| are_siblings(interface, address)) {
            ordering.require(address, &serving);
        }
    }
    ordering.report(report, "a floating IP");
}
