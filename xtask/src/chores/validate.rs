//! Has the current Heat, as a library, judge rendered trees.

use std::path::PathBuf;

use anyhow::Result;
use xtask::process::{Run, progress};
use xtask::python::Venv;
use xtask::{lab, workspace};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Folders that `heatgen render` wrote [default: golden, then a test of awkward strings]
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
    script("validate.py").arg(workspace::root().join("golden")).run()?;
    script("awkward_text.py").env("HEATGEN", workspace::heatgen()?).run()
}
