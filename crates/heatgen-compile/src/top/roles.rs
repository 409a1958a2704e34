//! The roles in `top.yaml`: a server or a group of them each, and the values that each is passed.

use std::collections::BTreeMap;

use heatgen_hot::build::{Expr, Resource, ResourceRef};
use heatgen_model::settings::{Booting, Cloud, Key, Kubernetes, RoleSettings};
use heatgen_model::{
    AntiAffinity, Endpoint, NetworkId, NodeType, Owner, Peers, Role, RoleId, Spelt,
};
use indexmap::IndexMap;

use super::api::{self, ApiAddress};
use super::secrets::Secrets;
use super::security::{self, Groups};
use super::{Top, outputs};
use crate::boot::{self, Boot};
use crate::fragments::{self, ApiWire, RoleWire, Wire, address_path};
use crate::registry::Mapping;

/// Gives the scripts that are made for one role each, by path.
pub(super) fn declare(top: &mut Top<'_>, boot: &Boot) -> BTreeMap<String, String> {
    let topology = top.topology;
    let secrets = Secrets::declare(top);
    let report_config = topology
        .waits_for_replacements
        .then(|| top.template.resource("boot_report", fragments::report_config()));
    let groups = security::declare(top);
    let api = api::declare(top, &groups);
    let (server_groups, early_ports, declared, scripts) = Default::default();
    let mut roles = Roles {
        top,
        boot,
        secrets,
        report_config,
        groups,
        api,
        server_groups,
        early_ports,
        declared,
        scripts,
    };
    topology.roles.iter().for_each(|role| roles.declare(role));
    outputs::declare(&mut roles);
    roles.scripts
}

pub(super) struct Roles<'a, 't> {
    pub(super) top: &'a mut Top<'t>,
    boot: &'a Boot,
    secrets: Secrets,
    report_config: Option<ResourceRef>,
    groups: Groups,
    api: Option<ApiAddress>,
    server_groups: IndexMap<RoleId, ResourceRef>,
    /// Groups of ports, made before their servers so that each can know the others' addresses.
    early_ports: IndexMap<Peers, ResourceRef>,
    pub(super) declared: IndexMap<RoleId, ResourceRef>,
    scripts: BTreeMap<String, String>,
}

