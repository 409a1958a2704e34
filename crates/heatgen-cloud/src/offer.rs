//! What a cloud has for a stack to use.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::Service::{Glance, Neutron, Nova};
use crate::{CloudError, Session};

#[derive(Clone, Debug, Deserialize)]
pub struct Image {
    pub id: String,
    pub name: Option<String>,
    pub status: String,
    /// In GB.
    #[serde(default)]
    pub min_disk: u64,
    /// In MB.
    #[serde(default)]
    pub min_ram: u64,
    pub architecture: Option<String>,
    os_distro: Option<String>,
    os_admin_user: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Flavor {
    pub id: String,
    pub name: String,
    pub vcpus: u64,
    /// In MB.
    pub ram: u64,
    /// In GB. Most clouds allow 0 only for a server that boots from a volume.
    pub disk: u64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct NamedNetwork {
    pub id: String,
    pub name: String,
    #[serde(default, rename = "router:external")]
    pub is_external: bool,
    pub is_default: Option<bool>,
}

impl Image {
    /// Whom cloud-init gives the SSH key, if the image tells.
    pub(crate) fn user(&self) -> Option<String> {
        let hints = [&self.os_distro, &self.name].into_iter().flatten();
        let hints = Vec::from_iter(hints.map(|it| it.to_lowercase()));
        let signs = [("ubuntu", "ubuntu"), ("debian", "debian"), ("bionic", "ubuntu")];
        let distro = signs.into_iter().find(|(sign, _)| hints.iter().any(|it| it.contains(sign)));
        self.os_admin_user.clone().or(distro.map(|(_, user)| user.to_owned()))
    }
}

impl Session {
    pub fn images(&self) -> Result<Vec<Image>, CloudError> {
        // A page has 25 unless asked, and Glance cuts this down to its own limit.
        self.list(Glance, &["images"], "images", &[("limit", "1000")])
    }

    /// Hidden and community images are not listed, but an id finds them.
    pub(crate) fn image(&self, id: &str) -> Result<Option<Image>, CloudError> {
        match self.get(Glance, &["images", id], &[]) {
            Err(error) if error.is_withheld() => Ok(None),
            found => found.map(Some),
        }
    }

    pub fn flavors(&self) -> Result<Vec<Flavor>, CloudError> {
        self.list(Nova, &["flavors", "detail"], "flavors", &[])
    }

    pub fn networks(&self) -> Result<Vec<NamedNetwork>, CloudError> {
        self.list(Neutron, &["networks"], "networks", &[])
    }

    /// The zones that take servers.
    pub fn zones(&self) -> Result<Vec<String>, CloudError> {
        let all: Vec<Json> =
            self.list(Nova, &["os-availability-zone"], "availabilityZoneInfo", &[])?;
        let open = all.iter().filter(|it| it["zoneState"]["available"] != false);
        Ok(open.filter_map(|it| Some(it["zoneName"].as_str()?.to_owned())).collect())
    }
}
