//! Runs the cases whose servers really boot. They are in `xtask/lab/tests/cluster`.

use anyhow::Result;
use xtask::lab::Lab;
use xtask::process::Run;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    /// Passed to pytest
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pytest: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    xtask::lab::prepare_test_bed()?;
    let lab = Lab::up()?;
    let mut pytest = lab.pytest()?;
    pytest.args(["--capture=no", "--verbose", "--durations=0", "cluster"]).args(args.pytest).run()
}
