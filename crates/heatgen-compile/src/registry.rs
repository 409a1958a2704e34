//! The resource types that an env file maps to fragments.

use heatgen_model::settings::{Vmx, Vsrx};
use heatgen_model::{Candidate, FragmentNames, ServerType, Topology};
use indexmap::IndexSet;

/// A resource type, and the files in `fragments/` that can stand for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mapping {
    pub kind: String,
    pub file: String,
    pub baremetal_file: Option<String>,
    /// A server's file with `config_drive`. That is no parameter of one file, because Heat replaces
    /// a server that gains the property, even as false or null.
    pub(crate) config_drive_file: Option<String>,
}

impl Mapping {
    /// Each once.
    pub fn all(topology: &Topology) -> IndexSet<Self> {
        let networks = topology
            .networks
            .iter()
            .filter(|it| !it.purpose.is_external() && it.existing.is_none());
        let mut all: IndexSet<_> = networks.map(|network| Self::of(&network.fragment)).collect();
        all.extend(topology.server_types.iter().map(Self::of_server));
        all.extend(topology.settings.find(Vmx::enabled).map(|_| Self::vmx()));
        all.extend(topology.settings.find(Vsrx::enabled).map(|_| Self::vsrx()));
        all
    }

    pub(crate) fn vmx() -> Self {
        Self::named("VMX", "VMX")
    }

    pub(crate) fn vsrx() -> Self {
        Self::named("VSRX", "VSRX")
    }

    fn named(kind: &str, file: &str) -> Self {
        let (kind, file) = (format!("MCP2::{kind}"), format!("{file}.yaml"));
        Self { kind, file, baremetal_file: None, config_drive_file: None }
    }

    pub(crate) fn of(names: &FragmentNames) -> Self {
        let baremetal_file = names.baremetal_file.as_ref().map(|file| format!("{file}.yaml"));
        Self { baremetal_file, ..Self::named(&names.kind, &names.file) }
    }

    pub(crate) fn of_server(kind: &ServerType) -> Self {
        let config_drive_file = Some(format!("{}.config-drive.yaml", kind.fragment.file));
        Self { config_drive_file, ..Self::of(&kind.fragment) }
    }

    pub(crate) fn file_for<'a>(&'a self, cluster: &'a Candidate<'_>) -> &'a str {
        (cluster.registry.get(&self.kind).map(|file| &file.value))
            .or(self.baremetal_file.as_ref().filter(|_| cluster.cloud.baremetal))
            .or(self.config_drive_file.as_ref().filter(|_| cluster.cloud.config_drive))
            .unwrap_or(&self.file)
    }
}
