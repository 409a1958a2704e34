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
    after_help = "Examples:\n  heatgen init --template kubernetes && heatgen render --profile prod\n  heatgen init --github"
)]
pub(crate) struct Args {
    /// The kind of project [default: lab]
    #[arg(long, value_enum, ignore_case = true)]
    template: Option<Starter>,
    /// Also write a GitHub Actions workflow, a pre-commit hook and .gitattributes; in a project
    /// that exists, only those
    #[arg(long)]
    github: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Starter {
    /// A closed, highly available Kubernetes cluster
    Kubernetes,
    /// Plain servers behind a bastion
    Servers,
    /// A lab for OpenStack on Kubernetes, with many networks and no firewall
    Lab,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let signs = ["heatgen.yaml", "heatgen.yml", "profiles", DEFAULT_OUT];
        let is_new = signs.iter().all(|name| !folder.join(name).exists());
        if !self.github || self.template.is_some() || is_new {
            self.template.unwrap_or(Starter::Lab).write(folder)?;
        }
        if self.github {
            github::write(folder)?;
        }
        Ok(Answer::Yes)
    }
}

impl Starter {
    fn write(self, folder: &Folder) -> Result<(), Failure> {
        macro_rules! texts {
            ($kind:literal) => {
                [
                    include_str!(concat!("starter/", $kind, "/heatgen.yaml")),
                    include_str!(concat!("starter/", $kind, "/profile.yaml")),
                ]
            };
        }
        const WITH_ADMINS: &str = "image, network and flavors, and your `admins`,";
        let (name, [project, profile], to_name) = match self {
            Self::Kubernetes => ("prod", texts!("kubernetes"), WITH_ADMINS),
            Self::Servers => ("prod", texts!("servers"), WITH_ADMINS),
            Self::Lab => ("lab", texts!("lab"), "image, network and flavors"),
        };
        let files = [
            ("heatgen.yaml", project.to_owned()),
            (&format!("profiles/{name}.yaml"), profile.to_owned()),
            ("schemas/project.schema.json", Format::Project.schema()),
            ("schemas/profile.schema.json", Format::Profile.schema()),
        ];
        write_new(&files, folder)?;
        console::note(format_args!("\nName your cloud's {to_name} in them, then run:"));
        console::note(format_args!("  {} render --profile {name}", folder.heatgen()));
        Ok(())
    }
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
