//! Generated files that are committed.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::process::progress;
use crate::workspace;

/// The `--check` flag of a chore that generates files: `#[command(flatten)]` it.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Generated {
    /// Write nothing, and fail if a file is out of date
    #[arg(long)]
    pub check: bool,
}

impl Generated {
    /// Brings `path`, relative to the workspace, up to date. A current file is not touched.
    pub fn write(self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
        let (name, file) = (path.as_ref().display(), workspace::root().join(&path));
        if fs::read(&file).is_ok_and(|current| current == contents.as_ref()) {
            return Ok(());
        }
        if self.check {
            bail!("{name} is out of date; run this chore without --check");
        }
        progress(format_args!("writing {name}"));
        file.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&file, contents))
            .with_context(|| format!("cannot write {name}"))
    }
}
