//! Finds the mistakes in a project's steps that would otherwise show only on a node.

use std::collections::{BTreeMap, BTreeSet};

use heatgen_hot::suggestion;
use heatgen_model::settings::InstallerName;
use heatgen_model::{NodeType, Purpose, Spelt, Topology, mistake};
use heatgen_yaml::{Diagnostic, Help, Span, nearest};
use strum::VariantArray;

use super::module::{MODULES, Module};
use super::need::Need;
use super::own::Step;
use super::shell::{self, Call, Unread};
use crate::copies::ProjectFragments;

pub const RULE: &str = "boot-step";
const ALLOW: &str = "heatgen: allow(boot-step)";

/// The values that a server's fragment makes itself.
const OF_FRAGMENT: [&str; 7] =
    ["baremetal", "metadata", "nics", "public_address", "signal", "signal.key", "signal.user"];
const NIC_FIELDS: &str = "network purpose mac address cidr ipv6 interface mtu dns host_routes";

/// The names that the helpers can be asked about.
pub(super) struct Vocabulary<'a> {
    pub(super) topology: &'a Topology,
    pub(super) project: &'a ProjectFragments,
    pub(super) own: &'a BTreeMap<String, Step>,
    pub(super) values: BTreeSet<&'a str>,
    /// Whether any server may meet a need.
    pub(super) can: &'a dyn Fn(&Need) -> bool,
}

impl Vocabulary<'_> {
    pub(super) fn review(&self, name: &str, step: &Step) -> Vec<Diagnostic> {
        let found = match shell::calls(&step.own_text) {
            Ok(calls) => {
                // An edited copy keeps the guards of its original.
                let own = calls.iter().filter(|_| Module::named(name).is_none());
                let unfit =
                    own.flat_map(shell::commands).filter_map(|it| self.of_command(it, step));
                unfit.chain(calls.iter().flat_map(|call| self.of_call(call, step))).collect()
            }
            Err(Unread::Syntax(line, why)) => {
                let line = line.unwrap_or_else(|| step.own_text.trim_end().lines().count());
                let error = Diagnostic::error("this boot step is not valid bash")
                    .at(&step.place(line, ""), why);
                let help = format!("if `bash -n` accepts the file, add the comment `# {ALLOW}`");
                vec![error.help(help)]
            }
            Err(Unread::TooHard) => {
                let title = "this boot step is too intricate to be checked";
                let help = format!("try it with `bash -n`, and add the comment `# {ALLOW}`");
                vec![mistake(&step.place(1, ""), title, help).into_warning()]
            }
        };
        let found = found.into_iter().filter(|_| !step.own_text.contains(ALLOW));
        found.map(|it| it.code(RULE)).collect()
    }

    fn of_command(&self, (line, name): (usize, &str), step: &Step) -> Option<Diagnostic> {
        let homes = Vec::from_iter(MODULES.iter().filter(|it| it.functions().any(|it| it == name)));
        let home = &homes.first().filter(|_| !homes.iter().any(|it| (self.can)(&it.works)))?.name;
        let mut defined = self.own.values().flat_map(|step| shell::definitions(&step.own_text));
        defined.all(|it| it != name).then(|| {
            let label = format!("the project has nothing for `{home}` to work on");
            Diagnostic::error(format!("`{name}` cannot run on any server of this project"))
                .at(&step.place(line, name), label)
                .help("define the function yourself, or remove the call")
                .help(format!("if the call never runs here, add the comment `# {ALLOW}`"))
        })
    }

    fn of_call(&self, call: &Call, step: &Step) -> Vec<Diagnostic> {
        let Some(((_, helper), arguments)) = call.split_first() else { return Vec::new() };
        let takes_many = ["node_is", "role_is"].contains(&helper.as_str());
        let arguments = arguments.iter().take(if takes_many { usize::MAX } else { 1 });
        // A number may be the start of a redirection.
        let is_name = |(_, it): &(usize, &str)| {
            it.starts_with(char::is_alphabetic)
                && it.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
        };
        let names =
            arguments.map(|(line, it)| (*line, it.trim_matches(['"', '\'']))).filter(is_name);
        names
            .filter_map(|(line, word)| self.of_word(helper, word, &step.place(line, word)))
            .collect()
    }

    fn of_word(&self, helper: &str, word: &str, place: &Span) -> Option<Diagnostic> {
        let roles = Vec::from_iter(self.topology.roles.iter().map(|role| role.name.as_str()));
        let node_types = spellings(NodeType::VARIANTS);
        let (kind, known) = match helper {
            "value" | "checked" | "is_set" => return self.of_value(word, place),
            "node_is" => ("node type", node_types.clone()),
            "role_is" => ("role", roles.clone()),
            "installer_is" => ("installer", spellings(InstallerName::VARIANTS)),
            "has_network" | "find_nic" if !is_nic(word) => ("purpose", purposes()),
            _ => return None,
        };
        let role = nearest(word, roles.iter().copied())
            .filter(|_| helper == "node_is" && nearest(word, node_types).is_none());
        let help = role.map_or_else(
            || suggestion(word, known.iter().copied()),
            |role| format!("for a role, write `role_is {role}`").into(),
        );
        (!known.contains(&word))
            .then(|| mistake(place, format!("there is no {kind} `{word}`"), help))
    }

    /// A value that is not there is empty, and a step that several projects share may rely on that.
    /// So only a likely slip is an error.
    fn of_value(&self, name: &str, place: &Span) -> Option<Diagnostic> {
        let is_of_a_nic = match Vec::from_iter(name.split('.'))[..] {
            ["nic", nic] => is_nic(nic),
            ["nic", nic, field] => is_nic(nic) && NIC_FIELDS.split(' ').any(|it| it == field),
            _ => false,
        };
        // The project's own server fragment may add values.
        let is_own = || self.project.carried.values().any(|it| it.text().contains(name));
        // A copy of a built-in module asks for values that only the standard topology has.
        let is_standard = || MODULES.iter().flat_map(Module::values).any(|it| it == name);
        let known = || self.values.iter().copied().chain(OF_FRAGMENT);
        if is_of_a_nic || known().any(|it| it == name) || is_own() || is_standard() {
            return None;
        }
        let error = Diagnostic::error(format!("no node has a value `{name}`"))
            .at(place, "this is always empty");
        Some(match nearest(name, known()) {
            _ if name.starts_with("nic.") => {
                error.help("write `nic.PURPOSE.FIELD`, as in `nic.control.address`")
            }
            Some(near) => error.help(Help::did_you_mean(name, near)),
            None => error.into_warning().help("declare it under `parameters` in heatgen.yaml"),
        })
    }
}

fn spellings(words: &[impl Spelt]) -> Vec<&'static str> {
    words.iter().map(|it| it.in_parameter()).collect()
}

/// Those of the networks that a node can be on.
fn purposes() -> Vec<&'static str> {
    Purpose::VARIANTS.iter().filter(|it| !it.is_external()).map(Into::into).collect()
}

/// A purpose, or an index.
fn is_nic(word: &str) -> bool {
    purposes().contains(&word) || word.parse::<u8>().is_ok()
}
