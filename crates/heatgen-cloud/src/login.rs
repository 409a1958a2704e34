//! Finds a cloud's settings where the `openstack` command does.

use std::env;
use std::path::PathBuf;

use heatgen_hot::suggestion;
use heatgen_yaml::Diagnostic;
use openstack_sdk::config::{self, Auth, CloudConfig, ConfigFile};
// The SDK finds a way to log in only if its crate is linked.
use {openstack_sdk_auth_applicationcredential as _, openstack_sdk_auth_password as _};

/// `cloud` is a name in `clouds.yaml`. With none, and none in `OS_CLOUD`, the variables say it all.
pub(crate) fn settings(cloud: Option<&str>) -> Result<CloudConfig, Diagnostic> {
    let variables = CloudConfig::from_env().map_err(|error| {
        Diagnostic::error(format!("cannot read the OS_* variables: {error}")).help("mend that one")
    })?;
    let name = cloud.map(str::to_owned).or_else(|| env::var("OS_CLOUD").ok());
    let mut settings = match name.filter(|it| !it.is_empty()) {
        Some(name) => named(&name)?,
        None => variables.clone(),
    };
    settings.update(&variables);
    let auth = settings.auth.get_or_insert_default();
    name_domains(auth);
    if auth.application_credential_secret.is_some() {
        settings.auth_type.get_or_insert_with(|| "v3applicationcredential".to_owned());
    }
    // A token is never written to the disk.
    settings.auth_cache = Some(false);
    Ok(settings)
}

fn named(name: &str) -> Result<CloudConfig, Diagnostic> {
    let chosen = |variable| env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
    let clouds = chosen("OS_CLIENT_CONFIG_FILE").or_else(config::find_clouds_file);
    let secure = chosen("OS_CLIENT_SECURE_FILE").or_else(config::find_secure_file);
    let Some(clouds) = clouds else {
        let error = Diagnostic::error(format!("there is no clouds.yaml to look up `{name}` in"));
        return Err(error.help("put it in this folder, or in ~/.config/openstack"));
    };
    let unreadable = |error: &dyn std::fmt::Display| {
        Diagnostic::error(format!("cannot read the clouds' settings: {error}"))
            .help("mend the file; Horizon offers one under API Access")
    };
    let mut paths = config::find_vendor_file().into_iter().chain([clouds.clone()]).chain(secure);
    let builder = paths.try_fold(ConfigFile::builder(), |builder, path| {
        builder.add_source(path).map_err(|error| unreadable(&error))
    })?;
    let file = builder.build().map_err(|error| unreadable(&error))?;
    file.get_cloud_config(name).map_err(|error| unreadable(&error))?.ok_or_else(|| {
        let mut known = Vec::from_iter(file.clouds.iter().flatten().map(|(it, _)| it.as_str()));
        known.sort_unstable();
        Diagnostic::error(format!("{} has no cloud `{name}`", clouds.display()))
            .help(suggestion(name, known))
    })
}

/// One `domain_name` or `domain_id` serves the user and the project, and `default` is the default.
fn name_domains(auth: &mut Auth) {
    if auth.project_name.is_none() && auth.project_id.is_none() {
        return;
    }
    let (name, id) = (auth.domain_name.take(), auth.domain_id.take());
    let id = id.or_else(|| name.is_none().then(|| "default".to_owned()));
    let owners = [
        (&auth.username, &mut auth.user_domain_name, &mut auth.user_domain_id),
        (&auth.project_name, &mut auth.project_domain_name, &mut auth.project_domain_id),
    ];
    for (owner, its_name, its_id) in owners {
        if owner.is_some() && its_name.is_none() && its_id.is_none() {
            (*its_name, *its_id) = (name.clone(), id.clone());
        }
    }
}
