use std::collections::BTreeMap;

use heatgen_hot::Value;

use super::{Check, Report, Rule, Severity, Subject};
use crate::Resource;
use crate::check::floating_ips::{Attachment, attachments};
use crate::check::networks::ip_of;

pub(super) const RULE: Rule = Rule {
    name: "floating-ip-route",
    severity: Severity::Error,
    summary: "Nothing leads from a floating IP to its port.",
    why: "Neutron needs a router that has a gateway on the floating IP's network and an \
        interface on the port's subnet. The port needs one IPv4 address, or the floating IP must \
        name one of several. Only subnets and routers that the stack makes are judged.",
    wrong: "
resources:
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: private, cidr: 10.0.0.0/24}
  port:
    type: OS::Neutron::Port
    properties: {network: private, fixed_ips: [{subnet: {get_resource: subnet}}]}
  address:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: public, port_id: {get_resource: port}}
",
    mend: (
        "  port:\n",
        "  uplink:\n    type: OS::Neutron::RouterInterface\n    \
         properties: {router: edge, subnet: {get_resource: subnet}}\n  port:\n",
    ),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let has_gateway_resource = subject.all("OS::Neutron::RouterGateway").next().is_some();
    check_repeats(subject, report);
    for attachment in attachments(subject) {
        let fault = address_fault(&attachment)
            .or_else(|| route_fault(subject, &attachment, has_gateway_resource));
        if let Some((title, help)) = fault {
            report.at(&attachment.maker.span, title, help);
        }
    }
}

fn check_repeats(subject: &Subject<'_>, report: &mut Report<'_>) {
    let mut earlier = BTreeMap::new();
    let addresses = subject
        .resources
        .iter()
        .filter(|it| it.certain && it.resource.is("OS::Neutron::FloatingIP"));
    for address in addresses.map(|it| it.resource) {
        let port = address.property("port_id").and_then(|it| subject.target(it));
        let network = address.property("floating_network").and_then(Value::as_text);
        if let Some((port, network)) = port.zip(network)
            && address.property("fixed_ip_address").is_none()
            && let Some(first) = earlier.insert((&port.path, network), &address.span)
        {
            report.add(
                format!("`{}` already has a floating IP of this network", port.name()),
                |finding| {
                    finding.at(&address.span, "").also(first, "the other one").help("remove one")
                },
            );
        }
    }
}

type Fault = (String, &'static str);

fn address_fault(
    Attachment { maker, inner, nic, subnets, .. }: &Attachment<'_, '_>,
) -> Option<Fault> {
    let fixed =
        nic.filter(|it| it.subnets().is_some())?.addresses().iter().map(|it| ip_of(it.fixed?));
    let fixed: Option<Vec<_>> = fixed.collect();
    let is_of_neutron = maker.builtin_name().starts_with("OS::Neutron::");
    match inner {
        _ if subnets.is_empty() => {
            Some(("the floating IP's port has no IPv4 address".into(), "put it on an IPv4 subnet"))
        }
        None if is_of_neutron && subnets.iter().filter(|it| it.cidr.is_some()).count() > 1 => {
            Some((
                "the floating IP's port has several IPv4 addresses".into(),
                "choose one with `fixed_ip_address`",
            ))
        }
        Some(inner) if !fixed?.contains(&ip_of(inner)?) => {
            Some((format!("the floating IP's port does not have {inner}"), "name one that it has"))
        }
        _ => None,
    }
}

fn route_fault(
    subject: &Subject<'_>,
    attachment: &Attachment<'_, '_>,
    has_gateway_resource: bool,
) -> Option<Fault> {
    let networks = subject.networks();
    let name = attachment.subnets.first().filter(|_| networks.has_all_interfaces)?.resource.name();
    let interfaces =
        attachment.subnets.iter().filter_map(|it| networks.interfaces.get(&it.resource.path));
    let routers = interfaces.flatten().map(|it| subject.target(it.resource.property("router")?));
    let routers: Vec<_> = routers.collect::<Option<_>>()?;
    let wanted = attachment.address.and_then(|it| it.property("floating_network"));
    let lacks_gateway = |router: &&Resource| {
        router.is("OS::Neutron::Router")
            && router.external_id.is_none()
            && router.written.as_map().is_some()
            && router.property("value_specs").is_none_or(|it| it.is_truthy() == Some(false))
            && router
                .property("external_gateway_info")
                .is_none_or(|it| it.is_truthy() == Some(false))
    };
    let leads_elsewhere = |router: &&Resource| {
        let network = router.property("external_gateway_info").and_then(|it| it.get("network"));
        network
            .and_then(name_of)
            .zip(wanted.and_then(name_of))
            .is_some_and(|(one, other)| one != other)
    };
    if routers.is_empty() {
        Some((
            format!("no router joins the subnet `{name}`"),
            "add an `OS::Neutron::RouterInterface` for it",
        ))
    } else if routers.iter().all(lacks_gateway) && !has_gateway_resource {
        Some((format!("the router of `{name}` has no gateway"), "give it `external_gateway_info`"))
    } else if routers.iter().all(leads_elsewhere) {
        let title = format!("the router of `{name}` has its gateway on another network");
        Some((title, "give the floating IP and the router the same external network"))
    } else {
        None
    }
}

/// An id may stand for any name.
fn name_of(network: &Value) -> Option<&str> {
    let is_id =
        |text: &&str| text.len() >= 32 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    network.as_text().filter(|it| !is_id(it))
}
