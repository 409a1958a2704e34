//! Turns the networks as written into the topology's own.

use std::sync::Arc;

use heatgen_yaml::{Diagnostic, Source, Span};
use heck::ToUpperCamelCase;

use super::defaults::Defaults;
use super::file::{NetworkEntry, NetworkNames, ProjectFile, declared, given, place};
use super::{ExistingNetwork, FragmentNames, Network};
use crate::forms::Pool;
use crate::problems::{At, Problems, mistake};
use crate::provenance::is_standard;
use crate::settings::NetworkSettings as Of;
use crate::vocabulary::{Guard, NetworkId, Purpose};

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
        let network = network(NetworkId(networks.len()), At::new(name, span), entry, purpose, file);
        complete &= has_what_it_needs(&network, entry, problems);
        if let Some(error) = clash(&network, entry, &networks) {
            problems.report(error);
            complete = false;
        }
        networks.push(network);
    }
    problems.extend(incomplete_router(&networks));
    check_existing(file, &networks, problems);
    check_ipv6(&networks, problems);

    let control = networks.iter().find(|it| it.purpose == Purpose::Control).map(|it| it.id);
    if control.is_none() {
        let place = place(&file.networks).cloned().or_else(|| Some(Span::new(source?, 0..0)))?;
        let way_out =
            "every server needs one: name a network `control`, or give one `purpose: control`";
        problems.refuse(&place, "there is no control network", way_out);
    }
    control.filter(|_| complete).map(|control| (networks, control))
}

