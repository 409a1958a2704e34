//! The folder that a tree is written to. heatgen changes only the files that carry its header.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use heatgen_compile::{TOP, is_generated};
use heatgen_yaml::Diagnostic;
use tempfile::NamedTempFile;

use crate::failure::Failure;
use crate::files;

const SUBFOLDERS: [&str; 3] = ["env", "fragments", "scripts"];
const TEMPORARY_PREFIX: &str = ".heatgen-";

/// What is at a path of the tree now.
#[derive(Debug)]
pub(crate) enum Existing {
    Generated(String),
    /// A file or link that heatgen did not write, with its text if it has any.
    Foreign(String),
}

#[derive(Debug)]
pub(crate) struct Change<'a> {
    pub(crate) path: &'a str,
    pub(crate) old: Option<&'a Existing>,
    /// `None` removes the file.
    pub(crate) new: Option<&'a str>,
}

pub(crate) struct OutputFolder {
    pub(crate) path: PathBuf,
    /// By path in the tree.
    pub(crate) existing: BTreeMap<String, Existing>,
    /// Keeps a second `render` waiting, from this one's reading until its last write.
    lock: Option<File>,
}

impl OutputFolder {
    pub(crate) fn open(path: PathBuf) -> Result<Self, Failure> {
        let lock = File::open(&path).ok();
        // Some file systems have no locks. Each file is still replaced whole there.
        let lock = lock.filter(|folder| folder.lock().is_ok());
        let mut paths = vec![(TOP.to_owned(), path.join(TOP))];
        for subfolder in SUBFOLDERS {
            let folder = path.join(subfolder);
            if folder.is_symlink() {
                let error = Diagnostic::error(format!("{} is a symbolic link", folder.display()));
                return Err(error
                    .help("heatgen writes only inside its output folder: remove the link")
                    .into());
            }
            paths.extend(
                files::list(&folder)?
                    .into_iter()
                    .map(|(name, path)| (format!("{subfolder}/{name}"), path)),
            );
        }
        let mut existing = BTreeMap::new();
        for (name, path) in paths {
            let found = Existing::at(&path).map_err(|error| Failure::io("read", &path, &error))?;
            existing.extend(found.map(|found| (name, found)));
        }
        Ok(Self { path, existing, lock })
    }

    /// Makes a missing folder. Returns whether it was missing, and so is to be opened again.
    pub(crate) fn create(&self) -> Result<bool, Failure> {
        let is_missing = self.lock.is_none() && !self.path.is_dir();
        fs::create_dir_all(&self.path)
            .map_err(|error| Failure::io("create", &self.path, &error))?;
        Ok(is_missing)
    }

    /// Writes every file aside first, so that a full disk changes nothing. Then moves each into
    /// place, in the order given.
    pub(crate) fn apply(&self, changes: &[Change<'_>]) -> Result<(), Failure> {
        self.remove_leftovers();
        let mut staged = Vec::new();
        for change in changes {
            let path = self.path.join(change.path);
            let file = change.new.map(|text| stage(&path, text)).transpose();
            let file = file.map_err(|error| Failure::io("write", &path, &error))?;
            staged.push((path, file.map(NamedTempFile::into_temp_path)));
        }
        for (path, file) in staged {
            let done = match file {
                Some(file) => file.persist(&path).map_err(|error| error.error),
                None => fs::remove_file(&path),
            };
            done.map_err(|error| Failure::io("replace", &path, &error))?;
        }
        Ok(())
    }

    /// A killed run leaves its staged files behind.
    fn remove_leftovers(&self) {
        let folders = SUBFOLDERS.iter().map(|it| self.path.join(it)).chain([self.path.clone()]);
        let entries = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        for entry in
            entries.filter(|it| it.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX))
        {
            // One that stays does no harm.
            let _ = fs::remove_file(entry.path());
        }
    }
}

impl Existing {
    fn at(path: &Path) -> io::Result<Option<Self>> {
        let metadata = match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            metadata => metadata?,
        };
        if !metadata.is_file() {
            return Ok(Some(Self::Foreign(String::new())));
        }
        // Git may have checked the tree out with CRLF.
        let text = String::from_utf8_lossy(&fs::read(path)?).replace("\r\n", "\n");
        Ok(Some(if is_generated(&text) { Self::Generated(text) } else { Self::Foreign(text) }))
    }

    pub(crate) fn text(&self) -> &str {
        let (Self::Generated(text) | Self::Foreign(text)) = self;
        text
    }
}

/// A file beside `path` that holds `text`, and that goes away unless it is moved into place.
pub(crate) fn stage(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    if path.is_dir() && !path.is_symlink() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Unlike tempfile's own, this file gets the permissions that the user's umask gives.
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    Ok(file)
}
