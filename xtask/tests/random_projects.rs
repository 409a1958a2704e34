//! Any project gives either errors with a way out, or a tree in which the checker finds nothing.

use std::collections::BTreeMap;

use heatgen_analyze::check::Checker;
use heatgen_analyze::{Deployment, Library, Limits};
use heatgen_compile::{File, TOP};
use heatgen_model::Problems;
use heatgen_project::{ExistingFiles, Project, Rendering, Selection, Sources};
use heatgen_yaml::Diagnostic;
use xtask::random_project::RandomProject;

const SEEDS: u64 = 150;
const ENVIRONMENT: &str = "env/lab.yaml";

fn render(project: &RandomProject, problems: &mut Problems) -> Option<BTreeMap<String, String>> {
    let project =
        Project::load(Sources::of(&project.topology, &[("lab", &project.profile)]), problems)?;
    let selection = Selection::Profiles(vec![project.request("lab", &[]).ok()?]);
    let rendering = Rendering::new(&project, &selection, &ExistingFiles::new(), problems);
    // The verifier ran, so whatever it found is for `judge` to find again.
    rendering.verified.as_ref()?;
    let texts = Vec::from_iter(rendering.files().map(|(_, text)| text));
    let files = project.templates.files_beside(&project.topology, &texts);
    files.into_values().for_each(assert_tree_is_that_of_text);
    Some(rendering.files().map(|(path, text)| (path.to_owned(), text.to_owned())).collect())
}

/// `render` verifies the tree, and Heat gets the text.
fn assert_tree_is_that_of_text(file: &File) {
    if let File::Template(tree) = file {
        let read = heatgen_yaml::read(tree.span.source()).map(|document| document.root.to_json());
        assert_eq!(read, Ok(tree.to_json()));
    }
}

fn faults_of_bundle(tree: &mut Library) -> Vec<Diagnostic> {
    match tree.bundle(&Deployment::of(TOP, ENVIRONMENT), &Limits::default(), "") {
        Err(faults) => faults,
        Ok(bundle) => {
            let mut library = Library::new(BTreeMap::from([(TOP.to_owned(), bundle.text)]));
            let mut checker = Checker::new(&mut library, Limits::default(), &[]);
            checker.template(TOP);
            checker.finish().into_iter().filter(Diagnostic::is_error).collect()
        }
    }
}

/// Whether the project renders, or else the messages that should not be.
fn judge(project: &RandomProject) -> Result<bool, Vec<Diagnostic>> {
    let mut problems = Problems::default();
    let tree = render(project, &mut problems);
    let faults = match &tree {
        Some(tree) => {
            let mut library = Library::new(tree.clone());
            let mut checker = Checker::new(&mut library, Limits::default(), &[]);
            checker.profiles(&[Deployment::of(TOP, ENVIRONMENT)], |_, _| ());
            [checker.finish(), faults_of_bundle(&mut library)].concat()
        }
        None if problems.errors() == 0 => vec![Diagnostic::error("neither a tree nor an error")],
        None => {
            let unhelpful = |it: &Diagnostic| it.span().is_none() || it.helps().is_empty();
            problems.into_sorted().into_iter().filter(unhelpful).collect()
        }
    };
    if faults.is_empty() { Ok(tree.is_some()) } else { Err(faults) }
}

fn judge_all(project: fn(u64) -> RandomProject, fewest_trees: u64) {
    let (mut trees, mut failures) = (0, String::new());
    for seed in 0..SEEDS {
        match judge(&project(seed)) {
            Ok(renders) => trees += u64::from(renders),
            Err(faults) => failures
                .extend(faults.iter().map(|it| format!("seed {seed}: {}\n", it.render(false)))),
        }
    }
    assert!(failures.is_empty(), "{failures}");
    assert!((fewest_trees..SEEDS * 7 / 8).contains(&trees), "{trees} of {SEEDS} projects rendered");
}

#[test]
fn any_project_gives_a_diagnostic_or_a_sound_tree() {
    judge_all(RandomProject::new, SEEDS / 8);
}

#[test]
fn so_does_a_tangled_one() {
    judge_all(RandomProject::tangled, SEEDS / 20);
}
