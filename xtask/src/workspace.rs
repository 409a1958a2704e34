//! Places in the checkout, and the binary built from it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::{Run, progress};

/// The folder that holds the workspace's `Cargo.toml`.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask lies inside the workspace")
}

/// Cargo's build folder, where chores also keep the tools that they install.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// The files that match any of `patterns`, and that git does not ignore. Paths start at the root.
pub fn files(patterns: &[&str]) -> Result<Vec<PathBuf>> {
    let listing = Command::new("git")
        .current_dir(root())
        .args(["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"])
        .args(patterns)
        .read()?;
    let files = listing.split_terminator('\0').map(PathBuf::from);
    Ok(files.filter(|file| root().join(file).is_file()).collect())
}

/// The Cargo that runs this chore, at the workspace's root.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    // `cargo run` describes xtask in these. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Builds `heatgen` for debugging, and returns its path.
pub fn heatgen() -> Result<PathBuf> {
    // With a test among the targets, the dependencies are those that `cargo test` has built.
    build_heatgen(&["--workspace", "--test=cli"], "debug")
}

/// Builds `heatgen` as users get it, and returns its path.
pub fn heatgen_release() -> Result<PathBuf> {
    build_heatgen(&["--package=heatgen", "--release"], "release")
}

fn build_heatgen(choice: &[&str], folder: &str) -> Result<PathBuf> {
    progress(format_args!("building heatgen ({folder})"));
    cargo().args(["build", "--quiet"]).args(choice).run()?;
    Ok(target().join(folder).join("heatgen"))
}
