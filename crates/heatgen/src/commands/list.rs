//! `heatgen list`.

use heatgen_analyze::Quota;
use heatgen_model::{Problems, ProfileSource, Request};

use crate::console;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::project;

/// List the profiles that have a file, with their source and size
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heatgen list\n  heatgen -C my-lab list")]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let mut problems = Problems::default();
        let project = project::load(folder, &mut problems)?;
        let mut rows = vec![["PROFILE", "SOURCE", "SERVERS", "DESCRIPTION"].map(str::to_owned)];
        for source in [ProfileSource::Project, ProfileSource::BuiltIn] {
            for name in project.profiles.names(source) {
                let request = Request::from(name);
                // A built-in profile that does not suit the project's topology is not its mistake.
                let problems = if source == ProfileSource::Project {
                    &mut problems
                } else {
                    &mut Problems::default()
                };
                let (servers, description) = match project.resolve(&request, problems) {
                    Some(cluster) => (
                        cluster.usage[Quota::Servers].to_string(),
                        cluster.description.clone().unwrap_or_default(),
                    ),
                    None if source == ProfileSource::Project => {
                        ("?".to_owned(), "(has errors)".to_owned())
                    }
                    None => continue,
                };
                let description = description.lines().next().unwrap_or_default().to_owned();
                rows.push([request.name.to_string(), source.to_string(), servers, description]);
            }
        }
        let width = rows.iter().map(|[name, ..]| name.len()).max().unwrap_or(0);
        for [name, source, servers, description] in &rows {
            let line = format!("{name:width$}  {source:8}  {servers:>7}  {description}");
            console::print(format_args!("{}\n", line.trim_end()))?;
        }
        console::conclude(problems, Some(Answer::Yes))
    }
}
