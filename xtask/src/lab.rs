//! The OpenStack control plane of `xtask/lab`; see `docs/lab.md`.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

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

/// Installs what builds the nodes' disks and networks, and what logs in to them. Gives the
/// folder for their images and logs.
pub fn prepare_test_bed() -> Result<PathBuf> {
    apt::install(&[
        "ansible-core",
        "apt-utils",
        "dnsmasq-base",
        "e2fsprogs",
        "genisoimage",
        "iproute2",
        "iptables",
        "mmdebstrap",
        "openssh-client",
        "openssl",
    ])?;
    Ok(work())
}

fn work() -> PathBuf {
    workspace::target().join("cluster")
}

fn python() -> Result<Command> {
    let mut command = control();
    command.arg("run").env("HEATGEN", workspace::heatgen()?);
    Ok(command)
}

/// A lab that is up. If it was down before, it stops again with this, or with the process.
pub struct Lab {
    /// Stops the lab once its input closes, which an interrupt or a kill brings about too.
    stopper: Option<Child>,
}

impl Lab {
    /// Uses the lab that is up, or else installs and starts one.
    pub fn up() -> Result<Self> {
        if control().arg("status").succeeds() {
            progress("using the lab that is up");
            return Ok(Self { stopper: None });
        }
        control().arg("install").run()?;
        // Someone else's lab may have lost a service, or still be starting.
        let is_ours = !control().arg("running").succeeds();
        let lab = Self { stopper: is_ours.then(stopper).transpose()? };
        progress("starting the lab");
        control().arg("up").run()?;
        Ok(lab)
    }

    /// Leaves the lab up, whoever started it.
    pub fn keep(&mut self) -> Result<()> {
        Ok(self.stopper.as_mut().map_or(Ok(()), Child::kill)?)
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
        command.current_dir(folder().join("tests")).env("CLUSTER_WORK", work());
        Ok(command)
    }
}

fn stopper() -> std::io::Result<Child> {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"read -r _; exec "$0" down"#]).arg(control().get_program());
    shell.stdin(Stdio::piped()).process_group(0).spawn()
}

impl Drop for Lab {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.stopper.as_mut().map(Child::wait) {
            eprintln!("cannot stop the lab: {error}");
        }
    }
}
