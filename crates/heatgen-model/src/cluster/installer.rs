//! What makes Kubernetes of the servers.

use derive_more::Display;
use ipnet::Ipv4Net;

use super::Choices;
use crate::settings::{Installation, InstallerName, K0s, Kubeadm, Mke, Owner, range};

#[derive(Debug, Display)]
pub enum Installer {
    #[display("MKE")]
    Mke(Mke),
    #[display("k0s")]
    K0s(K0s),
    #[display("kubeadm")]
    Kubeadm(Kubeadm),
}

impl Installer {
    pub(super) fn of(choices: &Choices<'_>) -> Option<Self> {
        let value = choices.of_owner(Owner::Cluster);
        let named = choices.get(Installation::installer).copied();
        Some(match named.or(choices.topology.api.map(|_| InstallerName::Kubeadm))? {
            InstallerName::Mke => Self::Mke(Mke::read(value)),
            InstallerName::K0s => Self::K0s(K0s::read(value)),
            InstallerName::Kubeadm => Self::Kubeadm(Kubeadm::read(value)),
        })
    }

    /// Its own ranges for the pods and for the services.
    pub(crate) fn ranges(&self) -> (Ipv4Net, Ipv4Net) {
        match self {
            Self::Mke(_) => (range([192, 168, 0, 0], 16), range([10, 96, 0, 0], 16)),
            Self::K0s(_) | Self::Kubeadm(_) => {
                (range([10, 244, 0, 0], 16), range([10, 96, 0, 0], 12))
            }
        }
    }
}
