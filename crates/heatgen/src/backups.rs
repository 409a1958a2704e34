//! Backups on the caller's machine.

use std::path::{Path, PathBuf};
use std::{env, fs};

use heatgen_fleet::Backup;
use heatgen_fleet::words::as_word;
use heatgen_yaml::Diagnostic;

use crate::failure::Failure;
use crate::{console, new_files};

pub(crate) fn read(path: &Path) -> Result<Backup, Failure> {
    let archive = fs::read(path).map_err(|error| Failure::io("read", path, &error))?;
    Backup::open(archive).map_err(|cause| {
        let error =
            Diagnostic::error(format!("{} is no backup to restore: {cause}", path.display()));
        error.help("nothing was changed; name another").into()
    })
}

/// Holds a cluster's data while its only manager is replaced, so that a later `deploy` can go on.
pub(crate) struct Safekeeping(PathBuf);

impl Safekeeping {
    pub(crate) fn of(stack_id: &str) -> Self {
        let folder = env::home_dir().unwrap_or_default().join(".local/state/heatgen");
        Self(folder.join(format!("{}.tar.gz", as_word(stack_id))))
    }

    pub(crate) fn put(&self, backup: &Backup) -> Result<(), Failure> {
        new_files::replace_secret(&self.0, &backup.archive)?;
        console::note(format_args!(
            "Until the new manager is up, the data is in {}.",
            self.0.display()
        ));
        Ok(())
    }

    pub(crate) fn get(&self) -> Result<Option<Backup>, Failure> {
        self.0.exists().then(|| read(&self.0)).transpose()
    }

    /// One that stayed would be taken for the latest when the manager is next lost.
    pub(crate) fn clear(&self) {
        let _ = fs::remove_file(&self.0);
    }
}
