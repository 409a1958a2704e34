//! What the compiler knows of a node, and so need not leave to Heat.

use heatgen_model::{Endpoint, Network, Role, Spelt, Topology};

use super::Fact;

pub(super) fn of_topology(topology: &Topology, fact: &Fact) -> Option<bool> {
    let endpoint = topology.api.map(|api| api.endpoint);
    match fact {
        Fact::IsSet("api.address") => Some(endpoint.is_some()),
        Fact::OneOf { value: "api.endpoint", words } => {
            Some(endpoint.map(Endpoint::into).is_some_and(|it: &str| words.contains(&it)))
        }
        Fact::OneOf { value: "kubernetes_installer", words } => {
            endpoint.map(|_| words.contains(&"kubeadm"))
        }
        Fact::OneOf { value: "boot.signal", words } => {
            let is_deployment = words.contains(&"deployment");
            (is_deployment || topology.waits_for_replacements)
                .then_some(is_deployment && topology.waits_for_replacements)
        }
        _ => None,
    }
}

/// `values` are the names of those that the role's servers are handed.
pub(super) fn of_role(
    topology: &Topology,
    role: &Role,
    values: &[&str],
    fact: &Fact,
) -> Option<bool> {
    match fact {
        Fact::HasNetwork(nic) => {
            Some(has_network(&Vec::from_iter(role.networks.iter().map(|id| &topology[*id])), nic))
        }
        Fact::OneOf { value: "node_type", words } => {
            let is_own = words.contains(&role.node_type.in_parameter());
            let may_found = topology.api.is_some_and(|api| api.managers == role.id);
            (is_own || !may_found || !words.contains(&"ucp")).then_some(is_own)
        }
        Fact::OneOf { value: "huge_pages", .. } => {
            (!values.contains(&"huge_pages")).then_some(true)
        }
        Fact::IsSet(value) | Fact::OneOf { value, .. } | Fact::Mentions { value, .. } => {
            (!values.contains(value)).then_some(false)
        }
    }
}

/// `nic` is a purpose or an index.
pub(crate) fn has_network(plugged: &[&Network], nic: &str) -> bool {
    let is_meant = |(index, network): (usize, &&Network)| {
        <&str>::from(network.purpose) == nic || nic.parse() == Ok(index)
    };
    plugged.iter().enumerate().any(is_meant)
}
