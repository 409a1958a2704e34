//! What Nova needs to know of a server.

use heatgen_hot::ParameterType::{Json, Number};
use heatgen_hot::build::{Constraint, Expr, Parameter, Resource, Template};
use heatgen_model::Role;
use heatgen_model::settings::{Booting, RoleSettings};

use super::{Fragment, volume};
use crate::copies::{OWN_IMAGE, ROOT_VOLUME_SIZE};
use crate::parameters::optional;
use crate::wires::Wire;

/// A server but for its NICs and its user data, and what other resources need to know of it.
pub(super) struct Machine {
    pub(super) server: Resource,
    pub(super) zone: Expr,
    pub(super) metadata: Expr,
}

/// `role` is set if the fragment is made for one.
pub(super) fn build(fragment: &mut Fragment<'_>, role: Option<&Role>) -> Machine {
    let (topology, text) = (fragment.topology, Parameter::string);
    let names_no_image = fragment.variant.root_volume;
    let has_root = fragment.mapping.root_on_demand.is_none() || names_no_image;
    // Heat would replace a server that gained the property, or lost it.
    let has_group = topology.api.and(role).is_none_or(|it| it.anti_affinity.is_some());

    let zone = role.filter(|it| !it.zones.is_empty()).map(|it| zone_by_index(fragment, it));
    let mut take = |name, parameter, wire| fragment.input(name, parameter, wire);
    let name = take("server_name", text("Name, and so host name."), Wire::ServerName);
    let image = take("image", text("Glance image."), Wire::Image);
    let own_image = take(OWN_IMAGE, optional(text("One in its place, if any.")), Wire::OwnImage);
    let flavor = take("flavor", text("Nova flavor."), Wire::of_role(RoleSettings::flavor));
    let zone_name = text("Nova availability zone, if one is named.");
    let zone = zone.unwrap_or_else(|| take("availability_zone", zone_name, Wire::AvailabilityZone));
    let key_name = text("Name of the key pair.");
    let key_name = topology.has_key_pair.then(|| take("key_name", key_name, Wire::KeyName));
    let metadata = Parameter::new(Json, "Nova metadata, with the labels under `labels`.");
    let metadata = take("metadata", metadata, Wire::of_role(RoleSettings::metadata));
    let mut size =
        optional(Parameter::new(Number, "Size in GB of the root volume, or 0 for none."));
    size.constraint = (!has_root).then_some(Constraint::Range { min: 0, max: 0 });
    let size = take(ROOT_VOLUME_SIZE, size, Wire::of_role(RoleSettings::root_volume_size));
    let group = optional(text("ID of the server group, if any."));
    let group = has_group.then(|| take("server_group", group, Wire::ServerGroup));
    let update_policy = fragment.setting(Booting::on_script_change);

    let template = &mut fragment.template;
    let has_own = template.condition("has_own_image", Expr::differs(&own_image, ""));
    let image = has_own.choose(own_image, image);
    let root = volume::of_role(role, zone.clone()).with("image", &image).with("size", &size);
    let mut server = Resource::new("OS::Nova::Server").with("name", name);
    if names_no_image {
        let root = template.resource("root_volume", root);
        let disk = Expr::map([("boot_index", 0.into()), ("volume_id", Expr::from(&root))]);
        server = server.with("block_device_mapping_v2", Expr::list([disk]));
    } else {
        // A rebuilt server keeps its ID, and so Heat would not wait for it.
        let policy = topology.waits_for_replacements.then_some("REPLACE");
        server = server.with("image", image).with_some("image_update_policy", policy);
        server =
            server.with_some("block_device_mapping", has_root.then(|| disks(template, root, size)));
    }
    let hints = group.map(|group| {
        let in_group = template.condition("has_server_group", Expr::differs(&group, ""));
        in_group.choose(Expr::map([("group", group)]), Expr::NULL)
    });
    let server = server
        .with("flavor", flavor)
        .with("availability_zone", &zone)
        .with_some("scheduler_hints", hints)
        .with_some("key_name", key_name)
        .with("metadata", &metadata)
        .with_some("user_data_update_policy", update_policy);
    Machine { server, zone, metadata }
}

/// A running server cannot lose its image, and Heat takes the two together only in the older form.
/// Nova then boots from the volume.
fn disks(template: &mut Template, root: Resource, size: Expr) -> Expr {
    let on_volume = template.condition("has_root_volume", Expr::differs(size, 0));
    let root = template.resource("root_volume", root.only_if(&on_volume));
    let disk = Expr::map([("device_name", "vda".into()), ("volume_id", Expr::from(&root))]);
    on_volume.choose(Expr::list([disk]), Expr::NULL)
}

fn zone_by_index(fragment: &mut Fragment<'_>, role: &Role) -> Expr {
    if role.single || role.zones.len() == 1 {
        return role.zones[0].as_str().into();
    }
    let zones = Expr::list(role.zones.iter().map(String::as_str)).inline();
    let data = Expr::map([("zones", zones), ("index", fragment.index())]);
    Expr::yaql("$.data.zones[int($.data.index) mod len($.data.zones)]", data)
}
