//! The command line, and all access to files.

mod backups;
mod baseline;
mod bundle_file;
mod commands;
mod console;
mod failure;
mod files;
mod folder;
mod git;
mod login;
#[cfg(test)]
mod man_page;
mod new_files;
mod output_folder;
mod parameters;
mod project;
mod silent_servers;
mod ssh;
mod table;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ContextKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::failure::{Answer, Failure};
use crate::folder::Folder;

/// A quarter of the work is allocation, and the system's allocator is slow at it on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Compiles a typed model of roles and networks into OpenStack Heat templates.
#[derive(Parser)]
#[command(name = "heatgen", version, after_help = EXAMPLES)]
struct Cli {
    /// The project's folder, with its heatgen.yaml, profiles/ and fragments/ if it has any
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folder: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  heatgen render --profile mstr3-wrkr3-cmp2
  heatgen list

Exit status: 0 done; 1 the answer is no; 2 a wrong call, unusable input, or no cloud.";

#[derive(Subcommand)]
enum Command {
    Render(commands::render::Args),
    List(commands::list::Args),
    Show(commands::show::Args),
    Import(commands::import::Args),
    Check(commands::check::Args),
    Diff(commands::diff::Args),
    Bundle(commands::bundle::Args),
    Preflight(commands::preflight::Args),
    Deploy(commands::deploy::Args),
    Status(commands::status::Args),
    Replace(commands::replace::Args),
    Inventory(commands::inventory::Args),
    Kubeconfig(commands::kubeconfig::Args),
    Backup(commands::backup::Args),
    Restore(commands::deploy::restore::Args),
    Destroy(commands::destroy::Args),
    Init(commands::init::Args),
    Lsp(commands::lsp::Args),
    Schema(commands::schema::Args),
    Completions(commands::completions::Args),
}

fn main() -> ExitCode {
    match run(Cli::try_parse().unwrap_or_else(|error| without_stray_value(error).exit())) {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Err(failure) => {
            console::report(&failure.0);
            ExitCode::from(2)
        }
    }
}

/// After `--parameter NAME VALUE`, with no `=`, the stray word may be a secret.
fn without_stray_value(mut error: clap::Error) -> clap::Error {
    let gives_values =
        std::env::args_os().any(|it| it.as_encoded_bytes().starts_with(b"--parameter"));
    let stray = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    if gives_values && stray.is_some_and(|it| !it.starts_with(['-', '<', '['])) {
        error.remove(ContextKind::InvalidArg);
    }
    error
}

fn run(Cli { folder, command }: Cli) -> Result<Answer, Failure> {
    let folder = Folder::new(folder)?;
    match command {
        Command::Render(args) => args.run(&folder),
        Command::List(args) => args.run(&folder),
        Command::Show(args) => args.run(&folder),
        Command::Import(args) => args.run(&folder),
        Command::Check(args) => args.run(&folder),
        Command::Diff(args) => args.run(&folder),
        Command::Bundle(args) => args.run(&folder),
        Command::Preflight(args) => args.run(&folder),
        Command::Deploy(args) => args.run(&folder),
        Command::Status(args) => args.run(),
        Command::Replace(args) => args.run(),
        Command::Inventory(args) => args.run(),
        Command::Kubeconfig(args) => args.run(&folder),
        Command::Backup(args) => args.run(&folder),
        Command::Restore(args) => args.run(&folder),
        Command::Destroy(args) => args.run(),
        Command::Init(args) => args.run(&folder),
        Command::Lsp(args) => args.run(),
        Command::Schema(args) => args.run(),
        Command::Completions(args) => args.run(Cli::command()),
    }
}
