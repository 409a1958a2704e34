//! Gives heatgen and the `openstack` client the same settings, and compares where each goes.

use anyhow::Result;
use xtask::process::Run;
use xtask::python::Venv;
use xtask::workspace;

pub(crate) fn run() -> Result<()> {
    let client = Venv::with("client", &["python-openstackclient==10.5.0", "pytest==8.4.2"])?;
    let mut pytest = client.command("pytest");
    pytest.args(["-q", "--tb=short", "-p", "no:cacheprovider"]).env("PYTHONDONTWRITEBYTECODE", "1");
    pytest.arg(workspace::root().join("xtask/logins")).env("HEATGEN", workspace::heatgen()?).run()
}
