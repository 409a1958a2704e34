//! A stack's servers for other programs: as JSON, as an ssh config, and for Ansible.

use std::fmt::Write;

use heatgen_yaml::{Tree, Writer};
use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use crate::fleet::Fleet;
use crate::live::LiveServer;
use crate::node::StackNode;
use crate::route::Route;
use crate::words::{as_word, shell_word};

pub fn as_json(node: &StackNode) -> Json {
    let server = node.server.as_ref();
    json!({
        "role": node.role.name,
        "name": server.map(|it| &it.name),
        "id": server.map(|it| &it.id),
        "resource": node.path.to_string(),
        "status": server.map(|it| &it.status),
        "addresses": node.addresses,
        "floating_ip": node.floating_ip,
        "bastion": node.role.is_bastion,
        "user": server.and_then(|it| it.user.as_ref()),
    })
}

/// Nova lets two servers have one name, and any character in it.
fn alias(fleet: &Fleet, server: &LiveServer) -> String {
    let name = as_word(&server.name);
    let mut servers = fleet.nodes.iter().filter_map(|node| node.server.as_ref());
    let is_shared = servers.any(|it| it.id != server.id && as_word(&it.name) == name);
    if is_shared || name.starts_with('-') { format!("{}{name}", as_word(&server.id)) } else { name }
}

fn routes(fleet: &Fleet) -> impl Iterator<Item = Route<'_>> {
    fleet.nodes.iter().filter_map(|node| fleet.route(node))
}

pub fn ssh_config(fleet: &Fleet) -> String {
    let block = |route: Route<'_>| {
        let jump = route.through.as_ref().map(|it| ("ProxyJump", alias(fleet, it.server)));
        let options = [("HostName", route.address.to_string())].into_iter().chain(route.options());
        options.chain(jump).fold(
            format!("Host {}\n", alias(fleet, route.server)),
            |mut block, (key, value)| {
                let _ = writeln!(block, "  {key} {value}");
                block
            },
        )
    };
    Vec::from_iter(routes(fleet).map(block)).join("\n")
}

pub fn for_ansible(fleet: &Fleet) -> String {
    let mut groups = IndexMap::<String, Vec<_>>::new();
    for route in routes(fleet) {
        let flags = Vec::from_iter(route.flags().iter().map(|it| shell_word(it))).join(" ");
        let variables = [
            Some(("ansible_host", route.address.to_string())),
            route.server.user.clone().map(|it| ("ansible_user", it)),
            Some(("ansible_ssh_common_args", flags)),
        ];
        let host = (alias(fleet, route.server), Tree::map(variables.into_iter().flatten()));
        groups
            .entry(as_word(&route.node.role.name).replace(['-', '.'], "_"))
            .or_default()
            .push(host);
    }
    let mut writer = Writer::default();
    for (role, hosts) in groups {
        writer.top(&role, &Tree::map([("hosts", Tree::map(hosts))]));
    }
    writer.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::description::RoleFacts;

    fn node(role: &str, name: &str, last: u8, is_public: bool) -> StackNode {
        let (id, user) = (format!("id{last}"), Some("debian".to_owned()));
        StackNode {
            role: RoleFacts {
                name: role.to_owned(),
                is_bastion: role == "jump",
                ..RoleFacts::default()
            },
            server: Some(LiveServer { id, name: name.to_owned(), user, ..LiveServer::default() }),
            addresses: vec![[10, 0, 0, last].into()],
            floating_ip: is_public.then(|| [192, 0, 2, last].into()),
            ..StackNode::default()
        }
    }

    fn fleet(nodes: Vec<StackNode>) -> Fleet {
        Fleet { nodes, ..Fleet::default() }
    }

    #[test]
    fn all_go_through_the_bastion_and_a_name_stays_a_name() {
        let odd = "a b\n  ProxyCommand {{ x }}";
        let fleet = fleet(vec![
            node("web-front", "web", 1, true),
            node("jump", "gate", 2, true),
            node("odd", odd, 3, false),
            node("odd", odd, 4, false),
        ]);
        insta::assert_snapshot!([ssh_config(&fleet), for_ansible(&fleet)].join("\n"));
    }

    #[test]
    fn with_no_bastion_only_a_server_without_a_floating_ip_needs_a_jump() {
        let fleet =
            fleet(vec![node("a", "a", 1, false), node("b", "b", 2, true), node("c", "c", 3, true)]);
        let jumps = routes(&fleet).map(|it| it.through.map(|it| it.server.name.clone()));
        assert_eq!(Vec::from_iter(jumps), [Some("b".to_owned()), None, None]);
    }
}
