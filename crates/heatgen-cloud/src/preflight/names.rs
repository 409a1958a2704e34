//! The things of a cloud that a stack names.

use std::collections::BTreeSet;

use heatgen_analyze::Stack;
use heatgen_hot::{Value, suggestion};
use heatgen_yaml::Diagnostic;
use serde_json::Value as Json;
use strum::{Display, IntoStaticStr};

use super::Shortfall;
use crate::Service::{Cinder, Heat, Neutron, Nova};
use crate::{CloudError, Flavor, Image, Session};

#[derive(Clone, Copy, Debug, Display, IntoStaticStr, PartialEq, Eq, PartialOrd, Ord)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Thing {
    Image,
    Flavor,
    #[strum(to_string = "external network")]
    ExternalNetwork,
    Network,
    Subnet,
    Router,
    #[strum(to_string = "security group")]
    SecurityGroup,
    #[strum(to_string = "key pair")]
    KeyPair,
    #[strum(to_string = "availability zone")]
    Zone,
    #[strum(to_string = "volume type")]
    VolumeType,
    #[strum(to_string = "resource type")]
    ResourceType,
}

/// The properties that name one. A list on the way stands for each of its items.
const PLACES: [(&str, &[&str], Thing); 15] = [
    ("OS::Nova::Server", &["image"], Thing::Image),
    ("OS::Nova::Server", &["flavor"], Thing::Flavor),
    ("OS::Nova::Server", &["key_name"], Thing::KeyPair),
    ("OS::Nova::Server", &["availability_zone"], Thing::Zone),
    ("OS::Nova::Server", &["networks", "network"], Thing::Network),
    ("OS::Nova::Server", &["security_groups"], Thing::SecurityGroup),
    ("OS::Cinder::Volume", &["image"], Thing::Image),
    ("OS::Cinder::Volume", &["volume_type"], Thing::VolumeType),
    ("OS::Neutron::Port", &["network"], Thing::Network),
    ("OS::Neutron::Port", &["fixed_ips", "subnet"], Thing::Subnet),
    ("OS::Neutron::Port", &["security_groups"], Thing::SecurityGroup),
    ("OS::Neutron::FloatingIP", &["floating_network"], Thing::ExternalNetwork),
    ("OS::Neutron::Router", &["external_gateway_info", "network"], Thing::ExternalNetwork),
    ("OS::Neutron::RouterInterface", &["router"], Thing::Router),
    ("OS::Neutron::RouterInterface", &["subnet"], Thing::Subnet),
];

/// The types whose `name` another resource may use in place of a reference.
const MAKERS: [(&str, Thing); 4] = [
    ("OS::Nova::KeyPair", Thing::KeyPair),
    ("OS::Neutron::Net", Thing::Network),
    ("OS::Neutron::Subnet", Thing::Subnet),
    ("OS::Neutron::SecurityGroup", Thing::SecurityGroup),
];

pub(super) struct Offered {
    id: String,
    name: String,
}

/// In order, and without what the stack makes itself.
pub(super) fn wanted(stack: &Stack) -> Vec<(Thing, String)> {
    let (mut wanted, mut made) = (BTreeSet::new(), BTreeSet::new());
    for resource in stack.walk().filter(|it| it.condition.is_known()) {
        for (_, path, thing) in PLACES.iter().filter(|it| resource.is(it.0)) {
            wanted.extend(texts_at(&resource.properties, path).into_iter().map(|it| (*thing, it)));
        }
        for (_, thing) in MAKERS.iter().filter(|it| resource.is(it.0)) {
            made.extend(
                texts_at(&resource.properties, &["name"]).into_iter().map(|it| (*thing, it)),
            );
        }
        wanted.insert((Thing::ResourceType, resource.builtin_name()));
    }
    let named = wanted.difference(&made).filter(|(_, name)| !name.is_empty());
    named.map(|(thing, name)| (*thing, (*name).to_owned())).collect()
}

fn texts_at<'a>(value: &'a Value, path: &[&str]) -> Vec<&'a str> {
    let each = value.one_or_many().iter();
    match path {
        [] => each.filter(|it| !it.is_hidden()).filter_map(Value::as_text).collect(),
        [key, rest @ ..] => {
            each.filter_map(|it| it.get(key)).flat_map(|it| texts_at(it, rest)).collect()
        }
    }
}

fn of_images(images: &[Image]) -> Vec<Offered> {
    // Heat does not ask which of several with one name are active.
    let has_active =
        |image: &&Image| images.iter().any(|it| it.name == image.name && it.status == "active");
    let usable = images.iter().filter(has_active);
    usable
        .map(|it| Offered { id: it.id.clone(), name: it.name.clone().unwrap_or_default() })
        .collect()
}

fn of_flavors(flavors: &[Flavor]) -> Vec<Offered> {
    flavors.iter().map(|it| Offered { id: it.id.clone(), name: it.name.clone() }).collect()
}

impl Thing {
    pub(super) fn judge(self, name: &str, offered: &[Offered]) -> Option<Shortfall> {
        // An administrator may add a host to a zone's name.
        let sought = if self == Self::Zone { name.split(':').next().unwrap_or(name) } else { name };
        let diagnostic = match offered.iter().filter(|it| it.name == sought).count() {
            1 => return None,
            _ if offered.iter().any(|it| it.id == sought) => return None,
            0 => Diagnostic::error(format!("the cloud has no {self} `{name}`")).help(match self {
                Self::ResourceType => "its service is missing, or closed to you".into(),
                _ => suggestion(name, BTreeSet::from_iter(offered.iter().map(|it| &*it.name))),
            }),
            count => Diagnostic::error(format!("the cloud has {count} {self}s named `{name}`"))
                .help("name the one that you mean by its ID"),
        };
        Some(Shortfall { kind: self.into(), name: name.to_owned(), diagnostic })
    }
}

impl Session {
    /// The images and flavors have been asked for already, and are `None` if they were withheld.
    pub(super) fn offered(
        &self,
        thing: Thing,
        images: Option<&[Image]>,
        flavors: Option<&[Flavor]>,
    ) -> Result<Option<Vec<Offered>>, CloudError> {
        let in_neutron =
            |kind: &str, filter| self.list(Neutron, &[kind], &kind.replace('-', "_"), filter);
        let items: Vec<Json> = match thing {
            Thing::Image => return Ok(images.map(of_images)),
            Thing::Flavor => return Ok(flavors.map(of_flavors)),
            Thing::ExternalNetwork => in_neutron("networks", &[("router:external", "True")])?,
            Thing::Network => in_neutron("networks", &[])?,
            Thing::Subnet => in_neutron("subnets", &[])?,
            Thing::Router => in_neutron("routers", &[])?,
            Thing::SecurityGroup => in_neutron("security-groups", &[])?,
            Thing::KeyPair => self.list(Nova, &["os-keypairs"], "keypairs", &[])?,
            Thing::Zone => self.zones()?.into_iter().map(Json::from).collect(),
            Thing::VolumeType => self.list(Cinder, &["types"], "volume_types", &[])?,
            Thing::ResourceType => self.list(Heat, &["resource_types"], "resource_types", &[])?,
        };
        let offered = |item: &Json| {
            let item = item.get("keypair").unwrap_or(item);
            let text = |key| item.get(key).unwrap_or(item).as_str().unwrap_or_default().to_owned();
            Offered { id: text("id"), name: text("name") }
        };
        Ok(Some(items.iter().map(offered).collect()))
    }
}
