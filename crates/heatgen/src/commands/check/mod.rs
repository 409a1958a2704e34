//! `heatgen check`.

mod fix;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use heatgen_analyze::check::{Checker, Format, RULES, Rule, fold};
use heatgen_analyze::{Deployment, Files, Library};
use heatgen_compile::BOOT_STEP_RULE;
use heatgen_fleet::words::counted;
use heatgen_hot::suggestion;
use heatgen_model::Problems;
use heatgen_yaml::Diagnostic;

use super::options::LimitArgs;
use crate::baseline::BaselineFile;
use crate::console;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::parameters::ParameterArgs;
use crate::project;
use crate::{files, git};

/// Find the mistakes in any Heat templates, without a cloud
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("what").required(true))]
pub(crate) struct Args {
    /// Templates, env files or folders. A top.yaml is checked with each file in its env/
    #[arg(conflicts_with_all = ["parameter", "parameter_file"], value_name = "PATH", group = "what")]
    paths: Vec<String>,
    /// The top template of one deployment, all of whose parameters must have a value
    #[arg(long, short, value_name = "TOP", group = "what")]
    template: Option<String>,
    /// An env file of that deployment; later ones win
    #[arg(long, short, value_name = "ENV", conflicts_with = "paths")]
    environment: Vec<String>,
    #[command(flatten)]
    parameters: ParameterArgs,
    /// How to print the findings
    #[arg(long, short, value_enum, ignore_case = true, default_value_t = Output::Text)]
    format: Output,
    /// Silence a rule; `# heatgen: allow(RULE)` in a file does so for one line
    #[arg(long, value_name = "RULE", value_parser = rule, value_delimiter = ',')]
    allow: Vec<&'static Rule>,
    /// Report only the findings that this file does not list
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write all of today's findings to that file
    #[arg(long, requires = "baseline")]
    write_baseline: bool,
    /// First correct the misspelt names that are errors, in place
    #[arg(long)]
    fix: bool,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

const EXAMPLES: &str = "\
Examples:
  heatgen check heat-templates
  heatgen check -t top.yaml -e env/lab.yaml --parameter key_name=me
  heatgen check . --format github --deny-warnings --allow deprecated
  heatgen check . --baseline heatgen-baseline.json --write-baseline";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    /// Messages with excerpts
    Text,
    /// One object, with a list of findings
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let parameters = self.parameters.read()?;
        if self.fix {
            fix::apply(folder, |files| Ok(self.judge(files, folder, &parameters)?.1))?;
        }
        let (checked, mut findings) = self.judge(folder.clone(), folder, &parameters)?;
        if let Some(path) = &self.baseline {
            let file = BaselineFile { folder, path: folder.join(path) };
            if self.write_baseline {
                file.write(&findings)?;
            }
            file.drop_known(&mut findings)?;
        }
        let findings = fold(findings);
        console::print(self.format.write(&findings, folder))?;
        let errors = findings.iter().filter(|finding| finding.is_error()).count();
        let warnings = findings.len() - errors;
        console::note(format_args!(
            "checked {checked}: {}, {}",
            counted(errors, "error"),
            counted(warnings, "warning")
        ));
        Ok(if errors > 0 || (self.deny_warnings && warnings > 0) {
            Answer::No
        } else {
            Answer::Yes
        })
    }

    /// What was checked, and the findings.
    fn judge(
        &self,
        files: impl Files + 'static,
        folder: &Folder,
        parameters: &[(String, String)],
    ) -> Result<(String, Vec<Diagnostic>), Failure> {
        // Freeing it and the stack would take a tenth of the run, which ends here anyway.
        let mut library = ManuallyDrop::new(Library::new(files));
        let mut checker = Checker::new(&mut library, self.limits.into(), &self.allow);
        let mut of_steps = Vec::new();
        let checked = match self.template.clone() {
            Some(template) => {
                for path in self.environment.iter().chain([&template]) {
                    if is_folder(folder, path)? {
                        let error = Diagnostic::error(format!("{path} is a folder"));
                        return Err(error
                            .help("name a file, or run `heatgen check FOLDER`")
                            .into());
                    }
                }
                let (environments, parameters) = (self.environment.clone(), parameters.to_vec());
                let deployment = Deployment {
                    template: template.clone(),
                    environments,
                    parameters,
                    stack_name: None,
                };
                std::mem::forget(checker.deployment(&deployment));
                template
            }
            None => counted(check_paths(&mut checker, folder, &self.paths, &mut of_steps)?, "file"),
        };
        Ok((checked, [of_steps, checker.unfolded()].concat()))
    }
}

