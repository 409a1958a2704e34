//! `heatgen import`.

use std::path::{Path, PathBuf};

use heatgen_model::{Problems, ProfileName, ProfileSource};
use heatgen_project::{Imported, Project, import};
use heatgen_yaml::Diagnostic;

use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::project;
use crate::{console, files, new_files};

/// Turn hand-written env files into profiles that render the same values
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Heat environment files; each becomes profiles/<its name>.yaml
    #[arg(required = true, value_name = "ENV")]
    files: Vec<PathBuf>,
    /// The profile's name, instead of the file's; for one file only
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
}

const EXAMPLES: &str = "\
Examples:
  heatgen import old/env/*.yaml
  heatgen import old/env/mstr3-wrkr3.yaml --name staging";

/// A profile that is decided, and not yet written.
struct Planned {
    name: ProfileName,
    from: PathBuf,
    /// From the project's folder.
    path: PathBuf,
    imported: Imported,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        if self.name.is_some() && self.files.len() > 1 {
            let error =
                Diagnostic::error("`--name` names one profile, but there are several files");
            return Err(error.help("import them one at a time").into());
        }
        let mut problems = Problems::default();
        let project = project::load(folder, &mut problems)?;
        let project = console::conclude(problems, Some(project))?;
        let (mut plan, mut errors) = (Vec::new(), Vec::new());
        for file in &self.files {
            match self.plan(folder.join(file), &project, &plan) {
                Ok(planned) => plan.push(planned),
                Err(Failure(found)) => errors.extend(found),
            }
        }
        if !errors.is_empty() {
            return Err(Failure(errors));
        }
        let profiles = plan.iter().map(|it| (&it.path, it.imported.profile.as_str()));
        new_files::write(folder, &Vec::from_iter(profiles))?;
        for Planned { name, path, imported, .. } in &plan {
            console::report(&imported.warnings);
            if project.profiles.source_of(name.as_str()) == ProfileSource::BuiltIn {
                console::note(format_args!(
                    "note: `{name}` now hides the built-in profile of that name"
                ));
            }
            console::print(format_args!("{}\n", folder.join(path).display()))?;
        }
        Ok(Answer::Yes)
    }

    fn plan(
        &self,
        from: PathBuf,
        project: &Project,
        earlier: &[Planned],
    ) -> Result<Planned, Failure> {
        let source = files::read(&from)?;
        let name = self.name_for(&from)?;
        // Some file systems ignore letter case, and so does `--profile`.
        let is_same = |other: &ProfileName| other.as_str().eq_ignore_ascii_case(name.as_str());
        if let Some(other) = earlier.iter().find(|it| is_same(&it.name)) {
            let (one, other) = (other.from.display(), from.display());
            let error = Diagnostic::error(format!("{one} and {other} would both be `{name}`"));
            return Err(error.help("import one of them on its own, with `--name`").into());
        }
        if let Some(own) = project.profiles.names(ProfileSource::Project).into_iter().find(is_same)
        {
            let error = Diagnostic::error(format!("the project already has a profile `{own}`"));
            return Err(error
                .help(format!(
                    "remove it from profiles/, or import {} with `--name`",
                    from.display()
                ))
                .into());
        }
        let imported = import(&source, &name, project).map_err(Failure)?;
        Ok(Planned { path: format!("profiles/{name}.yaml").into(), name, from, imported })
    }

    fn name_for(&self, file: &Path) -> Result<ProfileName, Diagnostic> {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let name = self.name.as_deref().map_or(&*stem, |it| files::yaml_stem(it).unwrap_or(it));
        ProfileName::new(name).ok_or_else(|| {
            Diagnostic::error(format!("{name:?} cannot be the name of a profile"))
                .help(ProfileName::RULE)
                .help("choose one with `--name`")
        })
    }
}
