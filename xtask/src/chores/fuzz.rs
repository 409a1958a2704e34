//! Runs the targets in `fuzz/` with cargo fuzz, on the stable toolchain. CI only lints them.
//!
//! Nothing may panic or hang, and whatever is rendered must read back unchanged. Make a test of
//! each failing input in `fuzz/artifacts/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use heatgen_analyze::check::RULES;
use xtask::process::{Run, progress};
use xtask::{apt, workspace};

const CARGO_FUZZ: &str = "cargo-fuzz@0.13.2";

/// Each target, with the files that it starts from.
const TARGETS: [(&str, &[&str]); 4] = [
    ("profile_name", &["fuzz/seeds/profile_name"]),
    ("profile", &["profiles"]),
    ("project", &["*/heatgen.yaml", "*/standard.yaml"]),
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
    let dictionary = folder.join("words.dict");
    fs::write(&dictionary, words()?)?;
    seed_with_the_rules_examples()?;
    let is_wanted =
        |name: &str| args.targets.is_empty() || args.targets.iter().any(|it| it == name);
    for (target, seeds) in TARGETS.into_iter().filter(|(name, _)| is_wanted(name)) {
        progress(format_args!("fuzzing {target} for {} s", args.seconds));
        for (index, seed) in workspace::files(seeds)?.iter().enumerate() {
            fs::copy(workspace::root().join(seed), corpus(target)?.join(format!("seed-{index}")))?;
        }
        // The crates forbid unsafe code, which leaves a sanitizer little to find.
        Command::new("nice")
            .current_dir(workspace::root())
            .arg(folder.join("bin/cargo-fuzz"))
            .args(["run", "--sanitizer=none", "--codegen-units=16", "--target-dir"])
            .arg(&folder)
            .args(args.dev.then_some("--dev"))
            .arg(target)
            .arg(corpus(target)?)
            .args(["--", "-max_len=8192", "-timeout=25", "-verbosity=0", "-print_funcs=0"])
            .args(["-print_final_stats=1", &format!("-dict={}", dictionary.display())])
            .arg(format!("-max_total_time={}", args.seconds))
            .run()?;
    }
    Ok(())
}

/// Where a target keeps the inputs that reached new code, for its next run.
fn corpus(target: &str) -> Result<PathBuf> {
    let folder = workspace::root().join("fuzz/corpus").join(target);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// No mutation finds a key by chance, so the fuzzer gets those that the manual has.
fn words() -> Result<String> {
    let mut words = BTreeSet::new();
    for page in ["docs/keys.md", "docs/rules.md"] {
        let text = fs::read_to_string(workspace::root().join(page))?;
        let quoted = text.split('`').skip(1).step_by(2);
        let all = quoted
            .flat_map(|it| it.split(|c: char| !c.is_ascii_alphanumeric() && !"_:".contains(c)));
        words.extend(all.filter(|it| (3..40).contains(&it.len())).map(|it| format!("\"{it}\"\n")));
    }
    Ok(words.into_iter().collect())
}

fn seed_with_the_rules_examples() -> Result<()> {
    for rule in RULES {
        let files = rule.wrong().files;
        let text_of = |wanted: fn(&str) -> bool| {
            files.iter().find(|(path, _)| wanted(path)).map_or("", |(_, text)| text)
        };
        let parts = [
            text_of(|it| it == "top.yaml"),
            text_of(|it| it == "node.yaml"),
            text_of(|it| it == "env.yaml"),
        ];
        let seed = parts.join("===\n").replace("node.yaml", "nested.yaml");
        fs::write(corpus("template")?.join(rule.name), seed)?;
    }
    Ok(())
}

/// Makes `fuzz/` ready to build, with the versions that heatgen has. Returns its manifest.
pub(crate) fn prepare() -> Result<PathBuf> {
    let root = workspace::root();
    fs::copy(root.join("Cargo.lock"), root.join("fuzz/Cargo.lock"))?;
    Ok(root.join("fuzz/Cargo.toml"))
}
