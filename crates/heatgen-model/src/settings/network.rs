//! The settings of one network. In a parameter's name, `{network}` is the network's name.

use super::{Setting, settings};
use crate::{Kind, Shape};

settings! {
    /// Each exists for a network once the topology gives it a default.
    NetworkSetting {
        /// Address range of {}.
        Cidr = Setting::new("cidr", "{network}_network_cidr", Kind::Cidr),
        /// First address that this cloud gives to ports on {}.
        PoolStart = Setting::new("pool.start", "{network}_network_ipam_pool_start", Kind::Address),
        /// Last address that this cloud gives to ports on {}.
        PoolEnd = Setting::new("pool.end", "{network}_network_ipam_pool_end", Kind::Address),
        /// First address on {} that is left to the inner cloud.
        InnerPoolStart = Setting::new(
            "inner_pool.start", "{network}_network_pool_start", Kind::Address,
        ),
        /// Last address on {} that is left to the inner cloud.
        InnerPoolEnd = Setting::new("inner_pool.end", "{network}_network_pool_end", Kind::Address),
        /// Address of the gateway on {}. Empty means none.
        Gateway = Setting::new("gateway", "{network}_network_gateway", Kind::OptionalAddress),
        /// Address of the vMX or vSRX on {}.
        RouterAddress = Setting::new("router_ip", "{network}_router_ip", Kind::OptionalAddress),
        /// DNS servers of {}.
        Dns = Setting::new("dns", "{network}_network_dns_nameservers", Kind::DnsServers),
        /// Extra routes of the servers on {}, each with a destination and a nexthop.
        HostRoutes = Setting::new("host_routes", "{network}_network_host_routes", Kind::HostRoutes),
        /// Name of the NIC on {}, for a node on which no NIC has the port's MAC address.
        Interface = Setting::new("interface", "{network}_interface", Kind::Shaped(Shape::Interface)),
    }
}

impl NetworkSetting {
    /// The settings that hold an address inside the network, and so move with it.
    pub(crate) const ADDRESSES: [Self; 6] = [
        Self::PoolStart,
        Self::PoolEnd,
        Self::InnerPoolStart,
        Self::InnerPoolEnd,
        Self::Gateway,
        Self::RouterAddress,
    ];
}
