//! The values that are given at deploy time.

use std::collections::BTreeMap;

use heatgen_fleet::Goal;
use heatgen_hot::{quoted, suggestion};
use heatgen_yaml::Diagnostic;

use super::Args;
use crate::commands::desired::Desired;
use crate::failure::Failure;
use crate::{console, files};

/// Heat would ignore a value that the env file has too.
pub(super) fn refuse_idle(args: &Args, goal: &mut Goal) -> Result<(), Failure> {
    let open = goal.open_parameters();
    let names = goal.deployment.parameters.iter().map(|(name, _)| name).chain(&args.forget);
    let errors = Vec::from_iter(names.filter(|it| !open.contains_key(*it)).map(|name| {
        Diagnostic::error(format!("`{name}` is no parameter that the env file leaves open"))
            .help(suggestion(name, open.keys().map(String::as_str)))
            .help("what the profile sets is changed in the profile")
    }));
    if errors.is_empty() { Ok(()) } else { Err(Failure(errors)) }
}

/// A new stack gets the user's own SSH key, unless it is given another.
pub(super) fn add_own_key(desired: &mut Desired) -> Result<(), Failure> {
    let given = &mut desired.goal.deployment.parameters;
    let wanted =
        desired.key_parameter.as_ref().filter(|it| given.iter().all(|(name, _)| name != *it));
    let (Some(name), Some(home)) = (wanted, std::env::home_dir()) else { return Ok(()) };
    let paths = ["ed25519", "ecdsa", "rsa"].map(|kind| home.join(format!(".ssh/id_{kind}.pub")));
    if let Some(path) = paths.iter().find(|it| it.is_file()) {
        console::note(format_args!("note: the servers get the SSH key {}", path.display()));
        let text = files::read(path)?.text_with_lf();
        given.push((name.clone(), text.trim_start_matches('\u{feff}').trim().to_owned()));
    }
    Ok(())
}

pub(super) fn refuse_missing(
    desired: &mut Desired,
    values: &BTreeMap<String, String>,
) -> Result<(), Failure> {
    let mut missing = desired.goal.open_parameters();
    missing.retain(|name, has_default| !*has_default && !values.contains_key(name));
    let Some(first) = missing.keys().next() else { return Ok(()) };
    let error = Diagnostic::error(format!("there is no value for {}", quoted(missing.keys())))
        .help(format!(
            "give each as in `--parameter {first}=VALUE`, or `--parameter-file {first}=FILE`"
        ));
    Err(match desired.key_parameter.as_ref().is_some_and(|it| missing.contains_key(it)) {
        true => {
            error.help("for the SSH key, you can also run `ssh-keygen`, or set `ssh_public_key`")
        }
        false => error,
    }
    .into())
}
