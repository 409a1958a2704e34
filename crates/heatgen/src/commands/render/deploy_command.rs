//! The `openstack stack create` command for a rendered cluster.

use std::path::Path;

use heatgen_compile::{TOP, environment_path, required_inputs, timeout_minutes};
use heatgen_fleet::words::shell_word;
use heatgen_model::settings::Cloud;
use heatgen_model::{Cluster, ProfileName};
use heatgen_project::Measured;

use crate::console;
use crate::failure::Failure;

pub(super) fn print(clusters: &[Measured<'_>], tree: &Path) -> Result<(), Failure> {
    if !clusters.is_empty() {
        console::note("\nDeploy with `heatgen deploy PROFILE`, or with:");
    }
    let path = |file: &str| shell_word(&tree.join(file).to_string_lossy());
    for cluster in clusters {
        let files = format!("-t {} -e {}", path(TOP), path(&environment_path(&cluster.name)));
        let inputs =
            required_inputs(cluster).into_iter().filter_map(|(_, it)| it.parameter.clone());
        console::print(command(cluster, files, inputs))?;
    }
    Ok(())
}

/// `inputs` are the parameters that `files` give no value.
pub(super) fn command(
    cluster: &Cluster<'_>,
    files: String,
    inputs: impl IntoIterator<Item = String>,
) -> String {
    let key = required_inputs(cluster).into_iter().find(|(id, _)| id.is(Cloud::ssh_public_key));
    let given = |name: String| match key.is_some_and(|(_, it)| it.parameter.as_ref() == Some(&name))
    {
        true => format!("--parameter \"{name}=$(cat ~/.ssh/id_ed25519.pub)\""),
        // The shell stops with the variable's name if it is not set.
        false => format!("--parameter \"{name}=${{{}:?}}\"", name.to_uppercase().replace('.', "_")),
    };
    let create = format!("openstack stack create --wait --timeout {}", timeout_minutes(cluster));
    let lines = [create, files].into_iter().chain(inputs.into_iter().map(given));
    Vec::from_iter(lines.chain([default_stack_name(&cluster.name)])).join(" \\\n  ") + "\n"
}

/// Heat wants a letter first.
pub(crate) fn default_stack_name(profile: &ProfileName) -> String {
    let starts_with_digit = profile.as_str().starts_with(|it: char| it.is_ascii_digit());
    format!("{}{profile}", if starts_with_digit { "lab-" } else { "" })
}
