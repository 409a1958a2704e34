//! `top.yaml`: the parameters, and one resource for each fragment.

mod api;
mod outputs;
mod roles;
mod routers;
mod secrets;
mod security;

use heatgen_hot::build::{Expr, Param, Resource, ResourceRef, Template};
use heatgen_model::{NetworkId, Owner, SettingId, Topology};
use indexmap::IndexMap;

use crate::boot::Boot;
use crate::fragments::{Fragment, ROUTER_OUTPUT, subnet_output, subnet_v6_output};
use crate::parameters;
use crate::registry::Subject;
use crate::wires::Wire;

pub(crate) fn build(topology: &Topology, fragments: &[Fragment<'_>], boot: &Boot) -> Template {
    let (template, parameters, networks, groups) = Default::default();
    let mut top = Top { topology, fragments, template, parameters, networks, groups };
    top.template.describe(
        "A cluster of roles on networks. An env file from env/ says how many servers, and how big.",
    );
    top.declare_parameters();
    top.declare_networks();
    let choice = routers::Choice::declare(&mut top);
    top.groups = security::declare(&mut top, choice.as_ref());
    choice.into_iter().for_each(|it| it.build(&mut top));
    roles::declare(&mut top, boot);
    top.repeat_parameters();
    top.template.comment_unread_parameters("No server takes it.\nheatgen: allow(unused-parameter)");
    top.template
}

struct Top<'a> {
    topology: &'a Topology,
    fragments: &'a [Fragment<'a>],
    template: Template,
    parameters: IndexMap<SettingId, Param>,
    /// The resource whose outputs give each network's IDs, unless the network exists already.
    networks: IndexMap<NetworkId, ResourceRef>,
    groups: security::Groups,
}

impl Top<'_> {
    fn declare_parameters(&mut self) {
        let mut topic = "";
        for (id, setting) in self.topology.settings.iter() {
            let Some(name) = &setting.parameter else { continue };
            if std::mem::replace(&mut topic, &setting.topic) != setting.topic {
                self.template.heading(topic);
            }
            let mut parameter = parameters::of_top(setting);
            // Its key says what it is, and a hundred roles would say that beyond Heat's limit.
            if matches!(id.owner, Owner::Role(_)) {
                parameter.description.clear();
            }
            self.parameters.insert(id, self.template.parameter(name, parameter));
        }
    }

    fn declare_networks(&mut self) {
        self.template.heading("Networks");
        let (topology, control) = (self.topology, self.topology.control());
        let mut resources = topology.networks_by_resource();
        let hub = resources.shift_remove(control.resource.as_str());
        let external = topology.networks.iter().filter(|network| network.purpose.is_external());
        // The control network is last, since its router has ports on the others.
        let hub = hub.map(|networks| networks.into_iter().chain(external).collect());
        for networks in resources.into_values().chain(hub) {
            let first = networks[0];
            let routed = topology.networks.iter().filter(|it| it.routed && first.id == control.id);
            let resource = self.instance(Subject::Network(first.id), |wire| self.value(wire));
            let resource = resource.after(routed.map(|network| &self.networks[&network.id]));
            let resource = self.template.resource(&first.resource, resource);
            self.networks.extend(networks.iter().map(|network| (network.id, resource.clone())));
        }
        if let Some(router) = self.hub().map(|hub| hub.attribute(ROUTER_OUTPUT)) {
            self.template.output(ROUTER_OUTPUT, "ID of the cluster's router.", router);
        }
    }

    fn repeat_parameters(&mut self) {
        self.template.heading("Settings");
        let is_free =
            |name: &&String| self.topology.outputs.iter().all(|it| it.name.value != **name);
        for (id, setting) in self.topology.settings.iter() {
            if let Some((output, value)) =
                setting.output.as_ref().filter(is_free).zip(self.setting(id))
            {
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
            Wire::Perimeter => Some(Expr::list(&self.groups.perimeter).inline()),
            _ => None,
        }
    }

    fn fragment(&self, subject: Subject) -> &Fragment<'_> {
        let mut fragments = self.fragments.iter();
        fragments.find(|it| it.mapping.subject == subject).expect("each subject has a fragment")
    }

    /// A resource of a fragment's type, with each of its wires connected.
    fn instance(&self, subject: Subject, value: impl Fn(Wire) -> Option<Expr>) -> Resource {
        let fragment = self.fragment(subject);
        let wires = fragment.wires.keys().filter(|(name, _)| !fragment.is_withheld(name));
        wires.fold(Resource::new(&fragment.mapping.kind), |resource, (name, wire)| {
            resource.with_some(name, value(*wire))
        })
    }
}
