//! `top.yaml`: the parameters, and one resource for each fragment.

mod api;
mod outputs;
mod roles;
mod routers;
mod secrets;
mod security;

use std::collections::BTreeMap;

use heatgen_hot::build::{Expr, Param, Resource, ResourceRef, Template};
use heatgen_model::{Network, NetworkId, SettingId, Topology};
use indexmap::IndexMap;

use crate::boot::Boot;
use crate::fragments::{self, Fragments, ROUTER_OUTPUT, Wire, subnet_output, subnet_v6_output};
use crate::own_fragments::OwnServers;
use crate::parameters;
use crate::registry::Mapping;

/// The template, and the scripts that are made for one role each, by path.
pub(crate) fn build(
    topology: &Topology,
    fragments: &Fragments<'_>,
    own_servers: &OwnServers,
    boot: &Boot,
) -> (Template, BTreeMap<String, String>) {
    let template = Template::new(
        "A cluster of roles on networks. An env file from env/ says how many servers, and how big.",
    );
    let mut top = Top {
        topology,
        fragments,
        own_servers,
        template: template.dense(topology.api.is_some()),
        parameters: IndexMap::new(),
        networks: IndexMap::new(),
    };
    top.declare_parameters();
    top.declare_networks();
    routers::declare(&mut top);
    let scripts = roles::declare(&mut top, boot);
    top.repeat_parameters();
    top.template.comment_unread_parameters("No server takes it.\nheatgen: allow(unused-parameter)");
    (top.template, scripts)
}

struct Top<'a> {
    topology: &'a Topology,
    fragments: &'a Fragments<'a>,
    own_servers: &'a OwnServers,
    template: Template,
    parameters: IndexMap<SettingId, Param>,
    /// The resource whose outputs give each network's IDs, unless the network exists already.
    networks: IndexMap<NetworkId, ResourceRef>,
}

impl Top<'_> {
    fn declare_parameters(&mut self) {
        let mut topic = "";
        for (id, setting) in self.topology.settings.iter() {
            let Some(name) = &setting.parameter else { continue };
            if std::mem::replace(&mut topic, &setting.topic) != setting.topic {
                self.template.heading(topic);
            }
            self.parameters.insert(id, self.template.parameter(name, parameters::of_top(setting)));
        }
    }

    fn declare_networks(&mut self) {
        self.template.heading("Networks");
        for networks in fragments::networks_by_resource(self.topology).values() {
            self.declare_network(networks, &[]);
        }
        let topology = self.topology;
        if topology.control().existing.is_some() {
            return;
        }
        let routed = topology.networks.iter().filter(|network| network.routed);
        let routed: Vec<_> = routed.map(|network| self.networks[&network.id].clone()).collect();
        let external = topology.networks.iter().filter(|network| network.purpose.is_external());
        let hub = self.declare_network(
            &Vec::from_iter([topology.control()].into_iter().chain(external)),
            &routed,
        );
        self.template.output(
            ROUTER_OUTPUT,
            "ID of the cluster's router.",
            hub.attribute(ROUTER_OUTPUT),
        );
    }

    /// Declares the resource of the first of `networks`, which serves them all.
    fn declare_network(&mut self, networks: &[&Network], after: &[ResourceRef]) -> ResourceRef {
        let resource = self
            .instance(&Mapping::of(&networks[0].fragment), |wire| self.value(wire))
            .after(after);
        let resource = self.template.resource(&networks[0].resource, resource);
        self.networks.extend(networks.iter().map(|network| (network.id, resource.clone())));
        resource
    }

    fn repeat_parameters(&mut self) {
        if self.topology.api.is_some() {
            return;
        }
        self.template.heading("Settings of the inner cloud");
        for (id, setting) in self.topology.settings.iter() {
            if let (Some(output), Some(value)) = (&setting.output, self.setting(id)) {
                self.template.output(output, &setting.description, value);
            }
        }
    }

    fn setting(&self, id: impl Into<SettingId>) -> Option<Expr> {
        self.parameters.get(&self.topology.settings.find(id)?).map(Expr::from)
    }

    /// The resource of the control network, which is complete once the router is.
    fn hub(&self) -> Option<&ResourceRef> {
        self.networks.get(&self.topology.control().id)
    }

    /// `None` for a wire that depends on a role.
    fn value(&self, wire: Wire) -> Option<Expr> {
        let output = |id, name: &str| Some(self.networks.get(&id)?.attribute(name));
        let existing = |id: NetworkId| self.topology[id].existing.as_ref();
        match wire {
            Wire::Setting(id) => self.setting(id),
            Wire::NetworkId(id) => output(id, &self.topology[id].id_output)
                .or_else(|| Some(existing(id)?.network.as_str().into())),
            Wire::SubnetId(id) => output(id, &subnet_output(&self.topology[id]))
                .or_else(|| Some(existing(id)?.subnet.as_str().into())),
            Wire::SubnetV6Id(id) => output(id, &subnet_v6_output(&self.topology[id])),
            Wire::ReportConfig | Wire::Role(_) => None,
        }
    }

    /// A resource of a fragment's type, with each of its wires connected.
    fn instance(&self, fragment: &Mapping, value: impl Fn(Wire) -> Option<Expr>) -> Resource {
        let wires = self.fragments.get(fragment).into_iter().flat_map(|it| it.wires.keys());
        let wires = wires.filter(|(name, _)| self.own_servers.lacking(name).is_none());
        wires.fold(Resource::new(&fragment.kind), |resource, (name, wire)| {
            resource.with_some(name, value(*wire))
        })
    }
}
