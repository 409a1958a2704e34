//! Decides which script and which values each kind of server boots with.

mod known;
mod module;
mod need;
mod own;
mod packing;
mod review;
mod script;
mod shell;
mod template;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use heatgen_model::{Demands, Owner, Problems, ServerType, Topology};

pub(crate) use self::known::of_nics;
pub(crate) use self::module::Module;
pub(crate) use self::need::{Fact, Need, Test};
pub use self::review::RULE as BOOT_STEP_RULE;
use self::script::Steps;
pub(crate) use self::values::{BootValue, Carrier};
use crate::copies::{Copies, ProjectFragments};
use crate::wires::Wire;

/// The places in the user data where Heat puts the script and its values.
pub(crate) const SCRIPT_MARK: &str = "@SCRIPT@";
pub(crate) const VALUES_MARK: &str = "@VALUES@";

/// When it is settled which modules a server gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// A fragment reads a whole script, and takes the values for that as two maps.
    AtRender,
    /// `--parameter` may choose the installer, and no script could hold them all. So a fragment takes
    /// each value as a property, and by those has Heat fill the marks in one script for all.
    AtDeploy,
}

#[derive(Debug)]
pub(crate) struct Boot {
    pub(crate) binding: Binding,
    /// One for each of the topology's server types.
    pub(crate) kits: Vec<Kit>,
    /// The modules that have a mark in the script for all, each with what is left to Heat.
    pub(crate) marked: Vec<(&'static Module, Need)>,
    /// Each script that a fragment may read, by its path in the tree.
    pub(crate) scripts: BTreeMap<String, String>,
    /// The wrapper that carries the script and its values to cloud-init.
    pub(crate) user_data: String,
}

/// What one kind of server boots with.
#[derive(Debug)]
pub(crate) struct Kit {
    pub(crate) script: String,
    pub(crate) values: Vec<BootValue>,
}

impl Boot {
    pub(crate) fn build(
        topology: &Topology,
        project: &ProjectFragments,
        (copies, demands): (&Copies, &Demands),
        problems: &mut Problems,
    ) -> Self {
        let kinds = &topology.server_types;
        let kit = |it| Kit { script: script::FOR_ALL.into(), values: BootValue::all(topology, it) };
        let mut kits = Vec::from_iter(kinds.iter().map(kit));
        let anywhere = |need: &Need| {
            kinds.iter().zip(&kits).any(|(kind, kit)| kit.meets(need, topology, kind))
        };
        let own = own::steps(project, anywhere, problems);
        let values = kits.iter().flat_map(|kit| &kit.values).map(|it| it.name.as_str()).collect();
        let vocabulary =
            review::Vocabulary { topology, project, own: &own, values, can: &anywhere };
        problems.extend(own.iter().flat_map(|(name, step)| vocabulary.review(name, step)));

        let is_open =
            topology.first_node().is_some() || (topology.api.is_none() && copies.take_each_value());
        let binding = if is_open { Binding::AtDeploy } else { Binding::AtRender };
        // Where Heat chooses, it also looks for what an override calls.
        let steps = Steps::new(own, if is_open { &[] } else { &demands.overrides }, anywhere);
        let (mut scripts, marked) = steps.for_all(topology, project);
        let mut paths = BTreeMap::new();
        let mut bound = Vec::from_iter(kinds.iter().zip(&mut kits).filter(|_| !is_open));
        // A script that several share is named after a group, if it can be.
        bound.sort_by_key(|(kind, _)| topology[kind.roles[0]].single);
        for (kind, kit) in bound {
            let (text, read) = steps.whole(|need| kit.meets(need, topology, kind));
            let path = format!("scripts/boot-{}.sh", topology[kind.roles[0]].name);
            scripts.insert(path.clone(), packing::to_fit(&text, demands.texts));
            kit.script.clone_from(paths.entry(text).or_insert(path));
            kit.pack(read.as_ref(), topology, kind);
        }
        Self { binding, kits, marked, scripts, user_data: own::user_data(project, problems) }
    }
}

impl Kit {
    /// Whether any server of the kind may.
    fn meets(&self, need: &Need, topology: &Topology, kind: &ServerType) -> bool {
        let known =
            |role| move |fact| known::of_role(topology, &topology[role], &self.values, fact);
        kind.roles.iter().any(|role| need.given(known(*role)).may_hold())
    }

    /// Moves the values into the maps, and leaves out the built-in ones that are not `read`.
    fn pack(&mut self, read: Option<&BTreeSet<&str>>, topology: &Topology, kind: &ServerType) {
        for value in &mut self.values {
            let is_own = match value.wire {
                Wire::Setting(id) => matches!(id.owner, Owner::Project(_)),
                wire => matches!(wire, Wire::AllPeers | Wire::Peers(_)),
            };
            let is_given = kind.roles.iter().any(|it| value.wire.reaches(topology, &topology[*it]));
            value.carrier = match value.name.as_str() {
                // The fragment reads the volumes itself, and `diff` finds the nodes by their type.
                "node_type" | "num_volumes" | "volume_size" if is_given => continue,
                name if !is_given || !(is_own || read.is_none_or(|it| it.contains(name))) => {
                    Carrier::None
                }
                _ if value.parameter.hidden => Carrier::Map(Wire::BootSecrets),
                _ => Carrier::Map(Wire::BootValues),
            };
        }
    }
}
