//! What makes Kubernetes of the servers.

use ipnet::Ipv4Net;

use super::Choices;
use crate::settings::*;

impl InstallerName {
    /// That of k0s and kubeadm.
    pub const POD_RANGE: Ipv4Net = range([10, 244, 0, 0], 16);

    pub(super) fn of(choices: &Choices<'_>) -> Option<Self> {
        choices
            .get(Installation::installer)
            .copied()
            .or(choices.topology.api.map(|_| Self::Kubeadm))
    }

    /// As a sentence spells it.
    pub fn title(self) -> &'static str {
        if self == Self::Mke { "MKE" } else { self.into() }
    }

    /// The range of the pods or of the services: the one that is chosen, or else its own.
    pub(crate) fn range(self, key: Key<Option<Ipv4Net>>, choices: &Choices<'_>) -> Ipv4Net {
        let own = match (self, key.id.is(Kubernetes::pod_cidr)) {
            (Self::Mke, true) => range([192, 168, 0, 0], 16),
            (Self::Mke, false) => range([10, 96, 0, 0], 16),
            (_, true) => Self::POD_RANGE,
            (_, false) => range([10, 96, 0, 0], 12),
        };
        choices.get(key).copied().flatten().unwrap_or(own)
    }
}
