//! Has the current Heat, as a library, judge rendered trees.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use xtask::process::{Run, progress};
use xtask::python::Venv;
use xtask::random_project::RandomProject;
use xtask::{lab, workspace};

const RANDOM_TREES: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Folders that `heatgen render` wrote [default: the golden trees, examples, random projects, awkward strings]
    #[arg(value_name = "TREE")]
    trees: Vec<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let heat = Venv::heat()?;
    let script = |name| {
        let mut python = heat.python();
        python.arg(lab::folder().join(name));
        python
    };
    progress("validating with Heat");
    if !args.trees.is_empty() {
        return script("validate.py").args(args.trees).run();
    }
    let (heatgen, scratch) = (workspace::heatgen()?, tempfile::tempdir()?);
    let random = random_trees(&heatgen, scratch.path())?;
    let examples = example_trees(&heatgen, scratch.path())?;
    script("validate.py")
        .arg(workspace::root().join("golden"))
        .arg(workspace::root().join(super::golden::KUBERNETES_PROJECT).join("heat-templates"))
        .args(examples)
        .args(random)
        .run()?;
    script("awkward_text.py").env("HEATGEN", heatgen).run()
}

fn example_trees(heatgen: &Path, scratch: &Path) -> Result<Vec<PathBuf>> {
    let mut trees = Vec::new();
    for example in fs::read_dir(workspace::root().join("examples"))? {
        let example = example?;
        if example.path().join("profiles").is_dir() {
            let tree = scratch.join(example.file_name());
            let mut render = Command::new(heatgen);
            render.arg("-C").arg(example.path()).args(["render", "--all", "--out"]);
            render.arg(&tree).read()?;
            trees.push(tree);
        }
    }
    Ok(trees)
}

/// The trees of the first random projects that render.
fn random_trees(heatgen: &Path, scratch: &Path) -> Result<Vec<PathBuf>> {
    let mut trees = Vec::new();
    for seed in 0..100 {
        let RandomProject { topology, profile } = RandomProject::new(seed);
        fs::create_dir_all(scratch.join("profiles"))?;
        fs::write(scratch.join("heatgen.yaml"), topology)?;
        fs::write(scratch.join("profiles/lab.yaml"), profile)?;
        let tree = scratch.join(format!("random-{seed}"));
        let mut render = Command::new(heatgen);
        if render.current_dir(scratch).args(["render", "--all", "--out"]).arg(&tree).succeeds() {
            trees.push(tree);
        }
        if trees.len() == RANDOM_TREES {
            return Ok(trees);
        }
    }
    bail!("fewer than {RANDOM_TREES} random projects render")
}
