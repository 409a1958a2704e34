//! The roles in `top.yaml`: a server or a group of them each, and the values that each is passed.

use heatgen_hot::build::{Expr, Resource, ResourceRef};
use heatgen_model::settings::{Cloud, Kubernetes, RoleSettings};
use heatgen_model::{AntiAffinity, NetworkId, Peers, Role, RoleId};
use indexmap::IndexMap;

use super::api::{self, ApiAddress};
use super::secrets::Secrets;
use super::{Top, outputs};
use crate::boot::{Boot, Carrier};
use crate::copies::{BOOT_SECRETS, OWN_IMAGE};
use crate::fragments::{self, address_path};
use crate::registry::Subject;
use crate::wires::Wire;

pub(super) fn declare(top: &mut Top<'_>, boot: &Boot) {
    let topology = top.topology;
    let secrets = Secrets::declare(top);
    let report_config = topology
        .waits_for_replacements
        .then(|| top.template.resource("boot_report", fragments::report_config()));
    let api = api::declare(top);
    let (server_groups, early_ports, declared) = Default::default();
    let mut roles =
        Roles { top, boot, secrets, report_config, api, server_groups, early_ports, declared };
    topology.roles.iter().for_each(|role| roles.declare(role));
    outputs::declare(&mut roles);
}

pub(super) struct Roles<'a, 't> {
    pub(super) top: &'a mut Top<'t>,
    boot: &'a Boot,
    secrets: Secrets,
    report_config: Option<ResourceRef>,
    api: Option<ApiAddress>,
    server_groups: IndexMap<RoleId, ResourceRef>,
    /// Groups of ports, made before their servers so that each can know the others' addresses.
    early_ports: IndexMap<Peers, ResourceRef>,
    pub(super) declared: IndexMap<RoleId, ResourceRef>,
}

impl Roles<'_, '_> {
    /// Declares `role`, after the roles that it waits for.
    fn declare(&mut self, role: &Role) {
        let topology = self.top.topology;
        if self.declared.contains_key(&role.id) {
            return;
        }
        role.waits_for.iter().for_each(|other| self.declare(&topology[*other]));

        let kinds = &topology.server_types;
        let kind = kinds.iter().position(|it| it.roles.contains(&role.id)).unwrap_or_default();
        let image = self.image(role, kind);
        let about = role.description.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        self.top.template.heading(format!("Role {}{about}", role.name));
        self.declare_server_group(role);
        role.early_ports.iter().for_each(|network| self.declare_ports(role, *network));
        let server = self.top.instance(Subject::Server(kind), |wire| match wire {
            Wire::Image => image.clone(),
            Wire::Script => Some(Expr::get_file(&self.boot.kits[kind].script)),
            Wire::BootValues | Wire::BootSecrets => self.boot_values(role, kind, wire),
            _ => self.value(role, wire),
        });
        let earlier = role.waits_for.iter().map(|other| &self.declared[other]);
        let resource = self.one_for_each_server(role, server).after(self.top.hub()).after(earlier);
        let is_quorum = topology.serves_api(role);
        let resource = if is_quorum { resource.one_at_a_time() } else { resource };
        let resource = self.top.template.resource(&role.name, resource);
        if let Some(config) = self.report_config.as_ref().filter(|_| is_quorum) {
            self.top.template.comment("A manager that finds this record never founds a cluster.");
            let record = fragments::founding_record(config.into()).after([&resource]);
            self.top.template.resource("founded", record);
        }
        self.declared.insert(role.id, resource);
    }

    fn one_for_each_server(&self, role: &Role, resource: Resource) -> Resource {
        let removed = self.top.setting(RoleSettings::removed.of(role.id));
        let Some((count, removed)) = self.top.setting(role.count_key()).zip(removed) else {
            return resource;
        };
        Resource::group(count, resource)
            .with("removal_policies", Expr::list([Expr::map([("resource_list", removed)])]))
            // The list alone decides, so the files always say which members exist.
            .with("removal_policies_mode", "update")
    }

    fn declare_server_group(&mut self, role: &Role) {
        let Some(strength) = role.anti_affinity else { return };
        let policy =
            if strength == AntiAffinity::Soft { "soft-anti-affinity" } else { "anti-affinity" };
        let group =
            Resource::new("OS::Nova::ServerGroup").with("policies", Expr::list([policy]).inline());
        let group = self.top.template.resource(&format!("{}_server_group", role.name), group);
        self.server_groups.insert(role.id, group);
    }

    fn declare_ports(&mut self, role: &Role, network: NetworkId) {
        let network = &self.top.topology[network];
        let port = fragments::server_port(network, |_, _, wire| self.value(role, wire));
        let ports = self.one_for_each_server(role, port);
        let ports =
            self.top.template.resource(&format!("{}_{}_ports", role.name, network.name), ports);
        self.early_ports.insert(Peers { role: role.id, network: network.id }, ports);
    }

