//! The folder that a tree is written to. heatgen changes only the files that carry its header.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use heatgen_compile::{GIT_ATTRIBUTES, TOP};
use heatgen_project::{Existing, ExistingFiles, FileChange};
use heatgen_yaml::MAX_BYTES;
use indexmap::IndexSet;

use crate::failure::Failure;
use crate::files::{self, TEMPORARY_PREFIX, refuse_link};

const SUBFOLDERS: [&str; 3] = ["env", "fragments", "scripts"];

pub(crate) struct OutputFolder {
    pub(crate) path: PathBuf,
    pub(crate) existing: ExistingFiles,
    /// Keeps a second `render` waiting, from this one's reading until its last write.
    _lock: Option<File>,
    was_missing: bool,
}

impl OutputFolder {
    pub(crate) fn open(path: PathBuf) -> Result<Self, Failure> {
        if !path.exists() {
            return Ok(Self { path, existing: BTreeMap::new(), _lock: None, was_missing: true });
        }
        // Some file systems have no locks. Each file is still replaced whole there.
        let lock = File::open(path.join(".")).ok().filter(|folder| folder.lock().is_ok());
        let mut paths = vec![(TOP.to_owned(), path.join(TOP))];
        for subfolder in SUBFOLDERS {
            let folder = path.join(subfolder);
            refuse_link(&folder)?;
            let hidden = (GIT_ATTRIBUTES.to_owned(), folder.join(GIT_ATTRIBUTES));
            let entries = files::list(&folder)?.into_iter().chain([hidden]);
            paths.extend(entries.map(|(name, path)| (format!("{subfolder}/{name}"), path)));
        }
        let mut existing = BTreeMap::new();
        for (name, path) in paths {
            let found = existing_at(&path).map_err(|error| Failure::io("read", &path, &error))?;
            existing.extend(found.map(|found| (name, found)));
        }
        Ok(Self { path, existing, _lock: lock, was_missing: false })
    }

    /// Makes a missing folder. Returns whether it was missing, and so is to be opened again.
    pub(crate) fn create(&self) -> Result<bool, Failure> {
        fs::create_dir_all(&self.path)
            .map_err(|error| Failure::io("create", &self.path, &error))?;
        Ok(self.was_missing)
    }

    /// Writes every file aside first, so that a full disk changes nothing. Then moves each into
    /// place, in the order given.
    pub(crate) fn apply(&self, changes: &[FileChange<'_>]) -> Result<(), Failure> {
        self.remove_leftovers();
        if changes.is_empty() {
            return Ok(());
        }
        let aside = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempdir_in(&self.path);
        let aside = aside.map_err(|error| Failure::io("write in", &self.path, &error))?;
        let mut moves = IndexSet::new();
        for (name, text) in changes.iter().filter_map(|it| Some((it.path, it.new?))) {
            let path = self.path.join(name);
            write_aside(&aside.path().join(name), &path, text)
                .map_err(|error| Failure::io("write", &path, &error))?;
            // A new subfolder arrives whole: `--all` would take half an env/ for all of it.
            let subfolder = name.split_once('/').map(|(subfolder, _)| subfolder);
            moves.insert(subfolder.filter(|it| !self.path.join(it).exists()).unwrap_or(name));
        }
        let subfolders = changes.iter().filter_map(|it| Some(it.path.split_once('/')?.0));
        for folder in IndexSet::<_>::from_iter(subfolders).iter().map(|it| self.path.join(it)) {
            try_moving_into(&folder, aside.path())
                .map_err(|error| Failure::io("write in", &folder, &error))?;
        }
        for name in moves {
            let path = self.path.join(name);
            fs::rename(aside.path().join(name), &path)
                .map_err(|error| Failure::io("replace", &path, &error))?;
        }
        for path in changes.iter().filter(|it| it.new.is_none()).map(|it| self.path.join(it.path)) {
            fs::remove_file(&path).map_err(|error| Failure::io("remove", &path, &error))?;
        }
        Ok(())
    }

    /// A killed run leaves its staged files behind.
    fn remove_leftovers(&self) {
        let entries = self.path.read_dir().into_iter().flatten().flatten();
        for entry in
            entries.filter(|it| it.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX))
        {
            // One that stays does no harm.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Finds out, while nothing has changed yet, whether a folder that exists takes files.
fn try_moving_into(folder: &Path, aside: &Path) -> io::Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    let [from, to] = [aside, folder].map(|it| it.join(format!("{TEMPORARY_PREFIX}trial")));
    fs::write(&from, "")?;
    fs::rename(from, &to)?;
    fs::remove_file(to)
}

/// Writes at `aside` what is to be moved to `path`.
fn write_aside(aside: &Path, path: &Path, text: &str) -> io::Result<()> {
    if path.is_dir() && !path.is_symlink() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    aside.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(aside, text)
}

fn existing_at(path: &Path) -> io::Result<Option<Existing>> {
    let metadata = match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        metadata => metadata?,
    };
    if !metadata.is_file() || metadata.len() > MAX_BYTES as u64 {
        return Ok(Some(Existing::Foreign(String::new())));
    }
    Ok(Some(Existing::of(&String::from_utf8_lossy(&fs::read(path)?))))
}
