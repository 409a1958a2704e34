//! The key pair, and the secrets that the nodes share.

use heatgen_hot::build::{Expr, Resource};
use heatgen_model::settings::{Cloud, Mke};
use serde_json::json;

use super::Top;

/// Heat makes these once and keeps them, so a node that is added weeks later can still join.
pub(super) struct Secrets {
    pub(super) key_pair: Option<Expr>,
    /// Those that travel in user data.
    pub(super) ssh_keys: Option<Expr>,
    pub(super) worker: Option<Expr>,
    pub(super) manager: Option<Expr>,
    pub(super) admin_password: Option<Expr>,
}

impl Secrets {
    pub(super) fn declare(top: &mut Top<'_>) -> Self {
        let has_kubernetes = top.topology.has_kubernetes();
        top.template.heading("Keys and secrets");
        Self {
            key_pair: top.topology.has_key_pair.then(|| {
                top.topology.key_pair.as_deref().map_or_else(|| key_pair(top), Expr::from)
            }),
            ssh_keys: ssh_keys(top),
            worker: has_kubernetes.then(|| random(top, "worker_secret", 64)),
            manager: has_kubernetes.then(|| random(top, "manager_secret", 64)),
            admin_password: admin_password(top),
        }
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

fn ssh_keys(top: &mut Top<'_>) -> Option<Expr> {
    let listed = top.setting(Cloud::ssh_keys)?;
    let Some(first) = top.setting(Cloud::ssh_public_key).filter(|_| !top.topology.has_key_pair)
    else {
        return Some(listed);
    };
    let has_keys = top.template.condition("has_ssh_keys", Expr::differs(listed.clone(), json!([])));
    Some(has_keys.choose(listed, Expr::list([first])).inline())
}

fn random(top: &mut Top<'_>, name: &str, length: u32) -> Expr {
    let resource = Resource::new("OS::Heat::RandomString").with("length", length);
    top.template.resource(name, resource).attribute("value")
}

fn admin_password(top: &mut Top<'_>) -> Option<Expr> {
    let given = top.setting(Mke::admin_password)?;
    let generated = random(top, "generated_admin_password", 32);
    let is_given = top.template.condition("has_admin_password", Expr::differs(given.clone(), ""));
    Some(is_given.choose(given, generated))
}
