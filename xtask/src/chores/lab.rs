//! Keeps the lab up between chores, which would otherwise each start and stop it.

use anyhow::Result;
use xtask::lab::{self, Lab};
use xtask::process::Run;

#[derive(clap::Args)]
pub(crate) struct Args {
    action: Action,
}

#[derive(Clone, clap::ValueEnum)]
enum Action {
    /// Install and start it
    Up,
    /// Stop it; its state stays
    Down,
    /// List its processes, and fail unless all of them run
    Status,
}

pub(crate) fn run(args: Args) -> Result<()> {
    match args.action {
        Action::Up => Lab::up().map(|mut lab| lab.keep()),
        Action::Down => lab::control().arg("down").run(),
        Action::Status => lab::control().arg("status").run(),
    }
}
