//! What heatgen asks of git: files as they are in a commit, and where the repository starts.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use heatgen_yaml::{Diagnostic, MAX_BYTES};

use crate::failure::Failure;

/// A folder as it is in a commit. The commit's own links are followed.
pub(crate) struct Commit {
    /// What a path is put after, to name its object.
    prefix: String,
    id: String,
    place: PathBuf,
    reader: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
    process: Child,
}

pub(crate) struct Object {
    pub(crate) id: String,
    pub(crate) is_folder: bool,
    pub(crate) content: Vec<u8>,
}

impl Commit {
    /// `folder` need not exist, now or then.
    pub(crate) fn open(revision: &str, folder: &Path) -> Result<Self, Failure> {
        let (place, inner) = split_at_link_or_gap(folder);
        let name = format!("{revision}^{{commit}}");
        let found = git(&place).args(["rev-parse", "--verify", "--end-of-options", &name]).output();
        let found = found.map_err(cannot_run)?;
        if !found.status.success() {
            let said = String::from_utf8_lossy(&found.stderr);
            let said = said.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
            return Err(Diagnostic::error(format!("git cannot read the revision `{revision}`: {said}"))
                .help("name a commit of the repository that holds the tree; a shallow clone must fetch it first")
                .into());
        }
        let commit = String::from_utf8_lossy(&found.stdout);
        let mut batch = git(&place);
        batch.args(["cat-file", "--batch", "--follow-symlinks"]);
        batch.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = batch.spawn().map_err(cannot_run)?;
        let pipes = process.stdin.take().zip(process.stdout.take().map(BufReader::new));
        let reader = pipes.expect("both were asked for").into();
        let id = commit.trim().to_owned();
        Ok(Self { prefix: format!("{id}:./{inner}"), id, place, reader, process })
    }

    /// Whether a file of this name, anywhere in the commit, holds `text`.
    pub(crate) fn mentions(&self, name: &str, text: &str) -> bool {
        let anywhere = format!(":(top,glob)**/{name}");
        let search = ["grep", "--quiet", "--fixed-strings", "-e", text, &self.id, "--", &anywhere];
        git(&self.place).args(search).output().is_ok_and(|it| it.status.success())
    }

    pub(crate) fn object(&self, path: &str) -> io::Result<Object> {
        if path.contains(['\n', '\r']) || path.starts_with('/') {
            return Err(io::Error::other("a commit has no such path"));
        }
        let (requests, answers) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        writeln!(requests, "{}{path}", self.prefix)?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let words: Vec<_> = header.split_whitespace().collect();
        let Some(size) = words.last().and_then(|size| size.parse::<u64>().ok()) else {
            return Err(match words.last() {
                Some(&"missing") => ErrorKind::NotFound.into(),
                _ => io::Error::other("it is outside the repository"),
            });
        };
        let mut body = answers.take(size + 1);
        let mut content = Vec::new();
        body.by_ref().take(size.min(MAX_BYTES as u64)).read_to_end(&mut content)?;
        io::copy(&mut body, &mut io::sink())?;
        match words[..] {
            _ if size > MAX_BYTES as u64 => Err(io::Error::other("it is too large")),
            [id, kind, _] => Ok(Object { id: id.to_owned(), is_folder: kind == "tree", content }),
            _ => Err(io::Error::other("it is a link that leads to nothing in the commit")),
        }
    }
}

impl Drop for Commit {
    fn drop(&mut self) {
        // It only reads, and may have ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Object {
    /// The names in a folder, whose entries are each `MODE NAME`, a NUL and an id in binary.
    pub(crate) fn names(&self) -> Vec<String> {
        let (mut rest, mut names) = (&self.content[..], Vec::new());
        while let Some(end) = rest.iter().position(|byte| *byte == 0) {
            let entry = String::from_utf8_lossy(&rest[..end]);
            names.extend(entry.split_once(' ').map(|(_, name)| name.to_owned()));
            rest = rest.get(end + 1 + self.id.len() / 2..).unwrap_or_default();
        }
        names
    }
}

/// Whether git would leave the file out of a commit.
pub(crate) fn ignores(file: &Path) -> bool {
    let (place, inner) = split_at_link_or_gap(file.parent().unwrap_or(file));
    let path = format!("{inner}{}", file.file_name().unwrap_or_default().to_string_lossy());
    let asked = git(&place).args(["check-ignore", "--quiet", "--", &path]).output();
    asked.is_ok_and(|output| output.status.success())
}

/// The top of the repository that `folder` is in.
pub(crate) fn root(folder: &Path) -> Option<PathBuf> {
    let output = git(folder).args(["rev-parse", "--show-toplevel"]).output().ok()?;
    let root = String::from_utf8_lossy(&output.stdout);
    Path::new(root.trim_end_matches(['\n', '\r'])).canonicalize().ok()
}

/// The deepest real folder on the way to `folder`, and the rest of the way.
fn split_at_link_or_gap(folder: &Path) -> (PathBuf, String) {
    let folder = std::path::absolute(folder.join(".")).unwrap_or_else(|_| folder.to_owned());
    let folder = PathBuf::from_iter(folder.components());
    let place = folder.ancestors().find(|it| it.is_dir() && !it.is_symlink()).unwrap_or(&folder);
    let rest = folder.strip_prefix(place).into_iter().flatten();
    (place.to_owned(), rest.map(|name| format!("{}/", name.to_string_lossy())).collect())
}

fn git(place: &Path) -> Command {
    let mut git = Command::new("git");
    // A hook may get this alone, and git would then take `place` for the top of the work tree.
    if std::env::var_os("GIT_WORK_TREE").is_none() {
        git.env_remove("GIT_DIR");
    }
    git.current_dir(place).stdin(Stdio::null());
    git
}

fn cannot_run(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run git: {error}"))
        .help("install git, or compare two folders")
}
