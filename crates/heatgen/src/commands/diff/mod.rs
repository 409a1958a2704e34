//! `heatgen diff`.

mod environments;
mod pairs;
mod reviewer;
pub(super) mod sides;
pub(super) mod tree;

use std::path::PathBuf;

use heatgen_cloud::StackName;
use heatgen_fleet::review::Review;
use heatgen_fleet::{Goal, Updater};
use heatgen_model::Override;
use heatgen_project::StackLayout;
use heatgen_yaml::Diagnostic;

use super::desired::Desired;
use crate::console;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::login::{self, Login};
use crate::parameters::ParameterArgs;

/// Tell what a stack update would do; only `--stack` asks a cloud
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// What runs now: a profile's name, an env file, a template, or a folder with top.yaml and env/
    #[arg(required_unless_present_any = ["base", "stack"], requires = "new")]
    old: Option<String>,
    /// What it is updated to, in any of the same forms
    new: Option<String>,
    /// Compare this git revision with a fresh rendering, or with the files of `-t` and `-e`
    #[arg(long, value_name = "REV", conflicts_with = "old")]
    base: Option<String>,
    /// Compare this running stack with a profile, or with `-t` and `-e`
    #[arg(long, value_name = "NAME", conflicts_with_all = ["old", "base", "out"])]
    stack: Option<StackName>,
    /// The profile to compare that stack with
    #[arg(long, short, value_name = "NAME", requires = "stack")]
    #[arg(conflicts_with_all = ["old", "base", "template", "environment"])]
    profile: Option<String>,
    /// Compare that stack with the profile's bundle
    #[arg(long, requires = "profile", conflicts_with_all = ["old", "base", "template"])]
    bundle: bool,
    /// Where the tree of `--base` is [default: heat-templates, or `out` in heatgen.yaml]
    #[arg(long, short, value_name = "DIR", conflicts_with = "old")]
    out: Option<PathBuf>,
    /// The template of an env file; give it twice for OLD and NEW [default: ../top.yaml from there]
    #[arg(long, short, value_name = "FILE")]
    template: Vec<String>,
    /// One stack's env files, in order; each side takes the copy beside its template, if it has one
    #[arg(long, short, value_name = "FILE")]
    environment: Vec<String>,
    /// Set a profile key on the new side
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    #[command(flatten)]
    parameters: ParameterArgs,
    /// How to print the changes
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Exit with 1 if there is such a change
    #[arg(long, value_enum, value_name = "KIND", ignore_case = true)]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    login: Login,
}

const EXAMPLES: &str = "\
Examples:
  heatgen diff mstr3-wrkr3-cmp2 mstr3-wrkr2-cmp4
  heatgen diff k0s k0s --set image=ubuntu-22.04
  heatgen diff --base origin/main --format markdown --fail-on destructive
  heatgen diff --base HEAD -t app.yaml -e prod.yaml
  heatgen diff --stack prod --profile prod
  heatgen diff old/app.yaml new/app.yaml -e base.yaml -e prod.yaml
  heatgen diff old-templates/env/telco.yaml telco";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    /// One entry for each resource
    Json,
    /// For a comment on a pull request
    Markdown,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    /// Something may be lost, or the update may fail
    Destructive,
    /// Anything differs
    Any,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let review = match &self.stack {
            Some(name) => self.against_cloud(name, folder)?,
            None => {
                let [old, new] = sides::load(&self, folder)?;
                reviewer::review(&old, &new, &self.parameters.read()?)?
            }
        };
        if review.stacks.is_empty() {
            return Err(sides::nothing_to_compare().into());
        }
        console::print(match self.format {
            Format::Text => review.to_text(console::has_colour(&std::io::stdout())),
            Format::Json => review.to_json(),
            Format::Markdown => review.to_markdown(),
        })?;
        let fails = match self.fail_on {
            Some(FailOn::Destructive) => review.is_dangerous(),
            Some(FailOn::Any) => !review.is_empty(),
            None => false,
        };
        Ok((!fails).into())
    }

    fn against_cloud(&self, name: &StackName, folder: &Folder) -> Result<Review, Failure> {
        let mut goal = match (&self.profile, &self.template[..]) {
            (Some(profile), _) => {
                let layout = if self.bundle { StackLayout::Bundled } else { StackLayout::Nested };
                Goal {
                    name: name.to_string(),
                    ..Desired::load(folder, profile, &self.set, layout)?.goal
                }
            }
            (None, [template]) if self.set.is_empty() => Goal {
                name: name.to_string(),
                updater: Updater::Client,
                ..Desired::of_files(folder, template, &self.environment).goal
            },
            _ => {
                let error = Diagnostic::error("`--stack` needs one thing to compare it with");
                return Err(error
                    .help("pass `--profile` with any `--set`, or one `-t` with any `-e`")
                    .into());
            }
        };
        goal.deployment.parameters = self.parameters.read()?;
        let session = self.login.open()?;
        let mut prediction =
            goal.predict(Some(&session.running(&login::existing(&session, name)?)?))?;
        console::report(&prediction.warnings);
        let outlook = match goal.updater {
            Updater::Deploy { .. } => prediction.rehearse(true),
            Updater::Client => prediction.by_hand(),
        };
        Ok(Review::of_one(name, prediction.diff, outlook))
    }
}
