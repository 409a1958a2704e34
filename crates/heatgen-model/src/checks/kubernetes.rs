//! What each installer needs of a cluster.

use std::collections::BTreeMap;

use heatgen_yaml::Diagnostic;
use ipnet::Ipv4Net;

use crate::cluster::Candidate;
use crate::forms::minor_release;
use crate::problems::Problems;
use crate::settings::*;

const INSTALLER: (SettingId, &str) = (Installation::installer.id, "the installer");

/// From this release on, a kubelet does not start under cgroup v1.
const FIRST_WITHOUT_CGROUP_V1: (u32, u32) = (1, 35);

/// Systems that boot with cgroup v1, and the words by which an image's name gives each away.
const CGROUP_V1_SYSTEMS: [(&str, &[&str]); 4] = [
    ("Ubuntu 16.04", &["xenial", "ubuntu 16 04", "ubuntu 1604"]),
    ("Ubuntu 18.04", &["bionic", "ubuntu 18 04", "ubuntu 1804"]),
    ("Ubuntu 20.04", &["focal", "ubuntu 20 04", "ubuntu 2004"]),
    ("Debian 10", &["buster", "debian 10"]),
];

/// The controller manager gives each node a block of this size.
const NODE_BLOCK_PREFIX: u8 = 24;
/// The smallest block that holds the 110 pods which a kubelet allows.
const SMALLEST_ROUTED_BLOCK_PREFIX: u8 = 25;

pub(super) fn check(cluster: &Candidate<'_>, problems: &mut Problems) {
    let Some(installer) = cluster.installer else { return };
    let pods = installer.range(Kubernetes::pod_cidr, cluster);
    problems.extend(other_installers_settings(cluster, installer));
    match installer {
        InstallerName::Mke => problems.extend(mke_without_docker(cluster)),
        InstallerName::K0s => {
            let release = cluster.get(K0s::version).and_then(|it| minor_release(it));
            if release.is_none_or(|it| it >= FIRST_WITHOUT_CGROUP_V1) {
                problems.extend(images_with_cgroup_v1(cluster, "k0s from v1.35 on"));
            }
            problems.extend(too_few_pod_blocks(cluster, pods));
        }
        InstallerName::Kubeadm => {
            problems.extend(images_with_cgroup_v1(cluster, "kubeadm"));
            if cluster.get(Kubeadm::cni) == Some(&Cni::Routed) {
                return problems.extend(too_few_routed_blocks(cluster, pods));
            }
            problems.extend(too_few_pod_blocks(cluster, pods));
            problems.extend(no_pod_network(cluster));
        }
    }
}

fn other_installers_settings(cluster: &Candidate<'_>, own: InstallerName) -> Vec<Diagnostic> {
    // Those that only one installer reads, and that a user would miss with another.
    let is_foreign = |id: SettingId| {
        (own != InstallerName::Mke && (id.is(Mke::secure_overlay) || id.is(Mke::audit_log_level)))
            || (own != InstallerName::K0s && id.is(K0s::version))
            || (own != InstallerName::Kubeadm && id.is_in_group_of(Kubeadm::version))
    };
    let complain = |(id, setting): (SettingId, &Setting)| {
        let title = format!("`{}` has no effect with {}", setting.name(), own.title());
        let error = cluster.blame(title, &[(id, ""), INSTALLER]);
        // Traffic that its owner takes to be encrypted is worse than a setting that is ignored.
        let diagnostic = if id.is(Mke::secure_overlay) { error } else { error.into_warning() };
        diagnostic.help("remove it, or change `kubernetes.installer`")
    };
    let settings = cluster.topology.settings.iter();
    settings.filter(|(id, _)| is_foreign(*id) && cluster.changes(*id)).map(complain).collect()
}

fn mke_without_docker(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    cluster.get(Installation::runtime).filter(|it| **it != Runtime::Docker)?;
    let causes = [(Installation::runtime.id, ""), INSTALLER];
    let way_out =
        "remove `kubernetes.runtime`, or set `kubernetes.installer` to `kubeadm` or `k0s`";
    Some(cluster.blame("MKE runs only on Docker", &causes).help(way_out))
}

