//! The rules across properties. In Heat they are code, so no dump has them.

use Demand::{AtLeastOne, AtMostOne, BarredIf, NeededIf, Needs, Ordered};

pub(crate) enum Demand {
    AtMostOne(&'static [&'static str]),
    AtLeastOne(&'static [&'static str]),
    /// The first cannot be given without the second.
    Needs(&'static str, &'static str),
    /// The first must be given if the second has one of the values, as Python spells them.
    NeededIf(&'static str, &'static str, &'static [&'static str]),
    /// The first cannot be given if the second has one of the values.
    BarredIf(&'static str, &'static str, &'static [&'static str]),
    /// The first cannot be above the second.
    Ordered(&'static str, &'static str),
}

const SIZES: &[Demand] = &[
    Ordered("min_size", "max_size"),
    Ordered("min_size", "desired_capacity"),
    Ordered("desired_capacity", "max_size"),
];
const DISKS: &[&str] = &["volume_id", "snapshot_id", "image", "swap_size", "ephemeral_size"];
const TUNNELS: &[&str] = &["vxlan", "gre", "geneve"];
const ROLE_SCOPE: &[Demand] =
    &[AtMostOne(&["project", "domain"]), AtLeastOne(&["project", "domain"])];

/// A type; the property whose map or items are meant, or none for the resource's own; the demands.
#[rustfmt::skip]
pub(crate) const DEMANDS: &[(&str, &str, &[Demand])] = &[
    ("AWS::EC2::EIPAssociation", "", &[
        AtMostOne(&["EIP", "AllocationId"]),
        AtLeastOne(&["EIP", "AllocationId"]),
        AtLeastOne(&["InstanceId", "NetworkInterfaceId"]),
    ]),
    ("AWS::EC2::Instance", "", &[AtMostOne(&["SecurityGroups", "NetworkInterfaces"])]),
    ("OS::Barbican::Order", "", &[
        NeededIf("algorithm", "type", &["key", "asymmetric"]),
        NeededIf("bit_length", "type", &["key", "asymmetric"]),
        Needs("profile", "ca_id"),
    ]),
    ("OS::Barbican::Secret", "", &[
        Needs("payload_content_type", "payload"),
        Needs("payload_content_encoding", "payload_content_type"),
        NeededIf("payload_content_encoding", "payload_content_type", &["application/octet-stream"]),
        BarredIf("payload_content_encoding", "payload_content_type", &["text/plain"]),
    ]),
    ("OS::Cinder::Volume", "", &[
        AtLeastOne(&["size", "snapshot_id", "source_volid", "backup_id"]),
        AtMostOne(&["image", "snapshot_id", "source_volid"]),
    ]),
    ("OS::Cinder::VolumeType", "", &[BarredIf("projects", "is_public", &["True"])]),
    ("OS::Designate::Zone", "", &[
        NeededIf("email", "type", &["PRIMARY"]),
        NeededIf("masters", "type", &["SECONDARY"]),
    ]),
    ("OS::Glance::WebImage", "", &[
        BarredIf("members", "visibility", &["public", "private", "community"]),
    ]),
    ("OS::Heat::AutoScalingGroup", "", SIZES),
    ("OS::Heat::ScalingPolicy", "", &[
        BarredIf("min_adjustment_step", "adjustment_type", &["change_in_capacity", "exact_capacity"]),
    ]),
    ("OS::Keystone::Group", "roles", ROLE_SCOPE),
    ("OS::Keystone::GroupRoleAssignment", "roles", ROLE_SCOPE),
    ("OS::Keystone::User", "roles", ROLE_SCOPE),
    ("OS::Keystone::UserRoleAssignment", "roles", ROLE_SCOPE),
    ("OS::Manila::ShareNetwork", "", &[Needs("neutron_network", "neutron_subnet")]),
    ("OS::Mistral::CronTrigger", "", &[AtLeastOne(&["pattern", "first_time"])]),
    ("OS::Mistral::Workflow", "tasks", &[
        AtMostOne(&["workflow", "action"]),
        AtLeastOne(&["workflow", "action"]),
        Needs("concurrency", "with_items"),
    ]),
    ("OS::Neutron::FloatingIP", "", &[Needs("fixed_ip_address", "port_id")]),
    ("OS::Neutron::Port", "", &[
        AtMostOne(&["fixed_ips", "no_fixed_ips"]),
        BarredIf("security_groups", "port_security_enabled", &["False"]),
        BarredIf("allowed_address_pairs", "port_security_enabled", &["False"]),
    ]),
    ("OS::Neutron::ProviderNet", "", &[
        BarredIf("segmentation_id", "network_type", &["local", "flat"]),
        BarredIf("physical_network", "network_type", &["local", "vxlan", "gre", "geneve"]),
    ]),
    ("OS::Neutron::Router", "", &[
        AtMostOne(&["l3_agent_id", "l3_agent_ids", "distributed"]),
        AtMostOne(&["distributed", "ha"]),
    ]),
    ("OS::Neutron::RouterInterface", "", &[
        AtMostOne(&["subnet", "port"]),
        AtLeastOne(&["subnet", "port"]),
    ]),
    ("OS::Neutron::SecurityGroupRule", "", &[AtMostOne(&["remote_group", "remote_ip_prefix"])]),
    ("OS::Neutron::Segment", "", &[
        NeededIf("physical_network", "network_type", &["flat", "vlan"]),
        NeededIf("segmentation_id", "network_type", &["vlan"]),
        BarredIf("segmentation_id", "network_type", &["local", "flat"]),
        BarredIf("physical_network", "network_type", TUNNELS),
    ]),
    ("OS::Neutron::Subnet", "", &[
        AtMostOne(&["cidr", "subnetpool"]),
        AtLeastOne(&["cidr", "subnetpool"]),
        AtMostOne(&["cidr", "prefixlen"]),
        BarredIf("ipv6_ra_mode", "ip_version", &["4"]),
        BarredIf("ipv6_address_mode", "ip_version", &["4"]),
    ]),
    ("OS::Neutron::SubnetPool", "", &[
        Ordered("min_prefixlen", "max_prefixlen"),
        Ordered("min_prefixlen", "default_prefixlen"),
        Ordered("default_prefixlen", "max_prefixlen"),
    ]),
    ("OS::Nova::Server", "", &[
        AtLeastOne(&["image", "block_device_mapping", "block_device_mapping_v2"]),
        AtMostOne(&["block_device_mapping", "block_device_mapping_v2"]),
    ]),
    ("OS::Nova::Server", "block_device_mapping", &[
        AtMostOne(&["volume_id", "snapshot_id"]),
        AtLeastOne(&["volume_id", "snapshot_id"]),
    ]),
    ("OS::Nova::Server", "block_device_mapping_v2", &[
        AtMostOne(DISKS),
        AtLeastOne(&["volume_id", "snapshot_id", "image", "swap_size", "ephemeral_size", "ephemeral_format"]),
    ]),
    ("OS::Nova::Server", "networks", &[
        AtLeastOne(&["network", "port", "subnet", "allocate_network"]),
        AtMostOne(&["port", "fixed_ip"]),
    ]),
    ("OS::Octavia::L7Policy", "", &[
        NeededIf("redirect_pool", "action", &["REDIRECT_TO_POOL"]),
        NeededIf("redirect_url", "action", &["REDIRECT_TO_URL"]),
        BarredIf("redirect_pool", "action", &["REJECT", "REDIRECT_TO_URL"]),
        BarredIf("redirect_url", "action", &["REJECT", "REDIRECT_TO_POOL"]),
    ]),
    ("OS::Octavia::L7Rule", "", &[NeededIf("key", "type", &["HEADER", "COOKIE"])]),
    ("OS::Octavia::Listener", "", &[
        NeededIf("default_tls_container_ref", "protocol", &["TERMINATED_HTTPS"]),
    ]),
    ("OS::Octavia::Pool", "", &[AtLeastOne(&["listener", "loadbalancer"])]),
    ("OS::Octavia::Pool", "session_persistence", &[
        NeededIf("cookie_name", "type", &["APP_COOKIE"]),
        BarredIf("cookie_name", "type", &["SOURCE_IP"]),
    ]),
    ("OS::Trove::Instance", "", &[Needs("users", "databases")]),
    ("OS::Trove::Instance", "networks", &[
        AtMostOne(&["network", "port"]),
        AtLeastOne(&["network", "port"]),
    ]),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ResourceType;

    #[test]
    fn every_demand_names_properties_that_exist() {
        for (name, within, demands) in DEMANDS {
            let all = ResourceType::named(name).unwrap().properties.as_ref().unwrap();
            let holder = if within.is_empty() { all } else { all.field(within).unwrap() };
            let map = holder.item.as_deref().unwrap_or(holder);
            for demand in *demands {
                let keys = match *demand {
                    AtMostOne(keys) | AtLeastOne(keys) => keys.to_vec(),
                    Needs(a, b) | NeededIf(a, b, _) | BarredIf(a, b, _) | Ordered(a, b) => {
                        vec![a, b]
                    }
                };
                assert!(keys.iter().all(|key| map.field(key).is_some()), "{name}: {keys:?}");
            }
        }
    }
}
