//! Deploys profiles on the lab; `xtask/lab/deploy.py` does the work.

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use xtask::lab::Lab;
use xtask::process::Run;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The profiles to deploy [default: all]
    #[arg(value_name = "PROFILE")]
    profiles: Vec<String>,
    /// The project folder [default: none, so the built-in topology and profiles]
    #[arg(short = 'C', value_name = "DIR")]
    project: Option<PathBuf>,
    /// Passed to `heatgen render` for every profile
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// How many stacks to have under way at once
    #[arg(long, short, default_value = "2")]
    jobs: NonZero<u8>,
    /// Fail unless these profiles together use every fragment
    #[arg(long)]
    every_fragment: bool,
    /// Leave the stacks and the lab up, to look at them
    #[arg(long)]
    keep: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if let Some(project) = &args.project {
        ensure!(project.is_dir(), "{} is not a folder", project.display());
    }
    let mut lab = Lab::up()?;
    let mut deploy = lab.script("deploy.py")?;
    deploy.args(&args.profiles).arg(format!("--jobs={}", args.jobs));
    deploy.args(args.set.iter().map(|setting| format!("--set={setting}")));
    deploy.args(args.every_fragment.then_some("--every-fragment"));
    if let Some(project) = &args.project {
        deploy.arg("--project").arg(project);
    }
    if args.keep {
        deploy.arg("--keep");
        lab.keep();
    }
    deploy.run()
}
