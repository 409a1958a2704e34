//! Boots a stack's servers as qemu guests; `xtask/cluster/cluster.py` does the work.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xtask::lab::Lab;
use xtask::process::Run;
use xtask::{apt, workspace};

/// What builds the guests' disks and networks. The script unpacks qemu itself.
const INSTALLED: &[&str] = &[
    "apt-utils",
    "dnsmasq-base",
    "e2fsprogs",
    "genisoimage",
    "iproute2",
    "iptables",
    "mmdebstrap",
    "openssh-client",
    "openssl",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A profile whose installer is kubeadm [default: mstr1-wrkr1 of `base: kubernetes`]
    profile: Option<String>,
    /// The project folder [default: none, so the standard topology]
    #[arg(short = 'C', value_name = "DIR", requires = "profile")]
    project: Option<PathBuf>,
    /// Passed to `heatgen render`
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Then add a worker by a stack update
    #[arg(long)]
    grow: bool,
    /// Then reboot every guest
    #[arg(long)]
    reboot: bool,
    /// Then try `kubeconfig`, `inventory` with ssh and Ansible, and a `deploy` that drains the workers
    #[arg(long, conflicts_with_all = ["profile", "bad_checksum", "lose_manager"])]
    commands: bool,
    /// Serve a damaged kubeadm, and expect the stack to fail
    #[arg(long, conflicts_with_all = ["grow", "reboot"])]
    bad_checksum: bool,
    /// Stop the first of three managers, add a worker, and replace the manager
    #[arg(long, conflicts_with_all = ["profile", "grow", "reboot", "bad_checksum"])]
    lose_manager: bool,
    /// Let the guests reach the mirror directly
    #[arg(long)]
    no_proxy: bool,
    /// Keep the guests up until an interrupt, to log in to them
    #[arg(long)]
    hold: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if let Some(project) = &args.project {
        ensure!(project.is_dir(), "{} is not a folder", project.display());
    }
    apt::install(INSTALLED)?;
    if args.commands {
        apt::install(&["ansible-core"])?;
    }
    let lab = Lab::up()?;
    let mut cluster = lab.script("../cluster/cluster.py")?;
    cluster.arg("--work").arg(workspace::target().join("cluster"));
    match &args.profile {
        Some(profile) => cluster.arg(profile),
        None if args.lose_manager => {
            cluster.args(["mstr3", "--template=kubernetes", "--lose-manager"])
        }
        None => cluster.args(["mstr1-wrkr1", "--template=kubernetes"]),
    };
    if let Some(project) = &args.project {
        cluster.arg("--project").arg(project);
    }
    cluster.args(args.set.iter().map(|setting| format!("--set={setting}")));
    cluster.args(args.grow.then_some("--grow"));
    cluster.args(args.reboot.then_some("--reboot"));
    cluster.args(args.commands.then_some("--commands"));
    cluster.args(args.bad_checksum.then_some("--bad-checksum"));
    cluster.args(args.no_proxy.then_some("--no-proxy"));
    cluster.args(args.hold.then_some("--hold"));
    cluster.run()
}
