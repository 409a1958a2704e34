//! Tries the commands that talk to a cloud on the lab; `xtask/lab/commands.py` does the work.

use anyhow::Result;
use xtask::lab::Lab;
use xtask::process::Run;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Some of life, logins, preflight, with-the-client, hand-written, failed-first-node,
    /// failed-manager, on-a-terminal, flaky and killed [default: all]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let lab = Lab::up()?;
    lab.script("commands.py")?.args(args.cases.iter().map(|case| format!("--only={case}"))).run()
}
