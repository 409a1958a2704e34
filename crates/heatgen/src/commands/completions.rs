//! `heatgen completions`.

use clap_complete::Shell;

use crate::console;
use crate::failure::{Answer, Failure};

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(heatgen completions bash)")]
pub(crate) struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self, mut cli: clap::Command) -> Result<Answer, Failure> {
        // Written straight to stdout, a closed pipe would be a panic in clap_complete.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "heatgen", &mut script);
        console::print(String::from_utf8_lossy(&script)).map(|()| Answer::Yes)
    }
}
