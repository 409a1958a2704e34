//! `heatgen render`.

mod advice;
mod bundle;
mod deploy_command;
mod drift;

use std::path::PathBuf;

use heatgen_analyze::Quota;
use heatgen_compile::{environment_path, recorded_request};
use heatgen_fleet::words::counted;
use heatgen_model::{Cluster, Override, Problems, ProfileSource};
use heatgen_project::{Existing, FileChange, Measured, Project, Rendering, Selection};
use heatgen_yaml::Diagnostic;

pub(super) use self::deploy_command::default_stack_name;
pub(super) use self::drift::command_line;
use crate::console;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::output_folder::OutputFolder;
use crate::project;

/// Write the templates and env files, then print the command that deploys them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("which").required(true))]
pub(crate) struct Args {
    /// Profiles by name, such as mstr3-wrkr3-cmp2; `heatgen list` shows those with a file
    #[arg(value_name = "PROFILE", group = "which")]
    names: Vec<String>,
    /// The same, as an option
    #[arg(long, short, value_name = "NAME", num_args = 1.., group = "which")]
    profile: Vec<String>,
    /// Every profile in profiles/ and every env file in the output, or else every built-in profile
    #[arg(long, group = "which")]
    all: bool,
    /// Where to write [default: heat-templates, or `out` in heatgen.yaml]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write one profile as this one flat template, and no tree
    #[arg(long, value_name = "FILE", conflicts_with_all = ["all", "out"])]
    bundle: Option<PathBuf>,
    /// Set a profile key over everything else; the env file records it
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    /// Write nothing; show how the files differ, and exit with 1 if they do
    #[arg(long)]
    check: bool,
    /// Also overwrite files that heatgen did not write
    #[arg(long)]
    force: bool,
}

const EXAMPLES: &str = "\
Examples:
  heatgen render --profile mstr3-wrkr3-cmp2
  heatgen render k0s --set roles.workers.count=4 --set image=ubuntu-22.04
  heatgen render mstr3-wrkr3 --bundle cluster.yaml
  heatgen render --all --check";

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        if let Some(file) = &self.bundle {
            return bundle::render(&self, &folder.join(file), folder);
        }
        let mut problems = Problems::default();
        let project = project::load(folder, &mut problems)?;
        let selection = self.selection(&project)?;
        let mut output = OutputFolder::open(project::out(&project, folder, self.out.as_deref()))?;
        refuse_own_sources(&output, folder)?;
        let rendering = Rendering::new(&project, &selection, &output.existing, &mut problems);
        let mut rendering = console::conclude(problems, Some(rendering))?;
        if self.check {
            return drift::report(
                &rendering.changes(&output.existing),
                &output.path,
                &self,
                folder,
            );
        }

        // A folder can only be locked once it exists, and another run may have filled it by then.
        if output.create()? {
            output = OutputFolder::open(output.path)?;
            if !output.existing.is_empty() {
                let mut problems = Problems::default();
                rendering = Rendering::new(&project, &selection, &output.existing, &mut problems);
                rendering = console::conclude(problems, Some(rendering))?;
            }
        }
        let changes = rendering.changes(&output.existing);
        if !self.force {
            refuse_foreign_files(&changes, &output)?;
        }
        output.apply(&changes)?;

        for cluster in &rendering.clusters {
            console::note(introduction(cluster));
            if !self.all {
                self.point_out_dropped_sets(cluster, &output);
            }
        }
        if rendering.clusters.is_empty() {
            console::note("note: there is no profile, so no env file: write one in profiles/");
        }
        let is_new = |it: &Cluster<'_>| !output.existing.contains_key(&environment_path(&it.name));
        advice::give(&rendering.clusters, is_new);
        console::note(summary(&changes, &output));
        deploy_command::print(&rendering.clusters, &output.path)?;
        // Freeing these would take a tenth of the run, which ends here anyway.
        std::mem::forget(rendering);
        std::mem::forget(project);
        Ok(Answer::Yes)
    }

    fn profiles(&self) -> impl Iterator<Item = &str> {
        self.names.iter().chain(&self.profile).map(String::as_str)
    }

    fn selection(&self, project: &Project) -> Result<Selection, Failure> {
        if self.all {
            return Ok(Selection::All(self.set.clone()));
        }
        let requests = self.profiles().map(|name| project.request(name, &self.set));
        Ok(Selection::Profiles(requests.collect::<Result<_, _>>()?))
    }

    fn point_out_dropped_sets(&self, cluster: &Cluster<'_>, output: &OutputFolder) {
        let old = output.existing.get(&environment_path(&cluster.name));
        let earlier = old
            .and_then(|file| recorded_request(file.text()))
            .into_iter()
            .flat_map(|it| it.overrides);
        for dropped in earlier.filter(|old| self.set.iter().all(|new| new.key() != old.key())) {
            console::note(format_args!("note: the earlier --set {dropped} no longer applies"));
        }
    }
}

/// The tree's `fragments/` would otherwise be read back as the project's own.
fn refuse_own_sources(output: &OutputFolder, folder: &Folder) -> Result<(), Failure> {
    let (Ok(out), Ok(project)) =
        (std::path::absolute(&output.path), folder.join(".").canonicalize())
    else {
        return Ok(());
    };
    let out = out.canonicalize().unwrap_or(out);
    if out == project
        || ["profiles", "fragments"].iter().any(|it| out.starts_with(project.join(it)))
    {
        let error =
            Diagnostic::error(format!("{} holds the project's own files", output.path.display()));
        return Err(error.help("write to another folder with `--out`").into());
    }
    Ok(())
}

fn refuse_foreign_files(changes: &[FileChange<'_>], output: &OutputFolder) -> Result<(), Failure> {
    let foreign = changes.iter().filter(|change| matches!(change.old, Some(Existing::Foreign(_))));
    let refusal = |change: &FileChange<'_>| {
        Diagnostic::error(format!(
            "{} was not written by heatgen",
            output.path.join(change.path).display()
        ))
        .help("move it away, write elsewhere with `--out`, or overwrite it with `--force`")
    };
    let errors: Vec<_> = foreign.map(refusal).collect();
    if errors.is_empty() { Ok(()) } else { Err(Failure(errors)) }
}

fn introduction(cluster: &Measured<'_>) -> String {
    let source = match cluster.source {
        ProfileSource::Project => "the project's profile",
        ProfileSource::BuiltIn => "the built-in profile",
        ProfileSource::Name => "its name alone, with the default flavors",
    };
    let servers = cluster.usage[Quota::Servers];
    format!("{}: {}, from {source}", cluster.name, counted(servers, "server"))
}

fn summary(changes: &[FileChange<'_>], output: &OutputFolder) -> String {
    let folder = output.path.display();
    let (written, removed): (Vec<_>, Vec<_>) =
        changes.iter().partition(|change| change.new.is_some());
    let mut summary = match written.len() {
        0 => format!("{folder} is up to date"),
        count => format!("wrote {} in {folder}", counted(count, "file")),
    };
    summary.extend(
        removed
            .iter()
            .map(|change| format!("\nremoved {}, which has no source any more", change.path)),
    );
    summary
}
