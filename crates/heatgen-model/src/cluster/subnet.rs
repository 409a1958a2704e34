//! One network of a cluster, with its addresses.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use super::Choices;
use crate::forms::Pool;
use crate::settings::{Cloud, Fabric, NetworkSettings, RouterName};
use crate::topology::Network;
use crate::vocabulary::Purpose;

#[derive(Debug)]
pub struct Subnet<'t> {
    pub network: &'t Network,
    /// `None` for a standard network of the external router that has lost its partners.
    pub cidr: Option<Ipv4Net>,
    /// The addresses that this cloud gives to ports, if they are fewer than all.
    pub pool: Option<Pool>,
    pub inner_pool: Option<Pool>,
    /// As it is set, or the one that Neutron picks for a subnet on the router.
    pub gateway: Option<Ipv4Addr>,
    /// The address of the vMX or vSRX.
    pub router_ip: Option<Ipv4Addr>,
    pub dns: Vec<Ipv4Addr>,
    /// Whether the stack creates it.
    pub is_built: bool,
    /// Whether the cluster's router has a port on it.
    pub is_routed: bool,
}

impl<'t> Subnet<'t> {
    pub(super) fn of(
        network: &'t Network,
        choices: &Choices<'_>,
        cloud: &Cloud,
        router: Option<RouterName>,
    ) -> Self {
        let it = NetworkSettings::read(choices.of_owner(network.id.into()));
        let pool = |start: Option<_>, end: Option<_>| Some(Pool { start: start?, end: end? });
        let has_default_gateway = network.existing.is_none()
            && matches!(network.purpose, Purpose::Control | Purpose::RouterData);
        let first = it.cidr.filter(|_| has_default_gateway).map(|cidr| Pool::usable(cidr).start);
        let gateway = it.gateway.unwrap_or(first);
        let is_wanted = match network.purpose {
            Purpose::Control => !cloud.baremetal,
            Purpose::RouterControl | Purpose::RouterData => {
                !cloud.baremetal
                    && (choices.is_on(Fabric::tungsten) || router == Some(RouterName::Vsrx))
            }
            Purpose::Evpn => router == Some(RouterName::Vmx),
            _ => true,
        };
        let is_built = is_wanted && it.cidr.is_some() && network.existing.is_none();
        let has_port = network.purpose.is_on_router() || (network.routed && gateway.is_some());
        Self {
            network,
            cidr: it.cidr,
            pool: pool(it.pool_start, it.pool_end),
            inner_pool: pool(it.inner_start, it.inner_end),
            gateway,
            router_ip: it.router_ip.flatten(),
            dns: it.dns.unwrap_or_default(),
            is_built,
            is_routed: is_built && has_port && !cloud.baremetal,
        }
    }

    /// Whether servers can be on it.
    pub fn is_in_use(&self) -> bool {
        self.is_built || self.network.existing.is_some()
    }
}
