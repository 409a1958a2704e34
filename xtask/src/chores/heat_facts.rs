//! Records what the current Heat knows and does, for the checker and its tests.

use anyhow::Result;
use xtask::generated::Generated;
use xtask::process::{Run, progress};
use xtask::python::Venv;

const SCHEMAS: &str = "crates/heatgen-analyze/data/resource-types.jsonl";
const ANSWERS: &str = "crates/heatgen-analyze/tests/data/heat-answers.jsonl";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The seed of the random function calls
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many calls of each function
    #[arg(long, default_value_t = 40)]
    calls: u32,
    #[command(flatten)]
    generated: Generated,
}

pub(crate) fn run(Args { seed, calls, generated }: Args) -> Result<()> {
    let heat = Venv::heat()?;
    progress("dumping Heat's resource types");
    generated.write(SCHEMAS, heat.heat_script("dump_schemas.py").read()?)?;
    progress(format_args!("having Heat evaluate {calls} calls of each function"));
    let arguments = [seed.to_string(), calls.to_string()];
    generated.write(ANSWERS, heat.heat_script("answers.py").args(arguments).read()?)
}
