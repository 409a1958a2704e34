//! Records what real updates do, and scores `heatgen diff` against that.
//! `xtask/lab/updates.py` makes the updates, and the tests in `updates.rs` compare.

use anyhow::Result;
use xtask::lab::Lab;
use xtask::process::{Run, progress};
use xtask::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The series of crates/heatgen/tests/updates/edits.yaml to run [default: all]
    series: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let folder = workspace::root().join("crates/heatgen/tests/updates");
    let files = ["edits.yaml", "observed.json"].map(|name| folder.join(name));
    Lab::up()?.script("updates.py")?.args(files).args(args.series).run()?;
    progress("comparing with the predictions");
    let tests = ["test", "--quiet", "--package", "heatgen", "--test", "cli", "updates::"];
    workspace::cargo().args(tests).args(["--", "--nocapture"]).run()
}
