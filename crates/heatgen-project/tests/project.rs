//! What only a whole project can tell: its sizes, and the names in its templates.

#![allow(clippy::unwrap_used, reason = "a test's helpers may fail as the test does")]

use std::collections::BTreeMap;

use heatgen_analyze::Quota;
use heatgen_model::{Problems, ProfileSource};
use heatgen_project::{ExistingFiles, Project, Rendering, Selection, Sources};
use heatgen_yaml::Source;

fn load(sources: Sources) -> Project {
    let mut problems = Problems::default();
    let project = Project::load(sources, &mut problems);
    assert_eq!(problems.into_sorted(), []);
    project.unwrap()
}

/// The messages of a rendering that fails. `request` is a profile's name, and then any `KEY=VALUE`.
fn refusal(sources: Sources, request: &str) -> String {
    let mut problems = Problems::default();
    let project = Project::load(sources, &mut problems).unwrap();
    let mut words = request.split(' ');
    let name = words.next().unwrap();
    let request = project.request(name, &Vec::from_iter(words.map(|it| it.parse().unwrap())));
    let selection = Selection::Profiles(vec![request.unwrap()]);
    assert!(
        Rendering::new(&project, &selection, &ExistingFiles::new(), &mut problems)
            .verified
            .is_none()
    );
    problems.into_sorted().iter().map(|it| it.render(false) + "\n\n").collect()
}

fn profile(text: &str) -> Sources {
    Sources::of("", &[("lab", text)])
}

fn topology(text: &str) -> Sources {
    Sources::of(text, &[("lab", "")])
}

fn with_large_manifest() -> Sources {
    let text = format!(
        "apiVersion: v1\nkind: Namespace\nmetadata: {{name: shop}}\n{}",
        "# padding\n".repeat(3000)
    );
    let files =
        BTreeMap::from([("manifests/large.yaml".to_owned(), Source::new("large.yaml", text))]);
    let sources = profile("extends: kubeadm\nkubernetes: {manifests: manifests/large.yaml}");
    Sources { others: Box::new(files), ..sources }
}

macro_rules! refusals {
    ($($name:ident: $sources:expr, $request:expr;)*) => {$(
        #[test]
        fn $name() {
            insta::with_settings!({omit_expression => true}, {
                insta::assert_snapshot!(refusal($sources, $request));
            });
        }
    )*};
}

refusals! {
    too_many_resources: profile("roles: {workers: {count: 80}}\nnetworks:\n  private_floating: {pool: {end: 10.11.12.99}}\n"), "lab";
    far_too_many_resources_and_too_few_addresses: profile(""), "mstr3-wrkr10000";
    user_data_too_large: profile(""), &format!("k0s boot.functions_override={}", "#".repeat(20_000));
    resource_name_taken: topology("roles: {key_pair: {like: workers}}"), "lab";
    boot_value_name_taken: topology("parameters: {nics: {default: x}}"), "lab";
    resource_type_taken: topology("networks: {backup: {cidr: 10.30.0.0/24, names: {fragment: {type: SrvInstances}}}}"), "lab";
}

/// The checks need to know this before there is a template, so the model says it too.
#[test]
fn the_model_and_the_stack_agree_on_which_networks_are_built() {
    let project = load(profile(""));
    for name in project.profiles.names(ProfileSource::BuiltIn) {
        let cluster = project.resolve(&name.into(), &mut Problems::default()).unwrap();
        let built = cluster.networks.iter().filter(|it| it.is_built).count() as u64;
        let routed = cluster.networks.iter().filter(|it| it.is_routed).count() as u64;
        let nics =
            cluster.roles.iter().map(|it| u64::from(it.count) * it.role.networks.len() as u64);
        // A vMX has a network of its own between its halves.
        let (links, router_ports) = match cluster.external_router {
            Some(heatgen_model::settings::RouterName::Vmx) => (1, 6),
            Some(_) => (0, 2),
            None => (0, 0),
        };
        let found = [Quota::Subnets, Quota::Ports].map(|it| cluster.usage[it]);
        assert_eq!(
            found,
            [built + links, nics.sum::<u64>() + routed + router_ports],
            "{}",
            cluster.name
        );
    }
}

#[test]
fn a_projects_own_fragment_is_counted() {
    let volumes = |sources| {
        let project = load(sources);
        let request = project.request("mstr3", &[]).unwrap();
        project.resolve(&request, &mut Problems::default()).unwrap().usage[Quota::VolumeGigabytes]
    };
    let path = "fragments/SrvInstancesVM.yaml";
    let Project { topology, templates, .. } = load(profile(""));
    let generated = templates.files_beside(&topology, &[path])[path].text();
    let extra = "\nresources:\n  scratch: {type: OS::Cinder::Volume, properties: {size: 7}}\n";
    let mut sources = profile("");
    let own = Source::new(path, generated.replace("\nresources:\n", extra));
    sources.fragments.carried.insert("SrvInstancesVM.yaml".to_owned(), own);
    assert_eq!((volumes(profile("")), volumes(sources)), (0, 21));
}

#[test]
fn an_env_file_leaves_deploy_time_inputs_alone() {
    let project = load(profile(""));
    let selection = Selection::Profiles(vec![project.request("telco", &[]).unwrap()]);
    let rendering =
        Rendering::new(&project, &selection, &ExistingFiles::new(), &mut Problems::default());
    let (_, text) = rendering.files().find(|(path, _)| *path == "env/telco.yaml").unwrap();
    let named = ["image", "cluster_public_key", "admin_password", "ucp_license"];
    assert_eq!(
        named.map(|name| text.contains(&format!("\n  {name}:"))),
        [true, false, false, false]
    );
}

#[test]
fn a_manifest_that_user_data_cannot_hold_is_left_to_deploy() {
    let (project, mut problems) = (load(with_large_manifest()), Problems::default());
    let selection = Selection::Profiles(vec![project.request("lab", &[]).unwrap()]);
    let rendering = Rendering::new(&project, &selection, &ExistingFiles::new(), &mut problems);
    assert!(rendering.verified.is_some() && !rendering.clusters[0].addons[0].is_in_user_data);
}
