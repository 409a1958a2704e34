//! Measures whole processes side by side, and prints the tables of `docs/performance.md`.

mod editing;
mod growth;
mod largest;
mod measure;
mod peers;

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;
use xtask::lab::{self, Lab};
use xtask::process::Run;
use xtask::workspace;

use self::measure::Job;

const HEADLINE: &str = "mstr3-wrkr3-cmp2";
/// Where heatgen writes, in a project's folder.
const OUT: &str = "heat-templates";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also create the headline profile on the lab, and time Heat's dry run of an update
    #[arg(long)]
    lab: bool,
    /// Instead, time a new cluster on native nodes, beside the last release's
    #[arg(long, conflicts_with_all = ["lab", "binary"])]
    cluster: bool,
    /// How many turns each job gets
    #[arg(long, default_value = "11", default_value_if("cluster", "true", "3"))]
    rounds: NonZero<usize>,
    /// The binary to measure [default: a release build of this checkout]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

struct Bench {
    heatgen: PathBuf,
    rounds: usize,
    scratch: TempDir,
}

pub(crate) fn run(args: Args) -> Result<()> {
    println!("{}\n", machine()?);
    if args.cluster {
        return time_cluster(args.rounds);
    }
    let heatgen =
        args.binary.map_or_else(workspace::heatgen_release, |it| Ok(it.canonicalize()?))?;
    let scratch = tempfile::tempdir_in(workspace::target())?;
    let bench = Bench { heatgen, rounds: args.rounds.get(), scratch };
    println!("{}", peers::table(&bench, args.lab)?);
    println!("{}", editing::table(&bench)?);
    println!("{}", editing::among_open_files(&bench)?);
    println!("{}", growth::table(&bench)?);
    println!("{}", growth::of_servers(&bench)?);
    println!("{}", growth::of_check(&bench)?);
    println!("{}", growth::of_refusals(&bench)?);
    println!("{}", largest::table(&bench)?);
    Ok(())
}

fn time_cluster(rounds: NonZero<usize>) -> Result<()> {
    let work = lab::prepare_test_bed()?;
    let lab = Lab::up()?;
    lab.script("../cluster/time_cluster.py")?.arg(work).arg(rounds.to_string()).run()
}

impl Bench {
    /// A new folder that holds `files`.
    fn project(&self, files: &[(String, String)]) -> Result<PathBuf> {
        let folder = tempfile::tempdir_in(&self.scratch)?.keep();
        fs::create_dir(folder.join("profiles"))?;
        files.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))?;
        Ok(folder)
    }

    fn heatgen(&self, project: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(&self.heatgen);
        command.current_dir(project).args(args);
        command
    }

    fn render(&self, project: &Path, which: &str) -> Job {
        Job::new(self.heatgen(project, &["render", which])).writing(project.join(OUT))
    }
}

fn machine() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name\t: "));
    let load = fs::read_to_string("/proc/loadavg")?;
    Ok(format!(
        "{} cores of {}; load average {}",
        std::thread::available_parallelism()?,
        model.unwrap_or(std::env::consts::ARCH),
        load.split(' ').next().unwrap_or_default(),
    ))
}
