//! Roles, networks and profiles, layered and checked. Internal to heatgen: no stable interface.
//!
//! A [`Topology`] says what exists, and yields the [`Setting`]s that a profile may choose. Its
//! [`Profiles`] lay these over each other into a [`Candidate`], which the checks make a [`Cluster`].

mod checks;
mod cluster;
mod forms;
mod problems;
mod profile;
mod provenance;
mod reading;
mod schema;
pub mod settings;
mod topology;
mod vocabulary;

pub use checks::Cluster;
pub use cluster::{Addon, Assignment, Candidate, Choices, Servers, Subnet};
pub use forms::{Manifest, Metadata, Pool, Ports};
pub use problems::{At, Problems, mistake};
pub use profile::{Demands, Override, ProfileName, ProfileSource, Profiles, ProjectFiles, Request};
pub use provenance::{Author, Provenance};
pub use reading::{Domain, Spelt};
pub use schema::{profile_schema, profile_schema_of, project_schema};
pub use settings::{Owner, Reach, Setting, SettingId, SettingValue};
pub use topology::{
    AllowRule, Api, FragmentNames, Network, OutputPart, OwnOutput, Peers, Role, Sender, ServerType,
    Topology,
};
pub use vocabulary::*;
