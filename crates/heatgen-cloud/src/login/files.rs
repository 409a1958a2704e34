//! `clouds.yaml` and its kin. They hold secrets, so no message quotes them.

use std::path::PathBuf;
use std::{env, fs};

use heatgen_hot::suggestion;
use heatgen_yaml::{Data, Diagnostic, Node, Source};
use openstack_sdk::config;
use serde_json::{Value as Json, json};

/// The entry of one cloud, with its secrets, laid over its vendor's profile.
pub(super) fn cloud(name: &str) -> Result<Json, Diagnostic> {
    let chosen = |variable| env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
    let clouds = chosen("OS_CLIENT_CONFIG_FILE").or_else(config::find_clouds_file);
    let secure = chosen("OS_CLIENT_SECURE_FILE").or_else(config::find_secure_file);
    let Some(first) = clouds.clone().or(secure.clone()) else {
        let error = Diagnostic::error(format!("there is no clouds.yaml to look up `{name}` in"));
        return Err(error.help("put it in this folder, or in ~/.config/openstack"));
    };
    let mut all = read(clouds)?;
    lay_over(&mut all, read(secure)?);
    let Some(own) = all["clouds"].get(name).filter(|it| it.is_object()) else {
        let known = all["clouds"].as_object().into_iter().flat_map(|it| it.keys());
        let error = Diagnostic::error(format!("{} has no cloud `{name}`", first.display()));
        return Err(error.help(suggestion(name, known.map(String::as_str))));
    };
    let mut cloud = json!({});
    if let Some(profile) = own["profile"].as_str().or(own["cloud"].as_str()) {
        let vendor = read(config::find_vendor_file())?["public-clouds"][profile].take();
        lay_over(&mut cloud, with_plain_keys(vendor));
        if own.get("region_name").is_some() {
            cloud["regions"] = Json::Null;
        }
    }
    lay_over(&mut cloud, with_plain_keys(own.clone()));
    Ok(cloud)
}

/// Maps merge, and anything else but null replaces.
pub(super) fn lay_over(below: &mut Json, above: Json) {
    match (below, above) {
        (Json::Object(below), Json::Object(above)) => {
            for (key, value) in above {
                lay_over(below.entry(key).or_insert(Json::Null), value);
            }
        }
        (_, Json::Null) => {}
        (below, above) => *below = above,
    }
}

fn read(path: Option<PathBuf>) -> Result<Json, Diagnostic> {
    let Some(path) = path else { return Ok(json!({})) };
    let name = path.display().to_string();
    let text = fs::read_to_string(&path).map_err(|error| {
        Diagnostic::error(format!("cannot read {name}: {error}"))
            .help("check the path, and save the file as UTF-8 text")
    })?;
    let unreadable = |line: usize| {
        Diagnostic::error(format!("{name}:{line}: this is not a YAML map"))
            .help("indent with spaces, and quote a value that has a sign such as `*`, `!` or `: `")
    };
    let document = heatgen_yaml::read(&Source::new(&name, text))
        .map_err(|error| unreadable(error.span().map_or(1, |it| it.line())))?;
    match as_typed(&document.root) {
        Json::Null => Ok(json!({})),
        map @ Json::Object(_) => Ok(map),
        _ => Err(unreadable(1)),
    }
}

/// With each scalar as text, since a password or an ID may look like a number.
fn as_typed(node: &Node) -> Json {
    match &node.data {
        Data::Scalar(_) => node.text().filter(|_| !node.is_null()).into(),
        Data::List(items) => items.iter().map(as_typed).collect(),
        Data::Map(entries) => entries.iter().map(|it| (it.name(), as_typed(&it.value))).collect(),
    }
}

/// With one spelling for each key that the client takes in several.
fn with_plain_keys(value: Json) -> Json {
    match value {
        Json::Object(map) => {
            map.into_iter().map(|(key, it)| (plain_key(&key), with_plain_keys(it))).collect()
        }
        Json::Array(items) => items.into_iter().map(with_plain_keys).collect(),
        scalar => scalar,
    }
}

pub(super) fn plain_key(key: &str) -> String {
    const OLDER: [(&str, &str); 5] = [
        ("endpoint_type", "interface"),
        ("tenant_", "project_"),
        ("auth_plugin", "auth_type"),
        ("auth_token", "token"),
        ("openid_scope", "scope"),
    ];
    let key = key.to_lowercase().replace('-', "_");
    OLDER.iter().fold(key, |key, (older, newer)| key.replace(older, newer))
}
