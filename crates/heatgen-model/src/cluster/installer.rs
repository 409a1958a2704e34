//! What makes Kubernetes of the servers.

use derive_more::Display;
use ipnet::Ipv4Net;

use super::Choices;
use crate::settings::*;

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

    /// That of k0s and kubeadm.
    pub const POD_RANGE: Ipv4Net = range([10, 244, 0, 0], 16);

    /// The range of the pods or of the services: the one that is chosen, or else its own.
    pub(crate) fn range(&self, key: Key<Option<Ipv4Net>>, choices: &Choices<'_>) -> Ipv4Net {
        let own = match (self, key.id.is(Kubernetes::pod_cidr)) {
            (Self::Mke(_), true) => range([192, 168, 0, 0], 16),
            (Self::Mke(_), false) => range([10, 96, 0, 0], 16),
            (_, true) => Self::POD_RANGE,
            (_, false) => range([10, 96, 0, 0], 12),
        };
        choices.get(key).copied().flatten().unwrap_or(own)
    }
}
