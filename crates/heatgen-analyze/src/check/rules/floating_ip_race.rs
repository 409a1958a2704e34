use super::{Check, Report, Rule, Severity, Subject};
use crate::Resource;
use crate::check::floating_ips::{Attachment, attachments};
use crate::check::networks::PORT;
use crate::check::ordering::{Ordering, are_siblings};

pub(super) const RULE: Rule = Rule {
    name: "floating-ip-race",
    severity: Severity::Warning,
    summary: "A floating IP may be created before the router reaches its subnet.",
    why: "Heat makes a floating IP wait for the router interface only if both are in one \
        template with its `OS::Neutron::Port`. Otherwise, as with a server's own port, the two \
        race, and the stack fails now and then with \"External network is not reachable\".",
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
    let (mut ordering, networks) = (Ordering::new(subject), subject.networks());
    let gateways = Vec::from_iter(subject.all("OS::Neutron::RouterGateway"));
    for attachment in attachments(subject) {
        let serving =
            attachment.subnets.iter().filter_map(|it| networks.interfaces.get(&it.resource.path));
        let serving = Vec::from_iter(serving.flatten().map(|it| it.resource));
        if !serving.iter().any(|interface| is_ordered_by_heat(&attachment, interface, &gateways)) {
            ordering.require(attachment.maker, &serving);
        }
    }
    ordering.report(report, "a floating IP");
}

fn is_ordered_by_heat(
    attachment: &Attachment<'_, '_>,
    interface: &Resource,
    gateways: &[&Resource],
) -> bool {
    let Attachment { maker, address, nic, .. } = *attachment;
    let is_beside = |it: &Resource| are_siblings(it, interface);
    let port = nic.map(|it| it.owner.resource).filter(|it| it.is(PORT) && is_beside(it));
    let is_by_port = port.is_some_and(|port| match maker.builtin_name() {
        "OS::Neutron::FloatingIP" => true,
        name => name.starts_with("OS::Neutron::") && port.property("fixed_ips").is_some(),
    });
    // A floating IP waits for such a gateway, and that for its router's interfaces.
    let is_by_gateway = address.is_some_and(is_beside) && gateways.iter().any(|it| is_beside(it));
    is_by_gateway || (is_by_port && is_beside(maker))
}