fn network(
    id: NetworkId,
    At { value: name, span }: At<&str>,
    entry: &NetworkEntry,
    purpose: Purpose,
    file: &ProjectFile,
) -> Network {
    let names = given(&entry.names).cloned().unwrap_or_default();
    let name_or = |key: Option<At<String>>, pattern: String| key.map_or(pattern, |it| it.value);
    let is_control = purpose == Purpose::Control;
    let mut fragment =
        FragmentNames::of(given(&names.fragment), format!("Network{}", name.to_upper_camel_case()));
    fragment.baremetal_file.take_if(|_| !is_control);
    let guard = match (given(&entry.port_security).or(given(&file.port_security)), purpose) {
        (Some(true), _) => Guard::Strict,
        // On these the inner cloud sends from MACs of its own, which no guarded port may.
        (Some(false), _) | (_, Purpose::Floating | Purpose::Provisioning | Purpose::Evpn) => {
            Guard::Open
        }
        (None, _) => Guard::Perimeter,
    };
    Network {
        id,
        name: name.to_owned(),
        description: given(&entry.description).cloned(),
        declared_at: span,
        purpose,
        routed: !purpose.comes_with_router()
            && entry.existing.is_none()
            && given(&entry.routed) == Some(&true),
        dhcp: given(&entry.dhcp).copied().unwrap_or(is_control),
        mtu: given(&entry.mtu).copied(),
        guard,
        ipv6_cidr: entry.ipv6_cidr.clone(),
        existing: given(&entry.existing).map(|it| ExistingNetwork {
            network: given(&it.network).cloned().unwrap_or_default(),
            subnet: given(&it.subnet).cloned().unwrap_or_default(),
        }),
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
    keys.into_iter().chain(of_fragment).flatten().cloned().collect()
}

/// The defaults as written, with what the network's other keys imply filled in.
pub(super) fn defaults(network: &Network, entry: &NetworkEntry) -> Defaults {
    let mut defaults = entry.defaults.clone();
    let Some((&cidr, span)) = entry.defaults.get(Of::cidr).zip(entry.defaults.place(Of::cidr))
    else {
        return defaults;
    };
    let usable = Pool::usable(cidr);
    if network.routed || network.purpose == Purpose::RouterControl {
        defaults.fill(Of::gateway, Some(usable.start), span);
    }
    if network.purpose.is_external() {
        defaults.fill(Of::router_ip, None, span);
    }
    // Neutron keeps a router's port out of the default pool only if it is the subnet's gateway.
    if network.routed || defaults.get(Of::pool_start).or(defaults.get(Of::pool_end)).is_some() {
        let pool = pool_beside(defaults.get(Of::gateway).copied().flatten(), usable);
        defaults.fill(Of::pool_start, pool.start, span);
        defaults.fill(Of::pool_end, pool.end, span);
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
    let (name, purpose, written) = (&network.name, network.purpose, &entry.defaults);
    if let Some(mtu) = entry.mtu.as_ref().filter(|mtu| !MTU_RANGE.contains(&mtu.value)) {
        let title = format!("an MTU is from {} to {} bytes", MTU_RANGE.start(), MTU_RANGE.end());
        problems.refuse(&mtu.span, title, "leave the key out for the cloud's own");
    }
    let ends = written.place(Of::inner_start).xor(written.place(Of::inner_end));
    if let Some(end) = ends.filter(|_| !written.flawed) {
        let title = format!("the inner pool of `{name}` has only one end");
        problems.refuse(end, title, "give it both `start` and `end`");
    }
    if let Some(address) = written.place(Of::router_ip).filter(|_| !purpose.is_external()) {
        let way_out = "for the cluster's own router, write `routed: true` and `gateway`";
        problems.refuse(address, format!("no vMX or vSRX is on `{name}`"), way_out);
    }
    if let Some(routed) =
        entry.routed.as_ref().filter(|it| !it.value && purpose.comes_with_router())
    {
        let title = format!("the purpose of `{name}` decides how it is routed");
        problems.refuse(&routed.span, title, "remove this key");
    }
    if let Some(nic) = written.place(Of::interface).filter(|_| purpose.comes_with_router()) {
        let title = format!("the boot script sets up no NIC on `{name}`");
        problems.refuse(nic, title, "remove this key");
    }
    let has_range = written.get(Of::cidr).is_some();
    if !has_range && !written.flawed {
        let title = format!("the network `{name}` has no address range");
        problems.refuse(&network.declared_at, title, "give it one, as in `cidr: 10.30.0.0/24`");
    }
    has_range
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
            let way_out = "make `names.resource` and `names.fragment` agree";
            ("resource or fragment, but not both", way_out)
        } else {
            return None;
        };
        let place =
            place(&entry.purpose).filter(|_| what == "purpose").unwrap_or(&network.declared_at);
        let title = format!("`{}` and `{}` have the same {what}", network.name, other.name);
        Some(mistake(place, title, way_out).also(&other.declared_at, "the other one"))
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

fn check_existing(file: &ProjectFile, networks: &[Network], problems: &mut Problems) {
    for (network, (name, _, entry)) in networks.iter().zip(declared(&file.networks)) {
        let Some(At { value: existing, span }) = &entry.existing else { continue };
        if existing.network.is_none() || existing.subnet.is_none() {
            let way_out = "write `existing: {network: NAME, subnet: NAME}`";
            problems.refuse(span, "`existing` takes both a network and a subnet", way_out);
        }
        if entry.defaults.place(Of::cidr).is_some_and(is_standard) {
            let title = format!("the range of the existing `{name}` is not given");
            let way_out = format!(
                "set `networks.{name}.cidr` to the subnet's range: the nodes need to know it"
            );
            problems.refuse(span, title, way_out);
        }
        let keys = [place(&entry.ipv6_cidr), place(&entry.mtu), place(&entry.routed)];
        let keys = keys.into_iter().flatten().filter(|it| !is_standard(it));
        problems.extend(keys.map(|key| exists_already(network, key)));
        let on_router = networks.iter().filter(|it| it.routed || it.purpose.is_external());
        let on_router = Vec::from_iter(on_router.map(|it| it.name.as_str())).join("`, `");
        if network.purpose.is_external() {
            let title = "a network of the external router cannot be an existing one";
            problems.refuse(span, title, "remove this key");
        } else if network.purpose == Purpose::Control && !on_router.is_empty() {
            let title =
                format!("with an existing control network there is no router for `{on_router}`");
            problems.refuse(span, title, "give each `routed: false`, or drop it with `null`");
        }
    }
}

pub(super) fn exists_already(network: &Network, key: &Span) -> Diagnostic {
    let title = format!("`{}` exists already, and heatgen changes nothing of it", network.name);
    mistake(key, title, "remove this key")
}

fn check_ipv6(networks: &[Network], problems: &mut Problems) {
    let ranges =
        Vec::from_iter(networks.iter().filter_map(|it| Some((it, it.ipv6_cidr.as_ref()?))));
    for (position, (network, At { value: range, span })) in ranges.iter().enumerate() {
        let overlaps = |other: &ipnet::Ipv6Net| other.contains(range) || range.contains(other);
        if let Some((other, _)) = ranges[..position].iter().find(|(_, it)| overlaps(&it.value)) {
            let title = format!("{range} overlaps the IPv6 range of `{}`", other.name);
            problems.refuse(span, title, "move one of them");
        } else if network.purpose.is_external() {
            problems.refuse(span, "the external router has no IPv6", "remove this key");
        } else if network.purpose == Purpose::Control && range.prefix_len() != 64 {
            let title = "servers take their IPv6 address by SLAAC, which needs a /64";
            problems.refuse(span, title, "write a /64");
        }
    }
}
