//! Any project gives either errors with a way out, or a tree in which the checker finds no error.

use std::collections::BTreeMap;

use heatgen_analyze::Limits;
use heatgen_analyze::check::Checker;
use heatgen_compile::{ProjectFragments, TOP, Templates, environment};
use heatgen_model::{Library, Problems, ProfileName, Request, Topology};
use heatgen_yaml::{Diagnostic, Source};
use xtask::random_project::RandomProject;

const SEEDS: u64 = 150;
const ENVIRONMENT: &str = "env/lab.yaml";

fn render(project: &RandomProject, problems: &mut Problems) -> Option<BTreeMap<String, String>> {
    let topology = Topology::load(Some(&Source::new("heatgen.yaml", &project.topology)), problems)?;
    let templates = Templates::compile(&topology, &ProjectFragments::default(), problems);
    let library =
        Library::new([("lab".to_owned(), Source::new("lab.yaml", &project.profile))].into());
    let request = Request { name: ProfileName::new("lab")?, overrides: Vec::new() };
    let cluster = library.resolve(&request, &topology, |it| templates.admit(it), problems)?;
    let files = templates.files.into_iter().map(|(path, file)| (path, file.text));
    let tree = files.chain([(ENVIRONMENT.to_owned(), environment(&cluster, &request))]);
    (problems.errors() == 0).then(|| tree.collect())
}

#[test]
fn any_project_gives_a_diagnostic_or_a_sound_tree() {
    let mut trees = 0;
    for seed in 0..SEEDS {
        let project = RandomProject::new(seed);
        let case = format!("seed {seed}\n{}{}", project.topology, project.profile);
        let mut problems = Problems::default();
        if let Some(tree) = render(&project, &mut problems) {
            let mut checker = Checker::new(&tree, Limits::default(), &[]);
            checker.profile(TOP, ENVIRONMENT);
            let findings = String::from_iter(checker.finish().iter().map(|it| it.render(false)));
            assert!(findings.is_empty(), "{case}{findings}");
            trees += 1;
        } else {
            let errors =
                Vec::from_iter(problems.into_sorted().into_iter().filter(Diagnostic::is_error));
            assert!(!errors.is_empty(), "{case}");
            for error in errors {
                assert!(
                    error.span().is_some() && !error.helps().is_empty(),
                    "{case}{}",
                    error.render(false)
                );
            }
        }
    }
    assert!((SEEDS / 5..SEEDS * 4 / 5).contains(&trees), "{trees} of {SEEDS} projects rendered");
}
