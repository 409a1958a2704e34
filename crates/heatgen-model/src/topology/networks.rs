//! Turns the networks as written into the topology's own.

use std::sync::Arc;

use heatgen_yaml::{Diagnostic, Source, Span};

use super::decode::{Defaults, Identifier};
use super::file::{
    FragmentEntry, NetworkEntry, NetworkNames, ProjectFile, camel_case, declared, given,
};
use super::{Network, NetworkId, Purpose, is_standard};
use crate::{At, NetworkSetting, Pool, Problems, Value};

const MTU_RANGE: std::ops::RangeInclusive<u32> = 576..=9216;

/// The networks and which of them is the control network, without which there is no cluster.
pub(super) fn resolve(
    file: &ProjectFile,
    source: Option<&Arc<Source>>,
    problems: &mut Problems,
) -> Option<(Vec<Network>, NetworkId)> {
    let is_alone = declared(&file.networks).count() == 1;
    let names_control = declared(&file.networks)
        .any(|(_, _, entry)| given(&entry.purpose) == Some(&Purpose::Control));
    let mut networks: Vec<Network> = Vec::new();
    let mut complete = true;
    for (name, span, entry) in declared(&file.networks) {
        let is_control = !names_control && (is_alone || name == "control");
        let unsaid = if is_control { Purpose::Control } else { Purpose::Plain };
        let purpose = given(&entry.purpose).copied().unwrap_or(unsaid);
        let network = network(NetworkId(networks.len()), name, span, entry, purpose);
        complete &= has_what_it_needs(&network, entry, problems);
        if let Some(error) = clash(&network, entry, &networks) {
            problems.report(error);
            complete = false;
        }
        networks.push(network);
    }
    problems.extend(incomplete_router(&networks));

    let control = networks.iter().find(|it| it.purpose == Purpose::Control).map(|it| it.id);
    if control.is_none() {
        let place = file.networks.as_ref().map(|it| it.span.clone());
        let place = place.or_else(|| Some(Span::new(source?, 0..0)))?;
        problems.report(Diagnostic::error("there is no control network").at(&place, "").help(
            "every server needs one: name a network `control`, or give one `purpose: control`",
        ));
    }
    control.filter(|_| complete).map(|control| (networks, control))
}

fn network(
    id: NetworkId,
    name: &str,
    span: &Span,
    entry: &NetworkEntry,
    purpose: Purpose,
) -> Network {
    let names = given(&entry.names).cloned().unwrap_or_default();
    let name_or =
        |key: Option<At<Identifier>>, pattern: String| key.map_or(pattern, |it| it.value.0);
    let is_control = purpose == Purpose::Control;
    let mut fragment =
        FragmentEntry::names(given(&names.fragment), &format!("Network{}", camel_case(name)));
    fragment.baremetal_file.take_if(|_| !is_control);
    Network {
        id,
        name: name.to_owned(),
        description: given(&entry.description).map(|line| line.0.clone()),
        declared_at: span.clone(),
        purpose,
        routed: !purpose.comes_with_router() && given(&entry.routed) == Some(&true),
        dhcp: given(&entry.dhcp).copied().unwrap_or(is_control),
        mtu: given(&entry.mtu).copied(),
        chosen_names: chosen(&names),
        resource: name_or(names.resource, format!("{name}_network")),
        fragment,
        stem: name_or(names.stem, name.to_owned()),
        id_output: name_or(names.id_output, format!("{name}_network_id")),
        address_output: name_or(names.address_output, format!("server_{name}_ip")),
    }
}

fn chosen(names: &NetworkNames) -> Vec<At<String>> {
    let of_fragment =
        given(&names.fragment).into_iter().flat_map(|it| [&it.kind, &it.file, &it.baremetal_file]);
    let keys = [&names.resource, &names.stem, &names.id_output, &names.address_output];
    let written = keys.into_iter().chain(of_fragment).flatten();
    written.map(|name| At { value: name.value.0.clone(), span: name.span.clone() }).collect()
}

/// The defaults as written, with what the network's other keys imply filled in.
pub(super) fn defaults(network: &Network, entry: &NetworkEntry) -> Defaults<NetworkSetting> {
    use NetworkSetting::*;
    let mut defaults = entry.defaults.clone();
    let Some(At { value: Value::Cidr(cidr), span }) = entry.defaults.values.get(&Cidr) else {
        return defaults;
    };
    let usable = Pool::usable(*cidr);
    if network.routed || network.purpose == Purpose::RouterControl {
        defaults.fill(Gateway, Value::Address(usable.start), span);
    }
    if network.purpose.is_external() {
        defaults.fill(RouterAddress, Value::Blank, span);
    }
    // Neutron keeps a router's port out of the default pool only if it is the subnet's gateway.
    let has_pool = [PoolStart, PoolEnd].iter().any(|end| defaults.get(*end).is_some());
    if network.routed || has_pool {
        let pool = pool_beside(defaults.get(Gateway).and_then(Value::address), usable);
        defaults.fill(PoolStart, Value::Address(pool.start), span);
        defaults.fill(PoolEnd, Value::Address(pool.end), span);
    }
    defaults
}

