//! Neutron does not let a router lose a gateway or an interface that is in use.

use heatgen_hot::Value;
use ipnet::IpNet;

use super::compare::Fates;
use super::rules::{ROUTER, SERVER, SUBNET};
use super::{Action, Change};
use crate::{Resource, Stack};

const INTERFACE: &str = "OS::Neutron::RouterInterface";

pub(super) fn mark(changes: &mut [Change], old: &Stack, new: &Stack, fates: &Fates<'_>) {
    let stays = |it: &Resource| new.find(&it.path).is_some() && fates.of(&it.path).is_none();
    let tree = Tree(old);
    for change in changes.iter_mut().filter(|it| it.destructive) {
        let Some(going) = old.find(&change.path) else { continue };
        if going.is(ROUTER) && change.action == Action::Update {
            // Heat deletes last, so even a floating IP that goes may still be there.
            let is_its =
                |it: &&Resource| it.is(INTERFACE) && tree.leads_to(it.property("router"), going);
            for user in old.walk().filter(is_its).flat_map(|it| tree.floating_behind(it)) {
                change.obstruct(format!("{} still needs this gateway", user.path), stays(user));
            }
        } else if going.is(INTERFACE) && change.action >= Action::Replace {
            let users = tree.floating_behind(going).chain(tree.routes_through(going));
            for user in users.filter(|it| stays(it)) {
                change.obstruct(format!("{} still needs this interface", user.path), true);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Tree<'a>(&'a Stack);

impl<'a> Tree<'a> {
    fn target(self, id: Option<&Value>) -> Option<&'a Resource> {
        self.0.find(id?.as_symbol()?.resource()?)
    }

    fn leads_to(self, id: Option<&Value>, resource: &Resource) -> bool {
        self.target(id).is_some_and(|it| it.path == resource.path)
    }

    /// Whether a port's properties, or an item of a server's `networks`, put it on the subnet.
    fn is_on(self, nic: &Value, subnet: &Resource) -> bool {
        let nic = self.target(nic.get("port")).map_or(nic, |port| &port.properties);
        let wishes = nic.get("fixed_ips").map_or(std::slice::from_ref(nic), Value::items);
        let named = Vec::from_iter(wishes.iter().filter_map(|it| it.get("subnet")));
        match named.is_empty() {
            true => nic.get("network").is_some_and(|it| Some(it) == subnet.property("network")),
            false => named.into_iter().any(|it| self.leads_to(Some(it), subnet)),
        }
    }

    fn subnet_of(self, interface: &Resource) -> Option<&'a Resource> {
        let of_port = || {
            let is_its = |it: &&Resource| it.is(SUBNET) && self.is_on(&interface.properties, it);
            interface.property("port").and_then(|_| self.0.walk().find(is_its))
        };
        self.target(interface.property("subnet")).or_else(of_port)
    }

    /// What attaches a floating IP to a port on the interface's subnet.
    fn floating_behind(self, interface: &Resource) -> impl Iterator<Item = &'a Resource> + use<'a> {
        let subnet = self.subnet_of(interface);
        self.0.walk().filter(move |user| {
            let is_behind = |nic: &Value| subnet.is_some_and(|it| self.is_on(nic, it));
            if user.is(SERVER) {
                let nics = user.items("networks");
                return nics.iter().any(|it| it.get("floating_ip").is_some() && is_behind(it));
            }
            let owner =
                ["port_id", "server_id"].into_iter().find_map(|it| self.target(user.property(it)));
            owner.filter(|_| user.builtin_name().contains("::FloatingIP")).is_some_and(|it| {
                let vip = it.property("vip_subnet");
                is_behind(it.items("networks").first().unwrap_or(&it.properties))
                    || subnet.is_some_and(|subnet| self.leads_to(vip, subnet))
            })
        })
    }

    fn routes_through(self, interface: &'a Resource) -> impl Iterator<Item = &'a Resource> {
        let cidr = self.subnet_of(interface).and_then(|it| it.property("cidr")?.as_text());
        let cidr = cidr.and_then(|it| it.parse::<IpNet>().ok());
        let is_on_subnet = move |route: &Value| {
            let hop = route.get("nexthop")?.as_text()?.parse::<std::net::IpAddr>().ok()?;
            Some(cidr?.contains(&hop))
        };
        self.0.walk().filter(move |it| {
            it.routes().is_some_and(|(router, routes)| {
                Some(router) == interface.property("router")
                    && routes.iter().any(|it| is_on_subnet(it) == Some(true))
            })
        })
    }
}
