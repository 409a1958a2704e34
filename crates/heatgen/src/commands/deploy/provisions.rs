//! What each `deploy` ends with, over SSH: the managers' upkeep, labels, taints, manifests and keys.

use std::collections::BTreeMap;

use heatgen_analyze::MASK;
use heatgen_fleet::{Due, Fleet, Halt, Prediction, StackNode, Wishes, marks};
use heatgen_hot::ResourcePath;
use heatgen_model::{Addon, Manifest};
use heatgen_yaml::Diagnostic;
use serde_json::{Map, Value as Json, json};

use crate::console;
use crate::failure::Failure;
use crate::ssh::{self, Ssh};

pub(super) struct Provisions {
    /// The labels and taints of each server, before and after.
    marks: BTreeMap<ResourcePath, [Json; 2]>,
    manifests: Vec<Json>,
    /// The hidden ones that the manifests take, as far as they were given.
    parameters: Map<String, Json>,
    /// Whether it has something that no first boot has given the cluster.
    is_owed: bool,
    /// All that are to open the servers, unless heatgen leaves those alone.
    keys: Vec<String>,
    has_new_keys: bool,
}

impl Provisions {
    pub(super) fn of(prediction: &Prediction, addons: &[Addon]) -> Self {
        let Prediction { old, new, parameters, fleet, .. } = prediction;
        let former = Wishes::of(old).keys;
        let keys = match fleet.wishes.keys.is_empty() && !former.is_empty() {
            true => Vec::from_iter(fleet.wishes.first_key.clone()),
            false => fleet.wishes.keys.clone(),
        };
        let of_node =
            |it: &StackNode| (it.path.clone(), [old, new].map(|root| marks(root, &it.path)));
        let marks = BTreeMap::from_iter(fleet.nodes.iter().chain(&fleet.coming).map(of_node));
        let of_addon = |addon: &Addon| match &addon.manifest {
            Manifest::Url { url, checksum } => json!({"text": url, "checksum": checksum}),
            text => json!({"text": text, "parameters": addon.parameters}),
        };
        let names = addons.iter().flat_map(|it| &it.parameters);
        let given = names.filter_map(|it| parameters.get_key_value(it)).filter(|it| it.1 != MASK);
        let manifests = [old, new].map(|it| it.parameters.get("kubernetes.manifests"));
        let is_stale = |node: &StackNode| {
            let stays = node.has_joined() && matches!(node.due, None | Some(Due::Resize));
            let [former, now] = &marks[&node.path];
            stays && (manifests[0] != manifests[1] || former != now)
        };
        Self {
            manifests: addons.iter().map(of_addon).collect(),
            parameters: given.map(|(name, it)| (name.clone(), it.as_str().into())).collect(),
            is_owed: addons.iter().any(|it| !it.is_in_user_data)
                || fleet.nodes.iter().any(is_stale),
            has_new_keys: keys != former,
            keys,
            marks,
        }
    }

    /// Unless `ssh` would offer one of the new keys.
    pub(super) fn lockout(&self, ssh: Option<&Ssh<'_>>, fleet: &Fleet) -> Option<Diagnostic> {
        let has_way_in = fleet.nodes.iter().any(StackNode::is_up);
        let is_at_stake = self.has_new_keys && !self.keys.is_empty() && has_way_in;
        ssh.filter(|it| is_at_stake && !it.offers_any(fleet, &self.keys))?;
        Some(
            Diagnostic::error("`ssh_keys` has none of the keys that your ssh offers")
                .help("add yours; or to lock yourself out, pass `--allow-destructive`"),
        )
    }

    /// `fleet` is as the steps have left it.
    pub(super) fn give(&self, ssh: Option<&Ssh<'_>>, fleet: &Fleet) -> Result<(), Halt> {
        let Some(ssh) = ssh else {
            if self.is_owed || !self.keys.is_empty() || fleet.has_cluster() {
                console::note("note: with `--no-drain`, nothing changes inside a running server");
            }
            return Ok(());
        };
        let fleet = &ssh.with_user(fleet);
        // Nothing else may hold up a key that is revoked.
        let provided = self.provide(ssh, fleet);
        let admitted = self.give_keys(ssh, fleet);
        match (provided, admitted) {
            (Err(first), Err(last)) => {
                console::report(&Failure::from(first).0);
                Err(last)
            }
            (provided, admitted) => provided.and(admitted),
        }
    }

    fn provide(&self, ssh: &Ssh<'_>, fleet: &Fleet) -> Result<(), Halt> {
        if fleet.is_logged_in || self.is_owed {
            for manager in fleet.managers().filter(|it| it.is_up()) {
                ssh.call(fleet, &[manager], &["take_upkeep"], Json::Null)?;
            }
            ssh.call(fleet, &fleet.deputies(&[]), &["provide"], self.for_cluster(fleet))?;
        }
        Ok(())
    }

    fn for_cluster(&self, fleet: &Fleet) -> Json {
        let of_node = |node: &StackNode| {
            let [former, now] = self.marks.get(&node.path).filter(|_| node.has_joined())?;
            Some(json!({"address": node.addresses.first(), "former": former, "now": now}))
        };
        let marks = Vec::from_iter(fleet.nodes.iter().filter_map(of_node));
        json!({"marks": marks, "manifests": self.manifests, "parameters": self.parameters})
    }

    /// The way in goes last, and a server that is not reached holds up no other.
    fn give_keys(&self, ssh: &Ssh<'_>, fleet: &Fleet) -> Result<(), Halt> {
        let words =
            Vec::from_iter(["admit"].into_iter().chain(self.keys.iter().map(String::as_str)));
        let mut nodes = Vec::from_iter(fleet.nodes.iter().filter(|_| !self.keys.is_empty()));
        nodes.sort_by_key(|node| (node.role.is_bastion, node.floating_ip.is_some()));
        nodes.retain(|node| ssh.call(fleet, &[node], &words, Json::Null).is_err());
        let names = Vec::from_iter(nodes.iter().map(|it| it.name())).join(", ");
        let error = Diagnostic::error(format!("these may still open to the old keys: {names}"))
            .help("run this again once they answer, with the keys that are to stay in `ssh_keys`");
        if nodes.is_empty() { Ok(()) } else { Err(Halt::Refused(ssh::with_ways_in(error))) }
    }
}
