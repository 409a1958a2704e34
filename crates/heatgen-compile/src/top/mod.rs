//! `top.yaml`: the parameters, and one resource for each fragment.

mod api;
mod outputs;
mod roles;
mod routers;
mod secrets;
mod security;

use heatgen_hot::build::{Expr, Resource, ResourceRef, Template};
use heatgen_model::{Owner, Peers, RoleId, SettingId, Topology};
use indexmap::IndexMap;

use crate::boot::Boot;
use crate::fragments::{Fragment, ROUTER_OUTPUT, report_config, subnet_output, subnet_v6_output};
use crate::parameters;
use crate::registry::Subject;
use crate::wires::Wire;

pub(crate) fn build(topology: &Topology, fragments: &[Fragment<'_>], boot: &Boot) -> Template {
    let (template, wired, hub, groups, early_ports, roles) = Default::default();
    let mut top =
        Top { topology, fragments, boot, template, wired, hub, groups, early_ports, roles };
    top.template.describe(
        "A cluster of roles on networks. An env file from env/ says how many servers, and how big.",
    );
    top.declare_parameters();
    top.declare_networks();
    let choice = routers::Choice::declare(&mut top);
    top.declare_groups(choice.as_ref());
    choice.into_iter().for_each(|it| it.build(&mut top));
    secrets::declare(&mut top);
    if topology.waits_for_replacements {
        let config = top.template.resource("boot_report", report_config());
        top.wired.insert(Wire::ReportConfig, (&config).into());
    }
    topology.api.into_iter().for_each(|it| api::declare(&mut top, it));
    topology.roles.iter().for_each(|role| top.declare_role(role));
    outputs::declare(&mut top);
    top.template.comment_unread_parameters("No server takes it.\nheatgen: allow(unused-parameter)");
    top.template
}

struct Top<'a> {
    topology: &'a Topology,
    fragments: &'a [Fragment<'a>],
    boot: &'a Boot,
    template: Template,
    /// What each wire carries that depends on no role. Whatever declares a value puts it here.
    wired: IndexMap<Wire, Expr>,
    /// The resource of the control network, which is complete once the router is.
    hub: Option<ResourceRef>,
    groups: security::Groups,
    /// Groups of ports, made before their servers so that each can know the others' addresses.
    early_ports: IndexMap<Peers, ResourceRef>,
    roles: IndexMap<RoleId, ResourceRef>,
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
            self.wired
                .insert(Wire::Setting(id), (&self.template.parameter(name, parameter)).into());
        }
    }

    fn declare_networks(&mut self) {
        self.template.heading("Networks");
        let (topology, control) = (self.topology, self.topology.control());
        for (id, it) in
            topology.networks.iter().filter_map(|it| Some(it.id).zip(it.existing.as_ref()))
        {
            self.wired.insert(Wire::NetworkId(id), it.network.as_str().into());
            self.wired.insert(Wire::SubnetId(id), it.subnet.as_str().into());
        }
        let (mut resources, mut made) = (topology.networks_by_resource(), IndexMap::new());
        let hub = resources.shift_remove(control.resource.as_str());
        let external = topology.networks.iter().filter(|network| network.purpose.is_external());
        // The control network is last, since its router has ports on the others.
        let hub = hub.map(|networks| networks.into_iter().chain(external).collect());
        for networks in resources.into_values().chain(hub) {
            let first = networks[0];
            let routed = topology.networks.iter().filter(|it| it.routed && first.id == control.id);
            let resource = self.instance(Subject::Network(first.id), |wire| self.value(wire));
            let resource = resource.after(routed.map(|network| &made[&network.id]));
            let resource = self.template.resource(&first.resource, resource);
            for it in networks {
                self.wired.extend([
                    (Wire::NetworkId(it.id), resource.attribute(&it.id_output)),
                    (Wire::SubnetId(it.id), resource.attribute(&subnet_output(it))),
                    (Wire::SubnetV6Id(it.id), resource.attribute(&subnet_v6_output(it))),
                ]);
                made.insert(it.id, resource.clone());
            }
        }
        self.hub = made.swap_remove(&control.id);
        if let Some(hub) = &self.hub {
            self.template.output(
                ROUTER_OUTPUT,
                "ID of the cluster's router.",
                hub.attribute(ROUTER_OUTPUT),
            );
        }
    }

    fn setting(&self, id: impl Into<SettingId>) -> Option<Expr> {
        self.value(Wire::Setting(self.topology.settings.find(id)?))
    }

    fn value(&self, wire: Wire) -> Option<Expr> {
        self.wired.get(&wire).cloned()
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