fn images_with_cgroup_v1(cluster: &Candidate<'_>, what: &str) -> Vec<Diagnostic> {
    let settings = &cluster.topology.settings;
    let members =
        cluster.roles.iter().filter(|it| it.role.node_type.is_in_cluster() && it.count > 0);
    let images = BTreeMap::from_iter(members.map(|servers| {
        let own = settings.find(RoleSettings::image.of(servers.role.id));
        let own = own.filter(|_| servers.image != cluster.cloud.image);
        (own.unwrap_or(Cloud::image.id), &servers.image)
    }));
    let complain = |(id, image): (SettingId, &String)| {
        let system = cgroup_v1_system(image)?;
        let title = format!(
            "{what} needs cgroup v2, and the image `{image}` seems to be {system}, which has v1"
        );
        let (warning, key) = (cluster.caution(title, &[(id, ""), INSTALLER]), settings[id].name());
        Some(warning.help(format!("set `{key}` to one of Ubuntu 22.04, Debian 12 or later")))
    };
    images.into_iter().filter_map(complain).collect()
}

fn cgroup_v1_system(image: &str) -> Option<&'static str> {
    // `Ubuntu-Server20.04_LTS` becomes ` ubuntu 20 04 lts `.
    let name = image.to_lowercase().replace("server", " ").replace("minimal", " ");
    let name = name.replace("ubuntu", " ubuntu ").replace("debian", " debian ");
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let name = format!(" {} ", words.collect::<Vec<_>>().join(" "));
    let is_named = |signs: &[&str]| signs.iter().any(|it| name.contains(&format!(" {it} ")));
    CGROUP_V1_SYSTEMS.iter().find(|(_, signs)| is_named(signs)).map(|(system, _)| *system)
}

fn too_few_pod_blocks(cluster: &Candidate<'_>, pods: Ipv4Net) -> Option<Diagnostic> {
    let nodes = cluster.count_where(|role| role.node_type.is_in_cluster());
    let bits = nodes.next_power_of_two().ilog2();
    let need = format!("a /{NODE_BLOCK_PREFIX} for each of {nodes} nodes");
    pod_range_smaller_than(cluster, pods, u32::from(NODE_BLOCK_PREFIX).saturating_sub(bits), &need)
}

fn too_few_routed_blocks(cluster: &Candidate<'_>, pods: Ipv4Net) -> Option<Diagnostic> {
    let key = NetworkSettings::cidr.of(cluster.topology.control);
    let control = cluster.control().cidr.filter(|_| !cluster.flawed.contains(&key.id))?;
    let bits = 32 - u32::from(control.prefix_len());
    let need = format!(
        "a /{SMALLEST_ROUTED_BLOCK_PREFIX} for each address of the control network, {control}"
    );
    let prefix = u32::from(SMALLEST_ROUTED_BLOCK_PREFIX).saturating_sub(bits);
    let error = pod_range_smaller_than(cluster, pods, prefix, &need)?;
    Some(error.help("or make the control network smaller, or set `kubernetes.cni` to `none`"))
}

fn pod_range_smaller_than(
    cluster: &Candidate<'_>,
    pods: Ipv4Net,
    prefix: u32,
    need: &str,
) -> Option<Diagnostic> {
    let pods = Some(pods).filter(|it| u32::from(it.prefix_len()) > prefix)?;
    let (own, control) =
        (Kubernetes::pod_cidr.id, NetworkSettings::cidr.of(cluster.topology.control).id);
    let cause = if cluster.provenance(own).is_some() { own } else { control };
    let error =
        cluster.blame(format!("the range of the pods, {pods}, cannot hold {need}"), &[(cause, "")]);
    Some(error.help(format!("set `kubernetes.pod_cidr` to a /{prefix} or a larger range")))
}

fn no_pod_network(cluster: &Candidate<'_>) -> Option<Diagnostic> {
    cluster.addons.is_empty().then_some(())?;
    let title = "no node will be Ready until it has a pod network";
    let way_out = "name one in `kubernetes.manifests`, or install one after the stack is complete";
    Some(cluster.caution(title, &[(Kubeadm::cni.id, "")]).help(way_out))
}
