//! The one address of the Kubernetes API: a virtual IP, or a load balancer.

use heatgen_hot::build::{Expr, Resource, ResourceRef};
use heatgen_model::settings::{Cloud, NetworkSettings};
use heatgen_model::{Api, Endpoint, RoleId};

use super::Top;
use crate::fragments::{address_path, floating_ip, public_address, server_port};
use crate::wires::Wire;

pub(super) fn declare(top: &mut Top<'_>, api: Api) {
    top.template.heading("The Kubernetes API");
    let (port, private) = match api.endpoint {
        Endpoint::Vip => {
            let port = virtual_ip(top, api.managers);
            ((&port).into(), port.attribute_at(address_path(0)))
        }
        Endpoint::Octavia => {
            let balancer = load_balancer(top);
            (balancer.attribute("vip_port_id"), balancer.attribute("vip_address"))
        }
    };
    let network = top.setting(Cloud::public_network);
    let floating = floating_ip(network.clone(), port).after(&top.hub);
    let optional = network.filter(|_| top.topology.control().existing.is_some());
    let public =
        public_address(&mut top.template, ("api_floating_ip", floating), optional, &private);
    let url = Expr::list(["https://".into(), public.clone(), format!(":{}", Api::PORT).into()]);
    let description = "Where `admins` reach the Kubernetes API.";
    top.template.output("api_url", description, Expr::list_join("", url));
    top.wired.extend([(Wire::ApiAddress, private), (Wire::ApiPublicAddress, public)]);
}

/// No server has this port. It reserves the address, and traffic to that meets a manager's rules.
fn virtual_ip(top: &mut Top<'_>, managers: RoleId) -> ResourceRef {
    let port = server_port(top.topology.control(), |_, _, wire| match wire {
        Wire::SecurityGroups => Some(Expr::list(top.groups.own.get(&managers)).inline()),
        _ => top.value(wire),
    });
    top.template.resource("api_port", port)
}

fn load_balancer(top: &mut Top<'_>) -> ResourceRef {
    let (control, is_ovn) = (top.topology.control().id, top.topology.balances_by_ovn());
    let balancer = Resource::new("OS::Octavia::LoadBalancer")
        .with_some("provider", top.topology.provider.as_deref())
        .with_some("vip_subnet", top.value(Wire::SubnetId(control)));
    let balancer = top.template.resource("api_load_balancer", balancer);
    let nodes = Expr::list(top.setting(NetworkSettings::cidr.of(control)));
    let senders = Expr::list_concat_unique(top.setting(Cloud::admins).into_iter().chain([nodes]));
    let listener = Resource::new("OS::Octavia::Listener")
        .with("loadbalancer", &balancer)
        .with("protocol", "TCP")
        .with("protocol_port", u32::from(Api::PORT))
        .with_some("allowed_cidrs", (!is_ovn).then_some(senders));
    let listener = top.template.resource("api_listener", listener);
    let pool = Resource::new("OS::Octavia::Pool")
        .with("listener", &listener)
        .with("protocol", "TCP")
        .with("lb_algorithm", if is_ovn { "SOURCE_IP_PORT" } else { "ROUND_ROBIN" });
    let pool = top.template.resource("api_pool", pool);
    let monitor = Resource::new("OS::Octavia::HealthMonitor")
        .with("pool", &pool)
        .with("type", if is_ovn { "TCP" } else { "HTTPS" })
        .with_some("url_path", (!is_ovn).then_some("/readyz"))
        .with("delay", 5)
        .with("timeout", 4)
        .with("max_retries", 2);
    top.template.resource("api_monitor", monitor);
    top.wired.insert(Wire::ApiPool, (&pool).into());
    balancer
}
