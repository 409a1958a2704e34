//! Refreshes what heatgen generates and the repository commits: the golden trees, the schemas, the
//! reference page that is made from them, the man page, and the README's diagram.

mod keys_page;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use xtask::generated::Generated;
use xtask::process::Run;
use xtask::workspace;

/// The project whose `heat-templates/` is the rendering of `base: kubernetes`.
pub(crate) const KUBERNETES_PROJECT: &str = "golden-kubernetes";

pub(crate) fn run() -> Result<()> {
    let heatgen = workspace::heatgen()?;
    render_built_in_profiles(&heatgen)?;
    let kubernetes = workspace::root().join(KUBERNETES_PROJECT);
    Command::new(&heatgen).current_dir(kubernetes).args(["render", "--all"]).read()?;
    refresh_man_page()?;
    for format in ["profile", "project"] {
        let schema = Command::new(&heatgen).args(["schema", format]).read()?;
        Generated::default()
            .write(keys_page::schema_path(format), schema.trim_end().to_owned() + "\n")?;
    }
    let show = ["show", "--profile", "mstr3-wrkr3-cmp2", "--format", "svg"];
    let diagram =
        Command::new(&heatgen).current_dir(tempfile::tempdir()?.path()).args(show).read()?;
    Generated::default()
        .write("docs/images/mstr3-wrkr3-cmp2.svg", diagram.trim_end().to_owned() + "\n")?;
    Generated::default().write(keys_page::PATH, keys_page::text()?)
}

/// Only the program's own tests can see its command line as data.
fn refresh_man_page() -> Result<()> {
    let mut test = workspace::cargo();
    test.args(["test", "--quiet", "--bin", "heatgen", "man_page"]).env("REFRESH_MAN_PAGE", "1");
    test.read().map(drop)
}

fn render_built_in_profiles(heatgen: &Path) -> Result<()> {
    let golden = workspace::root().join("golden");
    // With no project and no env file yet, `--all` means the built-in profiles.
    let no_project = tempfile::tempdir()?;
    if golden.join("env").exists() {
        fs::remove_dir_all(golden.join("env"))?;
    }
    let mut render = Command::new(heatgen);
    render.current_dir(&no_project).args(["render", "--all", "--out"]).arg(golden).read().map(drop)
}
