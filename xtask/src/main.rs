//! The project's chores: `cargo xtask --help` lists them. Each is a module of `chores`.

mod chores;

use anyhow::Result;
use clap::Parser;

/// The project's chores. Each installs what it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Refresh the golden trees, the schemas, the man page and the reference page of keys
    Golden,
    /// Run rustfmt, clippy, shellcheck, ruff, mypy and actionlint
    Lint(chores::lint::Args),
    /// Install heatgen from a wheel, from git and from its crates, and render with each
    Installs(chores::installs::Args),
    /// Edit a template in a real Neovim, set up as the manual says
    Editor,
    /// Fuzz the readers of names, profiles, projects and templates
    Fuzz(chores::fuzz::Args),
    /// Time heatgen beside its peers, and on large projects
    Bench(chores::bench::Args),
    /// Have Heat validate every golden profile and fragment, with no cloud
    Validate(chores::validate::Args),
    /// Run the boot script of golden/ in sandboxed nodes
    Boot(chores::boot::Args),
    /// Compare where heatgen and the openstack client log in
    Logins,
    /// Record Heat's resource types, and its answers to random function calls
    HeatFacts(chores::heat_facts::Args),
    /// Break templates at random, and compare `heatgen check` with Heat's validator
    Mutate(chores::mutate::Args),
    /// Write docs/rules.md from the rules of `heatgen check`
    Rules(xtask::generated::Generated),
    /// Boot the servers of stacks on the lab, and judge the clusters that they form
    Cluster(chores::cluster::Args),
    /// Start, stop or test on the lab, a real OpenStack control plane on 127.0.0.1
    #[command(subcommand)]
    Lab(chores::lab::Action),
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Golden => chores::golden::run(),
        Chore::Lint(args) => chores::lint::run(args),
        Chore::Installs(args) => chores::installs::run(args),
        Chore::Editor => chores::editor::run(),
        Chore::Fuzz(args) => chores::fuzz::run(args),
        Chore::Bench(args) => chores::bench::run(args),
        Chore::Validate(args) => chores::validate::run(args),
        Chore::Boot(args) => chores::boot::run(args),
        Chore::Logins => chores::logins::run(),
        Chore::HeatFacts(args) => chores::heat_facts::run(args),
        Chore::Mutate(args) => chores::mutate::run(args),
        Chore::Rules(args) => chores::rules::run(args),
        Chore::Cluster(args) => chores::cluster::run(args),
        Chore::Lab(action) => chores::lab::run(action),
    }
}
