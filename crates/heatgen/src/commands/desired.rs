//! A profile as a cloud is to run it.

use std::collections::BTreeMap;

use heatgen_analyze::{Deployment, Library};
use heatgen_cloud::StackName;
use heatgen_cloud::preflight::LeastSize;
use heatgen_compile::{TOP, environment_path, required_inputs, timeout_minutes};
use heatgen_model::settings::Cloud;
use heatgen_model::{Cluster, Installer, NodeType, Override, Problems, ProfileName};
use heatgen_project::{Rendering, Selection};
use heatgen_yaml::{Diagnostic, Span};

use crate::console::{self, counted, shell_word};
use crate::failure::Failure;
use crate::folder::Folder;
use crate::output_folder::OutputFolder;
use crate::project;

pub(super) struct Desired {
    pub(super) profile: ProfileName,
    /// The rendered tree, in memory.
    pub(super) library: Library,
    pub(super) deployment: Deployment,
    pub(super) timeout_minutes: u32,
    /// The parameter of the SSH key, if that is given at deploy time.
    pub(super) key_parameter: Option<String>,
    pub(super) least_sizes: Vec<LeastSize>,
    /// Where the user wrote each text.
    pub(super) places: BTreeMap<String, Span>,
    /// Set if the tree on the disk is not this one.
    pub(super) drift: Option<Diagnostic>,
}

impl Desired {
    pub(super) fn load(folder: &Folder, profile: &str, set: &[Override]) -> Result<Self, Failure> {
        let mut problems = Problems::default();
        let project = project::load(folder, &mut problems)?;
        let request = project::as_rendered(project.request(profile, set)?, &project, folder);
        let OutputFolder { path, existing, .. } =
            OutputFolder::open(project::out(&project, folder, None))?;
        let selection = Selection::Profiles(vec![request.clone()]);
        let mut rendering = Rendering::new(&project, &selection, &existing, &mut problems);
        let parts = rendering.verified.take().zip(rendering.clusters.first());
        let (library, cluster) = console::conclude(problems, parts)?;

        let drift = Some(rendering.changes(&existing).len()).filter(|it| *it > 0).map(|stale| {
            let mut mend = format!("{} render --profile {}", folder.heatgen(), request.name);
            mend.extend(
                request.overrides.iter().map(|it| format!(" --set {}", shell_word(&it.as_typed()))),
            );
            Diagnostic::error(format!(
                "{} out of date in {}",
                counted(stale, "file"),
                path.display()
            ))
            .help(format!("run `{mend}`, and review what changes"))
        });
        let key = required_inputs(cluster).into_iter().find(|(id, _)| id.is(Cloud::ssh_public_key));
        Ok(Self {
            deployment: Deployment::of(TOP, &environment_path(&request.name)),
            profile: request.name,
            library,
            timeout_minutes: timeout_minutes(cluster),
            key_parameter: key.and_then(|(_, setting)| setting.parameter.clone()),
            least_sizes: least_sizes(cluster),
            places: places(cluster),
            drift,
        })
    }

    pub(super) fn stack_name(&self, given: Option<&StackName>) -> Result<StackName, Failure> {
        let of_profile = || default_stack_name(&self.profile).parse();
        let refusal = |why: &str| Diagnostic::error(why).help("name the stack with `--stack`");
        Ok(given.cloned().map_or_else(of_profile, Ok).map_err(refusal)?)
    }
}

/// Heat wants a letter first.
pub(super) fn default_stack_name(profile: &ProfileName) -> String {
    let starts_with_digit = profile.as_str().starts_with(|it: char| it.is_ascii_digit());
    format!("{}{profile}", if starts_with_digit { "lab-" } else { "" })
}

/// What each installer's own checks, or its makers, ask of a manager.
fn least_sizes(cluster: &Cluster<'_>) -> Vec<LeastSize> {
    let Some(installer) = &cluster.installer else { return Vec::new() };
    let (vcpus, ram) = match installer {
        Installer::Kubeadm(_) => (2, 1700),
        Installer::K0s(_) => (1, 1024),
        Installer::Mke(_) => (2, 4096),
    };
    let manages = |it: NodeType| matches!(it, NodeType::First | NodeType::Manager);
    let managers = cluster.roles.iter().filter(|it| it.count > 0 && manages(it.role.node_type));
    let least = |flavor| LeastSize {
        flavor,
        for_what: format!("a manager of {installer}"),
        vcpus,
        ram,
        disk: 0,
    };
    managers.filter_map(|it| it.flavor.clone()).map(least).collect()
}

fn places(cluster: &Cluster<'_>) -> BTreeMap<String, Span> {
    let place = |(id, _)| {
        let text = cluster.choices.value(id)?.get::<String>()?;
        Some((text.clone(), cluster.choices.provenance(id)?.span()?.clone()))
    };
    cluster.topology.settings.iter().filter_map(place).collect()
}
