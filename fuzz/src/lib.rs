//! What must hold for any input, beyond "no panic".

use std::sync::{Arc, LazyLock};

use heatgen_compile::recorded_request;
use heatgen_model::{Problems, Request};
use heatgen_project::{ExistingFiles, Project, Rendering, Selection, Sources};
use heatgen_yaml::{Diagnostic, Node, Source};

pub static STANDARD: LazyLock<Project> =
    LazyLock::new(|| load("", "").expect("the standard topology has no errors"));

/// The project with this `heatgen.yaml` and a profile `own`, unless the first has errors.
pub fn load(topology: &str, own: &str) -> Option<Project> {
    explained(|problems| {
        let project = Project::load(Sources::of(topology, &[("own", own)]), problems);
        project.filter(|_| problems.errors() == 0)
    })
}

/// Unless the profile has errors, its env file is YAML and records the request.
pub fn render(project: &Project, request: Request) {
    let selection = Selection::Profiles(vec![request.clone()]);
    let rendering = explained(|problems| {
        let rendering = Rendering::new(project, &selection, &ExistingFiles::new(), problems);
        (problems.errors() == 0).then_some(rendering)
    });
    for (_, text) in
        rendering.iter().flat_map(Rendering::files).filter(|it| it.0.starts_with("env/"))
    {
        read_back(&Source::new("env.yaml", text));
        assert_eq!(recorded_request(text).as_ref(), Some(&request));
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