impl Output {
    fn write(self, findings: &[Diagnostic], folder: &Folder) -> String {
        let format = match self {
            Self::Text => {
                let colour = console::has_colour(&std::io::stdout());
                return findings.iter().map(|finding| finding.render(colour) + "\n\n").collect();
            }
            Self::Json => Format::Json,
            Self::Github => Format::Github,
            Self::Sarif => Format::Sarif,
        };
        let root = LazyCell::new(|| git::root(&folder.join(".")));
        format.write(findings, &|file| {
            let path = folder.join(file);
            let real = path.parent().and_then(|it| it.join(".").canonicalize().ok());
            let real = real.zip(path.file_name()).map(|(folder, name)| folder.join(name));
            let inside =
                real.as_ref().zip(root.as_ref()).and_then(|(it, root)| it.strip_prefix(root).ok());
            let shown = inside.unwrap_or(&path).to_string_lossy().replace('\\', "/");
            // A value from the command line has a name, and no file.
            if path.exists() { shown } else { file.to_owned() }
        })
    }
}

/// Tells how many files were checked.
fn check_paths(
    checker: &mut Checker<'_>,
    folder: &Folder,
    paths: &[String],
    of_steps: &mut Vec<Diagnostic>,
) -> Result<usize, Failure> {
    let (mut named, mut found) = (Vec::new(), Vec::new());
    for path in paths {
        if is_folder(folder, path)? {
            gather(folder, path, &mut found)?;
        } else {
            named.push(path.clone());
        }
    }
    let is_step = |path: &String| project_of_step(path).is_some();
    let projects =
        BTreeSet::from_iter(named.iter().chain(&found).filter_map(|it| project_of_step(it)));
    of_steps.extend(projects.into_iter().flat_map(|root| mistakes_in_steps(&folder.join(root))));
    let steps = named.iter().chain(&found).filter(|it| is_step(it)).count();
    named.retain(|it| !is_step(it));
    match checker.files(&named, &found) + steps {
        0 => Err(Diagnostic::error(format!("there is no Heat template in {}", paths.join(" or ")))
            .help("a template has a `heat_template_version`, and ends in .yaml, .yml, .json, .hot or .template")
            .into()),
        count => Ok(count),
    }
}

/// The folder of the project, if this is one of its boot steps.
fn project_of_step(path: &str) -> Option<&str> {
    let (root, name) = path.rsplit_once("fragments/boot/")?;
    let is_step = name.starts_with(|it: char| it.is_ascii_digit())
        && (name.ends_with(".sh") || name.ends_with(".sh.hbs"));
    is_step.then(|| root.trim_start_matches("./"))
}

fn mistakes_in_steps(project: &Path) -> Vec<Diagnostic> {
    let mut problems = Problems::default();
    match project::load(&Folder::at(project.to_owned()), &mut problems) {
        Ok(_) => problems
            .into_sorted()
            .into_iter()
            .filter(|it| it.rule() == Some(BOOT_STEP_RULE))
            .collect(),
        Err(Failure(errors)) => errors.into_iter().map(|it| it.code(BOOT_STEP_RULE)).collect(),
    }
}

fn is_folder(folder: &Folder, path: &str) -> Result<bool, Failure> {
    let metadata = folder.join(path).metadata();
    Ok(metadata.map_err(|error| Failure::io("read", Path::new(path), &error))?.is_dir())
}

/// Adds the files below `path`. A link to a folder is not followed, as it may lead in a circle.
pub(super) fn gather(folder: &Folder, path: &str, found: &mut Vec<String>) -> Result<(), Failure> {
    for (name, entry) in files::list(&folder.join(path))? {
        let path = format!("{path}/{name}");
        if !entry.is_dir() {
            found.push(path);
        } else if !entry.is_symlink() {
            gather(folder, &path, found)?;
        }
    }
    Ok(())
}

pub(super) fn rule(name: &str) -> Result<&'static Rule, String> {
    let known = RULES.iter().map(|rule| rule.name);
    Rule::named(name.trim()).ok_or_else(|| suggestion(name, known).to_string())
}
