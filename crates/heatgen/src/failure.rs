//! How a command ends.

use std::io;
use std::path::Path;

use heatgen_model::Problems;
use heatgen_yaml::Diagnostic;

use crate::console;

/// The command did its work. `No` is exit status 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Yes,
    No,
}

/// Why a command could not do its work. This is exit status 2.
#[derive(Debug)]
pub(crate) struct Failure(pub(crate) Vec<Diagnostic>);

impl Failure {
    /// `action` is a verb, as in "cannot read PATH".
    pub(crate) fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        use io::ErrorKind::*;
        let way_out = match error.kind() {
            NotFound => "check the path",
            PermissionDenied | ReadOnlyFilesystem => {
                "check the permissions, or choose another place"
            }
            NotADirectory | IsADirectory | AlreadyExists => {
                "a file and a folder have the same name: move one"
            }
            StorageFull | QuotaExceeded | FileTooLarge => "free some space, and run this again",
            InvalidData => "save it as UTF-8 text",
            _ => "mend that, and run this again",
        };
        Diagnostic::error(format!("cannot {action} {}: {error}", path.display()))
            .help(way_out)
            .into()
    }

    /// Fails if there are errors. Otherwise prints the warnings, and gives `result`.
    pub(crate) fn unless<T>(problems: Problems, result: Option<T>) -> Result<T, Self> {
        let result = result.filter(|_| problems.errors() == 0);
        let diagnostics = problems.into_sorted();
        match result {
            Some(result) => {
                console::report(&diagnostics);
                Ok(result)
            }
            None => Err(Self(diagnostics)),
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}
