//! An environment file as read.

use heatgen_yaml::{Diagnostic, Node};

use crate::structure::Outline;
use crate::{Map, Value};

/// The sections of one environment file that bear on what a stack is.
#[derive(Debug)]
pub struct Environment {
    /// The whole file, as written.
    pub root: Node,
    pub parameters: Map,
    pub parameter_defaults: Map,
    pub merge_strategies: Map,
    pub registry: Map,
}

impl Environment {
    pub const SECTIONS: [&str; 6] = [
        "parameters",
        "parameter_defaults",
        "parameter_merge_strategies",
        "resource_registry",
        "encrypted_param_names",
        "event_sinks",
    ];

    /// Reads as much as can be read, and adds to `faults` what cannot.
    pub fn read(root: Node, faults: &mut Vec<Diagnostic>) -> Self {
        let mut outline = Outline { faults };
        if !root.is_null() {
            let sections = outline.map(&root, "an environment");
            outline.keys(sections, &Self::SECTIONS, "an environment");
        }
        let [maps @ .., encrypted, sinks] = Self::SECTIONS;
        for name in [encrypted, sinks] {
            if let Some(section) = root.get(name) {
                outline.list(section, &format!("`{name}`"));
            }
        }
        let [parameters, parameter_defaults, merge_strategies, registry] = maps.map(|name| {
            let Some(section) = root.get(name) else { return Map::default() };
            outline.map(section, &format!("`{name}`"));
            Value::from_node(section).as_map().cloned().unwrap_or_default()
        });
        Self { root, parameters, parameter_defaults, merge_strategies, registry }
    }
}
