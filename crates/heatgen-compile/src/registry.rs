//! The resource types that an env file maps to fragments.

use heatgen_model::settings::{Cloud, RoleSettings, Vmx, Vsrx};
use heatgen_model::{Candidate, FragmentNames, Guard, NetworkId, RoleId, Topology};

use crate::parameters::is_after_format_1;

/// A resource type, and the files in `fragments/` that can stand for it.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub kind: String,
    pub file: String,
    pub baremetal_file: Option<String>,
    pub(crate) subject: Subject,
    /// Whether any of its ports admit just `admins` and the stack's own networks.
    pub(crate) has_perimeter: bool,
    /// Set if the servers of this role run without the property for a root volume.
    pub(crate) root_on_demand: Option<RoleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// And the others that share its resource.
    Network(NetworkId),
    /// By its place among the topology's server types.
    Server(usize),
    Vmx,
    Vsrx,
}

/// What takes a file of its own. Heat replaces a server that gains a property, even as false or null,
/// so no parameter could turn these on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Variant {
    pub(crate) baremetal: bool,
    pub(crate) config_drive: bool,
    /// The server then names no image, which Heat would hold against the flavor's disk.
    pub(crate) root_volume: bool,
}

impl Mapping {
    pub fn all(topology: &Topology) -> Vec<Self> {
        let has = |id| topology.settings.find(id).is_some();
        let named = |names: &FragmentNames, subject, has_perimeter| Self {
            kind: format!("MCP2::{}", names.kind),
            file: format!("{}.yaml", names.file),
            baremetal_file: (names.baremetal_file.as_ref())
                .filter(|_| has(Cloud::baremetal))
                .map(|file| format!("{file}.yaml")),
            subject,
            has_perimeter,
            root_on_demand: None,
        };
        let networks = topology.networks_by_resource().into_values().map(|it| it[0]);
        let networks = networks.map(|it| named(&it.fragment, Subject::Network(it.id), false));
        let servers = topology.server_types.iter().enumerate().map(|(index, kind)| {
            let size = |role| {
                topology.settings[RoleSettings::root_volume_size.of(role).id].parameter.as_deref()
            };
            let has_perimeter = topology.has_guard(&topology[kind.roles[0]], Guard::Perimeter);
            // Only with `api` did a role with no size in heatgen.yaml ever go without.
            let is_without =
                |role: &_| topology.api.and(size(*role)).is_some_and(is_after_format_1);
            let root_on_demand = kind.made_for.filter(is_without);
            Self { root_on_demand, ..named(&kind.fragment, Subject::Server(index), has_perimeter) }
        });
        let routers = [("VMX", Subject::Vmx, Vmx::enabled), ("VSRX", Subject::Vsrx, Vsrx::enabled)];
        let routers = routers.into_iter().filter(|it| has(it.2)).map(|(name, subject, _)| {
            let names =
                FragmentNames { kind: name.into(), file: name.into(), baremetal_file: None };
            named(&names, subject, topology.guards_routers())
        });
        networks.chain(servers).chain(routers).collect()
    }

    /// All but the usual one, each with its file.
    pub(crate) fn variants(&self) -> impl Iterator<Item = (String, Variant)> {
        let of_server =
            [(true, false), (false, true), (true, true)].map(|(config_drive, root_volume)| {
                Variant { baremetal: false, config_drive, root_volume }
            });
        let of_server =
            of_server.into_iter().filter(|_| matches!(self.subject, Subject::Server(_)));
        let metal =
            self.baremetal_file.iter().map(|_| Variant { baremetal: true, ..Variant::default() });
        metal.chain(of_server).map(|variant| (self.file_of(variant), variant))
    }

    pub(crate) fn variant_for(&self, cluster: &Candidate<'_>) -> Variant {
        let baremetal = cluster.cloud.baremetal && self.baremetal_file.is_some();
        let is_server = matches!(self.subject, Subject::Server(_)) && !baremetal;
        Variant {
            baremetal,
            config_drive: is_server && cluster.cloud.config_drive,
            root_volume: (is_server && cluster.cloud.diskless_flavors)
                || self.root_on_demand.is_some_and(|it| cluster[it].root_volume_size > 0),
        }
    }

    pub(crate) fn file_of(&self, variant: Variant) -> String {
        let drive = if variant.config_drive { ".config-drive" } else { "" };
        let root = if variant.root_volume { ".root-volume" } else { "" };
        let metal = self.baremetal_file.clone().filter(|_| variant.baremetal);
        metal.unwrap_or_else(|| self.file.replace(".yaml", &format!("{drive}{root}.yaml")))
    }

    pub(crate) fn file_for(&self, cluster: &Candidate<'_>) -> String {
        let registered = cluster.registry.get(&self.kind).map(|file| file.value.clone());
        registered.unwrap_or_else(|| self.file_of(self.variant_for(cluster)))
    }
}
