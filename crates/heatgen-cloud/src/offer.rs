//! What a cloud has for a stack to use.

use std::net::Ipv4Addr;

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
    architecture: Option<String>,
    hw_architecture: Option<String>,
    os_distro: Option<String>,
    os_admin_user: Option<String>,
    image_original_user: Option<String>,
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

/// The usual user of each system, and the words by which an image's name gives the system away.
const USERS: [(&str, &[&str]); 2] = [
    ("ubuntu", &["ubuntu", "bionic", "focal", "jammy", "noble", "resolute"]),
    ("debian", &["debian", "bullseye", "bookworm", "trixie"]),
];

impl Image {
    pub fn is_for_x86(&self) -> bool {
        let name = self.name.as_deref().unwrap_or_default().to_lowercase();
        match self.architecture.as_ref().or(self.hw_architecture.as_ref()) {
            Some(stated) => stated == "x86_64" || stated == "amd64",
            None => !["arm", "aarch", "ppc", "s390", "riscv"].iter().any(|it| name.contains(it)),
        }
    }

    /// Whom cloud-init gives the SSH key, if the image tells.
    pub(crate) fn user(&self) -> Option<String> {
        let usual = |hint: &String| {
            let hint = hint.to_lowercase();
            USERS.iter().find(|(_, words)| words.iter().any(|it| hint.contains(it)))
        };
        let usual = [&self.os_distro, &self.name].into_iter().flatten().find_map(usual);
        self.os_admin_user
            .clone()
            .or(self.image_original_user.clone())
            .or(usual.map(|(user, _)| (*user).to_owned()))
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

    /// Those that the subnets in sight name, which the cloud's servers may be expected to reach.
    pub fn dns_servers(&self) -> Result<Vec<Ipv4Addr>, CloudError> {
        let subnets: Vec<Json> = self.list(Neutron, &["subnets"], "subnets", &[])?;
        let of_subnet = |it: &Json| {
            let named = it["dns_nameservers"].as_array().into_iter().flatten();
            Vec::from_iter(named.filter_map(|it| it.as_str()?.parse().ok()))
        };
        Ok(subnets.iter().map(of_subnet).find(|it| !it.is_empty()).unwrap_or_default())
    }

    /// The zones that take servers.
    pub fn zones(&self) -> Result<Vec<String>, CloudError> {
        let all: Vec<Json> =
            self.list(Nova, &["os-availability-zone"], "availabilityZoneInfo", &[])?;
        let open = all.iter().filter(|it| it["zoneState"]["available"] != false);
        Ok(open.filter_map(|it| Some(it["zoneName"].as_str()?.to_owned())).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_image_tells_its_user_by_a_property_or_else_by_its_name() {
        let cases = [
            (json!({"name": "jammy-server-cloudimg-amd64"}), Some("ubuntu")),
            (json!({"name": "Noble 24.04"}), Some("ubuntu")),
            (json!({"name": "bookworm-genericcloud"}), Some("debian")),
            (json!({"name": "not-ubuntu", "os_distro": "debian"}), Some("debian")),
            (json!({"name": "debian-12", "os_admin_user": "ops"}), Some("ops")),
            (json!({"name": "debian-12", "image_original_user": "scs"}), Some("scs")),
            (json!({"name": "haproxy"}), None),
        ];
        for (mut shown, user) in cases {
            (shown["id"], shown["status"]) = ("1".into(), "active".into());
            let image: Image = serde_json::from_value(shown).unwrap();
            assert_eq!(image.user().as_deref(), user, "{image:?}");
        }
    }
}
