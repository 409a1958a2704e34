//! One profile as typed values, before the checks have seen it.

mod assignments;
mod choices;
mod derive;
mod installer;
mod labels;
mod manifests;
mod subnet;

use std::collections::BTreeMap;
use std::ops::Index;

use derive_more::Deref;
use heatgen_yaml::Diagnostic;

pub use self::assignments::Assignment;
pub use self::choices::Choices;
pub use self::installer::Installer;
pub use self::subnet::Subnet;
use crate::problems::{At, Problems};
use crate::profile::{ProfileName, ProfileSource, Profiles, ProjectFiles, Request};
use crate::settings::*;
use crate::topology::{Role, Topology};
use crate::vocabulary::{NetworkId, NodeType, RoleId};

/// A cluster as a profile describes it. It may make no sense.
#[derive(Debug)]
pub struct Candidate<'t> {
    pub topology: &'t Topology,
    pub name: ProfileName,
    pub source: ProfileSource,
    pub description: Option<String>,
    pub cloud: Cloud,
    pub boot: Booting,
    /// `None` in a topology without Kubernetes.
    pub installer: Option<Installer>,
    pub kubernetes: Kubernetes,
    pub inner_cloud: InnerCloud,
    pub ironic: Ironic,
    pub fabric: Fabric,
    pub external_router: Option<ExternalRouter>,
    /// One for each of the topology's roles.
    pub roles: Vec<Servers<'t>>,
    /// One for each of the topology's networks.
    pub networks: Vec<Subnet<'t>>,
    /// Files in the project's `fragments/`, by the resource type that they stand for.
    pub registry: BTreeMap<String, At<String>>,
    /// Where the values came from.
    pub choices: Choices<'t>,
    /// Whether its files were read without a mistake.
    pub(crate) is_well_written: bool,
}

#[derive(Debug)]
pub enum ExternalRouter {
    Vmx(Vmx),
    Vsrx(Vsrx),
}

/// The servers of one role.
#[derive(Debug, Deref)]
pub struct Servers<'t> {
    pub role: &'t Role,
    #[deref]
    settings: RoleSettings,
}

impl<'t> Candidate<'t> {
    /// `None` if too little of the profile can be read to say more.
    pub fn of(
        request: &Request,
        topology: &'t Topology,
        profiles: &Profiles,
        files: &dyn ProjectFiles,
        problems: &mut Problems,
    ) -> Option<Self> {
        let before = problems.errors();
        let profile = profiles.layers(request, topology, problems)?;
        let layers = Vec::from_iter(profiles.defaults.iter().chain(&profile.layers));
        let mut choices = Choices::of(&profile, &profiles.defaults, topology);
        derive::fill_in(&mut choices);
        topology
            .roles
            .iter()
            .for_each(|role| labels::settle(&mut choices, role, &layers, &profiles.defaults));
        manifests::load(&mut choices, files, problems);

        let value = choices.of_owner(Owner::Cluster);
        let (cloud, fabric) = (Cloud::read(&value), Fabric::read(&value));
        let external_router = match (Vsrx::read(&value), Vmx::read(&value)) {
            (vsrx, _) if vsrx.enabled => Some(ExternalRouter::Vsrx(vsrx)),
            (_, vmx) => vmx.enabled.then_some(ExternalRouter::Vmx(vmx)),
        };
        let installer = Installer::of(&choices);
        let servers = |role: &'t Role| {
            let settings = RoleSettings::read(choices.of_owner(role.id.into()));
            Servers { role, settings: RoleSettings { count: choices.count(role), ..settings } }
        };
        let subnet = |it| Subnet::of(it, &choices, &cloud, &fabric, external_router.as_ref());
        Some(Self {
            topology,
            registry: layers.iter().flat_map(|layer| layer.registry.clone()).collect(),
            name: profile.name,
            source: profile.source,
            description: profile.description,
            boot: Booting::read(&value),
            installer,
            kubernetes: Kubernetes::read(&value),
            inner_cloud: InnerCloud::read(&value),
            ironic: Ironic::read(value),
            roles: topology.roles.iter().map(servers).collect(),
            networks: topology.networks.iter().map(subnet).collect(),
            cloud,
            fabric,
            external_router,
            choices,
            is_well_written: problems.errors() == before,
        })
    }

    pub fn control(&self) -> &Subnet<'t> {
        &self[self.topology.control]
    }

    pub fn count_where(&self, test: impl Fn(&Role) -> bool) -> u32 {
        self.roles.iter().filter(|it| test(it.role)).map(|it| it.count).sum()
    }

    /// Labels `diagnostic` with each setting's place. The first that the user wrote leads.
    pub fn blame(&self, diagnostic: Diagnostic, causes: &[(SettingId, &str)]) -> Diagnostic {
        self.choices.blame(diagnostic, causes)
    }
}

impl Servers<'_> {
    /// Their names in the group: the lowest indexes that are not removed.
    pub fn members(&self) -> impl Iterator<Item = String> {
        let names = (0_u32..).map(|index| index.to_string());
        names.filter(|name| !self.removed.contains(name)).take(self.count as usize)
    }

    /// Seconds that each may take to report that it is ready.
    pub fn timeout(&self, boot: &Booting) -> u32 {
        if self.role.node_type == NodeType::First { boot.first_node_timeout } else { boot.timeout }
    }
}

impl<'t> Index<RoleId> for Candidate<'t> {
    type Output = Servers<'t>;

    fn index(&self, id: RoleId) -> &Servers<'t> {
        &self.roles[id.0]
    }
}

impl<'t> Index<NetworkId> for Candidate<'t> {
    type Output = Subnet<'t>;

    fn index(&self, id: NetworkId) -> &Subnet<'t> {
        &self.networks[id.0]
    }
}
