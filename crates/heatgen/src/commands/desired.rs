//! A profile or a template, as a cloud is to run it.

use std::collections::BTreeMap;
use std::time::Duration;

use heatgen_analyze::check::Checker;
use heatgen_analyze::{Bundle, Deployment, Library, Limits};
use heatgen_cloud::StackName;
use heatgen_cloud::preflight::{LeastSize, Needs, UsedSubnet};
use heatgen_compile::{TOP, environment_path, required_inputs, timeout_minutes};
use heatgen_fleet::words::counted;
use heatgen_fleet::{Goal, Updater};
use heatgen_model::settings::{Cloud, InstallerName};
use heatgen_model::{
    Addon, Cluster, Guard, Network, Override, Problems, ProfileName, Purpose, Subnet,
};
use heatgen_project::{ExistingFiles, Rendering, Selection, StackLayout};
use heatgen_yaml::{Diagnostic, Span};
use serde_json::json;

use super::options::SourceArgs;
use super::render::{self, default_stack_name};
use crate::console;
use crate::failure::Failure;
use crate::folder::Folder;
use crate::output_folder::OutputFolder;
use crate::project;

pub(super) struct Desired {
    profile: Option<ProfileName>,
    /// With the rendered tree, in memory.
    pub(super) goal: Goal,
    /// How long a server may boot before it has to report.
    pub(super) longest_boot: Duration,
    /// The parameter of the SSH key, if that is given at deploy time.
    pub(super) key_parameter: Option<String>,
    pub(super) needs: Needs,
    pub(super) addons: Vec<Addon>,
    /// Where the user wrote each text.
    pub(super) places: BTreeMap<String, Span>,
    /// Set if the profile names no `admins`, and so nobody could get in.
    pub(super) lockout: Option<Diagnostic>,
    /// Set if `admins` has an address from an example.
    pub(super) placeholder: Option<Diagnostic>,
    /// Set if the tree on the disk is not this one.
    pub(super) drift: Option<Diagnostic>,
}

/// Heat's own default.
const TIMEOUT_MINUTES: u32 = 60;

impl Desired {
    pub(super) fn of(source: &SourceArgs, folder: &Folder) -> Result<Self, Failure> {
        let Some(template) = &source.template else {
            return Self::load(folder, source.profile.name(), &[], source.layout.into());
        };
        let desired = Self::of_files(folder, template, &source.environment);
        // The cloud has the last word on these, since it may have plugins and other limits.
        let mut library = Library::new(folder.clone());
        let mut checker = Checker::new(&mut library, Limits::default(), &[]);
        checker.profiles(std::slice::from_ref(&desired.goal.deployment), |_, _| ());
        let errors = checker.finish().into_iter().filter(Diagnostic::is_error);
        console::report(&Vec::from_iter(errors.map(Diagnostic::into_warning)));
        Ok(desired)
    }

    pub(super) fn of_files(folder: &Folder, template: &str, environments: &[String]) -> Self {
        let (template, environments) = (template.to_owned(), environments.to_vec());
        Self {
            profile: None,
            goal: Goal {
                name: String::new(),
                library: Library::new(folder.clone()),
                deployment: Deployment { template, environments, ..Deployment::default() },
                updater: Updater::Deploy { forget: Vec::new() },
                timeout_minutes: TIMEOUT_MINUTES,
                restoring: Default::default(),
            },
            longest_boot: Duration::from_mins(TIMEOUT_MINUTES.into()),
            key_parameter: None,
            needs: Needs { sizes: Vec::new(), subnets: Vec::new() },
            addons: Vec::new(),
            places: BTreeMap::new(),
            lockout: None,
            placeholder: None,
            drift: None,
        }
    }

