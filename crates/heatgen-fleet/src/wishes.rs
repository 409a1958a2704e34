//! What a stack says of the inside of its servers. Heat gives that only to new ones.

use heatgen_analyze::Stack;
use heatgen_hot::{ResourcePath, Value};
use serde_json::{Map, Value as Json, json};

use crate::description::{fragment_of, servers};
use crate::version::Release;

const VERSION: &str = "kubernetes.version";
const API_FLAGS: &str = "kubernetes.api_server_flags";
const OF_EVERY_NODE: [&str; 2] = ["kubernetes.kubelet", "kubernetes.cloud_provider"];
const FOR_DOWNLOADS: [&str; 3] = ["binary_base_url", "proxy.url", "proxy.no_proxy"];

#[derive(Clone, Debug, Default)]
pub struct Wishes {
    /// None unless kubeadm runs the cluster, whose nodes alone can change in place.
    pub version: Option<Release>,
    /// The profile's `ssh_keys`.
    pub keys: Vec<String>,
    /// The one that the stack was made with.
    pub first_key: Option<String>,
    /// Whether a new manager would take a backup in.
    pub can_restore: bool,
    /// By the names that the boot script has for them.
    pub(crate) values: Map<String, Json>,
}

impl Wishes {
    pub fn of(root: &Stack) -> Self {
        let text = |name| root.parameters.get(name).and_then(Value::as_text);
        let is_kubeadm = text("kubernetes_installer").is_none_or(|it| it == "kubeadm");
        let names = [VERSION, API_FLAGS].into_iter().chain(OF_EVERY_NODE).chain(FOR_DOWNLOADS);
        let value = |name: &str| Some((name.to_owned(), root.parameters.get(name)?.to_json()));
        let keys = root.parameters.get("access.ssh_keys").map_or(&[][..], Value::one_or_many);
        let mut scripts = servers(root).filter_map(|it| it.property("user_data"));
        Self {
            version: text(VERSION).filter(|_| is_kubeadm).and_then(Release::in_text),
            keys: keys.iter().filter_map(Value::as_text).map(str::to_owned).collect(),
            first_key: text("cluster_public_key").map(|it| it.trim().to_owned()),
            can_restore: scripts.any(|it| it.mentions("restore_backup")),
            values: names.filter_map(value).collect(),
        }
    }

    pub(crate) fn has_same_settings(&self, other: &Self, is_manager: bool) -> bool {
        let mut names = OF_EVERY_NODE.into_iter().chain(is_manager.then_some(API_FLAGS));
        let is_set = |it: &&Json| **it != "" && **it != json!({});
        names.all(|it| self.values.get(it).filter(is_set) == other.values.get(it).filter(is_set))
    }
}

/// The labels and taints of the server at `path`.
pub fn marks(root: &Stack, path: &ResourcePath) -> Json {
    let given = &fragment_of(root, path).parameters;
    let metadata = root.find(path).and_then(|it| it.property("metadata"));
    let labels = metadata.and_then(|it| it.get("labels")).map_or(json!({}), Value::to_json);
    let of_role = format!("roles.{}.taints", crate::description::role_name(path));
    let taints = given.get("role.taints").or_else(|| given.get("boot_values")?.get("role.taints"));
    let taints = taints.or_else(|| root.parameters.get(&of_role));
    json!({"labels": labels, "taints": taints.map_or(json!([]), Value::to_json)})
}
