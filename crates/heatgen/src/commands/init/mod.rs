//! `heatgen init`.

mod choices;
mod github;

use heatgen_cloud::Session;
use heatgen_yaml::Diagnostic;

use self::choices::Choice;
use super::schema::Format;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::project::DEFAULT_OUT;
use crate::{console, new_files};

/// Start a project: a commented heatgen.yaml, one profile, and schemas for your editor
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  heatgen init --template kubernetes && heatgen render prod\n  heatgen init --github"
)]
pub(crate) struct Args {
    /// The kind of project [default: lab]
    #[arg(long, value_enum, ignore_case = true)]
    template: Option<Starter>,
    /// Also write a GitHub Actions workflow, a pre-commit hook and .gitattributes; in a project
    /// that exists, only those
    #[arg(long)]
    github: bool,
    /// Use an image, flavors and a network of this cloud in clouds.yaml; with no name, of the
    /// cloud in the OS_* variables
    #[arg(long, value_name = "NAME")]
    os_cloud: Option<Option<String>>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Starter {
    /// A closed, highly available Kubernetes cluster
    Kubernetes,
    /// Plain servers behind a bastion
    Servers,
    /// A lab for OpenStack on Kubernetes, with many roles and networks
    Lab,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let signs = ["heatgen.yaml", "heatgen.yml", "profiles", DEFAULT_OUT];
        let is_new = signs.iter().all(|name| !folder.join(name).exists());
        if !self.github || self.template.is_some() || self.os_cloud.is_some() || is_new {
            let choices = match &self.os_cloud {
                Some(cloud) => choices::of_cloud(&Session::open(cloud.as_deref())?)?.into(),
                None => Vec::new(),
            };
            Starter::write(self.template, folder, &choices)?;
        }
        if self.github {
            github::write(folder)?;
        }
        Ok(Answer::Yes)
    }
}

impl Starter {
    fn write(asked: Option<Self>, folder: &Folder, choices: &[Choice]) -> Result<(), Failure> {
        macro_rules! texts {
            ($kind:literal) => {
                [
                    include_str!(concat!("starter/", $kind, "/heatgen.yaml")),
                    include_str!(concat!("starter/", $kind, "/profile.yaml")),
                ]
            };
        }
        let (name, [project, profile]) = match asked.unwrap_or(Self::Lab) {
            Self::Kubernetes => ("prod", texts!("kubernetes")),
            Self::Servers => ("prod", texts!("servers")),
            Self::Lab => ("lab", texts!("lab")),
        };
        let files = [
            ("heatgen.yaml", choices::apply(choices, project)),
            (&format!("profiles/{name}.yaml"), choices::apply(choices, profile)),
            ("schemas/project.schema.json", Format::Project.schema()),
            ("schemas/profile.schema.json", Format::Profile.schema()),
        ];
        write_new(&files, folder)?;
        choices::tell(choices);
        if asked.is_none() {
            console::note(
                "\nThis is a lab for OpenStack on Kubernetes. For a cluster alone, start with\n\
                 `--template kubernetes` instead, and for plain servers with `--template servers`.",
            );
        }
        console::note(match choices {
            [] => {
                "\nName your cloud's image, network and flavors, and your `admins`, in the files. Then run:"
            }
            _ => "\nName your `admins` in heatgen.yaml. Then run:",
        });
        console::note(format_args!("  {} render {name}", folder.heatgen()));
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
