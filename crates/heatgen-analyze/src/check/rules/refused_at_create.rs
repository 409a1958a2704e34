use heatgen_hot::{Symbol, Value};

use super::{Check, Report, Rule, Severity, Subject};
use crate::Resource;
use crate::check::networks::{PORT, SERVER, ip_of};
use crate::load::{is_template_name, is_url};

pub(super) const RULE: Rule = Rule {
    name: "refused-at-create",
    severity: Severity::Error,
    summary: "Heat validates this, but the service behind it refuses.",
    why: "This covers boot devices, server groups, a port's security groups and MAC address, a \
        route's next hop, Octavia's protocols and monitors, the files of a chain, and the servers \
        of a deployment group.",
    wrong: "
resources:
  server:
    type: OS::Nova::Server
    properties:
      flavor: m1.small
      block_device_mapping_v2: [{image: ubuntu}]
",
    mend: ("image: ubuntu", "image: ubuntu, volume_size: 10"),
    check: Check::Tree(check),
};

struct Refusal {
    /// The end of a type's name.
    of: &'static str,
    /// A property. Each `.` goes one key deeper, and `*` to every item or entry.
    at: &'static str,
    /// `None` if it cannot be told.
    when: fn(&Case<'_, '_>) -> Option<bool>,
    title: &'static str,
    help: &'static str,
}

const MONITOR: &str = "OS::Octavia::HealthMonitor";
const ONLY_HTTP: Refusal = Refusal {
    of: MONITOR,
    at: "url_path",
    when: |it| Some(!it.text("type")?.starts_with("HTTP") && it.value.is_truthy()?),
    title: "only a monitor of type HTTP or HTTPS takes this",
    help: "leave it out, or change `type`",
};
const HOP: Refusal = Refusal {
    of: "OS::Neutron::ExtraRoute",
    at: "nexthop",
    when: is_out_of_reach,
    title: "the next hop is on none of the router's subnets",
    help: "correct it, or give the router an interface on its subnet",
};
const BLANK: Refusal = Refusal {
    of: SERVER,
    at: "block_device_mapping_v2.*",
    when: boots_from_blank_volume,
    title: "the server boots from an empty volume",
    help: "give the volume an `image`, or the server one and this disk `boot_index: -1`",
};
const PROTOCOLS: Refusal = Refusal {
    of: "OS::Octavia::Pool",
    at: "listener",
    // Octavia does not look at the listener of a pool that also names its load balancer.
    when: |it| {
        let is_compared = it.resource.property("loadbalancer").is_none();
        Some(is_compared && are_at_odds(it.target()?, it.resource)?)
    },
    title: "the listener's protocol does not go with the pool's",
    help: "HTTP and TERMINATED_HTTPS take HTTP or PROXY, HTTPS takes HTTPS, TCP or PROXY, and UDP takes UDP",
};

const REFUSALS: [Refusal; 18] = [
    Refusal {
        of: SERVER,
        at: "block_device_mapping_v2.*",
        when: |it| {
            let size = it.value.get("volume_size").map_or(Some(0), Value::as_int)?;
            Some(it.value.get("image")?.is_truthy()? && size == 0)
        },
        title: "Nova makes a volume of this image, and needs its size",
        help: "add `volume_size`, in GB",
    },
    BLANK,
    Refusal { at: "block_device_mapping.*", ..BLANK },
    Refusal {
        of: SERVER,
        at: "scheduler_hints.group",
        when: |it| {
            let digits = it.value.as_text().filter(|it| !it.is_empty())?.replace('-', "");
            Some(digits.len() != 32 || !digits.chars().all(|it| it.is_ascii_hexdigit()))
        },
        title: "Nova takes a server group only by its id",
        help: "use `get_resource`",
    },
    Refusal {
        of: "OS::Nova::ServerGroup",
        at: "rules",
        when: |it| {
            let policy = it.resource.items("policies").first()?.as_text()?;
            Some(it.value.is_truthy()? && policy != "anti-affinity")
        },
        title: "only the policy `anti-affinity` takes rules",
        help: "leave `rules` out, or change the policy",
    },
    Refusal {
        of: PORT,
        at: "security_groups.*",
        when: |it| {
            let same =
                it.resource.items("security_groups").iter().filter(|other| *other == it.value);
            // Equal members of a group have one id here.
            let mut members = it.subject.resources.iter().filter(|it| it.copies > 1);
            let is_member = |group: &Resource| members.any(|it| it.resource.path == group.path);
            Some(it.value.is_truthy()? && same.count() > 1 && !it.target().is_some_and(is_member))
        },
        title: "Neutron refuses a security group that is listed twice",
        help: "list it once; `list_concat_unique` drops repeats",
    },
    Refusal {
        of: PORT,
        at: "mac_address",
        when: |it| {
            let Symbol::Attribute { resource, path } = it.value.as_symbol()? else { return None };
            let other = it.subject.root.find(resource).filter(|it| it.is(PORT))?;
            let network = it.resource.property("network")?;
            Some(
                path.first()?.as_text()? == "mac_address"
                    && network.same(other.property("network")?)?,
            )
        },
        title: "another port on the same network has this MAC address",
        help: "leave it out, or put the port on another network",
    },
    HOP,
    Refusal { of: "OS::Neutron::ExtraRouteSet", at: "routes.*.nexthop", ..HOP },
    ONLY_HTTP,
    Refusal { at: "http_method", ..ONLY_HTTP },
    Refusal { at: "expected_codes", ..ONLY_HTTP },
    Refusal {
        of: MONITOR,
        at: "pool",
        when: |it| {
            let has_datagrams =
                ["UDP", "SCTP"].contains(&it.target()?.property("protocol")?.as_text()?);
            Some(match it.text("type")? {
                "UDP-CONNECT" | "SCTP" => !has_datagrams,
                "TCP" | "HTTP" => false,
                _ => has_datagrams,
            })
        },
        title: "the monitor's type does not go with the pool's protocol",
        help: "UDP-CONNECT is only for UDP pools, which also take TCP and HTTP",
    },
    PROTOCOLS,
    Refusal {
        of: "OS::Octavia::Listener",
        at: "default_pool",
        when: |it| are_at_odds(it.resource, it.target()?),
        ..PROTOCOLS
    },
    Refusal {
        of: "OS::Octavia::Pool",
        at: "session_persistence.type",
        when: |it| Some(it.text("protocol")? == "UDP" && it.value.as_text()? != "SOURCE_IP"),
        title: "a UDP pool has no cookies",
        help: "use `SOURCE_IP`",
    },
    Refusal {
        of: "OS::Heat::ResourceChain",
        at: "resources.*",
        when: |it| it.value.as_text().map(|name| is_template_name(name) && !is_url(name)),
        title: "the client does not send a file that a chain lists",
        help: "map a type to it under `resource_registry`, and list that type",
    },
    Refusal {
        of: "DeploymentGroup",
        at: "servers.*",
        when: |it| {
            let format = it.target().filter(|it| it.is(SERVER))?.property("user_data_format")?;
            Some(
                format.as_text()? != "SOFTWARE_CONFIG"
                    && it.text("signal_transport")? != "NO_SIGNAL",
            )
        },
        title: "this server does not fetch deployments, so the stack waits until it times out",
        help: "give the server `user_data_format: SOFTWARE_CONFIG`",
    },
];

