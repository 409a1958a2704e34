//! The security groups.
//!
//! Heat changes a group's rules by deleting all and making the new ones. So what the nodes need of
//! each other is in groups that never change, apart from each role's own rules. Neutron refuses
//! a rule that is given twice.

use heatgen_hot::build::{Condition, Expr, Resource, ResourceRef};
use heatgen_model::settings::{
    Cloud, Fabric, Installation, InstallerName, Kubernetes, NetworkSettings,
};
use heatgen_model::{
    AllowRule, Guard, Installer, Network, Protocol, Purpose, Role, RoleId, Sender, Spelt,
};
use indexmap::IndexMap;

use super::Top;
use super::routers::Choice;

const RANGE: &str = "<%range%>";

#[derive(Default)]
pub(super) struct Groups {
    /// Two serve all roles, since many clouds allow a project only ten.
    pub(super) perimeter: Vec<ResourceRef>,
    /// With each role's own rules.
    pub(super) own: IndexMap<RoleId, ResourceRef>,
    /// For the strict ports of Kubernetes' nodes.
    pub(super) cluster: Vec<ResourceRef>,
    /// Two roles may admit each other, so a rule names a group that has no rules itself.
    pub(super) members: IndexMap<RoleId, ResourceRef>,
}

pub(super) fn declare(top: &mut Top<'_>, router: Option<&Choice>) -> Groups {
    let topology = top.topology;
    let with = |guard| topology.roles.iter().filter(move |role| topology.has_guard(role, guard));
    top.template.heading("Security groups");
    let has_ipv6 =
        topology.networks.iter().any(|it| it.guard == Guard::Strict && it.ipv6_cidr.is_some());
    let mut rules = Rules { top, has_ipv6, members: IndexMap::new() };
    let has_perimeter = topology.guards_routers() || with(Guard::Perimeter).next().is_some();
    let perimeter = if has_perimeter { rules.of_perimeter(router) } else { Vec::new() };
    let has_nodes = with(Guard::Strict).any(|role| role.node_type.is_in_cluster());
    let cluster = if has_nodes { rules.of_cluster() } else { Vec::new() };
    for sender in topology.roles.iter().flat_map(|role| &role.allow).map(|rule| rule.from) {
        if let Sender::Role(id) = sender
            && !rules.members.contains_key(&id)
        {
            let name = &topology[id].name;
            let members =
                rules.group(&format!("{name}_members"), format!("Marks the role {name}."), None);
            rules.members.insert(id, members);
        }
    }
    let has_own = |role: &&Role| !role.allow.is_empty() || topology.has_guard(role, Guard::Strict);
    let own = topology.roles.iter().filter(has_own).map(|it| (it.id, rules.of_role(it))).collect();
    Groups { perimeter, own, cluster, members: rules.members }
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

    /// Twins that Heat changes in turn, so that one admits the traffic while the other has no rules.
    fn of_perimeter(&mut self, router: Option<&Choice>) -> Vec<ResourceRef> {
        let ipv6 = self.top.topology.networks.iter().filter_map(|it| it.ipv6_cidr.as_ref());
        let ipv6 = ipv6.map(|it| [("remote_ip_prefix", it.value.to_string().into())]);
        let ipv6 = ipv6.map(|range| Expr::list([rule(Protocol::Any, None, true, range)]));
        let ipv4 = from_each(trusted_ranges(self.top, router), Protocol::Any, None);
        let group = Resource::new("OS::Neutron::SecurityGroup")
            .with("description", "Admits `admins` and the stack's own networks.")
            .with("rules", Expr::list_concat([ipv4].into_iter().chain(ipv6)));
        let first = self.top.template.resource("access.perimeter", group.clone());
        let twin = self.top.template.resource("access.perimeter_twin", group.after([&first]));
        vec![first, twin]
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
        let (mut fixed, mut lists, mut of_roles) = (Vec::new(), Vec::new(), Vec::new());
        for &AllowRule { protocol, ports, from } in &role.allow {
            let ports = ports.map(|it| [it.first, it.last]);
            let from_range =
                |range, is_ipv6| rule(protocol, ports, is_ipv6, [("remote_ip_prefix", range)]);
            match from {
                Sender::Range(range) => {
                    fixed.push(from_range(range.to_string().into(), range.addr().is_ipv6()))
                }
                Sender::Role(id) => {
                    of_roles.extend(self.of_members(protocol, ports, self.members.get(&id)))
                }
                Sender::ControlNetwork => {
                    let cidr =
                        self.top.setting(NetworkSettings::cidr.of(self.top.topology.control().id));
                    fixed.extend(cidr.map(|cidr| from_range(cidr, false)));
                }
                Sender::Admins => lists.extend(
                    self.top.setting(Cloud::admins).map(|it| from_each(it, protocol, ports)),
                ),
            }
        }
        lists.extend((!fixed.is_empty()).then(|| Expr::list(fixed)));
        let of_ranges = (!lists.is_empty()).then(|| Expr::list_concat_unique(lists));
        let of_roles = (!of_roles.is_empty()).then(|| Expr::list(of_roles));
        let lists = Vec::from_iter(of_ranges.into_iter().chain(of_roles));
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

/// `admins`, and the IPv4 ranges that are in use inside the stack.
fn trusted_ranges(top: &mut Top<'_>, router: Option<&Choice>) -> Expr {
    let only_if = |condition: Option<&Condition>, range: Expr| match condition {
        Some(condition) => condition.choose(Expr::list([range]), Expr::list::<Expr>([])),
        None => Expr::list([range]).inline(),
    };
    let mut lists = Vec::from_iter(top.setting(Cloud::admins));
    for Network { id, purpose, .. } in &top.topology.networks {
        let condition = router.filter(|_| purpose.is_external()).and_then(|it| match purpose {
            Purpose::Evpn => it.vmx.as_ref(),
            _ => Some(&it.either),
        });
        lists.extend(top.setting(NetworkSettings::cidr.of(*id)).map(|it| only_if(condition, it)));
    }
    if let Some((router, address)) = router.zip(top.setting(Fabric::loopback)) {
        let range = Expr::list_join("/", Expr::list([address, "32".into()]));
        lists.push(only_if(Some(&router.either), range));
    }
    if let Some(given) = top.setting(Kubernetes::pod_cidr) {
        let is_given = top.template.condition("has_pod_cidr", Expr::differs(given.clone(), ""));
        // MKE's pods travel in tunnels, and their range is one that many offices use.
        let mke = InstallerName::Mke.in_parameter();
        let are_routed = top.setting(Installation::installer).map(|it| Expr::differs(it, mke));
        let are_routed = are_routed.map(|it| top.template.condition("routes_pods", it));
        lists.push(only_if(
            are_routed.as_ref(),
            is_given.choose(given, Installer::POD_RANGE.to_string()),
        ));
    }
    Expr::list_concat_unique(lists)
}

fn from_each(ranges: Expr, protocol: Protocol, ports: Option<[u16; 2]>) -> Expr {
    Expr::repeat(RANGE, ranges, rule(protocol, ports, false, [("remote_ip_prefix", RANGE.into())]))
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