impl Roles<'_, '_> {
    /// Declares `role`, after the roles that it waits for.
    fn declare(&mut self, role: &Role) {
        let topology = self.top.topology;
        if self.declared.contains_key(&role.id) {
            return;
        }
        role.waits_for.iter().for_each(|other| self.declare(&topology[*other]));

        let about = role.description.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        self.top.template.heading(format!("Role {}{about}", role.name));
        self.declare_server_group(role);
        role.early_ports.iter().for_each(|network| self.declare_ports(role, *network));
        let fragment = &Mapping::of_server(topology.server_type(role));
        let boot_values = self.boot_values(role, fragment);
        let server = self.top.instance(fragment, |wire| match wire {
            Wire::Role(RoleWire::BootValues) => boot_values.clone(),
            _ => self.value(role, wire),
        });
        let earlier = role.waits_for.iter().map(|other| &self.declared[other]);
        let resource = self.one_for_each_server(role, server).after(self.top.hub()).after(earlier);
        let is_quorum = topology.api.is_some_and(|api| api.managers == role.id);
        let resource = self
            .top
            .template
            .resource(&role.name, if is_quorum { resource.one_at_a_time() } else { resource });
        if let Some(config) = self.report_config.as_ref().filter(|_| is_quorum) {
            self.top.template.comment("A manager that finds this record never founds a cluster.");
            self.top
                .template
                .resource("founded", fragments::founding_record(config.into()).after([&resource]));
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

    /// With `api`: makes the role's script, and gives the values that it reads.
    fn boot_values(&mut self, role: &Role, fragment: &Mapping) -> Option<Expr> {
        let topology = self.top.topology;
        let fragment = self.top.fragments.get(fragment).filter(|_| topology.api.is_some())?;
        let value =
            |(name, wire): &(String, Wire)| Some((name.clone(), *wire, self.value(role, *wire)?));
        let values = Vec::from_iter(fragment.boot_wires.iter().filter_map(value));
        let is_withheld = |name: &&String| {
            fragment.boot_wires.iter().any(|it| it.0 == **name)
                && values.iter().all(|it| it.0 != **name)
        };
        let handed = Vec::from_iter(
            fragment.value_names.iter().filter(|it| !is_withheld(it)).map(String::as_str),
        );
        let script = self.boot.script_of(topology, role, &handed);
        // `functions_override` may read what the project has declared.
        let is_declared = |wire| match wire {
            Wire::Setting(id) | Wire::Role(RoleWire::Entrusted(id)) => {
                matches!(id.owner, Owner::Project(_))
            }
            _ => matches!(wire, Wire::Role(RoleWire::AllPeers | RoleWire::Peers(_))),
        };
        let read = values
            .into_iter()
            .filter(|(name, wire, _)| is_declared(*wire) || script.contains(name.as_str()));
        let values = Expr::map(read.map(|(name, _, value)| (name, value)));
        self.scripts.insert(boot::script_path(role), script);
        Some(values)
    }

    fn value(&self, role: &Role, wire: Wire) -> Option<Expr> {
        let (top, topology) = (&*self.top, self.top.topology);
        let wire = match wire {
            Wire::Role(wire) => wire,
            Wire::ReportConfig => return self.report_config.as_ref().map(Expr::from),
            _ => return top.value(wire),
        };
        let own_or = |own: Key<String, RoleId>, shared: Key<String>| {
            top.setting(own.of(role.id)).or(top.setting(shared))
        };
        let is_first = role.node_type == NodeType::First;
        let secret = |it: &Option<Expr>, is_entitled: bool| it.clone().filter(|_| is_entitled);
        match wire {
            RoleWire::ServerName => Some(server_name(role, "%index%")),
            RoleWire::Index => Some("%index%".into()),
            RoleWire::RoleName => Some(role.name.as_str().into()),
            RoleWire::NodeType => Some(role.node_type.in_parameter().into()),
            RoleWire::KeyName => Some(self.secrets.key_pair.clone()),
            RoleWire::Setting(key) => top.setting(key.of(role.id)),
            RoleWire::Image => own_or(RoleSettings::image, Cloud::image),
            RoleWire::AvailabilityZone => {
                own_or(RoleSettings::availability_zone, Cloud::availability_zone)
            }
            RoleWire::Timeout if is_first => top.setting(Booting::first_node_timeout),
            RoleWire::Timeout => top.setting(Booting::timeout),
            RoleWire::ServerGroup => self.server_groups.get(&role.id).map(Expr::from),
            RoleWire::SecurityGroups => Some(Expr::list(self.groups.get(&role.id)?).inline()),
            RoleWire::AddressPairs => self.address_pairs(role),
            RoleWire::EarlyPorts(network) => {
                let ports = &self.early_ports[&Peers { role: role.id, network }];
                let by_index = ["mac_address", "fixed_ips"]
                    .map(|it| (it, ports.attribute_at(["attributes", it])));
                Some(Expr::map([("id", ports.attribute("refs_map"))].into_iter().chain(by_index)))
            }
            RoleWire::AllPeers => (!role.peers.is_empty()).then(|| self.addresses(&role.peers)),
            RoleWire::Peers(peers) => Some(self.addresses(&[peers])),
            RoleWire::FirstNodeAddress => {
                let first =
                    topology.first_node().filter(|first| role.waits_for.contains(&first.id))?;
                Some(self.addresses(&[Peers { role: first.id, network: topology.control().id }]))
            }
            RoleWire::Entrusted(id) => {
                top.setting(id).filter(|_| topology.entrusts(&topology.settings[id], role))
            }
            RoleWire::WorkerSecret => secret(&self.secrets.worker, role.node_type.is_in_cluster()),
            RoleWire::ManagerSecret => {
                secret(&self.secrets.manager, is_first || role.node_type == NodeType::Manager)
            }
            RoleWire::AdminPassword => secret(&self.secrets.admin_password, is_first),
            RoleWire::Api(wire) => self.of_api(role, wire),
            RoleWire::Script => Some(Expr::get_file(&boot::script_path(role))),
            RoleWire::BootValues => None,
        }
    }

    fn of_api(&self, role: &Role, wire: ApiWire) -> Option<Expr> {
        let topology = self.top.topology;
        let (api, address) =
            topology.api.zip(self.api.as_ref()).filter(|_| role.node_type.is_in_cluster())?;
        match wire {
            ApiWire::Installer => Some("kubeadm".into()),
            ApiWire::Address => Some(address.private.clone()),
            ApiWire::Managers => Some(
                self.addresses(&[Peers { role: api.managers, network: topology.control().id }]),
            ),
            ApiWire::Voucher => self.voucher(role).filter(|_| role.id != api.managers),
            _ if role.id != api.managers => None,
            ApiWire::Endpoint => Some(api.endpoint.to_string().into()),
            ApiWire::PublicAddress => Some(address.public.clone()),
            ApiWire::FoundingRecord => Some(Expr::stack_id()),
            ApiWire::Pool => address.pool.as_ref().map(Expr::from),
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
        let holds_it = self
            .top
            .topology
            .api
            .is_some_and(|api| api.managers == role.id && api.endpoint == Endpoint::Vip);
        let virtual_ip = self.api.as_ref().filter(|_| holds_it).map(|it| it.private.clone());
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

/// The stack's name is last, since a host name is cut at 63 characters and must stay unique.
fn server_name(role: &Role, index: &str) -> Expr {
    let index = (!role.single).then(|| index.into());
    let parts = [Some(role.name.as_str().into()), index, Some(Expr::stack_name())];
    Expr::list_join("-", Expr::list(parts.into_iter().flatten()))
}
