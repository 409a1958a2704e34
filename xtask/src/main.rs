//! The project's chores: `cargo xtask --help` lists them. Each is a module of `chores`.

mod chores;

use anyhow::Result;
use clap::Parser;

/// The project's chores. Each installs what it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Run rustfmt, clippy, shellcheck, ruff and mypy
    Lint(chores::lint::Args),
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Lint(args) => chores::lint::run(args),
    }
}
