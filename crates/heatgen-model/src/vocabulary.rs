//! What roles and networks can be.

use crate::reading::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoleId(pub(crate) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NetworkId(pub(crate) usize);

/// Lets each kind of id index the list in one field.
macro_rules! indexed {
    ($owner:ty: $($field:ident[$id:ty]: $item:ty),*) => {$(
        impl<'t> std::ops::Index<$id> for $owner {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    )*};
}
pub(crate) use indexed;

words! {
    /// What a network is to the cluster. Only `plain` can be given to more than one.
    pub enum Purpose {
        /// On every server, with the default route and the floating IP.
        Control,
        /// Each server gets an address, and no more.
        Plain,
        /// Bridged, with a link for the inner cloud's floating IPs.
        Floating,
        /// Carries the inner cloud's tunnels, and BGP.
        Tunnel,
        /// Bridged, with links for Ironic.
        Provisioning,
        /// Management of the vMX or vSRX.
        RouterControl,
        /// Traffic through the vMX or vSRX.
        RouterData,
        /// Behind the vMX.
        Evpn,
    }
}

impl Purpose {
    /// Whether such a network belongs to the external router, and takes no server of a role.
    pub fn is_external(self) -> bool {
        matches!(self, Self::RouterControl | Self::RouterData | Self::Evpn)
    }

    /// Whether the cluster's router is the gateway of such a network's subnet.
    pub fn is_on_router(self) -> bool {
        matches!(self, Self::Control | Self::RouterControl | Self::RouterData)
    }

    /// Whether such a network is built together with a router, and not by a fragment of its own.
    pub fn comes_with_router(self) -> bool {
        self == Self::Control || self.is_external()
    }
}

/// Whom the ports on a network admit, beside those that a role's `allow` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// Everyone: `port_security: false`.
    Open,
    /// `admins` and the stack's own networks. The ports may send from any address.
    Perimeter,
    /// Only the bastion, and other Kubernetes nodes: `port_security: true`.
    Strict,
}

words! {
    /// What the boot script makes of a server.
    pub enum NodeType {
        /// Installs Kubernetes. Such a role is one server.
        #[strum(message = "ucp")]
        First,
        /// Joins as a manager.
        #[strum(message = "master")]
        Manager,
        /// Joins as a worker.
        Worker,
        /// Runs FRR, outside Kubernetes.
        #[strum(message = "frr")]
        BgpPeer,
        /// Joins nothing.
        Plain,
    }
}

impl NodeType {
    pub fn joins(self) -> bool {
        matches!(self, Self::Manager | Self::Worker)
    }

    pub fn manages(self) -> bool {
        matches!(self, Self::First | Self::Manager)
    }

    pub fn is_in_cluster(self) -> bool {
        self == Self::First || self.joins()
    }
}

words! {
    /// How hard Nova tries to keep servers on different hosts.
    pub enum AntiAffinity {
        /// A server fails rather than share a host.
        Strict,
        /// Servers share a host if they must.
        Soft,
        /// Servers go anywhere.
        None,
    }

    pub enum Endpoint {
        /// A virtual IP, which keepalived keeps on a healthy manager.
        Vip,
        /// A load balancer of Octavia.
        Octavia,
    }

    pub enum Protocol { Tcp, Udp, Sctp, Icmp, Any }
}
