//! The settings of one network. In a parameter's name, `{network}` is the network's name.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use super::Requirement::Made;
use super::declare::{key, settings};
use crate::forms::*;
use crate::vocabulary::NetworkId;

settings! { 3, NetworkId;
    /// Each exists for a network once the topology gives it a default.
    NetworkSettings in "Network", [] {
        /// Address range of {}.
        cidr: Ipv4Net, cidr() => key("cidr", "{network}_network_cidr");
        /// First address that this cloud gives to ports on {}.
        pool_start: Ipv4Addr, address() => key("pool.start", "{network}_network_ipam_pool_start").needs(&[Made]);
        /// Last address that this cloud gives to ports on {}.
        pool_end: Ipv4Addr, address() => key("pool.end", "{network}_network_ipam_pool_end").needs(&[Made]);
        /// First address on {} that is left to the inner cloud.
        inner_start: Ipv4Addr, address() => key("inner_pool.start", "{network}_network_pool_start");
        /// Last address on {} that is left to the inner cloud.
        inner_end: Ipv4Addr, address() => key("inner_pool.end", "{network}_network_pool_end");
        /// Address of the gateway on {}. Empty means none.
        gateway: Option<Ipv4Addr>, optional_address() => key("gateway", "{network}_network_gateway").needs(&[Made]);
        /// Address of the vMX or vSRX on {}.
        router_ip: Option<Ipv4Addr>, optional_address() => key("router_ip", "{network}_router_ip");
        /// DNS servers of {}.
        dns: Vec<Ipv4Addr>, dns_servers() => key("dns", "{network}_network_dns_nameservers").needs(&[Made]);
        /// Extra routes of the servers on {}, each with a destination and a nexthop.
        host_routes: Vec<HostRoute>, host_routes()
            => key("host_routes", "{network}_network_host_routes").needs(&[Made]);
        /// Name of the NIC on {}, for a node on which no NIC has the port's MAC address.
        interface: String, interface() => key("interface", "{network}_interface");
    }
}
