//! `heatgen show`.

use heatgen_compile::{Quota, timeout_minutes};
use heatgen_model::{
    ClusterSetting, ExternalRouter, NetworkSetting, Override, Problems, RoleSetting,
};
use serde_json::json;

use crate::console;
use crate::failure::{Answer, Failure};
use crate::project::{Folder, Project};

/// Describe a profile: its nodes, its networks and the quota that it needs
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A profile's name
    #[arg(long, short, value_name = "NAME")]
    profile: String,
    /// Set a profile key over everything else
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    #[arg(long, value_parser = ["json"], default_value = "json")]
    format: String,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let mut problems = Problems::default();
        let project = Project::load(folder, &mut problems)?;
        let cluster = project.resolve(&project.request(&self.profile, &self.set)?, &mut problems);
        let cluster = Failure::unless(problems, cluster)?;
        let topology = cluster.topology;
        let roles = topology.roles.iter().map(|role| {
            let metadata = cluster.metadata(role);
            json!({
                "name": role.name,
                "node_type": role.node_type.word(),
                "single": role.single,
                "count": cluster.count(role),
                "members": Vec::from_iter(cluster.members(role).iter().map(u32::to_string)),
                "flavor": cluster.text((role.id, RoleSetting::Flavor)),
                "image": cluster.text((role.id, RoleSetting::Image)).or(cluster.text(ClusterSetting::Image)),
                "labels": metadata.labels,
                "metadata": metadata.other,
                "networks": Vec::from_iter(role.networks.iter().map(|id| &topology[*id].name)),
                "volumes": cluster.number((role.id, RoleSetting::Volumes)),
                "volume_size": cluster.number((role.id, RoleSetting::VolumeSize)),
                "root_volume_size": cluster.number((role.id, RoleSetting::RootVolumeSize)),
            })
        });
        let networks = topology.networks.iter().map(|network| {
            json!({
                "name": network.name,
                "purpose": network.purpose.word(),
                "built": cluster.builds(network),
                "cidr": cluster.cidr((network.id, NetworkSetting::Cidr)).map(|it| it.to_string()),
                "pool": cluster.pool(network),
                "gateway": cluster.gateway(network),
            })
        });
        let report = json!({
            "profile": cluster.name.as_str(),
            "baremetal": cluster.is_on(ClusterSetting::Baremetal),
            "external_router": match cluster.external_router() {
                Some(ExternalRouter::Vmx) => "vmx",
                Some(ExternalRouter::Vsrx) => "vsrx",
                None => "none",
            },
            "timeout_minutes": timeout_minutes(&cluster),
            "roles": Vec::from_iter(roles),
            "networks": Vec::from_iter(networks),
            "quota": Quota::of(&cluster),
        });
        console::print(format_args!("{report:#}\n"))?;
        Ok(Answer::Yes)
    }
}
