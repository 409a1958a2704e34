//! What `render` points out that is no mistake. Each note names a key to write, and ends with that.

use heatgen_model::Cluster;
use heatgen_model::settings::{Cloud, NetworkSettings};
use heatgen_project::Measured;
use indexmap::IndexSet;

use crate::console;

/// What may well be meant is said only of a cluster that `is_new`, and so only once.
pub(super) fn give(clusters: &[Measured<'_>], is_new: impl Fn(&Cluster<'_>) -> bool) {
    let mut notes = IndexSet::new();
    for cluster in clusters {
        notes.extend(cluster.admits_nobody().then(|| {
            "nobody can get in, and `deploy` will stop, until `admins` lists your addresses"
                .to_owned()
        }));
        if is_new(cluster) {
            notes.extend(cluster.addons.iter().any(|it| !it.is_in_user_data).then(|| {
                "the manifests are large or take a secret, so only `heatgen deploy` applies them".to_owned()
            }));
            notes.extend(missing_dns(cluster).into_iter().chain(missing_key(cluster)));
        }
    }
    notes.iter().for_each(|note| console::note(format_args!("note: {note}")));
}

/// On many clouds Neutron answers for a subnet that names none.
fn missing_dns(cluster: &Cluster<'_>) -> Option<String> {
    let control = cluster.control();
    let key = NetworkSettings::dns.of(control.network.id);
    let is_written = cluster.provenance(key).is_some();
    let file = if cluster.topology.settings.find(key).is_some() { "" } else { " in heatgen.yaml" };
    (control.is_built && control.dns.is_empty() && !is_written).then(|| {
        let name = &control.network.name;
        format!("unless the cloud supplies a DNS server, set `networks.{name}.dns`{file}")
    })
}

fn missing_key(cluster: &Cluster<'_>) -> Option<String> {
    let is_open = cluster.topology.settings.find(Cloud::ssh_public_key).is_some()
        && cluster.cloud.ssh_public_key.is_none()
        && cluster.cloud.ssh_keys.is_empty();
    is_open.then(|| {
        "only the key of whoever creates the stack opens it, until you set `ssh_keys`".into()
    })
}
