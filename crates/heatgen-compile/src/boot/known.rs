//! What the compiler knows of a server, and so need not leave to Heat.

use heatgen_model::{NetworkId, Role, Topology};

use super::need::{Fact, Test};
use super::values::BootValue;

/// No role has a say in this, so a new role changes no other's script.
pub(super) fn of_topology(topology: &Topology, fact: Fact) -> Option<bool> {
    match (fact.value, fact.test) {
        ("api.address", _) => Some(topology.api.is_some()),
        ("api.endpoint", _) => topology.api.is_none().then_some(false),
        ("boot.signal", _) if topology.waits_for_replacements => Some(fact.holds_for("deployment")),
        ("boot.signal", Test::OneOf("deployment")) => Some(false),
        _ => None,
    }
}

/// `values` are those of the role's fragment.
pub(super) fn of_role(
    topology: &Topology,
    role: &Role,
    values: &[BootValue],
    fact: Fact,
) -> Option<bool> {
    let of_value = || match values.iter().find(|it| it.name == fact.value) {
        Some(value) if value.wire.reaches(topology, role) => {
            value.wire.constant(topology, role).map(|text| fact.holds_for(text))
        }
        _ => (!fact.value.starts_with("metadata.")).then_some(false),
    };
    of_topology(topology, fact).or(of_nics(topology, &role.networks, fact)).or_else(of_value)
}

/// A fact names a NIC by its purpose or its index.
pub(crate) fn of_nics(topology: &Topology, plugged: &[NetworkId], fact: Fact) -> Option<bool> {
    let nic = fact.value.strip_prefix("nic.")?;
    let is_meant = |(index, id): (usize, &NetworkId)| {
        <&str>::from(topology[*id].purpose) == nic || nic.parse() == Ok(index)
    };
    Some(plugged.iter().enumerate().any(is_meant))
}
