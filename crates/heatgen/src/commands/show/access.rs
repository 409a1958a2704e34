//! Who can reach what.

use heatgen_model::{AllowRule, Api, Cluster, Endpoint, Guard, Ports, Protocol, Role, Sender};
use serde::Serialize;

/// What stands for the load balancer or the virtual IP, where a role could.
pub(super) const API: &str = "the API";
const NODES: &str = "the nodes";
const STACK: &str = "the stack's networks";
const ANYONE: &str = "anyone";

#[derive(Serialize)]
pub(super) struct AccessRow {
    /// A role, or [`API`].
    pub(super) to: String,
    protocol: Protocol,
    ports: Option<String>,
    /// A role, an address range, `admins`, [`NODES`], [`STACK`] or [`ANYONE`].
    pub(super) from: String,
    /// The addresses that `from` stands for, unless it is a role.
    pub(super) ranges: Vec<String>,
    /// The network, if this is so because that has no port security.
    pub(super) open_network: Option<String>,
    #[serde(skip)]
    pub(super) is_perimeter: bool,
}

impl AccessRow {
    fn new(to: &str, protocol: Protocol, ports: Option<Ports>, from: &str) -> Self {
        let (to, from, ports) = (to.to_owned(), from.to_owned(), ports.map(|it| it.to_string()));
        Self {
            to,
            protocol,
            ports,
            from,
            ranges: Vec::new(),
            open_network: None,
            is_perimeter: false,
        }
    }

    fn of_rule(cluster: &Cluster<'_>, to: &str, rule: AllowRule) -> Self {
        let control = cluster.control();
        let (from, ranges) = match rule.from {
            Sender::Range(range) => (range.to_string(), vec![range.to_string()]),
            Sender::Role(role) => (cluster.topology[role].name.clone(), Vec::new()),
            Sender::Admins => {
                ("admins".into(), cluster.cloud.admins.iter().map(ToString::to_string).collect())
            }
            Sender::ControlNetwork => (
                control.network.name.clone(),
                control.cidr.iter().map(ToString::to_string).collect(),
            ),
        };
        Self { ranges, ..Self::new(to, rule.protocol, rule.ports, &from) }
    }

    /// Such as `tcp 22`.
    pub(super) fn traffic(&self) -> String {
        match (&self.ports, self.protocol) {
            (Some(ports), protocol) => format!("{protocol} {ports}"),
            (None, Protocol::Any) => "all".to_owned(),
            (None, protocol) => format!("all {protocol}"),
        }
    }
}

pub(super) fn rows(cluster: &Cluster<'_>) -> Vec<AccessRow> {
    let roles = cluster.roles.iter().filter(|it| it.count > 0);
    let of_api = cluster.topology.api.map(|api| of_api(cluster, api));
    let has_router = cluster.external_router.is_some() && cluster.topology.guards_routers();
    let of_router =
        has_router.then(|| perimeter(cluster, "the external router")).into_iter().flatten();
    of_api
        .into_iter()
        .chain(roles.flat_map(|it| of_role(cluster, it.role)))
        .chain(of_router)
        .collect()
}

fn of_api(cluster: &Cluster<'_>, api: Api) -> AccessRow {
    let ports = Some(Ports { start: Api::PORT, end: Api::PORT });
    if api.endpoint == Endpoint::Vip && cluster.topology.control().guard == Guard::Open {
        return AccessRow::new(API, Protocol::Tcp, ports, ANYONE);
    }
    AccessRow::of_rule(
        cluster,
        API,
        AllowRule { protocol: Protocol::Tcp, ports, from: Sender::Admins },
    )
}

fn of_role(cluster: &Cluster<'_>, role: &Role) -> Vec<AccessRow> {
    let topology = cluster.topology;
    let has_servers =
        |rule: &&AllowRule| !matches!(rule.from, Sender::Role(it) if cluster[it].count == 0);
    let rules = role
        .allow
        .iter()
        .filter(has_servers)
        .map(|rule| AccessRow::of_rule(cluster, &role.name, *rule));
    let everything_from = |from| AccessRow::new(&role.name, Protocol::Any, None, from);
    let is_guarded_node = role.node_type.is_in_cluster() && topology.has_guard(role, Guard::Strict);
    let open = role.networks.iter().map(|id| &topology[*id]).filter(|it| it.guard == Guard::Open);
    let open =
        open.map(|it| AccessRow { open_network: Some(it.name.clone()), ..everything_from(ANYONE) });
    let is_fenced = topology.has_guard(role, Guard::Perimeter) && !cluster.cloud.baremetal;
    let perimeter = is_fenced.then(|| perimeter(cluster, &role.name)).into_iter().flatten();
    perimeter
        .chain(rules)
        .chain(is_guarded_node.then(|| everything_from(NODES)))
        .chain(open)
        .collect()
}

fn perimeter(cluster: &Cluster<'_>, to: &str) -> [AccessRow; 2] {
    let admins = AllowRule { protocol: Protocol::Any, ports: None, from: Sender::Admins };
    let rows =
        [AccessRow::of_rule(cluster, to, admins), AccessRow::new(to, Protocol::Any, None, STACK)];
    rows.map(|row| AccessRow { is_perimeter: true, ..row })
}
