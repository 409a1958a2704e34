//! The roles in `top.yaml`: a server or a group of them each, and the secrets that they share.

use heatgen_hot::build::{Condition, Expr, Resource, ResourceRef};
use heatgen_model::settings::{Booting, Cloud, Key, Kubernetes, Mke, RoleSettings};
use heatgen_model::{AntiAffinity, NodeType, Role, RoleId, Spelt};
use indexmap::IndexMap;
use serde_json::json;

use super::Top;
use crate::fragments::{PUBLIC_ADDRESS_OUTPUT, RoleWire, SIGNAL_OUTPUT};
use crate::registry::Mapping;

pub(super) fn declare(top: &mut Top<'_>) {
    top.template.heading("Keys and secrets");
    let mut roles = Roles {
        key_pair: key_pair(top),
        secrets: Secrets::declare(top),
        declared: IndexMap::new(),
        top,
    };
    let topology = roles.top.topology;
    for role in &topology.roles {
        roles.declare(role);
    }
    let stands_in = topology
        .roles
        .iter()
        .any(|it| it.all_in_one_stand_in.is_some() && !it.address_outputs.is_empty());
    let all_in_one = stands_in.then(|| all_in_one(roles.top)).flatten();
    roles.top.template.heading("Servers");
    for role in &topology.roles {
        roles.export(role, all_in_one.as_ref());
    }
}

/// Key pairs are named per user, so each stack makes up a name of its own.
fn key_pair(top: &mut Top<'_>) -> ResourceRef {
    let name = Resource::new("OS::Heat::RandomString")
        .with("character_classes", Expr::from(json!([{"class": "hexdigits", "min": 1}])).inline())
        .with("length", 128)
        .with("salt", "constant");
    let name = top.template.resource("keypair_name", name);
    let key_pair = Resource::new("OS::Nova::KeyPair")
        .with("name", name.attribute("value"))
        .with_some("public_key", top.setting(Cloud::ssh_public_key))
        .with("save_private_key", false);
    top.template.resource("key_pair", key_pair)
}

fn all_in_one(top: &mut Top<'_>) -> Option<Condition> {
    let flag = top.setting(Kubernetes::all_in_one)?;
    let test = Expr::any(["true", "True"].map(|word| Expr::equals(flag.clone(), word)));
    Some(top.template.condition("aio_deploy", test))
}

/// Heat makes these once and keeps them, so a node that is added weeks later can still join.
struct Secrets {
    worker: Expr,
    manager: Expr,
    admin_password: Expr,
}

impl Secrets {
    fn declare(top: &mut Top<'_>) -> Option<Self> {
        let given = top.setting(Mke::admin_password)?;
        let mut random = |name, length: u32| {
            let resource = Resource::new("OS::Heat::RandomString").with("length", length);
            top.template.resource(name, resource).attribute("value")
        };
        let (worker, manager) = (random("worker_secret", 64), random("manager_secret", 64));
        let generated = random("generated_admin_password", 32);
        let is_given =
            top.template.condition("has_admin_password", Expr::differs(given.clone(), ""));
        Some(Self { worker, manager, admin_password: is_given.choose(given, generated) })
    }
}

