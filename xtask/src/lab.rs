//! The OpenStack control plane of `xtask/lab`; see `docs/lab.md`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::process::{Run, progress};
use crate::{apt, workspace};

/// The folder with the lab's script and Python modules.
pub fn folder() -> PathBuf {
    workspace::root().join("xtask/lab")
}

/// The script that installs, starts and stops the lab.
pub fn control() -> Command {
    Command::new(folder().join("lab"))
}

fn python() -> Result<Command> {
    let mut command = control();
    command.arg("run").env("HEATGEN", workspace::heatgen()?);
    Ok(command)
}

/// A lab that is up. If it was down before, dropping this stops it again.
pub struct Lab {
    started_here: bool,
}

impl Lab {
    /// Uses the lab that is up, or else installs and starts one.
    pub fn up() -> Result<Self> {
        if control().arg("status").succeeds() {
            progress("using the lab that is up");
            return Ok(Self { started_here: false });
        }
        control().arg("install").run()?;
        // Someone else's lab may have lost a service, or still be starting.
        let lab = Self { started_here: !control().arg("running").succeeds() };
        progress("starting the lab");
        control().arg("up").run()?;
        Ok(lab)
    }

    /// Leaves the lab up, whoever started it.
    pub fn keep(&mut self) {
        self.started_here = false;
    }

    /// Runs a script, relative to [`folder`], that can import the lab's modules. It finds the
    /// freshly built binary in `$HEATGEN`.
    pub fn script(&self, name: &str) -> Result<Command> {
        let mut command = python()?;
        command.arg(folder().join(name));
        Ok(command)
    }

    /// Runs pytest in `xtask/lab/tests`, whose cases find the freshly built binary in `$HEATGEN`.
    pub fn pytest(&self) -> Result<Command> {
        apt::install(&["python3-pytest", "python3-pytest-xdist"])?;
        let mut command = python()?;
        command.args(["-m", "pytest", "-c", "pytest.ini", "--rootdir=."]);
        command.current_dir(folder().join("tests"));
        Ok(command)
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if self.started_here
            && let Err(error) = control().arg("down").run()
        {
            eprintln!("{error:#}");
        }
    }
}
