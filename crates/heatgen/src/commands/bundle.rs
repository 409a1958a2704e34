//! `heatgen bundle`.

use std::path::PathBuf;

use heatgen_analyze::check::{Checker, Rule};
use heatgen_analyze::{Deployment, Library, Limits};
use heatgen_yaml::Diagnostic;

use super::options::LimitArgs;
use crate::bundle_file::{BundleFile, point_out_secrets};
use crate::console;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::parameters::ParameterArgs;

/// Compile any Heat template, with all that it nests, to one flat template
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The top template
    #[arg(long, short, value_name = "TOP")]
    template: String,
    /// An env file; later ones win
    #[arg(long, short, value_name = "ENV")]
    environment: Vec<String>,
    #[command(flatten)]
    parameters: ParameterArgs,
    /// Where to write [default: stdout]
    #[arg(long, short, value_name = "FILE", alias = "output")]
    out: Option<PathBuf>,
    /// Write nothing; show how the file differs, and exit with 1 if it does
    #[arg(long, requires = "out")]
    check: bool,
    /// Also overwrite a file that is not a bundle
    #[arg(long, requires = "out")]
    force: bool,
    /// Go on although this rule of `check` finds an error, if the templates can still be evaluated
    #[arg(long, value_name = "RULE", value_parser = super::check::rule, value_delimiter = ',')]
    allow: Vec<&'static Rule>,
    #[command(flatten)]
    limits: LimitArgs,
}

const EXAMPLES: &str = "\
Examples:
  heatgen bundle -t top.yaml -e env/prod.yaml -o prod.yaml
  heatgen bundle -t top.yaml -e env/prod.yaml -o prod.yaml --check
  heatgen bundle -t app.yaml --parameter servers=12 >app-12.yaml";

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let parameters = self.parameters.read()?;
        let Self { template, environment: environments, .. } = self;
        let (deployment, limits) = (
            Deployment { template, environments, parameters, stack_name: None },
            Limits::from(self.limits),
        );
        let mut library = Library::new(folder.clone());
        let bundle = library.bundle(&deployment, &limits, "").map_err(Failure)?;

        // A mistake is told at its line in the tree, and not by Heat at a line of the bundle.
        let mut checker = Checker::new(&mut library, limits.before_bundling(), &self.allow);
        checker.profiles(&[deployment], |_, _| ());
        let errors = Vec::from_iter(checker.finish().into_iter().filter(Diagnostic::is_error));
        if !errors.is_empty() {
            return Err(Failure(errors));
        }
        console::report(&bundle.warnings);

        let Some(path) = self.out.map(|it| folder.join(it)) else {
            point_out_secrets(&bundle);
            return console::print(&bundle.text).map(|()| Answer::Yes);
        };
        let file = BundleFile::open(&path)?;
        match self.check {
            true => file.compare(&bundle),
            false => file.write(&bundle, self.force).map(|()| Answer::Yes),
        }
    }
}
