//! The project's own outputs.

use heatgen_yaml::Span;

use super::file::{ProjectFile, each, given};
use super::{Peers, Topology};
use crate::forms::check_identifier;
use crate::problems::{At, Problems, unknown};
use crate::settings::SettingId;

#[derive(Debug)]
pub struct OwnOutput {
    pub name: At<String>,
    pub description: String,
    pub text: String,
    /// What each `{name}` in the text stands for.
    pub parts: Vec<(String, OutputPart)>,
}

#[derive(Clone, Copy, Debug)]
pub enum OutputPart {
    Addresses(Peers),
    Parameter(SettingId),
}

pub(super) fn resolve(
    file: &ProjectFile,
    topology: &Topology,
    problems: &mut Problems,
) -> Vec<OwnOutput> {
    let mut outputs = Vec::new();
    for (name, At { value: entry, span }) in each(&file.outputs) {
        problems.take(check_identifier(name, span));
        let Some(text) = &entry.value else {
            problems.refuse(span, format!("the output `{name}` has no value"), "give it a `value`");
            continue;
        };
        let is_name = |it: &&str| {
            !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
        };
        let names = text.value.split('{').skip(1).filter_map(|it| Some(it.split_once('}')?.0));
        let names = indexmap::IndexSet::<_>::from_iter(names.filter(is_name));
        let part =
            |name: &str| Some((format!("{{{name}}}"), part(name, &text.span, topology, problems)?));
        outputs.push(OwnOutput {
            name: At::new(name.clone(), span),
            description: given(&entry.description)
                .map_or("An output of this project.", |it| it)
                .into(),
            text: text.value.clone(),
            parts: names.into_iter().filter_map(part).collect(),
        });
    }
    outputs
}

fn part(
    name: &str,
    span: &Span,
    topology: &Topology,
    problems: &mut Problems,
) -> Option<OutputPart> {
    let addresses = topology.roles.iter().flat_map(|role| {
        let on = |network| OutputPart::Addresses(Peers { role: role.id, network });
        let named = role
            .networks
            .iter()
            .map(move |it| (format!("{}.{}", role.name, topology[*it].name), on(*it)));
        named.chain([(role.name.clone(), on(topology.control))])
    });
    let parameters = topology.settings.iter();
    let parameters =
        parameters.filter_map(|(id, it)| Some((it.parameter.clone()?, OutputPart::Parameter(id))));
    let known = Vec::from_iter(addresses.chain(parameters));
    match known.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)) {
        Some((_, OutputPart::Parameter(id))) if topology.settings[*id].secret => {
            let title =
                format!("`{name}` is hidden, and anyone who sees the stack can read an output");
            problems.refuse(span, title, "leave it out");
        }
        Some((_, part)) => return Some(*part),
        None => {
            problems.report(unknown("role or parameter", name, span, known.iter().map(|it| &*it.0)))
        }
    }
    None
}
