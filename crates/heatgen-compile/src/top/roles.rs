//! The roles in `top.yaml`: a server or a group of them each, and the values that each is passed.

use heatgen_hot::build::{Expr, Resource};
use heatgen_model::settings::{Cloud, Kubernetes, RoleSettings};
use heatgen_model::{AntiAffinity, NetworkId, Peers, Role};

use super::Top;
use crate::boot::Carrier;
use crate::copies::{BOOT_SECRETS, OWN_IMAGE};
use crate::fragments::{self, address_path};
use crate::registry::Subject;
use crate::wires::Wire;

impl Top<'_> {
    /// Declares `role`, after the roles that it waits for.
    pub(super) fn declare_role(&mut self, role: &Role) {
        let topology = self.topology;
        if self.roles.contains_key(&role.id) {
            return;
        }
        role.waits_for.iter().for_each(|other| self.declare_role(&topology[*other]));

        let kinds = &topology.server_types;
        let kind = kinds.iter().position(|it| it.roles.contains(&role.id)).unwrap_or_default();
        let image = self.image(role, kind);
        let about = role.description.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        self.template.heading(format!("Role {}{about}", role.name));
        let server_group = self.server_group(role);
        role.early_ports.iter().for_each(|network| self.declare_ports(role, *network));
        let server = self.instance(Subject::Server(kind), |wire| match wire {
            Wire::Image => image.clone(),
            Wire::ServerGroup => server_group.clone(),
            Wire::Script => Some(Expr::get_file(&self.boot.kits[kind].script)),
            Wire::BootValues | Wire::BootSecrets => self.boot_values(role, kind, wire),
            _ => self.value_for(role, wire),
        });
        let earlier = role.waits_for.iter().map(|other| &self.roles[other]);
        let resource = self.one_for_each_server(role, server).after(&self.hub).after(earlier);
        let is_quorum = topology.serves_api(role);
        let resource = if is_quorum { resource.one_at_a_time() } else { resource };
        let resource = self.template.resource(&role.name, resource);
        if let Some(config) = self.value(Wire::ReportConfig).filter(|_| is_quorum) {
            self.template.comment("A manager that finds this record never founds a cluster.");
            let record = fragments::founding_record(config).after([&resource]);
            self.template.resource("founded", record);
        }
        self.roles.insert(role.id, resource);
    }

    fn one_for_each_server(&self, role: &Role, resource: Resource) -> Resource {
        let removed = self.setting(RoleSettings::removed.of(role.id));
        let Some((count, removed)) = self.setting(role.count_key()).zip(removed) else {
            return resource;
        };
        Resource::group(count, resource)
            .with("removal_policies", Expr::list([Expr::map([("resource_list", removed)])]))
            // The list alone decides, so the files always say which members exist.
            .with("removal_policies_mode", "update")
    }

    fn server_group(&mut self, role: &Role) -> Option<Expr> {
        let is_soft = role.anti_affinity? == AntiAffinity::Soft;
        let policies = Expr::list([if is_soft { "soft-anti-affinity" } else { "anti-affinity" }]);
        let group = Resource::new("OS::Nova::ServerGroup").with("policies", policies.inline());
        Some((&self.template.resource(&format!("{}_server_group", role.name), group)).into())
    }

    fn declare_ports(&mut self, role: &Role, network: NetworkId) {
        let network = &self.topology[network];
        let port = fragments::server_port(network, |_, _, wire| self.value_for(role, wire));
        let ports = self.one_for_each_server(role, port);
        let ports = self.template.resource(&format!("{}_{}_ports", role.name, network.name), ports);
        self.early_ports.insert(Peers { role: role.id, network: network.id }, ports);
    }

    /// A fragment chooses between that and the role's own, unless it is a copy that is too old to.
    fn image(&mut self, role: &Role, kind: usize) -> Option<Expr> {
        let (image, own) = (self.setting(Cloud::image)?, self.value_for(role, Wire::OwnImage)?);
        if !self.fragment(Subject::Server(kind)).is_withheld(OWN_IMAGE) {
            return Some(image);
        }
        let (name, has_own) = (format!("{}.has_image", role.name), Expr::differs(&own, ""));
        Some(self.template.condition(&name, has_own).choose(own, image))
    }

    /// The values that travel in `map`, unless there are none.
    fn boot_values(&self, role: &Role, kind: usize, map: Wire) -> Option<Expr> {
        let takes_both = self.fragment(Subject::Server(kind)).is_withheld(BOOT_SECRETS);
        let values = self.boot.kits[kind].values.iter().filter_map(|value| {
            let Carrier::Map(own) = value.carrier else { return None };
            let given = self.value_for(role, value.wire).filter(|_| own == map || takes_both);
            Some((value.name.as_str(), given?))
        });
        Some(Vec::from_iter(values)).filter(|it| !it.is_empty()).map(Expr::map)
    }

    fn value_for(&self, role: &Role, wire: Wire) -> Option<Expr> {
        let (topology, groups) = (self.topology, &self.groups);
        let on_control = |role| self.addresses(&[Peers { role, network: topology.control().id }]);
        match wire {
            _ if !wire.reaches(topology, role) => None,
            Wire::Setting(id) if id.is(Kubernetes::manifests) && !role.single => {
                self.value(wire).map(with_index_as_text)
            }
            Wire::OfRole(key) => self.setting(key.of(role.id)),
            Wire::ServerName => Some(server_name(role, "%index%")),
            Wire::OwnImage => self.setting(RoleSettings::image.of(role.id)),
            Wire::AvailabilityZone => (self.setting(RoleSettings::availability_zone.of(role.id)))
                .or(self.setting(Cloud::availability_zone)),
            Wire::Timeout => self.setting(role.timeout_key()),
            Wire::Perimeter => {
                Some(Expr::list(groups.perimeter.iter().chain(groups.own.get(&role.id))).inline())
            }
            Wire::SecurityGroups => {
                let cluster = groups.cluster.iter().filter(|_| role.node_type.is_in_cluster());
                let own = groups.own.get(&role.id).into_iter();
                Some(Expr::list(own.chain(cluster).chain(groups.members.get(&role.id))).inline())
            }
            Wire::AddressPairs => self.address_pairs(role),
            Wire::EarlyPorts(network) => {
                let ports = &self.early_ports[&Peers { role: role.id, network }];
                let by_index = ["mac_address", "fixed_ips"]
                    .map(|it| (it, ports.attribute_at(["attributes", it])));
                Some(Expr::map([("id", ports.attribute("refs_map"))].into_iter().chain(by_index)))
            }
            Wire::AllPeers => Some(self.addresses(&role.peers)),
            Wire::Peers(peers) => Some(self.addresses(&[peers])),
            Wire::FirstNodeAddress => Some(on_control(topology.first_node()?.id)),
            Wire::Managers => Some(on_control(topology.api?.managers)),
            Wire::FoundingRecord => Some(Expr::stack_id()),
            Wire::Voucher => self.voucher(role),
            _ => wire.constant(topology, role).map(Expr::from).or_else(|| self.value(wire)),
        }
    }

    /// With this a worker proves its name and labels to a manager. Heat fills in a member's index
    /// only after it has computed the hash, so the claim has `#` in its place.
    fn voucher(&self, role: &Role) -> Option<Expr> {
        let metadata = self.setting(RoleSettings::metadata.of(role.id))?;
        let claim = [server_name(role, "#"), metadata.within_parameter(["labels"])?];
        let signed = claim.iter().cloned().chain([self.value(Wire::ManagerSecret)?]);
        let proof = ("proof", Expr::sha256(Expr::list_join(" ", Expr::list(signed))));
        let index = (!role.single).then(|| ("index", "%index%".into()));
        let claim = ("claim", Expr::list_join(" ", Expr::list(claim)));
        Some(Expr::map([proof, claim].into_iter().chain(index)))
    }

    /// What a node sends from, beside its own address.
    fn address_pairs(&self, role: &Role) -> Option<Expr> {
        let pods = self.setting(Kubernetes::pod_cidr).filter(|_| role.node_type.is_in_cluster())?;
        let holds_it = self.topology.serves_api(role) && self.value(Wire::ApiPool).is_none();
        let addresses = [pods].into_iter().chain(self.value(Wire::ApiAddress).filter(|_| holds_it));
        Some(Expr::list(addresses.map(|it| Expr::map([("ip_address", it)]))))
    }

    /// With commas between them.
    pub(super) fn addresses(&self, kinds: &[Peers]) -> Expr {
        let topology = self.topology;
        let read = |peers: &Peers| match self.early_ports.get(peers) {
            Some(ports) => ports.attribute_at(address_path(0)),
            None => self.roles[&peers.role].attribute(&topology[peers.network].address_output),
        };
        let as_list =
            |it: &Peers| if topology[it.role].single { Expr::list([read(it)]) } else { read(it) };
        match kinds {
            [one] if topology[one.role].single => read(one),
            _ => Expr::list_join(",", Expr::list_concat(kinds.iter().map(as_list))),
        }
    }
}

/// A list as JSON text, in which a group finds no `%index%` to fill in, and JSON's reader does.
fn with_index_as_text(list: Expr) -> Expr {
    let text = Expr::list_join("", Expr::list([list]));
    Expr::str_replace(text, [("%index%", r"%\u0069ndex%".into())])
}

/// The stack's name is last, since a host name is cut at 63 characters and must stay unique.
fn server_name(role: &Role, index: &str) -> Expr {
    let index = (!role.single).then(|| index.into());
    let parts = [Some(role.name.as_str().into()), index, Some(Expr::stack_name())];
    Expr::list_join("-", Expr::list(parts.into_iter().flatten()))
}
