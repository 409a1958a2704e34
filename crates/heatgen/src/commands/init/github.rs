//! The files that check and review a project's pull requests.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use heatgen_fleet::words::shell_word;
use heatgen_model::Problems;
use serde_json::json;

use super::write_new;
use crate::console;
use crate::failure::Failure;
use crate::files::{self, refuse_link};
use crate::folder::Folder;
use crate::project;

const WORKFLOW: &str = ".github/workflows/heatgen.yml";
const HOOK: &str = ".githooks/pre-commit";

/// Writes those that are missing.
pub(super) fn write(folder: &Folder) -> Result<(), Failure> {
    refuse_link(&folder.join(".gitattributes"))?;
    let project = project::load(folder, &mut Problems::default())?;
    let out = PathBuf::from_iter(project::out(&project, &Folder::new(None)?, None).components());
    let out = out.strip_prefix(".").unwrap_or(&out).to_string_lossy();
    let workflow = workflow().replace("OUT: \"heat-templates\"", &format!("OUT: {}", json!(out)));
    let hook = include_str!("github/pre-commit")
        .replace("out=heat-templates", &format!("out={}", shell_word(&out)));

    let (kept, missing): (Vec<_>, Vec<_>) = [(WORKFLOW, workflow), (HOOK, hook)]
        .into_iter()
        .partition(|(name, _)| folder.join(name).symlink_metadata().is_ok());
    write_new(&missing, folder)?;
    if missing.iter().any(|(name, _)| *name == HOOK) {
        let path = folder.join(HOOK);
        make_executable(&path).map_err(|error| Failure::io("write", &path, &error))?;
    }
    for (name, _) in kept {
        console::note(format_args!("kept {}, which is already there", folder.join(name).display()));
    }
    add_attributes(&folder.join(".gitattributes"), &out)?;
    if is_below_top_of_repository(folder) {
        console::note(
            "note: move .github and .githooks to the top of the repository, and name this folder \
             as the project in both files",
        );
    }
    console::note(format_args!(
        "\nSet HEATGEN_REPOSITORY in {WORKFLOW}, and turn the hook on:\n  \
         git config core.hooksPath .githooks"
    ));
    Ok(())
}

fn workflow() -> String {
    include_str!("github/workflow.yml").replace("0.0.0", env!("CARGO_PKG_VERSION"))
}

/// The same workflow, with nothing to render. Each of `stacks` is the `-t` and `-e` of one.
pub(super) fn write_for_templates(stacks: &[String], folder: &Folder) -> Result<(), Failure> {
    let listed = String::from_iter(stacks.iter().map(|it| format!("    {it}\n")));
    let setting = format!("  # One line for each stack that you run.\n  STACKS: |-\n{listed}");
    let paragraphs = workflow();
    let paragraphs = paragraphs.split_inclusive("\n\n").filter(|it| !it.contains(" render --all"));
    let paragraph = |text: &str| match text.split_once("  # The folder with heatgen.yaml") {
        Some((before, _)) => format!("{before}{setting}\n"),
        None => text
            .replace("-C \"$PROJECT\" check --format github \"$OUT\"", "check --format github .")
            .replace("heatgen -C \"$PROJECT\" diff", "xargs -L1 <<<\"$STACKS\" heatgen diff")
            .replace(" --out \"$OUT\"", "")
            .replace("rendered templates", "templates"),
    };
    write_new(&[(WORKFLOW, paragraphs.map(paragraph).collect())], folder)?;
    console::note(format_args!(
        "\nIn that file, set HEATGEN_REPOSITORY, and correct these STACKS:\n{listed}"
    ));
    Ok(())
}

/// Appends the lines that the file lacks.
fn add_attributes(path: &Path, out: &str) -> Result<(), Failure> {
    let pattern = |rest| match format!("{out}/{rest}") {
        spaced if spaced.contains([' ', '"']) => json!(spaced).to_string(),
        plain => plain,
    };
    let wanted = [
        "fragments/boot/** text=auto eol=lf".to_owned(),
        format!("{HOOK} text=auto eol=lf"),
        format!("{} text=auto eol=lf linguist-generated", pattern("**")),
        format!("{} -linguist-generated", pattern("env/**")),
    ];
    let source = path.exists().then(|| files::read(path)).transpose()?;
    let present = source.as_ref().map_or("", |source| source.text());
    let missing = wanted.iter().filter(|line| present.lines().all(|it| it.trim() != *line));
    let missing: String = missing.map(|line| format!("{line}\n")).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let gap = if present.is_empty() || present.ends_with('\n') { "" } else { "\n" };
    let file = fs::File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(format!("{gap}{missing}").as_bytes()))
        .map_err(|error| Failure::io("write", path, &error))?;
    console::note(format_args!("added to {}", path.display()));
    Ok(())
}

/// Whoever may read the file may run it.
#[cfg(unix)]
fn make_executable(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = path.metadata()?.permissions().mode();
    fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

fn is_below_top_of_repository(folder: &Folder) -> bool {
    let here = folder.join(".").canonicalize().unwrap_or_default();
    here.ancestors().position(|it| it.join(".git").exists()).is_some_and(|depth| depth > 0)
}
