//! How a command ends.

use std::io;
use std::path::Path;

use heatgen_cloud::CloudError;
use heatgen_fleet::Halt;
use heatgen_yaml::Diagnostic;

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
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self(diagnostics)
    }
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        Self(match halt {
            Halt::Hazard(hazard) => vec![hazard.refusal()],
            Halt::Refused(error) => vec![error],
            Halt::Unable(errors) => errors,
            Halt::UpdateFailed => Vec::new(),
        })
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Unable(failure.0)
    }
}

impl From<CloudError> for Failure {
    fn from(error: CloudError) -> Self {
        Diagnostic::from(error).into()
    }
}

impl From<bool> for Answer {
    fn from(is_yes: bool) -> Self {
        if is_yes { Self::Yes } else { Self::No }
    }
}
