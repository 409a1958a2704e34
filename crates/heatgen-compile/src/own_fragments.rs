//! A project's own fragments, and its copies of a server's among them.
//!
//! Heat refuses a property that a template does not declare. So the top template passes no property
//! that such a copy was made too early to have, and a profile that needs one is refused.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use heatgen_model::settings::{Cloud, Installation, RoleSettings};
use heatgen_model::{Candidate, Installer};
use heatgen_yaml::{Diagnostic, Node, Source};

use crate::parameters::is_after_format_1;
use crate::registry::Mapping;

/// The files in a project's `fragments/`, by name.
#[derive(Debug, Default)]
pub struct ProjectFragments {
    /// Those directly in it, which are carried into the tree.
    pub carried: BTreeMap<String, Arc<Source>>,
    /// Those in `boot/` and `boot/python/`, by their path in `boot/`.
    pub boot: BTreeMap<String, Arc<Source>>,
}

#[derive(Debug)]
pub(crate) struct OwnServers(Vec<OwnServer>);

#[derive(Debug)]
struct OwnServer {
    file: String,
    parameters: Node,
}

impl OwnServers {
    pub(crate) fn among(project: &ProjectFragments) -> Self {
        // The verifier reports a file that cannot be read.
        let servers = project.carried.iter().filter_map(|(file, source)| {
            let parameters = heatgen_yaml::read(source).ok()?.root.get("parameters")?.clone();
            let is_server =
                ["server_name", "node_type"].iter().all(|it| parameters.get(it).is_some());
            is_server.then(|| OwnServer { file: file.clone(), parameters })
        });
        Self(servers.collect())
    }

    /// The file that was copied before `property` existed, if there is one.
    pub(crate) fn lacking(&self, property: &str) -> Option<&str> {
        let lacks =
            |it: &&OwnServer| is_after_format_1(property) && it.parameters.get(property).is_none();
        self.0.iter().find(lacks).map(|it| it.file.as_str())
    }

    pub(crate) fn admit(&self, cluster: &Candidate<'_>) -> Vec<Diagnostic> {
        let settings = cluster.topology.settings.iter();
        let withheld = settings.filter_map(|(id, setting)| {
            let property = match cluster.installer {
                _ if id.is(RoleSettings::taints) => "role.taints",
                Some(Installer::Kubeadm(_)) if id.is(Installation::installer) => "kubernetes.cni",
                _ => setting.parameter.as_deref()?,
            };
            let file = self.lacking(property).filter(|_| cluster.choices.changes(id))?;
            let error = Diagnostic::error(format!(
                "this value of `{}` cannot reach the servers: fragments/{file} is too old for it",
                setting.name()
            ));
            let error = cluster.blame(error, &[(id, "")]);
            Some(
                error.help(
                    "move that file away, render, and make your edits in a copy of the new one",
                ),
            )
        });
        withheld.chain(self.without_config_drive(cluster)).collect()
    }

    /// `config_drive` works by choosing another generated file, which would lose the copy's edits.
    fn without_config_drive(&self, cluster: &Candidate<'_>) -> Vec<Diagnostic> {
        if !cluster.cloud.config_drive || cluster.cloud.baremetal {
            return Vec::new();
        }
        let is_own = |file: &str| self.0.iter().any(|it| it.file == file);
        let servers = cluster.topology.server_types.iter().map(Mapping::of_server);
        let copies = servers.filter_map(|it| match cluster.registry.get(&it.kind) {
            Some(file) => Some(file.value.clone()),
            None => (is_own(&it.file) && !is_own(it.file_for(cluster))).then_some(it.file),
        });
        let refuse = |file| {
            let error =
                Diagnostic::error(format!("`config_drive` does not apply to fragments/{file}"));
            cluster
                .blame(error, &[(Cloud::config_drive.id, "")])
                .help("remove the key, and give the server in each of your fragments `config_drive: true`")
        };
        copies.collect::<BTreeSet<_>>().into_iter().map(refuse).collect()
    }
}
