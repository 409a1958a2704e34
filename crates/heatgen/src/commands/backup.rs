//! `heatgen backup`.

use std::path::PathBuf;

use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::login::StackArgs;
use crate::ssh::SshArgs;
use crate::{console, new_files};

/// Save a cluster's data, authorities and keys in one file, from which `restore` makes its managers
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heatgen backup prod -o prod.tar.gz")]
pub(crate) struct Args {
    #[command(flatten)]
    target: StackArgs,
    /// Where to write. It holds all of the cluster's secrets, so only you can read it
    #[arg(long, short, value_name = "FILE", alias = "output")]
    out: PathBuf,
    #[command(flatten)]
    ssh: SshArgs,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let (session, stack) = self.target.open()?;
        let backup = self.ssh.open().backup(&self.ssh.cluster_of(&session, &stack)?)?;
        let path = folder.join(&self.out);
        new_files::replace_secret(&path, &backup.archive)?;
        console::note(format_args!("wrote {}, of Kubernetes {}", path.display(), backup.version));
        Ok(Answer::Yes)
    }
}
