//! One extra volume of a server.

use heatgen_hot::ParameterType;
use heatgen_hot::build::{Expr, Parameter, Resource};
use heatgen_model::Topology;

use super::Fragment;

pub(super) const FILE: &str = "AttachedVolume.yaml";

pub(super) fn build(topology: &Topology) -> Fragment<'_> {
    let mut fragment = Fragment::new(topology, "A volume, attached to a server.");
    let template = &mut fragment.template;
    let server = template.parameter("server", Parameter::string("ID of the server."));
    let size = template.parameter("size", Parameter::new(ParameterType::Number, "Size in GB."));
    let volume =
        template.resource("volume", Resource::new("OS::Cinder::Volume").with("size", &size));
    let attachment = Resource::new("OS::Cinder::VolumeAttachment")
        .with("instance_uuid", &server)
        .with("volume_id", &volume);
    template.resource("attachment", attachment);
    fragment
}

pub(super) fn instance(server: impl Into<Expr>, size: Expr) -> Resource {
    Resource::new(FILE).with("server", server).with("size", size)
}
