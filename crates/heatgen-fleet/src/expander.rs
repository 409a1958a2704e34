//! Expands the sides of a comparison, and sorts their faults.

use std::collections::BTreeSet;

use heatgen_analyze::{Deployment, Expansion, Library, Limits, Stack};
use heatgen_hot::{Fault, suggestion};
use heatgen_yaml::Diagnostic;

/// After one of these, whole parts of the stack are missing, and any answer would mislead.
const FATAL: [Fault; 8] = [
    Fault::InvalidYaml,
    Fault::InvalidStructure,
    Fault::MissingFile,
    Fault::RecursiveTemplate,
    Fault::UnknownType,
    Fault::WrongType,
    Fault::BrokenConstraint,
    Fault::HeatLimit,
];

#[derive(Default)]
pub struct Expander {
    pub warnings: Vec<Diagnostic>,
    /// The parameters of every root template.
    declared: BTreeSet<String>,
}

impl Expander {
    /// Lesser faults become warnings: a running stack may well have them.
    pub fn expand(
        &mut self,
        library: &mut Library,
        deployment: &Deployment,
        running: Option<&Stack>,
        label: &str,
    ) -> Result<Stack, Vec<Diagnostic>> {
        // Whether a cloud takes a stack this large is for `check` to say.
        let Expansion { root, faults } = library.expand(deployment, &Limits::none(), running);
        let told = |it: &Diagnostic| (it.title().to_owned(), it.span().map(ToString::to_string));
        let is_fatal = |fault: &Diagnostic| FATAL.iter().any(|it| fault.rule() == Some(it.name()));
        let (fatal, lesser): (Vec<_>, Vec<_>) = faults.into_iter().partition(is_fatal);
        let Some(root) = root.filter(|_| fatal.is_empty()) else {
            let mut faults = if fatal.is_empty() { lesser } else { fatal };
            faults.dedup_by_key(|it| told(it));
            faults.push(Diagnostic::error(format!("{label} cannot be compared")));
            return Err(faults);
        };
        for fault in lesser {
            if self.warnings.iter().all(|known| told(known) != told(&fault)) {
                self.warnings.push(fault.into_warning());
            }
        }
        self.declared.extend(root.parameters.keys().map(str::to_owned));
        Ok(root)
    }

    /// Gives the warnings, with one for each of the `given` parameters that no template has.
    pub fn finish(mut self, given: &[(String, String)]) -> Vec<Diagnostic> {
        let idle = given.iter().filter(|(name, _)| !self.declared.contains(name));
        self.warnings.extend(idle.map(|(name, _)| {
            Diagnostic::warning(format!("no template has a parameter `{name}`"))
                .help(suggestion(name, self.declared.iter().map(String::as_str)))
        }));
        self.warnings
    }
}
