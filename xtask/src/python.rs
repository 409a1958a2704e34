//! Python environments under `target/`, each with pinned packages from PyPI.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{Run, progress};
use crate::workspace;

/// A virtual environment that is ready to use.
pub struct Venv {
    folder: PathBuf,
}

impl Venv {
    /// The current Heat and its client, as libraries, in `target/heat-venv`.
    pub fn heat() -> Result<Self> {
        Self::with("heat", &["openstack-heat==27.0.1", "python-heatclient==5.3.0"])
    }

    /// Makes `target/NAME-venv`, unless it already holds just these requirements.
    pub fn with(name: &str, requirements: &[&str]) -> Result<Self> {
        let venv = Self { folder: workspace::target().join(format!("{name}-venv")) };
        let receipt = venv.folder.join("installed.txt");
        let wanted = requirements.join(" ");
        if fs::read_to_string(&receipt).is_ok_and(|installed| installed == wanted) {
            return Ok(venv);
        }
        progress(format_args!("installing {wanted} in {}", venv.folder.display()));
        if !venv.folder.join("bin/pip").exists() {
            let made = Command::new("python3").args(["-m", "venv"]).arg(&venv.folder).run();
            made.context("this chore needs Python 3.11 with `venv` (on Debian: python3-venv)")?;
        }
        venv.python()
            .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
            .args(requirements)
            .run()?;
        fs::write(receipt, wanted)?;
        Ok(venv)
    }

    /// The environment's interpreter.
    pub fn python(&self) -> Command {
        self.command("python")
    }

    /// Runs a script of `xtask/heat`, which can import the lab's `offline_heat`.
    pub fn heat_script(&self, name: &str) -> Command {
        let mut python = self.python();
        python.arg(workspace::root().join("xtask/heat").join(name));
        python.env("PYTHONPATH", crate::lab::folder());
        python
    }

    /// A program that one of the packages installed.
    pub fn command(&self, program: &str) -> Command {
        Command::new(self.folder.join("bin").join(program))
    }
}
