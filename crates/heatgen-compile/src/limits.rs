//! Checks a cluster against what only the compiler knows, and points at the profile for the cause.

use heatgen_model::{Cluster, Reach, RoleSetting, SettingId};
use heatgen_yaml::{Diagnostic, nearest};

use crate::{Quota, Templates, quota};

/// Nova takes 65,535 bytes of base64.
const MOST_USER_DATA_BYTES: usize = 49_149;
/// Allowances for the values that Heat makes: the signal's token and URL, the secrets and the
/// role's own; and the addresses of each NIC and each peer.
const GENERATED_BYTES: usize = 1_300;
const BYTES_PER_NIC: usize = 170;
const BYTES_PER_PEER: usize = 16;

impl Templates {
    /// What would keep `cluster` from deploying on these templates.
    pub fn admit(&self, cluster: &Cluster<'_>) -> Vec<Diagnostic> {
        let limits = [too_many_resources(cluster), self.too_much_user_data(cluster)];
        limits.into_iter().flatten().chain(self.missing_fragments(cluster)).collect()
    }

    fn too_much_user_data(&self, cluster: &Cluster<'_>) -> Option<Diagnostic> {
        let topology = cluster.topology;
        let size = |id: SettingId| cluster.value(id).map_or(0, |value| value.length_as_json());
        let handed = topology
            .settings
            .iter()
            .filter(|(_, it)| !matches!(it.reach, Reach::NoNode | Reach::Ignored));
        let handed: Vec<_> = handed
            .map(|(id, it)| (id, it.parameter.as_ref().map_or(0, String::len) + 6 + size(id)))
            .collect();
        let per_role = topology.roles.iter().filter(|role| cluster.count(role) > 0).map(|role| {
            let peers = role.peers.map_or(0, |peers| cluster.count(&topology[peers.role]) as usize);
            role.networks.len() * BYTES_PER_NIC
                + peers * BYTES_PER_PEER
                + size((role.id, RoleSetting::Metadata).into())
        });
        let values = GENERATED_BYTES
            + handed.iter().map(|(_, bytes)| bytes).sum::<usize>()
            + per_role.max()?;
        let excess = (self.user_data_bytes + values)
            .checked_sub(MOST_USER_DATA_BYTES)
            .filter(|it| *it > 0)?;

        let error = Diagnostic::error(format!(
            "a server's user data would be about {} bytes, and Nova allows {MOST_USER_DATA_BYTES}",
            self.user_data_bytes + values
        ));
        let (id, bytes) = handed.into_iter().max_by_key(|(_, bytes)| *bytes)?;
        let error = match &self.largest_own_step {
            Some(step) if step.source().text().len() > bytes => {
                error.at(step, "the largest of the project's steps")
            }
            _ => cluster.blame(error, &[(id, &format!("the largest value, of {bytes} bytes"))]),
        };
        Some(error.help(format!(
            "cut {excess} bytes: have a step download what is large, or put it in the image"
        )))
    }

    fn missing_fragments<'a>(
        &'a self,
        cluster: &'a Cluster<'_>,
    ) -> impl Iterator<Item = Diagnostic> + 'a {
        let missing = cluster
            .registry
            .values()
            .filter(|it| !self.files.contains_key(&format!("fragments/{}", it.value)));
        missing.map(|file| {
            let known = self.files.keys().filter_map(|path| path.strip_prefix("fragments/"));
            Diagnostic::error(format!("the project has no fragments/{}", file.value))
                .at(&file.span, "")
                .help(nearest(&file.value, known).map_or("create that file".to_owned(), |near| {
                    format!("did you mean `fragments/{near}`?")
                }))
        })
    }
}

fn too_many_resources(cluster: &Cluster<'_>) -> Option<Diagnostic> {
    let (needed, most) = (Quota::of(cluster).heat_resources, cluster.topology.limits.resources);
    let excess = needed.checked_sub(most.into()).filter(|it| *it > 0)?;
    let cost = |role| quota::of_server(cluster, role).heat_resources;
    let largest = cluster
        .topology
        .roles
        .iter()
        .max_by_key(|role| cost(role) * u64::from(cluster.count(role)))?;
    let error = Diagnostic::error(format!(
        "this cluster takes {needed} Heat resources, and Heat allows {most}"
    ));
    let label = format!("{} for each server in `{}`", cost(largest), largest.name);
    let error = cluster.blame(error, &[(largest.count_setting(), &label)]);
    Some(error.help(format!(
        "use {} fewer of these, or set `limits.resources` in heatgen.yaml if the cloud allows more",
        excess.div_ceil(cost(largest))
    )))
}
