//! What Nova needs to know of a server.

use heatgen_hot::ParameterType::{Json, Number};
use heatgen_hot::build::{Constraint, Expr, Parameter, Resource, Template};
use heatgen_model::Role;
use heatgen_model::settings::{Booting, RoleSettings};

use super::{Fragment, volume};
use crate::copies::{OWN_IMAGE, ROOT_VOLUME_SIZE};
use crate::parameters::optional;
use crate::wires::Wire;

pub(super) struct Machine {
    name: Expr,
    image: Expr,
    own_image: Expr,
    flavor: Expr,
    pub(super) zone: Expr,
    key_name: Option<Expr>,
    pub(super) metadata: Expr,
    root_volume_size: Option<Expr>,
    server_group: Option<Expr>,
    update_policy: Option<Expr>,
    is_never_rebuilt: bool,
    names_no_image: bool,
}

impl Machine {
    /// `role` is set if the fragment is made for one.
    pub(super) fn take(fragment: &mut Fragment<'_>, role: Option<&Role>) -> Self {
        let (topology, text) = (fragment.topology, Parameter::string);
        let zone = role.filter(|it| !it.zones.is_empty()).map(|it| zone_by_index(fragment, it));
        let has_root = fragment.mapping.root_on_demand.is_none() || fragment.variant.root_volume;
        // Heat would replace a server that gained the property, or lost it.
        let has_group = topology.api.and(role).is_none_or(|it| it.anti_affinity.is_some());

        let mut take = |name, parameter, wire| fragment.input(name, parameter, wire);
        let metadata = Parameter::new(Json, "Nova metadata, with the labels under `labels`.");
        let root_size = Parameter {
            constraint: (!has_root).then_some(Constraint::Range { min: 0, max: 0 }),
            ..optional(Parameter::new(Number, "Size in GB of the root volume, or 0 for none."))
        };
        let (zone_name, group) = (
            text("Nova availability zone, if one is named."),
            optional(text("ID of the server group, if any.")),
        );
        Self {
            name: take("server_name", text("Name, and so host name."), Wire::ServerName),
            image: take("image", text("Glance image."), Wire::Image),
            own_image: take(OWN_IMAGE, optional(text("One in its place, if any.")), Wire::OwnImage),
            flavor: take("flavor", text("Nova flavor."), Wire::of_role(RoleSettings::flavor)),
            zone: zone
                .unwrap_or_else(|| take("availability_zone", zone_name, Wire::AvailabilityZone)),
            key_name: (topology.has_key_pair)
                .then(|| take("key_name", text("Name of the key pair."), Wire::KeyName)),
            metadata: take("metadata", metadata, Wire::of_role(RoleSettings::metadata)),
            root_volume_size: Some(Wire::of_role(RoleSettings::root_volume_size))
                .map(|wire| take(ROOT_VOLUME_SIZE, root_size, wire))
                .filter(|_| has_root),
            server_group: has_group.then(|| take("server_group", group, Wire::ServerGroup)),
            update_policy: fragment.setting(Booting::on_script_change),
            names_no_image: fragment.variant.root_volume,
            is_never_rebuilt: topology.waits_for_replacements,
        }
    }

    pub(super) fn server(self, template: &mut Template, role: Option<&Role>) -> Resource {
        let has_own =
            template.condition("has_own_image", Expr::differs(self.own_image.clone(), ""));
        let image = has_own.choose(self.own_image, self.image);
        let root_disk = self.root_volume_size.map(|size| {
            let volume = volume::of_role(role, self.zone.clone());
            let volume = volume.with("image", image.clone()).with("size", size.clone());
            if self.names_no_image {
                let volume = Expr::from(&template.resource("root_volume", volume));
                return Expr::list([Expr::map([("boot_index", 0.into()), ("volume_id", volume)])]);
            }
            // A running server cannot lose its image, and Heat takes the two together only in the
            // older form. Nova then boots from the volume.
            let on_volume = template.condition("has_root_volume", Expr::differs(size, 0));
            let volume = template.resource("root_volume", volume.only_if(&on_volume));
            let disk =
                Expr::map([("device_name", "vda".into()), ("volume_id", Expr::from(&volume))]);
            on_volume.choose(Expr::list([disk]), Expr::NULL)
        });
        let (image, disks) = match self.names_no_image {
            true => (None, "block_device_mapping_v2"),
            false => (Some(image), "block_device_mapping"),
        };
        // A rebuilt server keeps its ID, and so Heat would not wait for it.
        let on_new_image = (self.is_never_rebuilt && image.is_some()).then_some("REPLACE");
        let hints = self.server_group.map(|group| {
            let in_group = template.condition("has_server_group", Expr::differs(group.clone(), ""));
            in_group.choose(Expr::map([("group", group)]), Expr::NULL)
        });
        Resource::new("OS::Nova::Server")
            .with("name", self.name)
            .with_some("image", image)
            .with_some("image_update_policy", on_new_image)
            .with_some(disks, root_disk)
            .with("flavor", self.flavor)
            .with("availability_zone", self.zone)
            .with_some("scheduler_hints", hints)
            .with_some("key_name", self.key_name)
            .with("metadata", self.metadata)
            .with_some("user_data_update_policy", self.update_policy)
    }
}

fn zone_by_index(fragment: &mut Fragment<'_>, role: &Role) -> Expr {
    if role.single || role.zones.len() == 1 {
        return role.zones[0].as_str().into();
    }
    let zones = Expr::list(role.zones.iter().map(String::as_str)).inline();
    let data = Expr::map([("zones", zones), ("index", fragment.index())]);
    Expr::yaql("$.data.zones[int($.data.index) mod len($.data.zones)]", data)
}
