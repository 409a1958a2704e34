//! Hands a tree in memory to the analyzer, which checks it before it is written.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use heatgen_analyze::check::Checker;
use heatgen_analyze::{Files, Library};
use heatgen_compile::{File, ProjectFragments, Templates};
use heatgen_hot::Fault;
use heatgen_model::Topology;
use heatgen_yaml::{Diagnostic, Node};

/// `environments` are the env files by their path in the tree.
pub(crate) fn library(
    topology: &Topology,
    templates: &Templates,
    environments: BTreeMap<String, String>,
) -> Library {
    let texts = Vec::from_iter(environments.values().map(String::as_str));
    let files = templates.files_beside(topology, &texts).into_iter();
    let templates = files.map(|(path, file)| (path.to_owned(), file.clone())).collect();
    Library::new(InMemory { templates, environments })
}

/// Checks the project's own fragments that no profile has reached, and gives all findings.
pub(crate) fn finish(
    mut checker: Checker<'_>,
    fragments: &ProjectFragments,
) -> impl Iterator<Item = Diagnostic> + use<> {
    for file in fragments.carried.keys().filter(|file| !file.ends_with(".sh")) {
        checker.template(&format!("fragments/{file}"));
    }
    checker.finish().into_iter().map(with_the_way_to_limits)
}

pub(crate) fn with_the_way_to_limits(fault: Diagnostic) -> Diagnostic {
    match fault.rule() == Some(Fault::HeatLimit.name()) {
        true => fault.help("`render` takes these from `limits` in heatgen.yaml"),
        false => fault,
    }
}

struct InMemory {
    templates: BTreeMap<String, File>,
    environments: BTreeMap<String, String>,
}

impl Files for InMemory {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.templates.get(path) {
            Some(file) => Ok(own_template(path, file).unwrap_or(file.text()).into()),
            None => self.environments.read(path),
        }
    }

    fn parsed(&self, path: &str) -> Option<Arc<Node>> {
        match self.templates.get(path)? {
            File::Template(root) => Some(root.clone()),
            _ => None,
        }
    }
}

/// A project's fragment has the same path in the tree, so its own text gives the right lines.
fn own_template<'a>(path: &str, file: &'a File) -> Option<&'a str> {
    match file {
        File::Carried { original, .. } if !path.ends_with(".sh") => Some(original.text()),
        _ => None,
    }
}
