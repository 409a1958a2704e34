//! Writes single files, each whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::Failure;
use crate::files::{TEMPORARY_PREFIX, refuse_link};
use crate::folder::Folder;

/// Writes every file or none, and replaces none, not even one that appeared meanwhile. The paths
/// start from the project's folder.
pub(crate) fn write(folder: &Folder, files: &[(impl AsRef<Path>, &str)]) -> Result<(), Failure> {
    let subfolders = files.iter().flat_map(|(name, _)| name.as_ref().ancestors().skip(1));
    for subfolder in subfolders.filter(|it| !it.as_os_str().is_empty()) {
        refuse_link(&folder.join(subfolder))?;
    }
    let mut staged = Vec::new();
    for (name, text) in files {
        let path = folder.join(name);
        staged
            .push((stage(&path, text).map_err(|error| Failure::io("write", &path, &error))?, path));
    }
    let mut written: Vec<PathBuf> = Vec::new();
    for (file, path) in staged {
        if let Err(error) = file.persist_noclobber(&path) {
            // The failure to report is the first one.
            written.iter().for_each(|path| drop(fs::remove_file(path)));
            return Err(Failure::io("create", &path, &error.error));
        }
        written.push(path);
    }
    Ok(())
}

pub(crate) fn replace(path: &Path, text: &str) -> Result<(), Failure> {
    let moved = stage(path, text).and_then(|staged| Ok(staged.persist(path)?));
    moved.map_err(|error| Failure::io("write", path, &error))
}

/// Only its owner can read it, as with any of tempfile's own.
pub(crate) fn replace_secret(path: &Path, content: &[u8]) -> Result<(), Failure> {
    let write = || {
        let mut file =
            tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(folder_of(path)?)?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file.into_temp_path().persist(path)?)
    };
    write().map_err(|error| Failure::io("write", path, &error))
}

/// It is made if it is missing.
fn folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map(|()| folder)
}

/// A file beside `path` that holds `text`, and that goes away unless it is moved into place.
fn stage(path: &Path, text: &str) -> io::Result<TempPath> {
    // Unlike tempfile's own, this file gets the permissions that the user's umask gives.
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder_of(path)?, |path| File::create_new(path))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    Ok(file.into_temp_path())
}
