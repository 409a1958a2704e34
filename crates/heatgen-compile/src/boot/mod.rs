//! Joins the built-in modules and the project's steps into the boot script.
//!
//! The script holds what every node needs, and a mark in the place of each other module. A server's
//! fragment has Heat fill in the marks, since the installer and the features are parameters. With
//! `api` the installer is none, so there each role gets a whole script of its own.

mod built_in;
mod known;
mod need;
mod own;
mod review;
mod shell;
mod template;

use std::collections::{BTreeMap, BTreeSet};

use heatgen_model::{Problems, Role, Topology};

use self::built_in::{MODULES, Module};
pub(crate) use self::known::has_network;
pub(crate) use self::need::{Fact, Need};
pub use self::review::RULE as BOOT_STEP_RULE;
pub(crate) use self::review::Vocabulary;
use crate::header;
use crate::own_fragments::ProjectFragments;

pub(crate) const SCRIPT: &str = "scripts/instance_boot.sh";
/// The places in the user data where Heat puts the script and its values.
pub(crate) const SCRIPT_MARK: &str = "@SCRIPT@";
pub(crate) const VALUES_MARK: &str = "@VALUES@";

/// A mark is a comment, so the script is valid wherever one stays.
const MARK_START: &str = "#@";
const USER_DATA_FILE: &str = "user_data.mime";

#[derive(Debug)]
pub(crate) struct Boot {
    pub(crate) script: String,
    pub(crate) optional: Vec<OptionalModule>,
    /// The wrapper that carries the script and its values to cloud-init.
    pub(crate) user_data: String,
    own: Vec<own::Step>,
}

/// A module that only some nodes get.
#[derive(Debug)]
pub(crate) struct OptionalModule {
    pub(crate) name: &'static str,
    pub(crate) need: Need,
    text: &'static str,
}

impl Boot {
    pub(crate) fn build(
        topology: &Topology,
        project: &ProjectFragments,
        problems: &mut Problems,
    ) -> Self {
        let need = |module: &Module| module.need.given(&|it| known::of_topology(topology, it));
        let own = own::steps(project, |module| need(module) == Need::NEVER, problems);
        let mut built_in = Vec::from_iter(MODULES.iter().filter(|it| !own.contains_key(&it.name)));
        // In format 1 every node had every function, and a project's step may rely on that.
        let may_be_called = |it: &Module| it.is_of_format_1() && topology.api.is_none();
        built_in.retain(|it| need(it) != Need::NEVER || may_be_called(it));
        let called = called_by(own.values().map(|step| step.text.as_str()), &built_in);

        let mut parts: BTreeMap<_, _> =
            own.iter().map(|(name, step)| ((step.order, name), step.text.clone())).collect();
        let mut optional = Vec::new();
        for module in built_in {
            let need = need(module);
            let is_everywhere = need == Need::ALWAYS
                || called.contains(module.name.as_str())
                || is_taken_for_granted(module, project);
            let text = if is_everywhere { module.text.clone() } else { mark(&module.name) };
            parts.insert((module.order, &module.name), text);
            optional.extend((!is_everywhere).then(|| OptionalModule::of(module, need, topology)));
        }

        let mut script = format!("#!/bin/bash\n# {}\n{}", header::of_script(), built_in::opening());
        for text in parts.values().filter(|text| !text.is_empty()) {
            let gap = if text.starts_with(MARK_START) { "" } else { "\n" };
            script.extend([gap, text.trim_end(), "\n"]);
        }
        let user_data = own::user_data(project, problems);
        Self {
            script,
            optional,
            user_data: user_data
                .unwrap_or_else(|| built_in::text_of(USER_DATA_FILE).replace("\r\n", "\n")),
            own: own.into_values().collect(),
        }
    }

