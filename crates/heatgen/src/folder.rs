//! Where a command's paths start from.

use std::fs;
use std::io::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use heatgen_analyze::Files;
use heatgen_fleet::words::shell_word;
use heatgen_model::ProjectFiles;
use heatgen_yaml::{MAX_BYTES, Source};

use crate::failure::Failure;

/// The project's folder, as `-C` names it. Paths on the command line start from it, as with git.
#[derive(Clone, Debug)]
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn new(path: Option<PathBuf>) -> Result<Self, Failure> {
        if let Some(path) = &path {
            path.read_dir()
                .map_err(|error| Failure::io("open the project folder", path, &error))?;
        }
        Ok(Self(path.unwrap_or_default()))
    }

    pub(crate) fn join(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.join(path)
    }

    /// A folder that need not exist.
    pub(crate) fn at(path: PathBuf) -> Self {
        Self(path)
    }

    /// How a command that we suggest starts, so that it runs on this folder.
    pub(crate) fn heatgen(&self) -> String {
        match self.0.to_string_lossy() {
            current if current.is_empty() => "heatgen".to_owned(),
            other => format!("heatgen -C {}", shell_word(&other)),
        }
    }
}

/// Templates name their files, so these may be anything: only a plain file of a sane size is read.
impl Files for Folder {
    fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        let path = self.join(path);
        match path.metadata()? {
            found if !found.is_file() => Err(Error::other("it is not a plain file")),
            found if found.len() > MAX_BYTES as u64 => {
                Err(Error::other(format!("it is larger than {} MiB", MAX_BYTES >> 20)))
            }
            _ => fs::read(path),
        }
    }
}

impl ProjectFiles for Folder {
    fn read(&self, path: &str) -> Result<Arc<Source>, String> {
        let bytes = Files::read(self, path).map_err(|error| error.to_string())?;
        let text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
        Ok(Source::new(path, text))
    }
}
