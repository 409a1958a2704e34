//! Debian packages.

use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{Run, progress};

/// Installs those of `packages` that are missing. Only then does it need root.
pub fn install(packages: &[&str]) -> Result<()> {
    let missing: Vec<_> = packages.iter().copied().filter(|name| !is_installed(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    progress(format_args!("installing {names}"));
    apt_get()
        .arg("update")
        .run()
        .and_then(|()| apt_get().args(["install", "--no-install-recommends"]).args(missing).run())
        .with_context(|| format!("run this as root, or install these Debian packages: {names}"))
}

fn is_installed(package: &str) -> bool {
    let query = Command::new("dpkg-query").args(["-Wf", "${db:Status-Status}", package]).output();
    query.is_ok_and(|output| output.stdout == b"installed")
}

fn apt_get() -> Command {
    let mut command = Command::new("apt-get");
    command.args(["-qq", "-o", "DPkg::Lock::Timeout=600"]).env("DEBIAN_FRONTEND", "noninteractive");
    command
}
