//! The extra volumes of a server.

use heatgen_hot::ParameterType;
use heatgen_hot::build::{Expr, Parameter, Resource, ResourceRef, Template};
use heatgen_model::{Role, Topology};
use indexmap::IndexMap;

/// `role` is set if the server's fragment is made for one.
fn file(role: Option<&Role>) -> String {
    match role.filter(|it| it.keep_volumes || it.volume_type.is_some() || it.zonal_volumes) {
        Some(role) => format!("AttachedVolume.{}.yaml", role.name),
        None => "AttachedVolume.yaml".to_owned(),
    }
}

/// By file name.
pub(crate) fn all(topology: &Topology) -> impl Iterator<Item = (String, Template)> {
    let roles = topology.server_types.iter().map(|kind| kind.made_for.map(|id| &topology[id]));
    let files = IndexMap::<_, _>::from_iter(roles.map(|role| (file(role), role)));
    files.into_iter().map(|(file, role)| (file, build(role)))
}

fn build(role: Option<&Role>) -> Template {
    let mut template = Template::default();
    template.describe("A volume, attached to a server.");
    let server = template.parameter("server", Parameter::string("ID of the server."));
    let size = template.parameter("size", Parameter::new(ParameterType::Number, "Size in GB."));
    let zone =
        is_zonal(role).then(|| template.parameter("zone", Parameter::string("The server's zone.")));
    let volume = of_role(role, zone.as_ref().map_or(Expr::NULL, Expr::from)).with("size", &size);
    let is_kept = role.is_some_and(|it| it.keep_volumes);
    let volume = template.resource("volume", if is_kept { volume.retained() } else { volume });
    let attachment = Resource::new("OS::Cinder::VolumeAttachment")
        .with("instance_uuid", &server)
        .with("volume_id", &volume);
    template.resource("attachment", attachment);
    template
}

fn is_zonal(role: Option<&Role>) -> bool {
    role.is_some_and(|it| it.zonal_volumes)
}

/// `zone` is the server's.
pub(super) fn of_role(role: Option<&Role>, zone: Expr) -> Resource {
    let volume_type = role.and_then(|it| it.volume_type.as_deref());
    Resource::new("OS::Cinder::Volume")
        .with_some("volume_type", volume_type)
        .with_some("availability_zone", is_zonal(role).then_some(zone))
}

pub(super) fn attach(
    template: &mut Template,
    role: Option<&Role>,
    (server, zone): (&ResourceRef, &Expr),
    [count, size]: [Expr; 2],
) {
    let has_volumes = template.condition("has_volumes", Expr::differs(&count, 0));
    let volume = Resource::new(file(role)).with("server", server).with("size", size);
    let volume = volume.with_some("zone", is_zonal(role).then_some(zone));
    template.resource("volumes", Resource::group(count, volume).only_if(&has_volumes));
}
