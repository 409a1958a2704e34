//! Reads a folder as it is in a commit.

use std::io::{self, BufRead, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use heatgen_yaml::Diagnostic;

use super::sides::Tree;
use crate::failure::Failure;

/// The files under `folder`, which need not exist now. It is empty if it did not exist then.
pub(super) fn tree_at(revision: &str, folder: &Path) -> Result<Tree, Failure> {
    let unreadable = |error| Failure::io("read", folder, &error);
    let folder = std::path::absolute(folder).map_err(unreadable)?;
    let place = folder.ancestors().find(|it| it.is_dir()).unwrap_or(&folder);
    let inner = folder.strip_prefix(place).unwrap_or(&folder).to_string_lossy();
    let prefix = if inner.is_empty() { String::new() } else { format!("{inner}/") };
    let git = |args: &[&str], input| run(place, args, input, revision);

    let name = format!("{revision}^{{commit}}");
    let commit = git(&["rev-parse", "--verify", "--end-of-options", &name], Stdio::null())?;
    let commit = String::from_utf8_lossy(&commit);
    let within = format!("./{prefix}");
    let listing = git(&["ls-tree", "-r", "-z", commit.trim(), "--", &within], Stdio::null())?;
    let listing = String::from_utf8_lossy(&listing);
    let (paths, objects): (Vec<_>, Vec<_>) = listing.split('\0').filter_map(blob).unzip();

    let requests = input_of(&objects.concat()).map_err(unreadable)?;
    let mut contents = &git(&["cat-file", "--batch"], requests)?[..];
    let file = |path: &str| {
        let path = path.strip_prefix(&prefix).unwrap_or(path).to_owned();
        Ok((path, next_object(&mut contents).map_err(unreadable)?))
    };
    paths.into_iter().map(file).collect()
}

/// The path in an entry `MODE blob ID<tab>PATH`, and the line that asks for its content.
fn blob(entry: &str) -> Option<(&str, String)> {
    let (about, path) = entry.split_once('\t')?;
    Some((path, format!("{}\n", about.split_once(" blob ")?.1)))
}

/// A file, since a pipe could fill while git waits for its own output to be read.
fn input_of(text: &str) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file.into())
}

/// Takes `ID blob SIZE`, the content and a newline off the output of `cat-file --batch`.
fn next_object(output: &mut &[u8]) -> io::Result<Vec<u8>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
    let size = size.ok_or_else(|| io::Error::other(format!("git says {:?}", header.trim())))?;
    let mut content = vec![0; size + 1];
    output.read_exact(&mut content)?;
    content.pop();
    Ok(content)
}

fn run(place: &Path, args: &[&str], input: Stdio, revision: &str) -> Result<Vec<u8>, Failure> {
    let mut git = Command::new("git");
    // A hook may get this alone, and git would then take `place` for the top of the work tree.
    if std::env::var_os("GIT_WORK_TREE").is_none() {
        git.env_remove("GIT_DIR");
    }
    let output = git.arg("--literal-pathspecs").args(args).current_dir(place).stdin(input).output();
    let output = output.map_err(|error| {
        Diagnostic::error(format!("cannot run git: {error}"))
            .help("install git, or compare two folders")
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let said = said.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
    Err(Diagnostic::error(format!("git cannot read the revision `{revision}`: {said}"))
        .help("name a commit of the repository that holds the tree; a shallow clone must fetch it first")
        .into())
}
