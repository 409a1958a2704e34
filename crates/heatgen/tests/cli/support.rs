//! A folder to run heatgen in, and what a run leaves behind.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const HEADLINE: &str = "mstr3-wrkr3-cmp2";

/// A call of each command that needs no cloud, in [`Sandbox::for_every_command`].
pub(crate) const EVERY_COMMAND: &[&str] = &[
    "render -p aio",
    "render -p aio --check",
    "list",
    "show -p aio",
    "check wrong.yaml",
    "diff aio k0s",
    "bundle -t wrong.yaml",
    "import old.yaml",
    "init",
    // Without `--help`, it would wait for an editor.
    "lsp --help",
    "schema profile",
    "completions bash",
];

/// A path in the repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Every file under `folder`, by its path from there.
pub(crate) fn files_in(folder: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            let inner = files_in(&entry.path()).into_iter();
            files.extend(inner.map(|(path, text)| (format!("{name}/{path}"), text)));
        } else {
            files.insert(
                name,
                String::from_utf8_lossy(&fs::read(entry.path()).unwrap_or_default()).into(),
            );
        }
    }
    files
}

/// Reads YAML with libyaml, which shares no code with heatgen's reader or writer.
pub(crate) fn parse(yaml: &str) -> Value {
    serde_yaml::from_str(yaml).unwrap()
}

pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    pub(crate) fn for_every_command() -> Self {
        let wrong = "heat_template_version: queens\nresources: {a: {type: OS::Nova::Sever}}";
        Self::with(&[("wrong.yaml", wrong), ("old.yaml", "parameters: {cmp_size: 1}")])
    }

    /// A copy of a folder of the repository.
    pub(crate) fn copy_of(folder: &str) -> Self {
        let sandbox = Self::new();
        files_in(&repository(folder)).iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn yaml(&self, path: &str) -> Value {
        parse(&self.read(path))
    }

    /// The `parameters` of a rendered profile.
    pub(crate) fn parameters(&self, profile: &str) -> Value {
        self.yaml(&format!("heat-templates/env/{profile}.yaml"))["parameters"].take()
    }

    pub(crate) fn files(&self) -> BTreeMap<String, String> {
        files_in(self.0.path())
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_heatgen"));
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs heatgen with the words of `line`.
    pub(crate) fn run(&self, line: &str) -> Run {
        self.run_args(&Vec::from_iter(line.split_whitespace()))
    }

    pub(crate) fn run_args(&self, args: &[&str]) -> Run {
        self.command().args(args).output().unwrap().into()
    }

    /// Runs heatgen after the shell commands in `limits`.
    pub(crate) fn run_under(&self, limits: &str, line: &str) -> Run {
        let mut shell = Command::new("sh");
        shell.args([
            "-ec",
            &format!("{limits}; exec \"$0\" {line}"),
            env!("CARGO_BIN_EXE_heatgen"),
        ]);
        shell.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").output().unwrap().into()
    }

    /// Runs heatgen, which must refuse with exit status 2 and change no file.
    #[track_caller]
    pub(crate) fn refuses(&self, line: &str) -> String {
        let before = self.files();
        let run = self.run(line).exits(2);
        assert!(before == self.files(), "`{line}` changed a file");
        assert_eq!(run.stdout, "");
        run.stderr
    }
}

pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    #[track_caller]
    pub(crate) fn succeeds(self) -> Self {
        self.exits(0)
    }
}

impl From<Output> for Run {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "--- stderr\n{}--- stdout\n{}", self.stderr, self.stdout)
    }
}

/// A new project, as `heatgen init` writes it.
pub(crate) fn starter(template: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("init --template {template}")).succeeds();
    sandbox
}

/// The paths at which two trees differ.
pub(crate) fn differences<'a>(
    one: &'a BTreeMap<String, String>,
    other: &'a BTreeMap<String, String>,
) -> BTreeSet<&'a String> {
    one.keys().chain(other.keys()).filter(|path| one.get(*path) != other.get(*path)).collect()
}

/// A program that finds this heatgen, and none of the user's settings.
pub(crate) fn program(sandbox: &Sandbox, name: &str) -> Command {
    let heatgen = Path::new(env!("CARGO_BIN_EXE_heatgen")).parent().unwrap();
    let mut program = Command::new(name);
    program.env_clear().env("GIT_CONFIG_NOSYSTEM", "1").current_dir(sandbox.path(""));
    program.env("PATH", format!("{}:{}", heatgen.display(), std::env::var("PATH").unwrap()));
    program
}

pub(crate) fn git(sandbox: &Sandbox, line: &str) -> Run {
    let mut git = program(sandbox, "git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
    git.args(line.split_whitespace()).output().unwrap().into()
}

pub(crate) fn commit_all(sandbox: &Sandbox) {
    for line in ["init --quiet", "add --all", "commit --quiet --message state"] {
        git(sandbox, line).succeeds();
    }
}
