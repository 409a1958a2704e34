//! Installs heatgen in both ways that users do, and has each binary render far from its source.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::{TempDir, tempdir};
use xtask::process::{Run, progress};
use xtask::workspace;

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Args {
    /// Build with optimisation, as users do; that takes minutes more
    #[arg(long)]
    release: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    progress("installing from git");
    renders_golden(args.via_git()?.path())?;
    progress("installing from the packages");
    renders_golden(args.via_packages()?.path())?;
    progress("both installs render golden/");
    Ok(())
}

impl Args {
    fn via_git(self) -> Result<TempDir> {
        let repository = workspace::target().join("installs.git");
        commit_working_tree(&repository)?;
        let url = format!("file://{}", repository.display());
        self.install(workspace::root(), &["--git", &url, "heatgen"])
    }

    /// The sources are gone again when this returns.
    fn via_packages(self) -> Result<TempDir> {
        let sources = tempdir()?;
        // Installing them is the verification.
        workspace::cargo()
            .args(["package", "--workspace", "--exclude", "xtask", "--locked"])
            .args(["--quiet", "--allow-dirty", "--no-verify", "--target-dir"])
            .arg(sources.path())
            .run()?;
        let mut libraries = "[patch.crates-io]\n".to_owned();
        for entry in fs::read_dir(sources.path().join("package"))? {
            if let Some(name) = unpack(&entry?.path(), sources.path())?.filter(|it| it != "heatgen")
            {
                libraries += &format!("{name}.path = '{name}'\n");
            }
        }
        // No registry has the libraries, so their packages stand in for it, in the lock file too.
        fs::create_dir(sources.path().join(".cargo"))?;
        fs::write(sources.path().join(".cargo/config.toml"), libraries)?;
        let program = sources.path().join("heatgen");
        workspace::cargo()
            .current_dir(&program)
            .args(["update", "--quiet", "--workspace"])
            .run()?;
        self.install(&program, &["--path", "."])
    }

    /// Returns the folder that has `bin/heatgen`.
    fn install(self, from: &Path, source: &[&str]) -> Result<TempDir> {
        let root = tempdir()?;
        workspace::cargo()
            .current_dir(from)
            .args(["install", "--locked", "--root"])
            .arg(root.path())
            .args(source)
            .args((!self.release).then_some("--debug"))
            // Apart from the checkout's own build, which Cargo would take for the same crates.
            .env("CARGO_TARGET_DIR", workspace::target().join("installs"))
            // A package lacks the workspace's profiles. With this, both installs share dependencies.
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .run()?;
        Ok(root)
    }
}

/// Makes a repository of what the next commit would hold, so that it is tested before it is made.
fn commit_working_tree(repository: &Path) -> Result<()> {
    Command::new("git").args(["init", "--quiet", "--bare"]).arg(repository).run()?;
    let git = |args: &[&str]| {
        Command::new("git")
            .current_dir(workspace::root())
            .envs([("GIT_DIR", repository), ("GIT_WORK_TREE", workspace::root())])
            .args(["-c", "user.name=xtask", "-c", "user.email=", "-c", "commit.gpgsign=false"])
            .args(args)
            .run()
    };
    git(&["add", "--all"])?;
    git(&["commit", "--quiet", "--allow-empty", "--message=Working tree"])
}

/// Unpacks `file`, if it is a package, into a folder with the package's name, and returns that.
fn unpack(file: &Path, into: &Path) -> Result<Option<String>> {
    let file_name = file.file_name().unwrap_or_default().to_string_lossy();
    let Some(versioned) = file_name.strip_suffix(".crate") else { return Ok(None) };
    let (name, _) = versioned.rsplit_once('-').context("a package's name ends in its version")?;
    let folder = into.join(name);
    fs::create_dir(&folder)?;
    Command::new("tar")
        .current_dir(&folder)
        .args(["--strip-components=1", "-xmf"])
        .arg(file)
        .run()?;
    for needed in ["LICENSE", "README.md"] {
        ensure!(folder.join(needed).is_file(), "the package {name} has no {needed}");
    }
    Ok(Some(name.to_owned()))
}

fn renders_golden(root: &Path) -> Result<()> {
    let project = tempdir()?;
    let heatgen = |args: &[&str]| {
        let mut heatgen = Command::new(root.join("bin/heatgen"));
        let output = heatgen.current_dir(&project).env_clear().args(args).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    };
    heatgen(&["render", "--all"])?;
    heatgen(&["check", "heat-templates"])?;
    let trees = [workspace::root().join("golden"), project.path().join("heat-templates")];
    Command::new("diff").arg("-ru").args(trees).run()?;
    heatgen(&["init"])?;
    heatgen(&["render", "--profile", "lab"])
}
