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
    AllowRule, Guard, Network, Ports, Protocol, Purpose, Role, RoleId, Sender, Spelt,
};
use indexmap::IndexMap;

use super::Top;
use super::routers::Choice;
use crate::wires::Wire;

type Traffic = (Protocol, Option<Ports>);

const ANY: Traffic = (Protocol::Any, None);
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

impl Top<'_> {
    pub(super) fn declare_groups(&mut self, router: Option<&Choice>) {
        let topology = self.topology;
        let with = |guard| topology.roles.iter().filter(move |it| topology.has_guard(it, guard));
        self.template.heading("Security groups");
        if topology.guards_routers() || with(Guard::Perimeter).next().is_some() {
            self.groups.perimeter = self.of_perimeter(router);
        }
        self.wired.insert(Wire::Perimeter, Expr::list(&self.groups.perimeter).inline());
        if with(Guard::Strict).any(|role| role.node_type.is_in_cluster()) {
            self.groups.cluster = self.of_cluster();
        }
        for sender in topology.roles.iter().flat_map(|role| &role.allow).map(|rule| rule.from) {
            if let Sender::Role(id) = sender
                && !self.groups.members.contains_key(&id)
            {
                let name = &topology[id].name;
                let group = self.group(
                    &format!("{name}_members"),
                    &format!("Marks the role {name}."),
                    None,
                );
                self.groups.members.insert(id, group);
            }
        }
        let has_own = |it: &&Role| !it.allow.is_empty() || topology.has_guard(it, Guard::Strict);
        self.groups.own =
            topology.roles.iter().filter(has_own).map(|it| (it.id, self.of_role(it))).collect();
    }

    fn group(&mut self, name: &str, description: &str, rules: Option<Expr>) -> ResourceRef {
        let group = Resource::new("OS::Neutron::SecurityGroup").with("description", description);
        self.template.resource(name, group.with_some("rules", rules))
    }

    /// Twins that Heat changes in turn, so that one admits the traffic while the other has no rules.
    fn of_perimeter(&mut self, router: Option<&Choice>) -> Vec<ResourceRef> {
        let ipv6 = self.topology.networks.iter().filter_map(|it| it.ipv6_cidr.as_ref());
        let ipv6 = ipv6.map(|it| Expr::list([from_range(ANY, true, it.value.to_string())]));
        let ipv4 = from_each(trusted_ranges(self, router), ANY);
        let group = Resource::new("OS::Neutron::SecurityGroup")
            .with("description", "Admits `admins` and the stack's own networks.")
            .with("rules", Expr::list_concat([ipv4].into_iter().chain(ipv6)));
        let first = self.template.resource("access.perimeter", group.clone());
        let twin = self.template.resource("access.perimeter_twin", group.after([&first]));
        vec![first, twin]
    }

    fn of_cluster(&mut self) -> Vec<ResourceRef> {
        let rules = Expr::list(self.of_members(ANY, None));
        let description = "The nodes and their pods reach each other.";
        let nodes = self.group("cluster_security_group", description, Some(rules));
        let pods = self.setting(Kubernetes::pod_cidr).map(|range| {
            let description = "Admits the pods, whom OVN does not count as members of a group.";
            self.group("pod_group", description, Some(Expr::list([from_range(ANY, false, range)])))
        });
        [nodes].into_iter().chain(pods).collect()
    }

    fn of_role(&mut self, role: &Role) -> ResourceRef {
        let (mut fixed, mut lists, mut of_roles) = (Vec::new(), Vec::new(), Vec::new());
        let control = self.setting(NetworkSettings::cidr.of(self.topology.control().id));
        for &AllowRule { protocol, ports, from } in &role.allow {
            let traffic = (protocol, ports);
            match from {
                Sender::Range(it) => {
                    fixed.push(from_range(traffic, it.addr().is_ipv6(), it.to_string()))
                }
                Sender::Role(id) => {
                    of_roles.extend(self.of_members(traffic, self.groups.members.get(&id)))
                }
                Sender::ControlNetwork => {
                    fixed.extend(control.iter().map(|it| from_range(traffic, false, it)))
                }
                Sender::Admins => {
                    lists.extend(self.setting(Cloud::admins).map(|it| from_each(it, traffic)))
                }
            }
        }
        lists.extend((!fixed.is_empty()).then(|| Expr::list(fixed)));
        let of_ranges = (!lists.is_empty()).then(|| Expr::list_concat_unique(lists));
        let of_roles = (!of_roles.is_empty()).then(|| Expr::list(of_roles));
        let lists = Vec::from_iter(of_ranges.into_iter().chain(of_roles));
        let rules = (!lists.is_empty()).then(|| Expr::list_concat(lists));
        let description = format!("What may reach the role {}.", role.name);
        self.group(&format!("{}_security_group", role.name), &description, rules)
    }

    /// With no `group`, from the members of the rule's own.
    fn of_members(&self, traffic: Traffic, group: Option<&ResourceRef>) -> Vec<Expr> {
        let mode = ("remote_mode", Some("remote_group_id".into()));
        let remote = [mode, ("remote_group_id", group.map(Expr::from))];
        let mut strict = self.topology.networks.iter().filter(|it| it.guard == Guard::Strict);
        let families = [Some(false), strict.any(|it| it.ipv6_cidr.is_some()).then_some(true)];
        families.into_iter().flatten().map(|is_ipv6| rule(traffic, is_ipv6, &remote)).collect()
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
        let is_given = top.template.condition("has_pod_cidr", Expr::differs(&given, ""));
        // MKE's pods travel in tunnels, and their range is one that many offices use.
        let mke = InstallerName::Mke.in_parameter();
        let are_routed = top.setting(Installation::installer).map(|it| Expr::differs(it, mke));
        let are_routed = are_routed.map(|it| top.template.condition("routes_pods", it));
        let range = is_given.choose(given, InstallerName::POD_RANGE.to_string());
        lists.push(only_if(are_routed.as_ref(), range));
    }
    Expr::list_concat_unique(lists)
}

fn from_each(ranges: Expr, traffic: Traffic) -> Expr {
    Expr::repeat(RANGE, ranges, from_range(traffic, false, RANGE))
}

fn from_range(traffic: Traffic, is_ipv6: bool, range: impl Into<Expr>) -> Expr {
    rule(traffic, is_ipv6, &[("remote_ip_prefix", Some(range.into()))])
}

fn rule((protocol, ports): Traffic, is_ipv6: bool, remote: &[(&str, Option<Expr>)]) -> Expr {
    let name = if protocol == Protocol::Icmp && is_ipv6 { "ipv6-icmp" } else { protocol.into() };
    let traffic = [
        ("ethertype", is_ipv6.then(|| "IPv6".into())),
        ("protocol", (protocol != Protocol::Any).then(|| name.into())),
        ("port_range_min", ports.map(|it| u32::from(it.start).into())),
        ("port_range_max", ports.map(|it| u32::from(it.end).into())),
    ];
    Expr::map_of_some(traffic.into_iter().chain(remote.to_vec())).inline()
}
