//! `render --check`: how the files differ from a fresh rendering, and how to mend that.

use std::path::Path;

use heatgen_fleet::words::{counted, shell_word};
use heatgen_model::Override;
use heatgen_project::{Existing, FileChange};

use super::Args;
use crate::console;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;

pub(super) fn report(
    changes: &[FileChange<'_>],
    tree: &Path,
    args: &Args,
    folder: &Folder,
) -> Result<Answer, Failure> {
    if changes.is_empty() {
        console::note(format_args!("{} is up to date", tree.display()));
        return Ok(Answer::Yes);
    }
    for change in changes {
        let path = tree.join(change.path).display().to_string();
        console::print_difference(&path, change.old.map(Existing::text), change.new)?;
    }
    let needs_force = changes.iter().any(|change| matches!(change.old, Some(Existing::Foreign(_))));
    console::note(format_args!(
        "{} out of date in {}. Mend that with:\n  {}",
        counted(changes.len(), "file"),
        tree.display(),
        mending_command(args, folder, needs_force)
    ));
    Ok(Answer::No)
}

fn mending_command(args: &Args, folder: &Folder, needs_force: bool) -> String {
    let mut command = command_line(folder, args.profiles(), &args.set);
    command.extend(args.all.then_some(" --all"));
    command.extend(args.out.iter().map(|path| option("--out", &path.to_string_lossy())));
    command + if needs_force { " --force" } else { "" }
}

/// The command that renders these profiles.
pub(crate) fn command_line<'a>(
    folder: &Folder,
    profiles: impl IntoIterator<Item = &'a str>,
    set: &[Override],
) -> String {
    let mut command = folder.heatgen() + " render";
    command.extend(profiles.into_iter().map(|name| option("--profile", name)));
    command.extend(set.iter().map(|change| option("--set", &change.as_typed())));
    command
}

fn option(name: &str, value: &str) -> String {
    format!(" {name} {}", shell_word(value))
}
