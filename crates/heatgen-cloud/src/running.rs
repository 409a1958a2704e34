//! Reads all that the services know of one stack.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use heatgen_fleet::{LivePort, LiveResources, LiveServer, NameAndId, Running};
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

impl Server {
    /// The id of the image that it has booted from, or that its root volume was made from.
    fn origin<'a>(&'a self, volumes: &'a [Json]) -> Option<&'a str> {
        let own = volumes.iter().filter(|it| it["attachments"][0]["server_id"] == self.id);
        let of_volumes = own.map(|it| &it["volume_image_metadata"]["image_id"]);
        [&self.image["id"]].into_iter().chain(of_volumes).find_map(Json::as_str)
    }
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
        let ports = if ids.is_empty() { Vec::new() } else { self.ports()? };
        let volumes = self.volumes(&resources)?;
        let servers = if ids.is_empty() { BTreeMap::new() } else { self.servers(&ids, &volumes)? };
        let lost =
            made_volumes(&resources).filter(|(_, id)| volumes.iter().all(|it| it["id"] != *id));
        let lost_volumes = lost.map(|(path, _)| path.clone()).collect();
        let (name, status) = (stack.name.clone(), stack.status.clone());
        Ok(Running { name, status, submission, resources, servers, ports, lost_volumes })
    }

    fn servers(
        &self,
        ids: &BTreeSet<&str>,
        volumes: &[Json],
    ) -> Result<BTreeMap<String, LiveServer>, CloudError> {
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
        let images = BTreeSet::from_iter(servers.iter().filter_map(|it| it.origin(volumes)));
        let images = images.into_iter().filter_map(|id| self.image(id).transpose());
        let (images, flavors) = (images.collect::<Result<Vec<Image>, _>>()?, self.flavors()?);
        let live = |server: &Server| {
            let origin = images.iter().find(|it| server.origin(volumes) == Some(&it.id));
            let image = origin.filter(|it| server.image["id"] == it.id);
            let flavor = flavors.iter().find(|it| server.flavor["id"] == it.id);
            let live = LiveServer {
                id: server.id.clone(),
                name: server.name.clone(),
                status: server.status.clone(),
                image: image
                    .and_then(|it| Some(NameAndId { name: it.name.clone()?, id: it.id.clone() })),
                flavor: flavor.map(|it| NameAndId { name: it.name.clone(), id: it.id.clone() }),
                host: server.host.clone(),
                user: origin.and_then(Image::user),
            };
            (server.id.clone(), live)
        };
        Ok(servers.iter().map(live).collect())
    }

    /// Addresses come from Neutron, since Nova's copy may lag.
    fn ports(&self) -> Result<Vec<LivePort>, CloudError> {
        let project = self.project_id();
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

    /// A stack with none may be on a cloud without Cinder.
    fn volumes(&self, resources: &LiveResources) -> Result<Vec<Json>, CloudError> {
        match made_volumes(resources).next() {
            Some(_) => self.list(Cinder, &["volumes", "detail"], "volumes", &[]),
            None => Ok(Vec::new()),
        }
    }
}

fn made_volumes(resources: &LiveResources) -> impl Iterator<Item = (&ResourcePath, &str)> {
    let made = resources.iter().filter(|(_, it)| it.is_volume() && it.status.action() != "DELETE");
    made.filter_map(|(path, it)| Some((path, it.id()?)))
}
