//! The file that a bundle is written to.

use std::path::Path;

use heatgen_analyze::Bundle;
use heatgen_fleet::words::counted;
use heatgen_hot::quoted;
use heatgen_yaml::Diagnostic;

use crate::console;
use crate::failure::{Answer, Failure};
use crate::{files, new_files};

pub(crate) struct BundleFile<'a> {
    path: &'a Path,
    /// With LF line ends, however git has checked it out.
    text: Option<String>,
}

impl<'a> BundleFile<'a> {
    pub(crate) fn open(path: &'a Path) -> Result<Self, Failure> {
        files::refuse_link(path)?;
        if path.exists() && !path.is_file() {
            let error = Diagnostic::error(format!("{} is not a plain file", path.display()));
            return Err(error.help("name the file that is to hold the bundle").into());
        }
        let source = path.exists().then(|| files::read(path)).transpose()?;
        Ok(Self { path, text: source.map(|it| it.text_with_lf()) })
    }

    pub(crate) fn compare(&self, bundle: &Bundle) -> Result<Answer, Failure> {
        let path = self.path.display().to_string();
        if self.holds(bundle) {
            console::note(format_args!("{path} is up to date"));
            return Ok(Answer::Yes);
        }
        console::print_difference(&path, self.text.as_deref(), Some(&bundle.text))?;
        console::note(format_args!("{path} is out of date. Run this again without `--check`."));
        Ok(Answer::No)
    }

    pub(crate) fn write(&self, bundle: &Bundle, force: bool) -> Result<(), Failure> {
        let path = self.path;
        if !force && self.text.as_ref().is_some_and(|it| !it.is_empty() && !Bundle::is_one(it)) {
            let error = Diagnostic::error(format!("{} is not a bundle", path.display()));
            return Err(error.help("name another file, or overwrite it with `--force`").into());
        }
        if !self.holds(bundle) {
            new_files::replace(path, &bundle.text)?;
        }
        let (resources, size) =
            (counted(bundle.resources, "resource"), bundle.text.len().div_ceil(1000));
        console::note(format_args!("{} has {resources}, in {size} kB", path.display()));
        point_out_secrets(bundle);
        Ok(())
    }

    fn holds(&self, bundle: &Bundle) -> bool {
        self.text.as_ref() == Some(&bundle.text)
    }
}

pub(crate) fn point_out_secrets(bundle: &Bundle) {
    if !bundle.withheld.is_empty() {
        console::note(format_args!(
            "note: a hidden value is not written, so give {} when you deploy",
            quoted(bundle.withheld.keys())
        ));
    }
}
