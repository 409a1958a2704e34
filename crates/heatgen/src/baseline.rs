//! The file that `check --baseline` names.

use std::fs;
use std::path::{Path, PathBuf};

use heatgen_analyze::check::Baseline;
use heatgen_fleet::words::counted;
use heatgen_yaml::{Diagnostic, Span};

use crate::console;
use crate::failure::Failure;
use crate::folder::Folder;
use crate::{files, new_files};

const HOW_TO_WRITE: &str = "`--write-baseline` makes it anew";

pub(crate) struct BaselineFile<'a> {
    pub(crate) folder: &'a Folder,
    pub(crate) path: PathBuf,
}

impl BaselineFile<'_> {
    pub(crate) fn write(&self, findings: &[Diagnostic]) -> Result<(), Failure> {
        // A slip in the path must not cost a template.
        if self.path.exists() && self.read().is_err() {
            let error = Diagnostic::error(format!("{} is not a baseline", self.path.display()));
            return Err(error.help("name another file, or delete this one").into());
        }
        // The names in it are paths from its folder.
        fs::create_dir_all(self.home()).map_err(|it| Failure::io("create", self.home(), &it))?;
        let text = serde_json::json!(Baseline::of(findings, &|file| self.name_of(file)));
        new_files::replace(&self.path, &format!("{text:#}\n"))
    }

    pub(crate) fn drop_known(&self, findings: &mut Vec<Diagnostic>) -> Result<(), Failure> {
        let before = findings.len();
        let baseline = self.read().map_err(|Failure(errors)| {
            Failure(errors.into_iter().map(|it| it.help(HOW_TO_WRITE)).collect())
        })?;
        baseline.drop_known(findings, &|file| self.name_of(file));
        console::note(format_args!(
            "{} hides {}",
            self.path.display(),
            counted(before - findings.len(), "finding")
        ));
        Ok(())
    }

    fn read(&self) -> Result<Baseline, Failure> {
        let source = files::read(&self.path)?;
        serde_json::from_str(source.text()).map_err(|error| {
            let at = source.line_start(error.line());
            Diagnostic::error("this is not a baseline")
                .at(&Span::new(&source, at..at), error.to_string())
                .into()
        })
    }

    fn home(&self) -> &Path {
        self.path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."))
    }

    /// A file's path from the baseline, so that it does not matter where `check` is run.
    fn name_of(&self, file: &str) -> String {
        let real = |path: &Path| path.canonicalize().ok();
        let both = real(&self.folder.join(file)).zip(real(self.home()));
        let from_home = both.and_then(|(file, home)| pathdiff::diff_paths(file, home));
        from_home.map_or(file.to_owned(), |it| it.to_string_lossy().replace('\\', "/"))
    }
}
