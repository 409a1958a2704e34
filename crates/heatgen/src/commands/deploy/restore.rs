//! `heatgen restore`: a `deploy` whose first step makes the managers anew.

use std::path::PathBuf;

use heatgen_cloud::StackName;

use crate::backups;
use crate::commands::options::{LayoutArg, ProfileArg, SourceArgs};
use crate::commands::steps::StepArgs;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::login::Login;
use crate::parameters::ParameterArgs;

/// Make a cluster's managers anew from a backup; the workers that still run come back by themselves
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heatgen restore prod prod.tar.gz")]
pub(crate) struct Args {
    /// The profile that the stack runs
    profile: String,
    /// What `heatgen backup` wrote, or a file from a manager's /var/lib/heatgen/backups
    file: PathBuf,
    #[command(flatten)]
    layout: LayoutArg,
    /// The stack's name [default: the profile's]
    #[arg(long, value_name = "NAME")]
    stack: Option<StackName>,
    /// Go on even if more than the managers is lost
    #[arg(long)]
    allow_destructive: bool,
    #[command(flatten)]
    steps: StepArgs,
    #[command(flatten)]
    login: Login,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let Self { profile, file, layout, stack, allow_destructive, steps, login } = self;
        let backup = backups::read(&folder.join(&file))?;
        let deploy = super::Args {
            source: SourceArgs {
                profile: ProfileArg::named(profile),
                layout,
                template: None,
                environment: Vec::new(),
            },
            stack,
            parameters: ParameterArgs::default(),
            forget: Vec::new(),
            allow_destructive,
            no_preflight: false,
            dry_run: false,
            take_over: false,
            steps,
            login,
        };
        deploy.run_from(folder, Some(backup))
    }
}
