//! What security groups need of a profile.

use heatgen_yaml::Diagnostic;

use crate::cluster::Candidate;
use crate::problems::Problems;
use crate::settings::Cloud;

pub(super) fn check(cluster: &Candidate<'_>, problems: &mut Problems) {
    let blame = |diagnostic| cluster.blame(diagnostic, &[(Cloud::admins.id, "")]);
    let admins = cluster.cloud.admins.as_deref().unwrap_or_default();
    let is_flawed = cluster.choices.flawed.contains(&Cloud::admins.id);
    if cluster.topology.names_admins() && admins.is_empty() && !is_flawed {
        problems.report(blame(Diagnostic::error("`admins` names nobody, so nobody could get in")).help(
            "give the address ranges that you connect from, as in `admins: [203.0.113.0/24]`, in the profile or under `defaults`",
        ));
    }
    if admins.iter().any(|range| range.prefix_len() == 0) {
        let warning = blame(Diagnostic::warning("0.0.0.0/0 admits the whole internet"));
        problems.report(warning.help("name the ranges that you connect from"));
    }
    if cluster.cloud.baremetal && cluster.topology.control().port_security {
        let error =
            Diagnostic::error("on bare metal, no security group guards the control network");
        let error = cluster.blame(error, &[(Cloud::baremetal.id, "")]);
        problems.report(error.help("turn the network's `port_security` off in heatgen.yaml"));
    }
}
