//! What a cluster has made for itself through the cloud's APIs, of which Heat knows nothing.

use heatgen_fleet::LiveResources;
use serde_json::Value as Json;

use crate::Service::{Cinder, Octavia};
use crate::{CloudError, Service, Session};

/// Each by its name and its id.
pub struct Leftovers {
    /// They have ports in the stack's subnets, which Heat then cannot delete.
    pub load_balancers: Vec<[String; 2]>,
    pub volumes: Vec<[String; 2]>,
}

impl Session {
    pub fn leftovers(&self, stack: &str, all: &LiveResources) -> Result<Leftovers, CloudError> {
        let is_its = |id: &Json| all.values().any(|it| it.id().is_some_and(|own| id == own));
        let find = |service: Service, path: &[&str], key, is_meant: &dyn Fn(&Json) -> bool| {
            let items: Vec<Json> = match self.list(service, path, key, &[]) {
                Err(error) if error.is_withheld() => Vec::new(),
                listed => listed?,
            };
            let foreign = items.iter().filter(|it| !is_its(&it["id"]) && is_meant(it));
            let text = |it: &Json, key| it[key].as_str().unwrap_or_default().to_owned();
            Ok::<_, CloudError>(foreign.map(|it| [text(it, "name"), text(it, "id")]).collect())
        };
        let is_of_cluster = |volume: &Json| {
            volume["metadata"]["cinder.csi.openstack.org/cluster"] == stack
                || is_its(&volume["attachments"][0]["server_id"])
        };
        let is_in_the_way = |balancer: &Json| is_its(&balancer["vip_subnet_id"]);
        Ok(Leftovers {
            load_balancers: find(
                Octavia,
                &["lbaas", "loadbalancers"],
                "loadbalancers",
                &is_in_the_way,
            )?,
            volumes: find(Cinder, &["volumes", "detail"], "volumes", &is_of_cluster)?,
        })
    }
}