    /// With the modules that a server of `role` may need, if it is handed `values`.
    pub(crate) fn script_of(&self, topology: &Topology, role: &Role, values: &[&str]) -> String {
        self.optional.iter().fold(self.script.clone(), |script, module| {
            let need = module.need.given(&|fact| known::of_role(topology, role, values, fact));
            let text =
                if need == Need::NEVER { String::new() } else { format!("\n{}", module.text) };
            script.replacen(&format!("{}\n", module.mark()), &text, 1)
        })
    }

    pub(crate) fn review(&self, vocabulary: &Vocabulary<'_>, problems: &mut Problems) {
        problems.extend(self.own.iter().flat_map(|step| vocabulary.review(step)));
    }
}

impl OptionalModule {
    fn of(module: &'static Module, need: Need, topology: &Topology) -> Self {
        let need = [Some(need), called_by_override(module).filter(|_| topology.api.is_none())];
        let need = Need::Any(need.into_iter().flatten().collect());
        Self { name: &module.name, need, text: &module.text }
    }

    pub(crate) fn mark(&self) -> String {
        mark(self.name)
    }

    pub(crate) fn path(&self) -> String {
        path(self.name)
    }
}

/// The file of each module that a fragment may fill in, by its path in the tree.
pub(crate) fn module_files() -> impl Iterator<Item = (String, String)> {
    let optional = MODULES.iter().filter(|module| module.need != Need::ALWAYS);
    optional.map(|module| (path(&module.name), file_text(module)))
}

pub(crate) fn script_path(role: &Role) -> String {
    format!("scripts/boot-{}.sh", role.name)
}

fn path(module: &str) -> String {
    format!("scripts/module-{}.sh", module.replace('_', "-"))
}

fn file_text(module: &Module) -> String {
    format!("# {}\n{}", header::MARK, module.text)
}

/// In format 1 every node had every function, so `functions_override` may call any. Heat can look
/// for a name in it, but a test for each of many names would swamp the template. With kubeadm,
/// which came later, all of them would not fit.
fn called_by_override(module: &Module) -> Option<Need> {
    const ANY_CALL: &str =
        "is_set functions_override && [[ $(value kubernetes_installer) != kubeadm ]]";
    match module.functions[..] {
        _ if !module.is_of_format_1() => None,
        [word] => Some(Need::Fact(Fact::Mentions { value: "functions_override", word })),
        _ => Some(Need::of_guard(ANY_CALL)?.named("may_call_any_step")),
    }
}

fn mark(module: &str) -> String {
    format!("{MARK_START}{module}@")
}

/// The modules whose functions `scripts` may call, directly or through each other.
fn called_by<'a>(
    scripts: impl Iterator<Item = &'a str>,
    modules: &[&'static Module],
) -> BTreeSet<&'static str> {
    let (mut unread, mut called) = (Vec::from_iter(scripts), BTreeSet::new());
    while let Some(script) = unread.pop() {
        let words: BTreeSet<_> =
            script.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
        for module in modules.iter().filter(|it| it.is_of_format_1() && it.need != Need::ALWAYS) {
            if module.functions.iter().any(|it| words.contains(it))
                && called.insert(module.name.as_str())
            {
                unread.push(&module.text);
            }
        }
    }
    called
}

/// Whether one of the project's fragments reads the script, and would not fill in the module.
fn is_taken_for_granted(module: &Module, project: &ProjectFragments) -> bool {
    let mut readers = project.carried.values().map(|it| it.text()).filter(|it| it.contains(SCRIPT));
    // A fragment of format 2 fills in modules that have since come to call later ones.
    let counts_on =
        |text: &str| module.is_of_format_1() || module.is_later() && text.contains(MARK_START);
    readers.any(|text| counts_on(text) && !text.contains(&mark(&module.name)))
}

/// The place and the name of the step in a file called `NN-name.sh`.
fn place_and_name(file: &str) -> Option<(u8, String)> {
    let (order, name) = file.strip_suffix(".sh")?.split_once('-')?;
    let is_word =
        !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
    let order = order.parse().ok().filter(|_| is_word && order.len() == 2)?;
    Some((order, name.to_lowercase().replace('-', "_")))
}
