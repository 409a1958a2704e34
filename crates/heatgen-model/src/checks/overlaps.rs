//! No two address ranges that a node sees may overlap, the installer's included.

use heatgen_yaml::Diagnostic;
use ipnet::Ipv4Net;

use crate::cluster::{Candidate, Installer};
use crate::problems::Problems;
use crate::settings::{Fabric, Ironic, Kubernetes, Mke, NetworkSettings, SettingId};

struct Range {
    what: String,
    cidr: Ipv4Net,
    setting: SettingId,
}

pub(super) fn check(cluster: &Candidate<'_>, problems: &mut Problems) {
    let mut ranges = ranges(cluster);
    ranges.retain(|range| !cluster.choices.flawed.contains(&range.setting));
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
        let error = Diagnostic::error(format!(
            "{}, {}, overlaps {}, {}",
            range.what, range.cidr, holder.what, holder.cidr
        ));
        let error = cluster.blame(error, &[(range.setting, ""), (holder.setting, "")]);
        problems.report(error.help(format!("move `{}` or `{}`", key(range), key(holder))));
    }
}

fn ranges(cluster: &Candidate<'_>) -> Vec<Range> {
    let Candidate { kubernetes, ironic, fabric, .. } = cluster;
    let mut ranges = Vec::new();
    let mut add =
        |what: &str, setting, cidr| ranges.push(Range { what: what.into(), cidr, setting });
    for subnet in cluster.networks.iter().filter(|it| it.is_in_use()) {
        let (name, key) = (&subnet.network.name, NetworkSettings::cidr.of(subnet.network.id));
        subnet.cidr.into_iter().for_each(|it| add(&format!("the network `{name}`"), key.id, it));
    }
    if ironic.multi_tenant {
        add("Ironic's tunnel", Ironic::tunnel_cidr.id, ironic.tunnel_cidr);
    }
    if cluster.external_router.is_some() {
        add("the external router's loopback", Fabric::loopback.id, fabric.loopback.into());
    }
    if let Some((pods, services)) = cluster.installer.as_ref().map(Installer::ranges) {
        add("the range of the pods", Kubernetes::pod_cidr.id, kubernetes.pod_cidr.unwrap_or(pods));
        let services = kubernetes.service_cidr.unwrap_or(services);
        add("the range of the services", Kubernetes::service_cidr.id, services);
    }
    if let Some(Installer::Mke(mke)) = &cluster.installer {
        add("Docker's address pool", Mke::docker_pool.id, mke.docker_pool);
        add("the swarm's address pool", Mke::swarm_pool.id, mke.swarm_pool);
    }
    ranges
}
