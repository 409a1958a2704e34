use std::collections::BTreeMap;
use std::net::IpAddr;

use heatgen_hot::Symbol;
use heatgen_yaml::Span;

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::demand::Demand;
use crate::check::networks::{Address, Networks, Nic, SERVER, ip_of};

pub(super) const RULE: Rule = Rule {
    name: "port-address",
    severity: Severity::Error,
    summary: "A port, server or router cannot get its address.",
    why: "The address is reserved, is the router's or another port's, or is on none of the \
        network's subnets. Or the subnet's pools are too small for its ports, it has no gateway \
        for a router, or a server's network has no subnet at all.",
    wrong: "
resources:
  net: {type: OS::Neutron::Net}
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.0.0.0/29}
  ports:
    type: OS::Heat::ResourceGroup
    depends_on: subnet
    properties:
      count: 8
      resource_def:
        type: OS::Neutron::Port
        properties: {network: {get_resource: net}}
",
    mend: ("/29", "/28"),
    check: Check::Tree(check),
};

/// Who has which address, by the path of a subnet or the name of a network from outside.
type Taken<'a> = BTreeMap<(String, IpAddr), &'a Span>;

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let networks = subject.networks();
    let mut taken = check_routers(networks, report);
    for nic in &networks.nics {
        check_network(networks, nic, report);
        for address in nic.addresses() {
            let fault = unusable(address)
                .map(|it| (it, None))
                .or_else(|| contested(nic, address, &mut taken));
            if let Some((((title, help), other), fixed)) = fault.zip(address.fixed) {
                report.add(format!("the address {fixed} {title}"), |finding| {
                    let finding = fixed.blame(finding, "").help(help);
                    other
                        .into_iter()
                        .fold(finding, |finding, span| finding.also(span, "this has it"))
                });
            }
        }
    }
    for Demand { subnet, ports, room } in Demand::on_each_subnet(networks) {
        if ports > room {
            let title =
                format!("`{}` has {room} addresses for {ports} ports", subnet.resource.name());
            report.at(&subnet.resource.span, title, "widen its CIDR or its allocation pools");
        }
    }
}

/// An interface that names a subnet takes the address of its gateway.
fn check_routers<'a>(networks: &Networks<'a>, report: &mut Report<'_>) -> Taken<'a> {
    let mut taken = Taken::new();
    for (subnet, interfaces) in &networks.interfaces {
        let subnet = networks.subnets[subnet];
        let at_gateway =
            interfaces.iter().filter(|it| it.certain && it.resource.property("port").is_none());
        let mut at_gateway = at_gateway.map(|it| &it.resource.span);
        let Some(first) = at_gateway.next() else { continue };
        taken.extend(subnet.gateway().map(|ip| ((subnet.resource.path.to_string(), ip), first)));
        let help = "give this interface a `port` with an address of its own";
        if subnet.lacks_gateway() {
            report.at(
                first,
                format!("`{}` has no gateway for the router", subnet.resource.name()),
                help,
            );
        } else if matches!(subnet.ipv6_modes(), [None, Some(_)])
            && subnet.resource.property("ipv6_ra_mode").is_none()
        {
            let title = format!("`{}` expects a router outside OpenStack", subnet.resource.name());
            report.at(first, title, "give the subnet an `ipv6_ra_mode`");
        } else if let Some(second) = at_gateway.next() {
            report
                .add(format!("the gateway of `{}` is taken", subnet.resource.name()), |finding| {
                    finding.at(second, "").also(first, "this has it").help(help)
                });
        }
    }
    taken
}

fn check_network(networks: &Networks<'_>, nic: &Nic<'_>, report: &mut Report<'_>) {
    let (Some(network), owner) = (nic.network, nic.owner.resource) else { return };
    let members = networks.subnets_on(&network.path);
    if networks.has_all_subnets
        && members.is_empty()
        && owner.is(SERVER)
        && nic.settings.get("subnet").is_none()
    {
        let title = format!("Nova refuses the network `{}`, which has no subnet", network.name());
        return report.at(&owner.span, title, "add a subnet, or give the server a port");
    }
    for Address { subnet, fixed } in nic.addresses() {
        let home = subnet.and_then(|it| it.resource.property("network")?.as_symbol());
        if let Some((subnet, Symbol::Id(home))) = subnet.zip(home)
            && *home != network.path
            && networks.has_all_subnets
        {
            let title =
                format!("`{}` is not on the network `{}`", subnet.resource.name(), network.name());
            report.at(&owner.span, title, "name the subnet's own network");
        }
        let is_outside =
            |ip| members.iter().all(|it| networks.subnets[&it.path].holds(ip) == Some(false));
        if let Some(fixed) =
            fixed.filter(|it| subnet.is_none() && ip_of(it).is_some_and(is_outside))
            && networks.has_all_subnets
        {
            report.add(format!("no subnet of `{}` has the address {fixed}", network.name()), |f| {
                fixed.blame(f, "")
            });
        }
    }
}

/// What is wrong with a fixed address, and the way out.
type Fault = (&'static str, &'static str);

fn unusable(address: &Address<'_>) -> Option<Fault> {
    let (subnet, ip) = (address.subnet?, ip_of(address.fixed?)?);
    if !subnet.holds(ip)? {
        None
    } else if ip.is_ipv4() && !subnet.usable()?.contains(&ip) {
        Some(("is reserved in its subnet", "the first and the last address are not for ports"))
    } else {
        subnet.has_slaac().then_some(("cannot be chosen on a subnet with SLAAC", "leave it out"))
    }
}

fn contested<'a>(
    nic: &Nic<'a>,
    address: &Address<'a>,
    taken: &mut Taken<'a>,
) -> Option<(Fault, Option<&'a Span>)> {
    let ip = ip_of(address.fixed.filter(|_| nic.owner.certain)?)?;
    let (home, copies) = match address.subnet {
        Some(subnet) => (subnet.resource.path.to_string(), subnet.copies),
        None => (format!("{:?}", nic.settings.get("network")?.as_text()?), 1),
    };
    if nic.owner.copies > copies {
        return Some((
            ("is asked for by every member of a group", "leave it out, or make it from `%index%`"),
            None,
        ));
    }
    let other = taken.insert((home, ip), &nic.owner.resource.span)?;
    Some((("is taken", "choose another"), Some(other)))
}
