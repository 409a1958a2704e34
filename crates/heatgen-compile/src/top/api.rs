//! The one address of the Kubernetes API: a virtual IP, or a load balancer.

use heatgen_hot::build::{Expr, Resource, ResourceRef};
use heatgen_model::settings::{Cloud, NetworkSettings};
use heatgen_model::{Api, Endpoint, RoleId};

use super::Top;
use crate::fragments::{address_path, floating_ip, server_port};
use crate::wires::Wire;

pub(super) struct ApiAddress {
    pub(super) private: Expr,
    pub(super) public: Expr,
    /// The load balancer's pool, if there is one.
    pub(super) pool: Option<ResourceRef>,
}

pub(super) fn declare(top: &mut Top<'_>) -> Option<ApiAddress> {
    let api = top.topology.api?;
    top.template.heading("The Kubernetes API");
    let (port, private, pool) = match api.endpoint {
        Endpoint::Vip => {
            let port = virtual_ip(top, api.managers);
            ((&port).into(), port.attribute_at(address_path(0)), None)
        }
        Endpoint::Octavia => {
            let (balancer, pool) = load_balancer(top);
            (balancer.attribute("vip_port_id"), balancer.attribute("vip_address"), Some(pool))
        }
    };
    let floating = floating_ip(top.setting(Cloud::public_network), port).after(top.hub());
    let public =
        top.template.resource("api_floating_ip", floating).attribute("floating_ip_address");
    let url = Expr::list(["https://".into(), public.clone(), format!(":{}", Api::PORT).into()]);
    let description = "Where `admins` reach the Kubernetes API.";
    top.template.output("api_url", description, Expr::list_join("", url));
    Some(ApiAddress { private, public, pool })
}

/// No server has this port. It reserves the address, and traffic to that meets a manager's rules.
fn virtual_ip(top: &mut Top<'_>, managers: RoleId) -> ResourceRef {
    let port = server_port(top.topology.control(), |_, _, wire| match wire {
        Wire::SecurityGroups => Some(Expr::list(top.groups.own.get(&managers)).inline()),
        _ => top.value(wire),
    });
    top.template.resource("api_port", port)
}

fn load_balancer(top: &mut Top<'_>) -> (ResourceRef, ResourceRef) {
    let control = top.topology.control().id;
    let balancer = Resource::new("OS::Octavia::LoadBalancer")
        .with_some("vip_subnet", top.value(Wire::SubnetId(control)));
    let balancer = top.template.resource("api_load_balancer", balancer);
    let nodes = Expr::list(top.setting(NetworkSettings::cidr.of(control)));
    let senders = Expr::list_concat(top.setting(Cloud::admins).into_iter().chain([nodes]));
    let listener = Resource::new("OS::Octavia::Listener")
        .with("loadbalancer", &balancer)
        .with("protocol", "TCP")
        .with("protocol_port", u32::from(Api::PORT))
        .with("allowed_cidrs", senders);
    let listener = top.template.resource("api_listener", listener);
    let pool = Resource::new("OS::Octavia::Pool")
        .with("listener", &listener)
        .with("protocol", "TCP")
        .with("lb_algorithm", "ROUND_ROBIN");
    let pool = top.template.resource("api_pool", pool);
    let monitor = Resource::new("OS::Octavia::HealthMonitor")
        .with("pool", &pool)
        .with("type", "HTTPS")
        .with("url_path", "/readyz")
        .with("delay", 5)
        .with("timeout", 4)
        .with("max_retries", 2);
    top.template.resource("api_monitor", monitor);
    (balancer, pool)
}
