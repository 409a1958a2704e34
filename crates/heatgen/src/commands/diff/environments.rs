//! Gives each side its copy of the files that `-e` names.

use std::path::Path;

use heatgen_analyze::Files;
use heatgen_yaml::Diagnostic;

use super::sides::{Deployed, Side, folder_of};
use crate::failure::Failure;
use crate::folder::Folder;

pub(super) struct Environment {
    /// The path of a side's own copy, from its template.
    pub(super) beside: String,
    /// The path of the file for a side without a copy.
    pub(super) shared: Option<String>,
}

impl Environment {
    /// A file in the folder of one side is that side's own, however its path is typed.
    pub(super) fn among(sides: &[Side; 2], typed: &str, folder: &Folder) -> Self {
        let real = |path: &str| folder.join(".").join(path).canonicalize().ok();
        let home = |side: &Side| real(folder_of(&side.stacks.values().next()?.deployment.template));
        let (homes, file) = (sides.each_ref().map(home), real(typed));
        let inside =
            homes.iter().filter_map(|home| file.as_ref()?.strip_prefix(home.as_ref()?).ok());
        match inside.min_by_key(|it| it.components().count()).filter(|_| homes[0] != homes[1]) {
            Some(path) => Self { beside: path.to_string_lossy().into_owned(), shared: None },
            None => Self { beside: typed.to_owned(), shared: Some(typed.to_owned()) },
        }
    }
}

/// Only one side need have a file.
pub(super) fn add_environments(
    sides: &mut [Side; 2],
    environments: &[Environment],
    places: [&dyn Files; 2],
) -> Result<(), Failure> {
    for Environment { beside, shared } in environments {
        let mut is_found = false;
        for (side, place) in sides.iter_mut().zip(places) {
            for Deployed { deployment, .. } in side.stacks.values_mut() {
                let own = Path::new(folder_of(&deployment.template)).join(beside);
                let mut paths =
                    [own.to_string_lossy().into_owned()].into_iter().chain(shared.clone());
                let found = paths.find(|path| place.read(path).is_ok());
                is_found |= found.is_some();
                deployment.environments.extend(found);
            }
        }
        if !is_found {
            let error = Diagnostic::error(format!("neither side has the env file {beside}"));
            return Err(error
                .help("give its path from the template's folder, or from here")
                .into());
        }
    }
    Ok(())
}
