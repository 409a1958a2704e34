//! The security groups.
//!
//! Heat changes a group's rules by deleting all and making the new ones. So what the nodes need of
//! each other is in groups that never change, apart from each role's own rules.

use heatgen_hot::build::{Expr, Resource, ResourceRef};
use heatgen_model::settings::{Cloud, Kubernetes, NetworkSettings};
use heatgen_model::{AllowRule, Protocol, Role, RoleId, Sender};
use indexmap::IndexMap;

use super::Top;

const RANGE: &str = "<%range%>";

/// The groups of each role's ports. The first has the role's own rules.
pub(super) type Groups = IndexMap<RoleId, Vec<ResourceRef>>;

pub(super) fn declare(top: &mut Top<'_>) -> Groups {
    let topology = top.topology;
    let guarded = Vec::from_iter(topology.roles.iter().filter(|role| topology.is_guarded(role)));
    if guarded.is_empty() {
        return Groups::new();
    }
    top.template.heading("Security groups");
    let has_ipv6 = topology.networks.iter().any(|it| it.port_security && it.ipv6_cidr.is_some());
    let mut rules = Rules { top, has_ipv6, members: IndexMap::new() };
    let cluster = guarded.iter().any(|it| it.node_type.is_in_cluster()).then(|| rules.of_cluster());
    // Two roles may admit each other, so a rule names a group that has no rules itself.
    for sender in guarded.iter().flat_map(|role| &role.allow).map(|rule| rule.from) {
        if let Sender::Role(id) = sender
            && !rules.members.contains_key(&id)
        {
            let name = &topology[id].name;
            let members =
                rules.group(&format!("{name}_members"), format!("Marks the role {name}."), None);
            rules.members.insert(id, members);
        }
    }
    let groups = |role: &&Role| {
        let own = rules.of_role(role);
        let cluster = cluster.iter().flatten().filter(|_| role.node_type.is_in_cluster());
        let shared = cluster.chain(rules.members.get(&role.id)).cloned();
        (role.id, [own].into_iter().chain(shared).collect())
    };
    guarded.iter().map(groups).collect()
}

struct Rules<'a, 't> {
    top: &'a mut Top<'t>,
    has_ipv6: bool,
    members: IndexMap<RoleId, ResourceRef>,
}

impl Rules<'_, '_> {
    fn group(&mut self, name: &str, description: String, rules: Option<Expr>) -> ResourceRef {
        let group = Resource::new("OS::Neutron::SecurityGroup").with("description", description);
        self.top.template.resource(name, group.with_some("rules", rules))
    }

    fn of_cluster(&mut self) -> Vec<ResourceRef> {
        let rules = Expr::list(self.of_members(Protocol::Any, None, None));
        let description = "The nodes and their pods reach each other.";
        let nodes = self.group("cluster_security_group", description.into(), Some(rules));
        let pods = self.top.setting(Kubernetes::pod_cidr).map(|range| {
            let rules =
                Expr::list([rule(Protocol::Any, None, false, [("remote_ip_prefix", range)])]);
            let description = "Admits the pods, whom OVN does not count as members of a group.";
            self.group("pod_group", description.into(), Some(rules))
        });
        [nodes].into_iter().chain(pods).collect()
    }

    fn of_role(&mut self, role: &Role) -> ResourceRef {
        let (mut fixed, mut lists) = (Vec::new(), Vec::new());
        for &AllowRule { protocol, ports, from } in &role.allow {
            let ports = ports.map(|it| [it.first, it.last]);
            let from_range =
                |range, is_ipv6| rule(protocol, ports, is_ipv6, [("remote_ip_prefix", range)]);
            match from {
                Sender::Range(range) => {
                    fixed.push(from_range(range.to_string().into(), range.addr().is_ipv6()))
                }
                Sender::Role(id) => {
                    fixed.extend(self.of_members(protocol, ports, self.members.get(&id)))
                }
                Sender::ControlNetwork => {
                    let cidr =
                        self.top.setting(NetworkSettings::cidr.of(self.top.topology.control().id));
                    fixed.extend(cidr.map(|cidr| from_range(cidr, false)));
                }
                Sender::Admins => {
                    let admins = self.top.setting(Cloud::admins);
                    lists.extend(
                        admins.map(|it| Expr::repeat(RANGE, it, from_range(RANGE.into(), false))),
                    );
                }
            }
        }
        lists.extend((!fixed.is_empty()).then(|| Expr::list(fixed)));
        let rules = (!lists.is_empty()).then(|| Expr::list_concat(lists));
        let name = &role.name;
        self.group(
            &format!("{name}_security_group"),
            format!("What may reach the role {name}."),
            rules,
        )
    }

    /// With no `group`, from the members of the rule's own.
    fn of_members(
        &self,
        protocol: Protocol,
        ports: Option<[u16; 2]>,
        group: Option<&ResourceRef>,
    ) -> Vec<Expr> {
        let remote = || {
            let id = group.map(|group| ("remote_group_id", group.into()));
            [("remote_mode", "remote_group_id".into())].into_iter().chain(id)
        };
        let families = [false, true].into_iter().filter(|is_ipv6| self.has_ipv6 || !is_ipv6);
        families.map(|is_ipv6| rule(protocol, ports, is_ipv6, remote())).collect()
    }
}

fn rule(
    protocol: Protocol,
    ports: Option<[u16; 2]>,
    is_ipv6: bool,
    remote: impl IntoIterator<Item = (&'static str, Expr)>,
) -> Expr {
    let protocol = match protocol {
        Protocol::Any => None,
        Protocol::Icmp if is_ipv6 => Some("ipv6-icmp"),
        _ => Some(protocol.into()),
    };
    let named = [("ethertype", is_ipv6.then_some("IPv6")), ("protocol", protocol)];
    let named = named.into_iter().filter_map(|(key, value)| Some((key, Expr::from(value?))));
    let ports = ports.into_iter().flatten().map(|port| u32::from(port).into());
    Expr::map(
        named.chain(["port_range_min", "port_range_max"].into_iter().zip(ports)).chain(remote),
    )
    .inline()
}
