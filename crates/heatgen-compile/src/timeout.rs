//! How long a cluster may take to come up.

use std::collections::BTreeMap;

use heatgen_model::{Cluster, RoleId};

/// For Heat and Nova to build a role's servers, before their wait starts.
const BUILD_MINUTES: u32 = 10;

/// The stack timeout that outlasts the longest chain of waits, so that a slow node is named as the
/// cause instead of the stack as a whole.
pub fn timeout_minutes(cluster: &Cluster<'_>) -> u32 {
    let mut known = BTreeMap::new();
    let roles = cluster.topology.roles.iter();
    roles.map(|role| until_ready(cluster, role.id, &mut known)).fold(BUILD_MINUTES, u32::max)
}

fn until_ready(cluster: &Cluster<'_>, role: RoleId, known: &mut BTreeMap<RoleId, u32>) -> u32 {
    if let Some(minutes) = known.get(&role) {
        return *minutes;
    }
    let servers = &cluster[role];
    let earlier = servers.role.waits_for.iter().map(|other| until_ready(cluster, *other, known));
    let start = earlier.max().unwrap_or(0);
    let own = BUILD_MINUTES + servers.timeout.div_ceil(60);
    // An update keeps the timeout, and takes equal managers one at a time.
    let in_turn = cluster.topology.serves_api(servers.role);
    let own = if in_turn { own.saturating_mul(servers.count) } else { own };
    *known.entry(role).or_insert(if servers.count == 0 { start } else { start + own })
}
