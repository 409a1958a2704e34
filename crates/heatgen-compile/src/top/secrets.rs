//! The key pair, and the secrets that the nodes share.

use heatgen_hot::build::{Expr, Resource};
use heatgen_model::settings::{Cloud, Mke};
use serde_json::json;

use super::Top;
use crate::wires::Wire;

/// Heat makes these once and keeps them, so a node that is added weeks later can still join.
pub(super) fn declare(top: &mut Top<'_>) {
    let topology = top.topology;
    top.template.heading("Keys and secrets");
    if topology.has_key_pair {
        let name = topology.key_pair.as_deref().map_or_else(|| key_pair(top), Expr::from);
        top.wired.insert(Wire::KeyName, name);
    }
    if let Some(mut keys) = top.setting(Cloud::ssh_keys) {
        if let Some(first) = top.setting(Cloud::ssh_public_key).filter(|_| !topology.has_key_pair) {
            let has_keys = top.template.condition("has_ssh_keys", Expr::differs(&keys, json!([])));
            keys = has_keys.choose(keys, Expr::list([first])).inline();
        }
        top.wired.insert(Wire::SshKeys, keys);
    }
    if topology.has_kubernetes() {
        let [worker, manager] = ["worker_secret", "manager_secret"].map(|it| random(top, it, 64));
        top.wired.extend([(Wire::WorkerSecret, worker), (Wire::ManagerSecret, manager)]);
    }
    if let Some(given) = top.setting(Mke::admin_password) {
        let generated = random(top, "generated_admin_password", 32);
        let is_given = top.template.condition("has_admin_password", Expr::differs(&given, ""));
        top.wired.insert(Wire::AdminPassword, is_given.choose(given, generated));
    }
}

/// Key pairs are named per user, so each stack makes up a name of its own.
fn key_pair(top: &mut Top<'_>) -> Expr {
    let name = Resource::new("OS::Heat::RandomString")
        .with("character_classes", Expr::from(json!([{"class": "hexdigits", "min": 1}])).inline())
        .with("length", 128)
        .with("salt", "constant");
    let name = top.template.resource("keypair_name", name);
    let key_pair = Resource::new("OS::Nova::KeyPair")
        .with("name", name.attribute("value"))
        .with_some("public_key", top.setting(Cloud::ssh_public_key))
        .with("save_private_key", false);
    (&top.template.resource("key_pair", key_pair)).into()
}

fn random(top: &mut Top<'_>, name: &str, length: u32) -> Expr {
    let resource = Resource::new("OS::Heat::RandomString").with("length", length);
    top.template.resource(name, resource).attribute("value")
}
