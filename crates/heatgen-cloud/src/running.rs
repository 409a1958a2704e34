//! Reads all that the services know of one stack.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use heatgen_fleet::{LivePort, LiveResource, LiveResources, LiveServer, NameAndId, Running};
use heatgen_hot::ResourcePath;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::Service::{Cinder, Neutron, Nova};
use crate::{CloudError, Image, LiveStack, Session};

#[derive(Deserialize)]
struct Server {
    id: String,
    name: String,
    status: String,
    /// Empty text for one that boots from a volume.
    image: Json,
    flavor: Json,
    #[serde(default, rename = "hostId")]
    host: String,
}

#[derive(Deserialize)]
struct Port {
    id: String,
    device_id: String,
    fixed_ips: Vec<FixedIp>,
}

#[derive(Deserialize)]
struct FixedIp {
    ip_address: IpAddr,
}

#[derive(Deserialize)]
struct FloatingIp {
    port_id: Option<String>,
    floating_ip_address: IpAddr,
}

impl Session {
    pub fn running(&self, stack: &LiveStack) -> Result<Running, CloudError> {
        let (submission, resources) = (self.submission(stack)?, self.resources(stack)?);
        let ids = BTreeSet::from_iter(resources.servers().filter_map(|(_, it)| it.id()));
        let (servers, ports) = match ids.is_empty() {
            true => Default::default(),
            false => (self.servers(&ids)?, self.ports()?),
        };
        let lost_volumes = self.lost_volumes(&resources)?;
        let (name, status) = (stack.name.clone(), stack.status.clone());
        Ok(Running { name, status, submission, resources, servers, ports, lost_volumes })
    }

    fn servers(&self, ids: &BTreeSet<&str>) -> Result<BTreeMap<String, LiveServer>, CloudError> {
        let mut servers: Vec<Server> = self.list(Nova, &["servers", "detail"], "servers", &[])?;
        servers.retain(|it| ids.contains(it.id.as_str()));
        // A listing leaves out a cell that is down. Only Nova's own word says that a server is gone.
        let listed = BTreeSet::from_iter(servers.iter().map(|it| it.id.clone()));
        for id in ids.iter().filter(|id| !listed.contains(**id)) {
            let shown = self.get_if_there(Nova, &["servers", id])?;
            servers.extend(
                shown.map(|it| crate::session::typed(Nova, it["server"].clone())).transpose()?,
            );
        }
        let images = BTreeSet::from_iter(servers.iter().filter_map(|it| it.image["id"].as_str()));
        let images = images.into_iter().filter_map(|id| self.image(id).transpose());
        let (images, flavors) = (images.collect::<Result<Vec<Image>, _>>()?, self.flavors()?);
        let live = |server: &Server| {
            let image = images.iter().find(|it| server.image["id"] == it.id);
            let flavor = flavors.iter().find(|it| server.flavor["id"] == it.id);
            let live = LiveServer {
                id: server.id.clone(),
                name: server.name.clone(),
                status: server.status.clone(),
                image: image
                    .and_then(|it| Some(NameAndId { name: it.name.clone()?, id: it.id.clone() })),
                flavor: flavor.map(|it| NameAndId { name: it.name.clone(), id: it.id.clone() }),
                host: server.host.clone(),
                user: image.and_then(Image::user),
            };
            (server.id.clone(), live)
        };
        Ok(servers.iter().map(live).collect())
    }

    /// Addresses come from Neutron, since Nova's copy may lag.
    fn ports(&self) -> Result<Vec<LivePort>, CloudError> {
        let project = self.project_id().unwrap_or_default();
        let own = [("project_id", project.as_str())];
        let ports: Vec<Port> = self.list(Neutron, &["ports"], "ports", &own)?;
        let floating: Vec<FloatingIp> =
            match self.list(Neutron, &["floatingips"], "floatingips", &own) {
                // A cloud without that extension has none.
                Err(error) if error.is_withheld() => Vec::new(),
                found => found?,
            };
        let live = |port: Port| {
            let floating = floating.iter().find(|it| it.port_id.as_ref() == Some(&port.id));
            LivePort {
                addresses: port.fixed_ips.iter().map(|it| it.ip_address).collect(),
                floating_ip: floating.map(|it| it.floating_ip_address),
                id: port.id,
                device: port.device_id,
            }
        };
        Ok(ports.into_iter().map(live).collect())
    }

    fn lost_volumes(
        &self,
        resources: &LiveResources,
    ) -> Result<BTreeSet<ResourcePath>, CloudError> {
        let is_made = |it: &LiveResource| it.is_volume() && it.status.action() != "DELETE";
        let made = resources.iter().filter(|(_, it)| is_made(it));
        let made = Vec::from_iter(made.filter_map(|(path, it)| Some((path, it.id()?))));
        if made.is_empty() {
            return Ok(BTreeSet::new());
        }
        let listed: Vec<Json> = self.list(Cinder, &["volumes"], "volumes", &[])?;
        let lost = made.into_iter().filter(|(_, id)| listed.iter().all(|it| it["id"] != *id));
        Ok(lost.map(|(path, _)| path.clone()).collect())
    }
}