    pub(super) fn load(
        folder: &Folder,
        profile: &str,
        set: &[Override],
        layout: StackLayout,
    ) -> Result<Self, Failure> {
        let mut problems = Problems::default();
        let mut project = project::load(folder, &mut problems)?;
        project.layout = layout;
        let request = project::as_rendered(project.request(profile, set)?, &project, folder);
        let out = project::out(&project, folder, None);
        // A bundle is made afresh, and has no tree to agree with.
        let existing = match layout {
            StackLayout::Nested => OutputFolder::open(out.clone())?.existing,
            StackLayout::Bundled => ExistingFiles::new(),
        };
        let selection = Selection::Profiles(vec![request.clone()]);
        let mut rendering = Rendering::new(&project, &selection, &existing, &mut problems);
        let template = if layout == StackLayout::Nested { TOP } else { "bundle.yaml" };
        let deployment = Deployment::of(template, &environment_path(&request.name));
        let (library, stale) = match layout {
            StackLayout::Nested => (rendering.verified.take(), rendering.changes(&existing).len()),
            StackLayout::Bundled => {
                (rendering.bundle(&request, &mut problems).map(|it| in_memory(it, &deployment)), 0)
            }
        };
        let (library, cluster) =
            console::conclude(problems, library.zip(rendering.clusters.first()))?;

        let drift = (stale > 0).then(|| {
            let mend = render::command_line(folder, [request.name.as_str()], &request.overrides);
            Diagnostic::error(format!(
                "{} out of date in {}",
                counted(stale, "file"),
                out.display()
            ))
            .help(format!("run `{mend}`, and review what changes"))
        });
        let key = required_inputs(cluster).into_iter().find(|(id, _)| id.is(Cloud::ssh_public_key));
        let (name, updater) = (String::new(), Updater::Deploy { forget: Vec::new() });
        let boots = cluster.roles.iter().filter(|it| it.count > 0).map(|it| it.timeout);
        Ok(Self {
            profile: Some(request.name),
            goal: Goal {
                name,
                library,
                deployment,
                updater,
                timeout_minutes: timeout_minutes(cluster),
                restoring: Default::default(),
            },
            longest_boot: boots.max().map_or(Duration::MAX, |it| Duration::from_secs(it.into())),
            key_parameter: key.and_then(|(_, setting)| setting.parameter.clone()),
            needs: Needs { sizes: least_sizes(cluster), subnets: used_subnets(cluster) },
            addons: cluster.addons.clone(),
            places: places(cluster),
            lockout: cluster.admits_nobody().then(|| lockout(cluster)),
            placeholder: placeholder(cluster),
            drift,
        })
    }

    pub(super) fn name_stack(&mut self, given: Option<&StackName>) -> Result<(), Failure> {
        let of_profile =
            || self.profile.as_ref().map(default_stack_name).unwrap_or_default().parse();
        let refusal = |why: &str| Diagnostic::error(why).help("name the stack with `--stack`");
        self.goal.name = given.cloned().map_or_else(of_profile, Ok).map_err(refusal)?.to_string();
        Ok(())
    }
}

fn lockout(cluster: &Cluster<'_>) -> Diagnostic {
    cluster
        .blame("`admins` names nobody, so nobody could get in", &[(Cloud::admins.id, "")])
        .help("list the addresses or ranges that you connect from as `admins`, in the profile or under `defaults`")
        .help("to admit everyone, write `port_security: false` in heatgen.yaml")
}

fn placeholder(cluster: &Cluster<'_>) -> Option<Diagnostic> {
    let range = cluster.cloud.admins.iter().find(|it| it.addr().is_documentation())?;
    let title = format!("`admins` has {range}, which exists only in documentation");
    Some(
        cluster
            .blame(title, &[(Cloud::admins.id, "")])
            .help("name the address that you connect from"),
    )
}

fn used_subnets(cluster: &Cluster<'_>) -> Vec<UsedSubnet> {
    let used = |subnet: &Subnet<'_>| {
        let Network { existing, purpose, guard, .. } = subnet.network;
        let is_control = *purpose == Purpose::Control;
        let has_pods = is_control && cluster.topology.has_kubernetes();
        Some(UsedSubnet {
            name: existing.as_ref()?.subnet.clone(),
            cidr: subnet.cidr?.to_string(),
            needs_dhcp: is_control && !cluster.cloud.config_drive,
            needs_address_pairs: *guard == Guard::Perimeter
                || (*guard == Guard::Strict && has_pods),
        })
    };
    cluster.networks.iter().filter_map(used).collect()
}

/// The bundle as the template of `deployment`, and the profile's secrets as its env file.
fn in_memory(bundle: Bundle, deployment: &Deployment) -> Library {
    let environment = format!("{:#}", json!({"parameters": bundle.withheld}));
    let files = [(&deployment.template, bundle.text), (&deployment.environments[0], environment)];
    Library::new(BTreeMap::from(files.map(|(path, text)| (path.clone(), text))))
}

/// What each installer's own checks, or its makers, ask of a manager.
fn least_sizes(cluster: &Cluster<'_>) -> Vec<LeastSize> {
    let Some(installer) = &cluster.installer else { return Vec::new() };
    let (vcpus, ram) = match installer {
        InstallerName::Kubeadm => (2, 1700),
        InstallerName::K0s => (1, 1024),
        InstallerName::Mke => (2, 4096),
    };
    let managers = cluster.roles.iter().filter(|it| it.count > 0 && it.role.node_type.manages());
    let least = |flavor| LeastSize {
        flavor,
        for_what: format!("a manager of {}", installer.title()),
        vcpus,
        ram,
        disk: 0,
    };
    managers.filter_map(|it| it.flavor.clone()).map(least).collect()
}

fn places(cluster: &Cluster<'_>) -> BTreeMap<String, Span> {
    let place = |(id, _)| {
        let text = cluster.value(id)?.get::<String>()?;
        Some((text.clone(), cluster.provenance(id)?.span()?.clone()))
    };
    cluster.topology.settings.iter().filter_map(place).collect()
}
