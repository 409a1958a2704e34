//! Turns a hand-written env file into a profile that renders the same values.
//!
//! The file is read as Heat reads it. A sketch of the profile is then resolved like any other, and
//! amended until it gives those values, or until what stands in the way is left out and named.

mod env_file;
mod registry;
mod remark;
mod settle;
mod sketch;
mod values;

use std::sync::Arc;

use heatgen_model::{Problems, ProfileName};
use heatgen_yaml::{Diagnostic, Source, Writer};

use self::env_file::EnvFile;
use self::remark::Remark;
use self::settle::Trial;
use crate::project::Project;

#[derive(Debug)]
pub struct Imported {
    pub profile: String,
    /// What did not carry over as written, then what the model has to say of the profile.
    pub warnings: Vec<Diagnostic>,
}

/// The text of `profiles/<name>.yaml` for the env file `source`.
pub fn import(
    source: &Arc<Source>,
    name: &ProfileName,
    project: &Project,
) -> Result<Imported, Vec<Diagnostic>> {
    let mut file = EnvFile::read(source, &project.topology, &project.templates)
        .map_err(|error| vec![error])?;
    let trial = Trial { name, project, topology: &project.topology };
    let sketch = trial.settle(&mut file)?;
    file.remarks.sort_by_key(Remark::line);

    let mut writer = Writer::default();
    for remark in &file.remarks {
        writer.comment(&remark.to_comment(file.name()));
    }
    if !file.remarks.is_empty() {
        writer.empty_line();
    }
    writer.top("description", &format!("Imported from {}", file.name()).into());
    let profile = sketch.write(writer);

    let mut problems = Problems::default();
    trial.check(&profile, &mut problems);
    let remarks = file.remarks.iter().map(|remark| remark.to_warning(source.name()));
    Ok(Imported { warnings: remarks.chain(problems.into_sorted()).collect(), profile })
}