    /// A fragment chooses between that and the role's own, unless it is a copy that is too old to.
    fn image(&mut self, role: &Role, kind: usize) -> Option<Expr> {
        let (image, own) = (self.top.setting(Cloud::image)?, self.value(role, Wire::OwnImage)?);
        if !self.top.fragment(Subject::Server(kind)).is_withheld(OWN_IMAGE) {
            return Some(image);
        }
        let (name, has_own) = (format!("{}.has_image", role.name), Expr::differs(own.clone(), ""));
        Some(self.top.template.condition(&name, has_own).choose(own, image))
    }

    /// The values that travel in `map`, unless there are none.
    fn boot_values(&self, role: &Role, kind: usize, map: Wire) -> Option<Expr> {
        let takes_both = self.top.fragment(Subject::Server(kind)).is_withheld(BOOT_SECRETS);
        let values = self.boot.kits[kind].values.iter().filter_map(|value| {
            let Carrier::Map(own) = value.carrier else { return None };
            let given = self.value(role, value.wire).filter(|_| own == map || takes_both);
            Some((value.name.as_str(), given?))
        });
        Some(Vec::from_iter(values)).filter(|it| !it.is_empty()).map(Expr::map)
    }

    fn value(&self, role: &Role, wire: Wire) -> Option<Expr> {
        let (top, topology, groups) = (&*self.top, self.top.topology, &self.top.groups);
        let on_control = |role| self.addresses(&[Peers { role, network: topology.control().id }]);
        match wire {
            _ if !wire.reaches(topology, role) => None,
            Wire::Setting(id) if id.is(Kubernetes::manifests) && !role.single => {
                top.value(wire).map(with_index_as_text)
            }
            Wire::OfRole(key) => top.setting(key.of(role.id)),
            Wire::ServerName => Some(server_name(role, "%index%")),
            Wire::OwnImage => top.setting(RoleSettings::image.of(role.id)),
            Wire::SshKeys => self.secrets.ssh_keys.clone(),
            Wire::KeyName => self.secrets.key_pair.clone(),
            Wire::AvailabilityZone => (top.setting(RoleSettings::availability_zone.of(role.id)))
                .or(top.setting(Cloud::availability_zone)),
            Wire::Timeout => top.setting(role.timeout_key()),
            Wire::ServerGroup => self.server_groups.get(&role.id).map(Expr::from),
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
            Wire::ReportConfig => self.report_config.as_ref().map(Expr::from),
            Wire::AllPeers => Some(self.addresses(&role.peers)),
            Wire::Peers(peers) => Some(self.addresses(&[peers])),
            Wire::FirstNodeAddress => Some(on_control(topology.first_node()?.id)),
            Wire::WorkerSecret => self.secrets.worker.clone(),
            Wire::ManagerSecret => self.secrets.manager.clone(),
            Wire::AdminPassword => self.secrets.admin_password.clone(),
            Wire::ApiAddress => Some(self.api.as_ref()?.private.clone()),
            Wire::ApiPublicAddress => Some(self.api.as_ref()?.public.clone()),
            Wire::ApiPool => self.api.as_ref()?.pool.as_ref().map(Expr::from),
            Wire::Managers => Some(on_control(topology.api?.managers)),
            Wire::FoundingRecord => Some(Expr::stack_id()),
            Wire::Voucher => self.voucher(role),
            _ => wire.constant(topology, role).map(Expr::from).or_else(|| top.value(wire)),
        }
    }

    /// With this a worker proves its name and labels to a manager. Heat fills in a member's index
    /// only after it has computed the hash, so the claim has `#` in its place.
    fn voucher(&self, role: &Role) -> Option<Expr> {
        let metadata = self.top.setting(RoleSettings::metadata.of(role.id))?;
        let claim = [server_name(role, "#"), metadata.within_parameter(["labels"])?];
        let signed = claim.iter().cloned().chain([self.secrets.manager.clone()?]);
        let proof = ("proof", Expr::sha256(Expr::list_join(" ", Expr::list(signed))));
        let index = (!role.single).then(|| ("index", "%index%".into()));
        let claim = ("claim", Expr::list_join(" ", Expr::list(claim)));
        Some(Expr::map([proof, claim].into_iter().chain(index)))
    }

    /// What a node sends from, beside its own address.
    fn address_pairs(&self, role: &Role) -> Option<Expr> {
        let pods =
            self.top.setting(Kubernetes::pod_cidr).filter(|_| role.node_type.is_in_cluster())?;
        let holds_it = |api: &&ApiAddress| api.pool.is_none() && self.top.topology.serves_api(role);
        let virtual_ip = self.api.as_ref().filter(holds_it).map(|it| it.private.clone());
        Some(Expr::list(
            [pods].into_iter().chain(virtual_ip).map(|it| Expr::map([("ip_address", it)])),
        ))
    }

    /// With commas between them.
    pub(super) fn addresses(&self, kinds: &[Peers]) -> Expr {
        let topology = self.top.topology;
        let read = |peers: &Peers| match self.early_ports.get(peers) {
            Some(ports) => ports.attribute_at(address_path(0)),
            None => self.declared[&peers.role].attribute(&topology[peers.network].address_output),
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
