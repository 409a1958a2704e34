//! The places that a folder of templates is read from, and the env files in it.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};

use heatgen_analyze::Files;
use heatgen_hot::Environment;

use crate::failure::Failure;
use crate::files;
use crate::folder::Folder;
use crate::git::Commit;

const ENV_ENDINGS: [&str; 5] = ["yaml", "yml", "json", "env", "template"];

pub(super) trait Listable: Files {
    /// `None` if there is no such folder.
    fn list(&self, folder: &str) -> Result<Option<Listing>, Failure>;
}

pub(super) struct Listing {
    /// The same for each way to one folder.
    id: String,
    names: Vec<String>,
}

/// A folder as it would be with some files changed.
#[derive(Clone)]
pub(crate) struct Fresh {
    pub(crate) disk: Folder,
    /// `None` for a file that would be removed.
    pub(crate) changed: BTreeMap<String, Option<String>>,
}

/// The path of each env file under `folder`, in subfolders and behind links too.
pub(super) fn env_files(tree: &dyn Listable, folder: &str) -> Result<Vec<String>, Failure> {
    let (mut pending, mut found) = (vec![(folder.to_owned(), Vec::new())], Vec::new());
    while let Some((path, mut above)) = pending.pop() {
        let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
        match tree.list(&path)? {
            // A link that leads back would be followed for ever.
            Some(Listing { id, .. }) if above.contains(&id) => {}
            Some(Listing { id, names }) => {
                above.push(id);
                let names = names.into_iter().filter(|name| !files::is_hidden(name));
                pending.extend(names.map(|name| (format!("{path}/{name}"), above.clone())));
            }
            None if ENV_ENDINGS.iter().any(|it| it.eq_ignore_ascii_case(ending)) => {
                found.push(path)
            }
            None if has_no_ending(&path) && sets_values(tree, &path) => found.push(path),
            None => {}
        }
    }
    found.sort();
    Ok(found)
}

fn has_no_ending(path: &str) -> bool {
    std::path::Path::new(path).extension().is_none()
}

fn sets_values(tree: &dyn Listable, path: &str) -> bool {
    let content = tree.read(path).unwrap_or_default();
    let is_section = |line: &str| Environment::SECTIONS.iter().any(|it| line.starts_with(it));
    String::from_utf8_lossy(&content).lines().any(is_section)
}

impl Listable for Folder {
    fn list(&self, folder: &str) -> Result<Option<Listing>, Failure> {
        let Some(real) = self.join(folder).canonicalize().ok().filter(|it| it.is_dir()) else {
            return Ok(None);
        };
        let names = files::list(&self.join(folder))?.into_iter().map(|(name, _)| name).collect();
        Ok(Some(Listing { id: real.display().to_string(), names }))
    }
}

impl Files for Commit {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let object = self.object(path)?;
        if object.is_folder { Err(ErrorKind::IsADirectory.into()) } else { Ok(object.content) }
    }
}

impl Listable for Commit {
    fn list(&self, folder: &str) -> Result<Option<Listing>, Failure> {
        let found = self.object(folder).ok().filter(|it| it.is_folder);
        Ok(found.map(|it| Listing { names: it.names(), id: it.id }))
    }
}

impl Files for Fresh {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.changed.get(path) {
            Some(text) => text.clone().map(Into::into).ok_or(ErrorKind::NotFound.into()),
            None => self.disk.read(path),
        }
    }
}

impl Listable for Fresh {
    fn list(&self, folder: &str) -> Result<Option<Listing>, Failure> {
        let on_disk = self.disk.list(folder)?;
        if folder != "env" {
            return Ok(on_disk);
        }
        let Listing { id, mut names } =
            on_disk.unwrap_or(Listing { id: String::new(), names: Vec::new() });
        names.retain(|name| !self.changed.contains_key(&format!("env/{name}")));
        let written = self.changed.iter().filter(|(_, text)| text.is_some());
        names.extend(written.filter_map(|(path, _)| path.strip_prefix("env/")).map(str::to_owned));
        Ok(Some(Listing { id, names }))
    }
}
