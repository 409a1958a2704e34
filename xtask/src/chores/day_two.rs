//! Updates a running stack on the lab; `xtask/lab/day_two.py` does the work.

use anyhow::Result;
use xtask::lab::Lab;
use xtask::process::Run;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Make only the first N changes
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Leave the stack and the lab up, to look at them
    #[arg(long)]
    keep: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut lab = Lab::up()?;
    let mut day_two = lab.script("day_two.py")?;
    day_two.args(args.steps.map(|steps| format!("--steps={steps}")));
    if args.keep {
        day_two.arg("--keep");
        lab.keep();
    }
    day_two.run()
}
