//! Picks the cloud, the project, the region and the interface as the `openstack` command does.

use std::env;

use heatgen_hot::quoted;
use heatgen_yaml::Diagnostic;
use serde_json::{Value as Json, json};
use url::Url;

use super::files::{self, lay_over, plain_key};
use crate::Service;

const SECRETS: [&str; 6] = [
    "password",
    "passcode",
    "token",
    "application_credential_secret",
    "access_token",
    "client_secret",
];

pub(crate) struct Settings {
    /// In `clouds.yaml`.
    pub(crate) name: Option<String>,
    pub(crate) keystone: Url,
    /// With those under `auth` among them.
    keys: Json,
}

impl Settings {
    /// With no `cloud`, and none in `OS_CLOUD`, the variables say it all. They beat the files.
    pub(crate) fn find(cloud: Option<&str>) -> Result<Self, Diagnostic> {
        let variables = variables();
        let name = cloud.or(variables["cloud"].as_str()).filter(|it| !it.is_empty());
        let name = name.map(str::to_owned);
        let mut entry = name.as_deref().map_or(Ok(json!({})), files::cloud)?;
        let region = choose_region(&entry, variables["region_name"].as_str())?;
        lay_over(&mut entry, region["values"].clone());
        let mut keys = json!({});
        for layer in [entry["auth"].take(), entry, variables] {
            lay_over(&mut keys, if layer.is_object() { layer } else { Json::Null });
        }
        keys["region_name"] = region["name"].clone();
        name_domains(&mut keys);
        let keystone = keystone(&keys)?;
        keys["auth_url"] = keystone.as_str().into();
        Ok(Self { name, keystone, keys })
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.keys[key].as_str().filter(|it| !it.is_empty())
    }

    /// Such as `compute_interface`.
    fn of_service(&self, service: Service, key: &str) -> Option<&Json> {
        service.types().iter().find_map(|it| self.keys.get(plain_key(&format!("{it}_{key}"))))
    }

    pub(crate) fn region(&self, service: Service) -> Option<&str> {
        self.of_service(service, "region_name").and_then(Json::as_str).or(self.get("region_name"))
    }

    /// The best first.
    pub(crate) fn interfaces(&self, service: Service) -> Vec<String> {
        let given = words(self.of_service(service, "interface").unwrap_or(&self.keys["interface"]));
        let given = if given.is_empty() { vec!["public"] } else { given };
        given.iter().map(|it| it.to_lowercase().replace("url", "")).collect()
    }

    pub(crate) fn endpoint_override(&self, service: Service) -> Option<String> {
        let keys = ["endpoint_override", "endpoint"];
        Some(filled(keys.iter().find_map(|it| self.of_service(service, it)?.as_str())?, &self.keys))
    }

    pub(crate) fn verifies(&self) -> bool {
        let is_among = |key, words: [&str; 4]| {
            self.get(key).is_some_and(|it| words.contains(&it.to_lowercase().as_str()))
        };
        !is_among("insecure", ["true", "yes", "on", "1"])
            && !is_among("verify", ["false", "no", "off", "0"])
    }

    pub(crate) fn auth_type(&self) -> String {
        let inferred = match () {
            () if self.get("application_credential_secret").is_some() => "applicationcredential",
            () if self.get("token").is_some() && self.get("password").is_none() => "token",
            () => "password",
        };
        let given = self.get("auth_type").unwrap_or(inferred).to_lowercase();
        format!("v3{}", given.trim_start_matches("v3"))
    }

    /// As the SDK takes them, for the login alone.
    pub(crate) fn for_sdk(&self, timeout_seconds: u64) -> Json {
        let methods = Some(words(&self.keys["auth_methods"])).filter(|it| !it.is_empty());
        json!({
            "auth": self.keys,
            "auth_type": self.auth_type(),
            "auth_methods": methods,
            "cacert": self.get("cacert"),
            "verify": self.verifies(),
            "api_timeout": timeout_seconds,
            // A token is never written to the disk.
            "auth_cache": false,
            "interface": null,
        })
    }

    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        SECRETS.iter().filter_map(|key| self.get(key))
    }
}

fn variables() -> Json {
    let entry = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        let key = name.to_str()?.strip_prefix("OS_")?;
        Some((plain_key(key), Json::from(value.to_str().filter(|it| !it.is_empty())?)))
    };
    let mut all = Vec::from_iter(env::vars_os());
    // So that OS_PROJECT_NAME beats OS_TENANT_NAME.
    all.sort_by(|one, other| other.cmp(one));
    all.into_iter().filter_map(entry).collect()
}

/// A list, or text with commas.
fn words(value: &Json) -> Vec<&str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let words = items.iter().filter_map(Json::as_str).flat_map(|it| it.split(','));
    words.map(str::trim).filter(|it| !it.is_empty()).collect()
}

/// Gives its `name`, and the `values` that hold in it. A cloud that names regions has no others.
fn choose_region(cloud: &Json, wanted: Option<&str>) -> Result<Json, Diagnostic> {
    let whole = |it: &Json| if it.is_object() { it.clone() } else { json!({"name": it}) };
    let known = match &cloud["regions"] {
        Json::Array(regions) => Vec::from_iter(regions.iter().map(whole)),
        Json::Null => words(&cloud["region_name"]).iter().map(|it| json!({"name": it})).collect(),
        text => words(text).iter().map(|it| json!({"name": it})).collect(),
    };
    match known.iter().find(|it| wanted.is_none_or(|name| it["name"] == name)) {
        Some(region) => Ok(region.clone()),
        None if known.is_empty() => Ok(json!({"name": wanted})),
        None => {
            let names = quoted(known.iter().filter_map(|it| it["name"].as_str()));
            let wanted = wanted.unwrap_or_default();
            let title = format!("OS_REGION_NAME is `{wanted}`, but clouds.yaml has only {names}");
            Err(Diagnostic::error(title).help("unset it, or list that one under `regions`"))
        }
    }
}

/// One `domain_name` or `domain_id` serves the user and the project.
fn name_domains(keys: &mut Json) {
    let (name, id) = (keys["domain_name"].take(), keys["domain_id"].take());
    let id = match (&name, &id) {
        (Json::Null, Json::Null) => keys["default_domain"].as_str().unwrap_or("default").into(),
        _ => id,
    };
    for (owner, prefix) in [("username", "user"), ("project_name", "project")] {
        let [its_name, its_id] = ["name", "id"].map(|it| format!("{prefix}_domain_{it}"));
        if !keys[owner].is_null() && keys[&its_name].is_null() && keys[&its_id].is_null() {
            (keys[its_name], keys[its_id]) = (name.clone(), id.clone());
        }
    }
}

fn keystone(keys: &Json) -> Result<Url, Diagnostic> {
    let Some(text) = keys["auth_url"].as_str() else {
        return Err(match keys["profile"].as_str() {
            Some(profile) => {
                Diagnostic::error(format!("heatgen has no vendor profile `{profile}`"))
                    .help("add the cloud's `auth_url`, which `openstack configuration show` prints")
            }
            None => Diagnostic::error("no cloud is named, or it has no `auth_url`")
                .help("pass `--os-cloud NAME`, set OS_CLOUD, or source your project's RC file"),
        });
    };
    Url::parse(&filled(text, keys)).ok().filter(|it| it.scheme().starts_with("http")).ok_or_else(
        || Diagnostic::error("`auth_url` is no URL").help("write it as https://HOST:5000/v3"),
    )
}

fn filled(url: &str, keys: &Json) -> String {
    url.replace("{region_name}", keys["region_name"].as_str().unwrap_or_default())
}
