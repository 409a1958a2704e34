//! Where the top template gets the value of a fragment's parameter, or of a boot value.

use heatgen_model::settings::{Key, KeyId};
use heatgen_model::{NetworkId, NodeType, Peers, Reach, Role, RoleId, SettingId, Spelt, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wire {
    Setting(SettingId),
    NetworkId(NetworkId),
    SubnetId(NetworkId),
    SubnetV6Id(NetworkId),
    /// The groups that admit `admins` and the stack's own networks.
    Perimeter,
    // The rest depend on the role of a server.
    OfRole(KeyId),
    ServerName,
    Index,
    RoleName,
    NodeType,
    KeyName,
    SshKeys,
    Image,
    OwnImage,
    AvailabilityZone,
    Timeout,
    ServerGroup,
    SecurityGroups,
    AddressPairs,
    EarlyPorts(NetworkId),
    ReportConfig,
    AllPeers,
    Peers(Peers),
    FirstNodeAddress,
    WorkerSecret,
    ManagerSecret,
    AdminPassword,
    Installer,
    ApiEndpoint,
    ApiAddress,
    ApiPublicAddress,
    ApiPool,
    Managers,
    FoundingRecord,
    Voucher,
    BootValues,
    BootSecrets,
    Script,
}

impl Wire {
    pub(crate) fn of_role<T>(key: Key<T, RoleId>) -> Self {
        Self::OfRole(key.id.key)
    }

    /// Whether the servers of `role` get anything by it.
    pub(crate) fn reaches(self, topology: &Topology, role: &Role) -> bool {
        let is_first = role.node_type == NodeType::First;
        match self {
            Self::Setting(id) => match topology.settings[id].reach {
                Reach::FirstNode => is_first || topology.serves_api(role),
                Reach::NamedRoles => topology.settings[id].roles.contains(&role.id),
                _ => true,
            },
            Self::OfRole(key) => topology.settings.find(key.of(role.id)).is_some(),
            Self::AllPeers => !role.peers.is_empty(),
            Self::FirstNodeAddress => {
                topology.first_node().is_some_and(|first| role.waits_for.contains(&first.id))
            }
            Self::WorkerSecret | Self::Installer | Self::ApiAddress | Self::Managers => {
                role.node_type.is_in_cluster()
            }
            Self::ManagerSecret => role.node_type.manages(),
            Self::AdminPassword => is_first,
            Self::Voucher => role.node_type == NodeType::Worker,
            Self::ApiEndpoint | Self::ApiPublicAddress | Self::FoundingRecord => {
                topology.serves_api(role)
            }
            _ => true,
        }
    }

    /// What they get, if no parameter has a say in that.
    pub(crate) fn constant<'a>(self, topology: &Topology, role: &'a Role) -> Option<&'a str> {
        match self {
            Self::RoleName => Some(&role.name),
            Self::NodeType => Some(role.node_type.in_parameter()),
            Self::Index => Some("%index%"),
            Self::Installer => Some("kubeadm"),
            Self::ApiEndpoint => topology.api.map(|api| api.endpoint.into()),
            _ => None,
        }
    }
}
