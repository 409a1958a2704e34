//! How the user's own `ssh` reaches a stack's servers.

use std::net::IpAddr;

use crate::fleet::Fleet;
use crate::live::LiveServer;
use crate::node::StackNode;
use crate::words::{as_word, user_name};

pub struct Route<'a> {
    pub node: &'a StackNode,
    pub server: &'a LiveServer,
    pub address: IpAddr,
    pub through: Option<Box<Route<'a>>>,
}

impl Fleet {
    /// With no bastion, any server with a floating IP leads to those that have none. A bastion with
    /// none is on a network that its users reach.
    pub fn route<'a>(&'a self, node: &'a StackNode) -> Option<Route<'a>> {
        let direct = |node: &'a StackNode| {
            Some(Route {
                node,
                server: node.server.as_ref()?,
                address: node.floating_ip.or(node
                    .addresses
                    .first()
                    .copied()
                    .filter(|_| node.role.is_bastion))?,
                through: None,
            })
        };
        let mut doors = Vec::from_iter(self.nodes.iter().filter_map(direct));
        doors.sort_by_key(|door| (!door.node.role.is_bastion, !door.node.is_up()));
        let door = doors.into_iter().next();
        let has_bastion = door.as_ref().is_some_and(|door| door.node.role.is_bastion);
        if node.role.is_bastion || (node.floating_ip.is_some() && !has_bastion) {
            return direct(node);
        }
        let (server, address) = (node.server.as_ref()?, *node.addresses.first()?);
        Some(Route { node, server, address, through: door.map(Box::new) })
    }

    /// With no `user`, each server keeps its image's, unless that is no plain name.
    pub fn log_in_as(&mut self, user: Option<&str>) {
        for server in self.nodes.iter_mut().filter_map(|node| node.server.as_mut()) {
            server.user = user.or(server.user.as_deref()).and_then(|name| user_name(name).ok());
        }
    }
}

impl Route<'_> {
    /// Stacks share addresses, and a new server takes over the old one's. So a key is known by the
    /// server's id, and is trusted when first met.
    pub(crate) fn options(&self) -> Vec<(&'static str, String)> {
        let user = self.server.user.clone().map(|it| ("User", it));
        let keys = [
            ("HostKeyAlias", as_word(&self.server.id)),
            ("StrictHostKeyChecking", "accept-new".to_owned()),
        ];
        user.into_iter().chain(keys).collect()
    }

    /// The same for a command line, with the jump.
    pub fn flags(&self) -> Vec<String> {
        let jump = self.through.as_ref().map(|it| {
            let flags = it.flags().join(" ");
            format!("-oProxyCommand=ssh {flags} -W [%h]:%p {}", it.address)
        });
        let options = self.options().into_iter().map(|(key, value)| format!("-o{key}={value}"));
        options.chain(["-oConnectTimeout=30".to_owned()]).chain(jump).collect()
    }
}