/// One value of one resource.
struct Case<'s, 'a> {
    subject: &'s Subject<'a>,
    resource: &'a Resource,
    value: &'a Value,
}

impl<'a> Case<'_, 'a> {
    fn text(&self, property: &str) -> Option<&'a str> {
        self.resource.property(property)?.as_text()
    }

    /// What the value is the id of.
    fn target(&self) -> Option<&'a Resource> {
        self.subject.target(self.value)
    }
}

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for resource in subject.resources.iter().filter(|it| it.well_formed).map(|it| it.resource) {
        for refusal in REFUSALS.iter().filter(|it| resource.builtin_name().ends_with(it.of)) {
            let values = refusal.at.split('.').fold(vec![&resource.properties], deeper);
            let mut cases = values.into_iter().rev().map(|value| Case { subject, resource, value });
            if let Some(Case { value, .. }) = cases.find(|it| (refusal.when)(it) == Some(true)) {
                report.at(value.span().unwrap_or(&resource.span), refusal.title, refusal.help);
            }
        }
    }
}

fn deeper<'a>(values: Vec<&'a Value>, key: &str) -> Vec<&'a Value> {
    let parts = |value: &'a Value| match (key, value.as_map()) {
        ("*", Some(map)) => Vec::from_iter(map.iter().map(|(_, it)| it)),
        ("*", None) => Vec::from_iter(value.items()),
        _ => Vec::from_iter(value.get(key)),
    };
    values.into_iter().flat_map(parts).collect()
}

fn is_boot_disk(disk: &Value) -> Option<bool> {
    let source = ["volume_id", "snapshot_id", "image"].into_iter().find_map(|it| disk.get(it))?;
    Some(source.is_truthy()? && disk.get("boot_index").map_or(Some(0), Value::as_int)? == 0)
}

fn boots_from_blank_volume(case: &Case<'_, '_>) -> Option<bool> {
    let volume = case.subject.target(case.value.get("volume_id")?)?;
    let is_first = match case.resource.items("block_device_mapping") {
        [] => is_boot_disk(case.value)?,
        _ => case.value.get("device_name")?.as_text()?.ends_with("vda"),
    };
    let sources = ["image", "snapshot_id", "source_volid", "backup_id"];
    let is_blank =
        volume.is("OS::Cinder::Volume") && sources.iter().all(|it| volume.property(it).is_none());
    Some(is_first && is_blank && case.resource.property("image").is_none())
}

fn are_at_odds(listener: &Resource, pool: &Resource) -> Option<bool> {
    let [listener, pool] = [listener, pool].map(|it| it.property("protocol")?.as_text());
    Some(match (listener?, pool?) {
        (listener @ ("UDP" | "SCTP"), pool) | (listener, pool @ ("UDP" | "SCTP")) => {
            listener != pool
        }
        ("HTTP" | "TERMINATED_HTTPS", pool) => ["TCP", "HTTPS"].contains(&pool),
        ("HTTPS", pool) => pool == "HTTP",
        _ => false,
    })
}

fn is_out_of_reach(case: &Case<'_, '_>) -> Option<bool> {
    let (subject, hop, (id, _)) = (case.subject, ip_of(case.value)?, case.resource.routes()?);
    let (router, networks) = (subject.target(id)?, subject.networks());
    for interface in subject.all("OS::Neutron::RouterInterface") {
        if subject.target(interface.property("router")?)?.path != router.path {
            continue;
        }
        let of_port = || networks.nic_with_id(subject, interface.property("port")?)?.subnets();
        let subnets =
            networks.subnet(interface.property("subnet")).map(|it| vec![it]).or_else(of_port)?;
        if subnets.iter().any(|it| it.holds(hop) != Some(false)) {
            return Some(false);
        }
    }
    let has_gateway = ["external_gateway_info", "value_specs"]
        .iter()
        .any(|key| router.property(key).is_some_and(|it| it.is_truthy() != Some(false)));
    Some(networks.has_all_interfaces && router.is("OS::Neutron::Router") && !has_gateway)
}
