//! `heatgen schema`.

use crate::console;
use crate::failure::{Answer, Failure};

/// Print the JSON Schema of a profile or of heatgen.yaml
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heatgen schema profile > schemas/profile.schema.json")]
pub(crate) struct Args {
    #[arg(ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    /// A file in profiles/
    Profile,
    /// heatgen.yaml
    Project,
}

impl Format {
    pub(crate) fn schema(self) -> String {
        let schema = match self {
            Self::Profile => heatgen_model::profile_schema(),
            Self::Project => heatgen_model::project_schema(),
        };
        format!("{schema:#}\n")
    }
}

impl Args {
    pub(crate) fn run(self) -> Result<Answer, Failure> {
        console::print(self.format.schema()).map(|()| Answer::Yes)
    }
}
