//! The outputs about the servers, the project's own, and those that repeat a setting.

use heatgen_hot::build::{Condition, Expr};
use heatgen_model::settings::{Installation, RoleSettings};
use heatgen_model::{OutputPart, Role, Spelt};

use super::Top;
use crate::fragments::{PUBLIC_ADDRESS_OUTPUT, SIGNAL_OUTPUT};

pub(super) fn declare(top: &mut Top<'_>) {
    let topology = top.topology;
    let stands_in = |it: &Role| it.all_in_one_stand_in.is_some() && !it.address_outputs.is_empty();
    let all_in_one = topology.roles.iter().any(stands_in).then(|| all_in_one(top)).flatten();
    top.template.heading("Servers");
    topology.roles.iter().for_each(|role| of_role(top, role, all_in_one.as_ref()));
    describe_roles(top);

    top.template.heading("This project's own");
    for output in &topology.outputs {
        let part = |(mark, part): &(String, OutputPart)| match *part {
            OutputPart::Addresses(peers) => (mark.clone(), top.addresses(&[peers])),
            OutputPart::Parameter(id) => (mark.clone(), top.setting(id).unwrap_or(Expr::NULL)),
        };
        let value = match &output.parts[..] {
            [] => output.text.as_str().into(),
            parts => Expr::str_replace(output.text.as_str(), parts.iter().map(part)),
        };
        top.template.output(&output.name.value, &output.description, value);
    }

    top.template.heading("Settings");
    let is_free = |name: &&String| topology.outputs.iter().all(|it| it.name.value != **name);
    for (id, setting) in topology.settings.iter() {
        if let Some((name, value)) = setting.output.as_ref().filter(is_free).zip(top.setting(id)) {
            top.template.output(name, &setting.description, value);
        }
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
        (role.name.clone(), Expr::map_of_some(facts).inline())
    };
    let roles = Expr::map(top.topology.roles.iter().map(facts));
    top.template.output("heatgen.roles", "What heatgen's commands know of each role.", roles);
}

fn all_in_one(top: &mut Top<'_>) -> Option<Condition> {
    let flag = top.setting(Installation::all_in_one)?;
    let test = Expr::any(["true", "True"].map(|word| Expr::equals(&flag, word)));
    Some(top.template.condition("aio_deploy", test))
}

fn of_role(top: &mut Top<'_>, role: &Role, all_in_one: Option<&Condition>) {
    let (name, resource) = (&role.name, &top.roles[&role.id]);
    let (template, topology) = (&mut top.template, top.topology);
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
            let (name, resource) = (&topology[stand_in].name, &top.roles[&stand_in]);
            description += &format!(" In an all-in-one cluster, that of {name}.");
            addresses = condition.choose(resource.attribute(&network.address_output), addresses);
        }
        template.output(output, &description, addresses);
    }
}
