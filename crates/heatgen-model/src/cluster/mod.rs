//! One profile as typed values, before the checks have seen it.

mod assignments;
mod choices;
mod derive;
mod installer;
mod labels;
mod manifests;
mod ssh_keys;
mod subnet;

use std::collections::BTreeMap;

use derive_more::Deref;

pub use self::assignments::Assignment;
pub use self::choices::Choices;
pub use self::manifests::Addon;
pub use self::subnet::Subnet;
use crate::problems::{At, Problems};
use crate::profile::{ProfileName, ProfileSource, Profiles, ProjectFiles, Request};
use crate::settings::*;
use crate::topology::{Role, Topology};
use crate::vocabulary::{NetworkId, RoleId, indexed};

/// A cluster as a profile describes it. It may make no sense.
#[derive(Debug, Deref)]
pub struct Candidate<'t> {
    pub name: ProfileName,
    pub source: ProfileSource,
    pub description: Option<String>,
    pub cloud: Cloud,
    /// `None` in a topology without Kubernetes.
    pub installer: Option<InstallerName>,
    pub external_router: Option<RouterName>,
    pub addons: Vec<Addon>,
    /// One for each of the topology's roles.
    pub roles: Vec<Servers<'t>>,
    /// One for each of the topology's networks.
    pub networks: Vec<Subnet<'t>>,
    /// Files in the project's `fragments/`, by the resource type that they stand for.
    pub registry: BTreeMap<String, At<String>>,
    /// Each value by its key, and where it came from.
    #[deref]
    pub choices: Choices<'t>,
    /// Whether its files were read without a mistake.
    pub(crate) is_well_written: bool,
}

/// The servers of one role.
#[derive(Debug, Deref)]
pub struct Servers<'t> {
    pub role: &'t Role,
    /// Seconds that each may take to report that it is ready.
    pub timeout: u32,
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
        for role in &topology.roles {
            labels::settle(&mut choices, role, &layers, &profiles.defaults);
        }
        let addons = manifests::load(&mut choices, files, problems);
        ssh_keys::load(&mut choices, files, problems);

        let cloud = Cloud::read(choices.of_owner(Owner::Cluster));
        let routers = [(Vsrx::enabled, RouterName::Vsrx), (Vmx::enabled, RouterName::Vmx)];
        let external_router = routers.into_iter().find(|it| choices.is_on(it.0)).map(|it| it.1);
        let servers = |role: &'t Role| {
            let mut settings = RoleSettings::read(choices.of_owner(role.id.into()));
            settings.count = choices.count(role);
            if settings.image.is_empty() {
                settings.image.clone_from(&cloud.image);
            }
            let timeout = choices.get(role.timeout_key()).copied().unwrap_or_default();
            Servers { role, timeout, settings }
        };
        let subnet = |it| Subnet::of(it, &choices, &cloud, external_router);
        Some(Self {
            registry: layers.iter().flat_map(|layer| layer.registry.clone()).collect(),
            name: profile.name,
            source: profile.source,
            description: profile.description,
            installer: InstallerName::of(&choices),
            roles: topology.roles.iter().map(servers).collect(),
            networks: topology.networks.iter().map(subnet).collect(),
            cloud,
            external_router,
            addons,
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

    /// Whether there is a way in for `admins`, and nobody is named. Bare metal has no firewall.
    pub fn admits_nobody(&self) -> bool {
        let has_way_in = self.count_where(|role| self.topology.admits_admins(role)) > 0
            || (self.external_router.is_some() && self.topology.guards_routers());
        has_way_in && self.cloud.admins.is_empty() && !self.cloud.baremetal
    }
}

impl Servers<'_> {
    /// Their names in the group: the lowest indexes that are not removed.
    pub fn members(&self) -> impl Iterator<Item = String> {
        let names = (0_u32..).map(|index| index.to_string());
        names.filter(|name| !self.removed.contains(name)).take(self.count as usize)
    }
}

indexed!(Candidate<'t>: roles[RoleId]: Servers<'t>, networks[NetworkId]: Subnet<'t>);
