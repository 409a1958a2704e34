//! No two address ranges that a node sees may overlap, the installer's included.

use ipnet::Ipv4Net;

use crate::cluster::Candidate;
use crate::problems::Problems;
use crate::settings::*;

struct Range {
    what: String,
    cidr: Ipv4Net,
    setting: SettingId,
}

pub(super) fn check(cluster: &Candidate<'_>, problems: &mut Problems) {
    let mut ranges = ranges(cluster);
    ranges.retain(|range| !cluster.flawed.contains(&range.setting));
    // Of two overlapping ranges one holds the other, so in this order the holder comes first.
    ranges.sort_by_key(|range| (range.cidr.network(), range.cidr.prefix_len()));
    let mut ranges = ranges.iter();
    let Some(mut holder) = ranges.next() else { return };
    for range in ranges {
        if !holder.cidr.contains(&range.cidr) {
            holder = range;
            continue;
        }
        let key = |range: &Range| cluster.topology.settings[range.setting].name();
        let [inner, outer] = [range, holder].map(|it| format!("{}, {}", it.what, it.cidr));
        let causes = [(range.setting, ""), (holder.setting, "")];
        let error = cluster.blame(format!("{inner}, overlaps {outer}"), &causes);
        problems.report(error.help(format!("move `{}` or `{}`", key(range), key(holder))));
    }
}

fn ranges(cluster: &Candidate<'_>) -> Vec<Range> {
    let (choices, mut ranges) = (&cluster.choices, Vec::new());
    let mut add =
        |what: &str, setting, cidr| ranges.push(Range { what: what.into(), cidr, setting });
    for subnet in cluster.networks.iter().filter(|it| it.is_in_use()) {
        let (name, key) = (&subnet.network.name, NetworkSettings::cidr.of(subnet.network.id));
        subnet.cidr.into_iter().for_each(|it| add(&format!("the network `{name}`"), key.id, it));
    }
    let (tunnel, loopback) = (Ironic::tunnel_cidr, Fabric::loopback);
    if let Some(cidr) = choices.get(tunnel).filter(|_| choices.is_on(Ironic::multi_tenant)) {
        add("Ironic's tunnel", tunnel.id, *cidr);
    }
    if let Some(address) = choices.get(loopback).filter(|_| cluster.external_router.is_some()) {
        add("the external router's loopback", loopback.id, (*address).into());
    }
    if let Some(installer) = cluster.installer {
        for (what, key) in [("pods", Kubernetes::pod_cidr), ("services", Kubernetes::service_cidr)]
        {
            add(&format!("the range of the {what}"), key.id, installer.range(key, choices));
        }
    }
    if cluster.installer == Some(InstallerName::Mke) {
        let mke = Mke::read(choices.of_owner(Owner::Cluster));
        add("Docker's address pool", Mke::docker_pool.id, mke.docker_pool);
        add("the swarm's address pool", Mke::swarm_pool.id, mke.swarm_pool);
    }
    ranges
}
