//! What a stack takes of the project's quota, and of Heat's limit. Nothing else counts these.

use std::ops::Index;
use std::sync::Arc;

use heatgen_hot::Value;
use indexmap::IndexMap;
use strum::{Display, EnumMessage, VariantArray};

use crate::stack::{Resource, Stack};

/// A variant's message is the type that makes one of it.
#[derive(Clone, Copy, Debug, Display, EnumMessage, PartialEq, Eq, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Quota {
    #[strum(message = "OS::Nova::Server")]
    Servers,
    /// Those of servers and router interfaces. Neutron adds its own for DHCP.
    #[strum(message = "OS::Neutron::Port")]
    Ports,
    #[strum(message = "OS::Neutron::FloatingIP")]
    FloatingIps,
    #[strum(message = "OS::Neutron::Net")]
    Networks,
    #[strum(message = "OS::Neutron::Subnet")]
    Subnets,
    #[strum(message = "OS::Neutron::Router")]
    Routers,
    #[strum(message = "OS::Neutron::SecurityGroup")]
    SecurityGroups,
    #[strum(message = "OS::Nova::ServerGroup")]
    ServerGroups,
    #[strum(message = "OS::Cinder::Volume")]
    Volumes,
    VolumeGigabytes,
    /// Over all nested stacks, as `max_resources_per_stack` counts them.
    HeatResources,
}

/// Only what is sure to exist counts.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    counts: [u64; Quota::VARIANTS.len()],
    /// How many of Heat's resources are templates or groups, which a bundle does not have.
    pub stacks: u64,
    /// Servers by flavor. Only the cloud knows a flavor's cores and memory.
    pub flavors: IndexMap<String, u64>,
}

impl Usage {
    pub fn of(stack: &Stack) -> Self {
        let mut usage = Self::default();
        usage.add_stack(stack, 1);
        usage
    }

    /// With all that is nested in it.
    pub fn of_resource(resource: &Resource) -> Self {
        let mut usage = Self::default();
        usage.add_tree(resource, 1);
        usage
    }

    pub fn iter(&self) -> impl Iterator<Item = (Quota, u64)> {
        Quota::VARIANTS.iter().copied().zip(self.counts)
    }

    /// A group's members may all be one, which is then looked into once.
    fn add_stack(&mut self, stack: &Stack, times: u64) {
        let resources = Vec::from_iter(stack.resources.values());
        for same in resources.chunk_by(|one, next| Arc::ptr_eq(one, next)) {
            self.add_tree(same[0], times.saturating_mul(same.len() as u64));
        }
    }

    fn add_tree(&mut self, resource: &Resource, times: u64) {
        if resource.condition.is_known() {
            self.add_existing(resource, times);
        }
    }

    fn add_existing(&mut self, resource: &Resource, times: u64) {
        self.add(resource, times);
        let Some(nested) = &resource.nested else { return };
        self.stacks = self.stacks.saturating_add(times);
        match resource.first_size().zip(nested.resources.first()) {
            Some((size, (_, any))) => self.add_existing(any, times.saturating_mul(size as u64)),
            None => self.add_stack(nested, times),
        }
    }

    /// Of one that exists, without what is nested in it.
    pub(crate) fn add(&mut self, resource: &Resource, times: u64) {
        let mut add = |quota: Quota, amount: u64| {
            let total = &mut self.counts[quota as usize];
            *total = total.saturating_add(amount.saturating_mul(times));
        };
        add(Quota::HeatResources, 1);
        if resource.external_id.is_some() {
            return;
        }
        let size = |value: Option<&Value>| {
            let open = value.filter(|size| !size.is_hidden());
            open.and_then(Value::as_int).and_then(|size| u64::try_from(size).ok()).unwrap_or(0)
        };
        let name = resource.builtin_name();
        let made = Quota::VARIANTS.iter().find(|it| it.get_message() == Some(name));
        made.into_iter().for_each(|quota| add(*quota, 1));
        match made {
            Some(Quota::Volumes) => add(Quota::VolumeGigabytes, size(resource.property("size"))),
            Some(Quota::Servers) => {
                let nics = resource.items("networks").iter();
                add(Quota::Ports, nics.filter(|nic| nic.get("port").is_none()).count() as u64);
                for disk in resource.items("block_device_mapping_v2") {
                    if disk.get("image").or(disk.get("snapshot_id")).is_some() {
                        add(Quota::Volumes, 1);
                        add(Quota::VolumeGigabytes, size(disk.get("volume_size")));
                    }
                }
                let flavor = resource.property("flavor").filter(|flavor| !flavor.is_hidden());
                if let Some(flavor) = flavor.and_then(Value::as_text) {
                    let servers = self.flavors.entry(flavor.to_owned()).or_default();
                    *servers = servers.saturating_add(times);
                }
            }
            _ if name == "OS::Neutron::RouterInterface" => {
                add(Quota::Ports, resource.property("port").is_none().into());
            }
            _ => {}
        }
    }
}

impl Index<Quota> for Usage {
    type Output = u64;

    fn index(&self, quota: Quota) -> &u64 {
        &self.counts[quota as usize]
    }
}
