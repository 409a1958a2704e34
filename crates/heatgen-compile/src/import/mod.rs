//! Turns a hand-written env file into a profile that renders the same values.
//!
//! The file is read as Heat reads it. A draft of the profile is then resolved like any other, and
//! amended until it gives those values, or until what stands in the way is left out and named.

mod draft;
mod env_file;
mod registry;
mod remark;
mod settle;
mod values;

use std::sync::Arc;

use heatgen_model::{Problems, ProfileName, Topology};
use heatgen_yaml::{Diagnostic, Source, Writer};

use self::env_file::EnvFile;
use self::remark::Remark;
use self::settle::Trial;
use crate::Templates;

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
    topology: &Topology,
    templates: &Templates,
) -> Result<Imported, Vec<Diagnostic>> {
    let mut file = EnvFile::read(source, topology, templates).map_err(|error| vec![error])?;
    let trial = Trial { name, topology, templates };
    let draft = trial.settle(&mut file)?;
    file.remarks.sort_by_key(Remark::line);

    let mut writer = Writer::default();
    for remark in &file.remarks {
        writer.comment(&remark.to_comment(file.name()));
    }
    if !file.remarks.is_empty() {
        writer.empty_line();
    }
    writer.top("description", &format!("Imported from {}", file.name()).into());
    let profile = draft.write(writer);

    let mut problems = Problems::default();
    trial.resolve(&profile, &mut problems);
    let remarks = file.remarks.iter().map(|remark| remark.to_warning(source.name()));
    Ok(Imported { warnings: remarks.chain(problems.into_sorted()).collect(), profile })
}