/// The longer of the two runs that the gateway leaves.
fn pool_beside(gateway: Option<std::net::Ipv4Addr>, usable: Pool) -> Pool {
    let gateway = gateway.filter(|it| usable.contains(*it)).unwrap_or(usable.start).to_bits();
    let below = Pool { end: gateway.saturating_sub(1).into(), ..usable };
    let above = Pool { start: gateway.saturating_add(1).into(), ..usable };
    if below.size() > above.size() { below } else { above }
}

fn has_what_it_needs(network: &Network, entry: &NetworkEntry, problems: &mut Problems) -> bool {
    use NetworkSetting::*;
    let name = &network.name;
    let written = |setting| entry.defaults.values.get(&setting);
    if let Some(mtu) = entry.mtu.as_ref().filter(|mtu| !MTU_RANGE.contains(&mtu.value)) {
        let (least, most) = MTU_RANGE.into_inner();
        problems.report(
            Diagnostic::error(format!("an MTU is from {least} to {most} bytes"))
                .at(&mtu.span, "")
                .help("leave the key out for the cloud's own"),
        );
    }
    if let (Some(end), None) | (None, Some(end)) = (written(InnerPoolStart), written(InnerPoolEnd))
        && !entry.defaults.flawed
    {
        problems.report(
            Diagnostic::error(format!("the inner pool of `{name}` has only one end"))
                .at(&end.span, "")
                .help("give it both `start` and `end`"),
        );
    }
    if let Some(address) = written(RouterAddress).filter(|_| !network.purpose.is_external()) {
        problems.report(
            Diagnostic::error(format!("no vMX or vSRX is on `{name}`"))
                .at(&address.span, "")
                .help("for the cluster's own router, write `routed: true` and `gateway`"),
        );
    }
    if let Some(routed) = entry.routed.as_ref().filter(|it| !it.value)
        && network.purpose.comes_with_router()
    {
        problems.report(
            Diagnostic::error(format!("the purpose of `{name}` decides how it is routed"))
                .at(&routed.span, "")
                .help("remove this key"),
        );
    }
    if let Some(interface) = written(Interface)
        && network.purpose.comes_with_router()
    {
        problems.report(
            Diagnostic::error(format!("the boot script sets up no NIC on `{name}`"))
                .at(&interface.span, "")
                .help("remove this key"),
        );
    }
    if written(Cidr).is_none() && !entry.defaults.flawed {
        problems.report(
            Diagnostic::error(format!("the network `{name}` has no address range"))
                .at(&network.declared_at, "")
                .help("give it one, as in `cidr: 10.30.0.0/24`"),
        );
    }
    written(Cidr).is_some()
}

fn clash(network: &Network, entry: &NetworkEntry, earlier: &[Network]) -> Option<Diagnostic> {
    earlier.iter().find_map(|other| {
        let shares_resource = other.resource == network.resource;
        let (what, way_out) = if other.purpose == network.purpose && other.purpose != Purpose::Plain
        {
            ("purpose", "make one of them `purpose: plain`")
        } else if shares_resource
            && [network, other].iter().any(|it| it.purpose.comes_with_router())
        {
            ("resource", "give one of them another `names.resource`")
        } else if shares_resource != (other.fragment.kind == network.fragment.kind) {
            (
                "resource or fragment, but not both",
                "make `names.resource` and `names.fragment` agree",
            )
        } else {
            return None;
        };
        let place = entry.purpose.as_ref().filter(|_| what == "purpose").map(|it| &it.span);
        Some(
            Diagnostic::error(format!(
                "`{}` and `{}` have the same {what}",
                network.name, other.name
            ))
            .at(place.unwrap_or(&network.declared_at), "")
            .also(&other.declared_at, "the other one")
            .help(way_out),
        )
    })
}

/// Whether the networks that a setting takes are all there.
pub(super) fn offer(networks: &[Network], purpose: Purpose) -> bool {
    use Purpose::*;
    let has = |purpose| networks.iter().any(|network| network.purpose == purpose);
    match purpose {
        RouterControl | RouterData => has(RouterControl) && has(RouterData),
        Evpn => has(Evpn) && has(Tunnel) && offer(networks, RouterData),
        _ => has(purpose),
    }
}

/// A standard network of the external router may outlive its partners, and is then not built.
fn incomplete_router(networks: &[Network]) -> impl Iterator<Item = Diagnostic> {
    let orphans =
        networks.iter().filter(|it| !is_standard(&it.declared_at) && !offer(networks, it.purpose));
    orphans.map(|network| {
        Diagnostic::error(format!("no external router can use `{}`", network.name))
            .at(&network.declared_at, "")
            .help("a vSRX takes networks for `router_control` and `router_data`; a vMX also for `evpn` and `tunnel`")
    })
}
