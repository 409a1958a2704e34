//! What a manager says of its cluster: the answer to the verb `report`.

use std::net::IpAddr;

use heatgen_hot::ResourcePath;
use serde::Deserialize;

use crate::fleet::Fleet;
use crate::node::{Ailment, Due, Fit, Membership, StackNode};
use crate::version::Release;

#[derive(Debug, Deserialize)]
pub struct ClusterReport {
    nodes: Vec<NodeReport>,
    /// None unless kubeadm runs it.
    etcd: Option<Vec<EtcdReport>>,
    spent_budgets: Vec<String>,
    /// Whether this manager's certificates have, so that it can tell nothing.
    #[serde(default)]
    has_ended: bool,
}

#[derive(Debug, Deserialize)]
struct NodeReport {
    addresses: Vec<String>,
    version: String,
    runtime: String,
    has_settings: bool,
    ready: bool,
    cordoned: bool,
}

#[derive(Debug, Deserialize)]
struct EtcdReport {
    address: IpAddr,
    /// Whether it votes, and both it and the API beside it answer.
    serving: bool,
    certificate_seconds: Option<i64>,
}

impl ClusterReport {
    pub fn add_to(self, fleet: &mut Fleet) {
        for node in fleet.nodes.iter_mut().filter(|node| node.has_joined()) {
            if self.has_ended {
                node.ailment = node.ailment.or(node.manages().then_some(Ailment::Expired));
                continue;
            }
            let (member, ailment) = self.of(node);
            node.member = member;
            // What the cloud says is the cause, unless the node has no way back.
            let is_graver = |it: &Ailment| it.needs_new_server() && !node.needs_new_server();
            node.ailment = ailment.filter(is_graver).or(node.ailment).or(ailment);
        }
        fleet.nodes.extend(self.strays(fleet));
        (fleet.is_logged_in, fleet.spent_budgets) = (true, self.spent_budgets);
    }

    /// What is left of managers that went with no word to etcd. Each costs it a part of its margin.
    fn strays(&self, fleet: &Fleet) -> Vec<StackNode> {
        let Some(manager) = fleet.managers().last() else { return Vec::new() };
        let is_stray = |member: &&EtcdReport| {
            !member.serving && fleet.nodes.iter().all(|it| !it.addresses.contains(&member.address))
        };
        let stray = |member: &EtcdReport| StackNode {
            path: ResourcePath::default().child(&member.address.to_string().into()),
            role: manager.role.clone(),
            addresses: vec![member.address],
            member: Some(Membership::default()),
            ailment: Some(Ailment::Stray),
            due: Some(Due::Remove),
            ..StackNode::default()
        };
        self.etcd.iter().flatten().filter(is_stray).map(stray).collect()
    }

    fn of(&self, node: &mut StackNode) -> (Option<Membership>, Option<Ailment>) {
        let is_its =
            |address: &String| address.parse().is_ok_and(|it| node.addresses.contains(&it));
        let listed = self.nodes.iter().find(|it| it.addresses.iter().any(is_its));
        let in_etcd = self.etcd.as_ref().filter(|_| node.manages());
        let in_etcd = in_etcd.map(|all| all.iter().find(|it| node.addresses.contains(&it.address)));
        let member = listed
            .map(|it| Membership { version: it.version.clone(), is_cordoned: it.cordoned })
            .or_else(|| in_etcd.flatten().map(|_| Membership::default()));
        if let Some(listed) = listed {
            node.fit = Fit {
                version: Release::in_text(&listed.version),
                containerd: Release::in_text(&listed.runtime),
                lacks_settings: !listed.has_settings,
                certificate_seconds: in_etcd.flatten().and_then(|it| it.certificate_seconds),
            };
        }
        let ailment = match (listed, in_etcd) {
            _ if node.fit.certificate_seconds.is_some_and(|it| it <= 0) => Some(Ailment::Expired),
            (_, Some(None)) | (None, None) => Some(Ailment::Left),
            (_, Some(Some(etcd))) if !etcd.serving => Some(Ailment::NotServing),
            (Some(listed), _) if listed.ready => None,
            _ => Some(Ailment::NotReady),
        };
        (member, ailment)
    }
}
