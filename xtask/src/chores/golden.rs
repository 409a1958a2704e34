//! Refreshes `golden/`, the rendering of every built-in profile.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::Result;
use xtask::process::Run;
use xtask::workspace;

pub(crate) fn run() -> Result<()> {
    let heatgen = workspace::heatgen()?;
    let golden = workspace::root().join("golden");
    // With no project and no env file yet, `--all` means the built-in profiles.
    let no_project = tempfile::tempdir()?;
    if golden.join("env").exists() {
        fs::remove_dir_all(golden.join("env"))?;
    }
    let mut render = Command::new(heatgen);
    render.current_dir(&no_project).args(["render", "--all", "--out"]).arg(golden);
    render.stdout(Stdio::null()).run()
}
