//! What must hold for any input, beyond "no panic".

use std::sync::{Arc, LazyLock};

use heatgen_compile::{ProjectFragments, Templates, environment, recorded_request};
use heatgen_model::{Library, Problems, Request, Topology};
use heatgen_yaml::{Diagnostic, Node, Source};

pub struct Project {
    topology: Topology,
    pub templates: Templates,
}

pub static STANDARD: LazyLock<Project> =
    LazyLock::new(|| Project::load("").expect("the standard topology has no errors"));

impl Project {
    /// The project with this `heatgen.yaml`, unless that has errors.
    pub fn load(text: &str) -> Option<Self> {
        explained(|problems| {
            let topology = Topology::load(Some(&Source::new("heatgen.yaml", text)), problems)?;
            let templates = Templates::compile(&topology, &ProjectFragments::default(), problems);
            (problems.errors() == 0).then_some(Self { topology, templates })
        })
    }

    /// Unless the profile has errors, its env file is YAML and records the request.
    pub fn render(&self, library: &Library, request: &Request) {
        let cluster = explained(|problems| {
            library.resolve(request, &self.topology, |it| self.templates.admit(it), problems)
        });
        if let Some(cluster) = cluster {
            let text = environment(&cluster, request);
            read_back(&Source::new("env.yaml", &text));
            assert_eq!(recorded_request(&text).as_ref(), Some(request));
        }
    }
}

pub fn read_back(written: &Arc<Source>) -> Node {
    let document = heatgen_yaml::read(written).expect("heatgen reads what it writes");
    assert!(document.duplicates.is_empty());
    document.root
}

pub fn assert_printable(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        assert!(!diagnostic.render(false).contains('\u{1b}'), "a message steers the terminal");
    }
}

/// A refusal always comes with an error.
fn explained<T>(attempt: impl FnOnce(&mut Problems) -> Option<T>) -> Option<T> {
    let mut problems = Problems::default();
    let result = attempt(&mut problems);
    assert!(result.is_some() || problems.errors() > 0, "refused without a reason");
    assert_printable(&problems.into_sorted());
    result
}
