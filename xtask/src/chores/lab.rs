//! Runs the lab's cases, and keeps the lab up between chores, which would each start and stop it.

use anyhow::Result;
use xtask::lab::{self, Lab};
use xtask::process::Run;
use xtask::python::Venv;

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Install and start it
    Up,
    /// Stop it; its state stays
    Down,
    /// List its processes, and fail unless all of them run
    Status,
    /// Run the cases of xtask/lab/tests, three at a time
    #[command(disable_help_flag = true)]
    Test {
        /// Passed to pytest, as in `cargo xtask lab test -m gate`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        pytest: Vec<String>,
    },
}

pub(crate) fn run(action: Action) -> Result<()> {
    match action {
        Action::Up => Lab::up()?.keep(),
        Action::Down => lab::control().arg("down").run(),
        Action::Status => lab::control().arg("status").run(),
        Action::Test { pytest } => test(&pytest),
    }
}

fn test(args: &[String]) -> Result<()> {
    let heat = Venv::heat()?.python();
    let mut lab = Lab::up()?;
    if args.iter().any(|arg| arg == "--keep") {
        lab.keep()?;
    }
    // Unlike the default, `loadgroup` deals the cases out one by one, and not a file to a worker.
    let side_by_side = ["--numprocesses=3", "--dist=loadgroup", "--verbose"];
    lab.pytest()?.args(side_by_side).args(args).env("HEAT_PYTHON", heat.get_program()).run()
}
