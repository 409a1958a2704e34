//! `heatgen init`.

mod github;

use heatgen_yaml::Diagnostic;

use super::schema::Format;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::project::DEFAULT_OUT;
use crate::{console, new_files};

/// Start a project: a commented heatgen.yaml, one profile, and schemas for your editor
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  heatgen init && heatgen render --profile lab\n  heatgen init --github"
)]
pub(crate) struct Args {
    /// Also write a GitHub Actions workflow, a pre-commit hook and .gitattributes; in a project
    /// that exists, only those
    #[arg(long)]
    github: bool,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let signs = ["heatgen.yaml", "heatgen.yml", "profiles", DEFAULT_OUT];
        if !self.github || signs.iter().all(|name| !folder.join(name).exists()) {
            write_new(&starter_files(), folder)?;
            console::note("\nName your cloud's image, network and flavors in them, then run:");
            console::note(format_args!("  {} render --profile lab", folder.heatgen()));
        }
        if self.github {
            github::write(folder)?;
        }
        Ok(Answer::Yes)
    }
}

fn starter_files() -> Vec<(&'static str, String)> {
    vec![
        ("heatgen.yaml", include_str!("starter/heatgen.yaml").to_owned()),
        ("profiles/lab.yaml", include_str!("starter/lab.yaml").to_owned()),
        ("schemas/project.schema.json", Format::Project.schema()),
        ("schemas/profile.schema.json", Format::Profile.schema()),
    ]
}

/// Writes all of `files`, or none if one of them exists.
fn write_new(files: &[(&str, String)], folder: &Folder) -> Result<(), Failure> {
    let spellings = |name: &str| [name.to_owned(), name.replace(".yaml", ".yml")];
    let mut paths =
        files.iter().flat_map(|(name, _)| spellings(name)).map(|name| folder.join(name));
    if let Some(path) = paths.find(|path| path.symlink_metadata().is_ok()) {
        let error = Diagnostic::error(format!("{} is already there", path.display()));
        return Err(error
            .help("`init` overwrites nothing: run it in a folder without that file")
            .into());
    }
    new_files::write(folder, &Vec::from_iter(files.iter().map(|(name, text)| (name, &**text))))?;
    for (name, _) in files {
        console::note(format_args!("wrote {}", folder.join(name).display()));
    }
    Ok(())
}