struct Roles<'a, 't> {
    top: &'a mut Top<'t>,
    key_pair: ResourceRef,
    secrets: Option<Secrets>,
    declared: IndexMap<RoleId, ResourceRef>,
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
        let server_group = role.anti_affinity.map(|strength| {
            let policy =
                if strength == AntiAffinity::Soft { "soft-anti-affinity" } else { "anti-affinity" };
            let group = Resource::new("OS::Nova::ServerGroup")
                .with("policies", Expr::list([policy]).inline());
            self.top.template.resource(&format!("{}_server_group", role.name), group)
        });
        let fragment = &Mapping::of_server(topology.server_type(role));
        let server =
            self.top.instance(fragment, |wire| self.value(role, wire, server_group.as_ref()));
        let removed = self.top.setting(RoleSettings::removed.of(role.id));
        let resource = match self.top.setting(role.count_key()).zip(removed) {
            Some((count, removed)) => Resource::group(count, server)
                .with("removal_policies", Expr::list([Expr::map([("resource_list", removed)])]))
                // The list alone decides, so the files always say which members exist.
                .with("removal_policies_mode", "update"),
            None => server,
        };
        let earlier = role.waits_for.iter().map(|other| &self.declared[other]);
        let resource = resource.after([self.top.hub()]).after(earlier);
        self.declared.insert(role.id, self.top.template.resource(&role.name, resource));
    }

    fn value(
        &self,
        role: &Role,
        wire: RoleWire,
        server_group: Option<&ResourceRef>,
    ) -> Option<Expr> {
        let (top, topology) = (&*self.top, self.top.topology);
        let own_or = |own: Key<String, RoleId>, shared: Key<String>| {
            top.setting(own.of(role.id)).or(top.setting(shared))
        };
        let is_first = role.node_type == NodeType::First;
        let secrets_if = |is_entitled: bool| self.secrets.as_ref().filter(|_| is_entitled);
        match wire {
            RoleWire::ServerName => Some(server_name(role)),
            RoleWire::RoleName => Some(role.name.as_str().into()),
            RoleWire::NodeType => Some(role.node_type.in_parameter().into()),
            RoleWire::KeyName => Some((&self.key_pair).into()),
            RoleWire::Setting(key) => top.setting(key.of(role.id)),
            RoleWire::Image => own_or(RoleSettings::image, Cloud::image),
            RoleWire::AvailabilityZone => {
                own_or(RoleSettings::availability_zone, Cloud::availability_zone)
            }
            RoleWire::Timeout if is_first => top.setting(Booting::first_node_timeout),
            RoleWire::Timeout => top.setting(Booting::timeout),
            RoleWire::ServerGroup => server_group.map(Expr::from),
            RoleWire::Peers => role.peers.map(|peers| {
                let addresses =
                    self.declared[&peers.role].attribute(&topology[peers.network].address_output);
                if topology[peers.role].single {
                    addresses
                } else {
                    Expr::list_join(",", addresses)
                }
            }),
            RoleWire::FirstNodeAddress => {
                let first =
                    topology.first_node().filter(|first| role.waits_for.contains(&first.id))?;
                Some(self.declared[&first.id].attribute(&topology.control().address_output))
            }
            RoleWire::FirstNodeOnly(id) => top.setting(id).filter(|_| is_first),
            RoleWire::WorkerSecret => {
                secrets_if(is_first || role.node_type.joins()).map(|it| it.worker.clone())
            }
            RoleWire::ManagerSecret => secrets_if(is_first || role.node_type == NodeType::Manager)
                .map(|it| it.manager.clone()),
            RoleWire::AdminPassword => secrets_if(is_first).map(|it| it.admin_password.clone()),
        }
    }

    fn export(&mut self, role: &Role, all_in_one: Option<&Condition>) {
        let (name, resource) = (&role.name, &self.declared[&role.id]);
        let (template, topology) = (&mut self.top.template, self.top.topology);
        let whom = if role.single {
            format!("the server {name}")
        } else {
            format!("each server in {name}")
        };
        template.output(
            &format!("{name}_ips"),
            &format!("Floating IP of {whom}."),
            resource.attribute(PUBLIC_ADDRESS_OUTPUT),
        );
        template.output(
            &format!("{name}_wc_data"),
            &format!("What {whom} reported when it was ready."),
            resource.attribute(SIGNAL_OUTPUT),
        );
        for (network, output) in &role.address_outputs {
            let network = &topology[*network];
            let mut description = format!("Address on {} of {whom}.", network.name);
            let mut addresses = resource.attribute(&network.address_output);
            if let Some((condition, stand_in)) = all_in_one.zip(role.all_in_one_stand_in) {
                description +=
                    &format!(" In an all-in-one cluster, that of {}.", topology[stand_in].name);
                addresses = condition
                    .choose(self.declared[&stand_in].attribute(&network.address_output), addresses);
            }
            template.output(output, &description, addresses);
        }
    }
}

/// The stack's name is last, since a host name is cut at 63 characters and must stay unique.
fn server_name(role: &Role) -> Expr {
    let index = (!role.single).then(|| "%index%".into());
    let parts = [Some(role.name.as_str().into()), index, Some(Expr::stack_name())];
    Expr::list_join("-", Expr::list(parts.into_iter().flatten()))
}
