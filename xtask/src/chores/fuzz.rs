//! Runs the targets in `fuzz/` with cargo fuzz, on the stable toolchain.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use xtask::process::{Run, progress};
use xtask::{apt, workspace};

const CARGO_FUZZ: &str = "cargo-fuzz@0.13.2";

/// Each target, with the folders whose files it starts from.
const TARGETS: [(&str, &[&str]); 4] = [
    ("profile_name", &["fuzz/seeds/profile_name"]),
    ("profile", &["profiles"]),
    ("project", &["examples", "crates/heatgen-model/src/topology"]),
    ("template", &["fuzz/seeds/template", "golden/fragments"]),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The targets to run [default: all]
    #[arg(value_name = "TARGET", value_parser = TARGETS.map(|(name, _)| name))]
    targets: Vec<String>,
    /// How long to run each
    #[arg(long, default_value_t = 180)]
    seconds: u32,
    /// Build without optimisation: sooner ready, and slower to run
    #[arg(long)]
    dev: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    apt::install(&["g++"])?;
    prepare()?;
    progress(format_args!("installing {CARGO_FUZZ}"));
    let folder = workspace::target().join("fuzz");
    workspace::cargo()
        .args(["install", "--quiet", "--locked", "--debug", CARGO_FUZZ, "--root"])
        .arg(&folder)
        .run()?;
    let is_wanted =
        |name: &str| args.targets.is_empty() || args.targets.iter().any(|it| it == name);
    for (target, seeds) in TARGETS.into_iter().filter(|(name, _)| is_wanted(name)) {
        progress(format_args!("fuzzing {target} for {} s", args.seconds));
        let corpus = workspace::root().join("fuzz/corpus").join(target);
        fs::create_dir_all(&corpus)?;
        // The crates forbid unsafe code, which leaves a sanitizer little to find.
        Command::new("nice")
            .current_dir(workspace::root())
            .arg(folder.join("bin/cargo-fuzz"))
            .args(["run", "--sanitizer=none", "--codegen-units=16", "--target-dir"])
            .arg(&folder)
            .args(args.dev.then_some("--dev"))
            .arg(target)
            .arg(corpus)
            .args(seeds)
            .args(["--", "-max_len=8192", "-timeout=25", "-verbosity=0", "-print_final_stats=1"])
            .arg(format!("-max_total_time={}", args.seconds))
            .run()?;
    }
    Ok(())
}

/// Makes `fuzz/` ready to build, with the versions that heatgen has. Returns its manifest.
pub(crate) fn prepare() -> Result<PathBuf> {
    let root = workspace::root();
    fs::copy(root.join("Cargo.lock"), root.join("fuzz/Cargo.lock"))?;
    Ok(root.join("fuzz/Cargo.toml"))
}
