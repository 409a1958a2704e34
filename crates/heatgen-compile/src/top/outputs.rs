//! The outputs about the servers, and the project's own.

use heatgen_hot::build::{Condition, Expr};
use heatgen_model::settings::{Installation, RoleSettings};
use heatgen_model::{OutputPart, Role, Spelt};

use super::Top;
use super::roles::Roles;
use crate::fragments::{PUBLIC_ADDRESS_OUTPUT, SIGNAL_OUTPUT};

pub(super) fn declare(roles: &mut Roles<'_, '_>) {
    let topology = roles.top.topology;
    let stands_in = |it: &Role| it.all_in_one_stand_in.is_some() && !it.address_outputs.is_empty();
    let all_in_one = topology.roles.iter().any(stands_in).then(|| all_in_one(roles.top)).flatten();
    roles.top.template.heading("Servers");
    topology.roles.iter().for_each(|role| of_role(roles, role, all_in_one.as_ref()));
    describe_roles(roles.top);

    for (position, output) in topology.outputs.iter().enumerate() {
        let part = |(mark, part): &(String, OutputPart)| match *part {
            OutputPart::Addresses(peers) => (mark.clone(), roles.addresses(&[peers])),
            OutputPart::Parameter(id) => {
                (mark.clone(), roles.top.setting(id).unwrap_or(Expr::NULL))
            }
        };
        let text = output.text.as_str();
        let value = match &output.parts[..] {
            [] => text.into(),
            parts => Expr::str_replace(text, parts.iter().map(part)),
        };
        if position == 0 {
            roles.top.template.heading("This project's own");
        }
        roles.top.template.output(&output.name.value, &output.description, value);
    }
}

/// So that no command has to guess them from a running stack.
fn describe_roles(top: &mut Top<'_>) {
    let facts = |role: &Role| {
        let facts = [
            ("node_type", Some(role.node_type.in_parameter().into())),
            ("bastion", role.bastion.then(|| true.into())),
            ("max_unavailable", top.setting(RoleSettings::max_unavailable.of(role.id))),
        ];
        let facts = facts.into_iter().filter_map(|(key, value)| Some((key, value?)));
        (role.name.clone(), Expr::map(facts).inline())
    };
    let roles = Expr::map(top.topology.roles.iter().map(facts));
    top.template.output("heatgen.roles", "What heatgen's commands know of each role.", roles);
}

fn all_in_one(top: &mut Top<'_>) -> Option<Condition> {
    let flag = top.setting(Installation::all_in_one)?;
    let test = Expr::any(["true", "True"].map(|word| Expr::equals(flag.clone(), word)));
    Some(top.template.condition("aio_deploy", test))
}

fn of_role(roles: &mut Roles<'_, '_>, role: &Role, all_in_one: Option<&Condition>) {
    let (name, resource) = (&role.name, &roles.declared[&role.id]);
    let (template, topology) = (&mut roles.top.template, roles.top.topology);
    let whom =
        if role.single { format!("the server {name}") } else { format!("each server in {name}") };
    let address = if role.floating_ip { "Floating IP" } else { "Address" };
    let outputs = [
        ("ips", format!("{address} of {whom}."), PUBLIC_ADDRESS_OUTPUT),
        ("wc_data", format!("What {whom} reported when it was ready."), SIGNAL_OUTPUT),
    ];
    for (ending, description, attribute) in outputs {
        template.output(&format!("{name}_{ending}"), &description, resource.attribute(attribute));
    }
    for (network, output) in &role.address_outputs {
        let network = &topology[*network];
        let mut description = format!("Address on {} of {whom}.", network.name);
        let mut addresses = resource.attribute(&network.address_output);
        if let Some((condition, stand_in)) = all_in_one.zip(role.all_in_one_stand_in) {
            description +=
                &format!(" In an all-in-one cluster, that of {}.", topology[stand_in].name);
            addresses = condition
                .choose(roles.declared[&stand_in].attribute(&network.address_output), addresses);
        }
        template.output(output, &description, addresses);
    }
}
