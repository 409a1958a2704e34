//! What security groups need of a profile.

use crate::cluster::Candidate;
use crate::problems::Problems;
use crate::settings::Cloud;
use crate::vocabulary::Guard;

pub(super) fn check(cluster: &Candidate<'_>, problems: &mut Problems) {
    if cluster.cloud.admins.iter().any(|range| range.prefix_len() == 0) {
        let warning =
            cluster.caution("0.0.0.0/0 admits the whole internet", &[(Cloud::admins.id, "")]);
        problems.report(warning.help("name the ranges that you connect from"));
    }
    let is_reached = cluster.topology.control().existing.is_some() && !cluster.cloud.baremetal;
    if cluster.cloud.public_network.is_empty() && !is_reached {
        let title = "a network that the stack makes needs a public network";
        let error = cluster.blame(title, &[(Cloud::public_network.id, "")]);
        problems.report(error.help("name one, or use an `existing` control network"));
    }
    if cluster.cloud.baremetal && cluster.topology.control().guard == Guard::Strict {
        let title = "on bare metal, no security group guards the control network";
        let error = cluster.blame(title, &[(Cloud::baremetal.id, "")]);
        problems.report(error.help("turn the network's `port_security` off in heatgen.yaml"));
    }
}
