//! The settings of one role. In a parameter's name, `{role}` is the role's name and `{stem}` its
//! singular.

use super::Requirement::{InCluster, InGroup};
use super::declare::{key, settings};
use crate::forms::*;
use crate::vocabulary::RoleId;

const MOST_GIGABYTES: u32 = 1_000_000;

settings! { 2, RoleId;
    /// One with a default exists for every role that it fits; any other once the topology gives it one.
    RoleSettings in "Role", [] {
        /// Number of servers in {}.
        count: u32 = 0, number(0, MOST_SERVERS) => key("count", "{stem}_size").needs(&[InGroup]);
        /// Indexes of the servers to remove from {}. Lower the count too, or others take their place.
        removed: Vec<String> = Vec::new(), members()
            => key("removed", "{role}_removed").needs(&[InGroup]);
        /// How many servers of {} `deploy` may take down at once. Managers go one at a time.
        max_unavailable: u32 = 1, number(1, MOST_SERVERS)
            => key("max_unavailable", "roles.{role}.max_unavailable").needs(&[InGroup]);
        /// Nova flavor of each server in {}.
        flavor: String, name() => key("flavor", "{role}_flavor");
        /// Nova metadata of each server in {}. Its entry `labels` holds the labels.
        metadata: Metadata = Metadata::default(), metadata() => key("metadata", "{stem}_metadata");
        /// Kubernetes taints of each node in {}, each as `key=value:Effect` or `key:Effect`.
        taints: Vec<String> = Vec::new(), taints()
            => key("taints", "roles.{role}.taints").needs(&[InCluster]).shareable();
        /// Glance image of each server in {}. Empty means the cluster's.
        image: String = String::new(), optional_name()
            => key("image", "{role}_image").shareable();
        /// Nova availability zone of each server in {}.
        availability_zone: String, optional_name()
            => key("availability_zone", "{role}_availability_zone").shareable();
        /// Size in GB of the volume that each server in {} boots from. 0 means the flavor's disk.
        root_volume_size: u32 = 0, number(0, MOST_GIGABYTES)
            => key("root_volume_size", "{stem}_root_volume_size").shareable();
        /// Number of extra volumes on each server in {}.
        volumes: u32, number(0, 24) => key("volumes", "{stem}_volumes").shareable();
        /// Size in GB of each extra volume in {}.
        volume_size: u32, number(1, MOST_GIGABYTES)
            => key("volume_size", "{stem}_volume_size").shareable();
        /// Memory that each server in {} reserves, as "GB in 1 GB pages,MB in 2 MB pages".
        huge_pages: String, huge_pages() => key("huge_pages", "{stem}_huge_pages").shareable();
        /// Size in GB of the loop device behind the volume group nova-vol in {}. 0 means none.
        nova_lvm_size: u32, number(0, MOST_GIGABYTES)
            => key("nova_lvm_size", "{stem}_lvm_loop_device_size").shareable();
        /// Size in GB of the loop device behind the volume group cinder-vol in {}. 0 means none.
        cinder_lvm_size: u32, number(0, MOST_GIGABYTES)
            => key("cinder_lvm_size", "{stem}_cinder_lvm_loop_device_size").shareable();
    }
}
