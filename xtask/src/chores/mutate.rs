//! Breaks sound trees at random, and compares `heatgen check` with Heat's validator on each.

use anyhow::Result;
use xtask::process::{Run, progress};
use xtask::python::Venv;
use xtask::workspace;

/// A tree, one of its env files, and its part of the mutants. Heat takes seconds over `golden`.
const TREES: [(&str, &str, u32); 3] = [
    ("crates/heatgen-analyze/tests/data/shop", "env/large.yaml", 8),
    ("golden", "env/mstr3-wrkr3-cmp2.yaml", 1),
    ("golden", "env/tungsten-vmx.yaml", 1),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many mutants to make, over all trees
    #[arg(long, default_value_t = 200)]
    mutants: u32,
}

pub(crate) fn run(Args { seed, mutants }: Args) -> Result<()> {
    let (heat, heatgen) = (Venv::heat()?, workspace::heatgen()?);
    let parts: u32 = TREES.iter().map(|(.., part)| part).sum();
    for (tree, environment, part) in TREES {
        let count = mutants * part / parts;
        progress(format_args!("{count} mutants of {tree} with {environment}"));
        heat.heat_script("mutate.py")
            .args([format!("{seed} {environment}"), count.to_string()])
            .arg(workspace::root().join(tree))
            .arg(environment)
            .env("HEATGEN", &heatgen)
            .run()?;
    }
    Ok(())
}
