//! What must hold of a whole cluster. A single value is checked where it is read.

mod access;
mod addresses;
mod features;
mod kubernetes;
mod metadata;
mod overlaps;

use derive_more::Deref;
use heatgen_yaml::Diagnostic;

use crate::cluster::Candidate;
use crate::problems::Problems;

/// A cluster that has passed every check. Nothing else can make one, or change one.
#[derive(Debug, Deref)]
pub struct Cluster<'t>(Candidate<'t>);

impl<'t> Cluster<'t> {
    /// `faults` are those that only the compiler can find. The candidate comes back if it fails.
    pub fn check(
        candidate: Candidate<'t>,
        faults: Vec<Diagnostic>,
        problems: &mut Problems,
    ) -> Result<Self, Box<Candidate<'t>>> {
        let before = problems.errors();
        access::check(&candidate, problems);
        addresses::check(&candidate, problems);
        overlaps::check(&candidate, problems);
        features::check(&candidate, problems);
        kubernetes::check(&candidate, problems);
        metadata::check(&candidate, problems);
        problems.extend(faults);
        let is_sound = candidate.is_well_written && problems.errors() == before;
        if is_sound { Ok(Self(candidate)) } else { Err(candidate.into()) }
    }
}
