//! The values that a server's boot script is handed. They travel as JSON, never as shell text.

use heatgen_hot::ParameterType;
use heatgen_hot::build::Parameter;
use heatgen_model::settings::RoleSettings as Of;
use heatgen_model::{Reach, ServerType, Topology};

use crate::parameters::{self, optional};
use crate::wires::Wire;

#[derive(Debug)]
pub(crate) struct BootValue {
    pub(crate) name: String,
    pub(crate) wire: Wire,
    /// How a fragment takes it, if on its own.
    pub(crate) parameter: Parameter,
    pub(crate) carrier: Carrier,
}

/// How a value gets from the top template to a server's fragment.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    Property(String),
    /// In the map of this wire.
    Map(Wire),
    /// No such server reads it.
    None,
}

impl BootValue {
    /// Each as a property of its own.
    pub(super) fn all(topology: &Topology, kind: &ServerType) -> Vec<Self> {
        let mut values = Vec::from(of_role());
        // Where there are several kinds of peers, each also has a name of its own.
        let peers = kind.made_for.map(|it| &topology[it].peers).filter(|it| it.len() > 1);
        values.extend(peers.into_iter().flatten().map(|peers| {
            let parameter = optional(Parameter::string("Addresses, with commas between."));
            let name = format!("peers.{}", topology.name_of(*peers));
            Self::new(&name, parameter, Wire::Peers(*peers))
        }));
        values.extend(topology.settings.iter().filter_map(|(id, setting)| {
            let (name, parameter) =
                (setting.parameter.as_ref()?, || parameters::of_fragment(setting));
            let is_on = |purpose| kind.networks.iter().any(|it| topology[*it].purpose == purpose);
            match setting.reach {
                Reach::NoNode | Reach::Ignored => None,
                Reach::NodesOn(purpose) if !is_on(purpose) => None,
                Reach::EveryNode | Reach::NodesOn(_) => {
                    Some(Self::new(name, parameter(), Wire::Setting(id)).taken_as(name))
                }
                Reach::FirstNode | Reach::NamedRoles => {
                    Some(Self::new(name, optional(parameter()), Wire::Setting(id)))
                }
            }
        }));
        values.extend(topology.api.iter().flat_map(|_| of_api()));
        values
    }

    pub(crate) fn property(&self) -> Option<(&str, Wire)> {
        if let Carrier::Property(name) = &self.carrier { Some((name, self.wire)) } else { None }
    }

    fn new(name: &str, parameter: Parameter, wire: Wire) -> Self {
        // Under the top template's name, a secret given in `parameter_defaults` would reach every node.
        let property = if parameter.hidden { format!("boot_{name}") } else { name.to_owned() };
        Self { name: name.to_owned(), wire, parameter, carrier: Carrier::Property(property) }
    }

    fn taken_as(self, property: &str) -> Self {
        Self { carrier: Carrier::Property(property.to_owned()), ..self }
    }
}

fn of_role() -> [BootValue; 14] {
    let (value, text) = (BootValue::new, Parameter::string);
    let number = |description| Parameter::new(ParameterType::Number, description);
    let secret = |description| optional(text(description)).hidden();
    let size =
        |name, description, key| value(name, optional(number(description)), Wire::of_role(key));
    let taints = optional(Parameter::new(ParameterType::Json, "Kubernetes taints of the node."));
    let first_node = optional(text("Control address of the first node."));
    let pages = text("GB in 1 GB pages, and MB in 2 MB pages.").default("0,0");
    let volume_size = number("Size in GB of each.").default(1);
    let peers = optional(text("Addresses of the role's peers, with commas between."));
    let peers = Parameter { key: Some("peers".into()), ..peers };
    [
        value("role", text("Name of the role."), Wire::RoleName),
        value("node_type", text("What the boot script makes of the server."), Wire::NodeType),
        value("boot_timeout", number("Seconds that the boot script may take."), Wire::Timeout),
        value("ucp_master_host", first_node, Wire::FirstNodeAddress),
        value("worker_secret", secret("Lets a node join as a worker."), Wire::WorkerSecret),
        value("manager_secret", secret("Lets a node join as a manager."), Wire::ManagerSecret),
        value("admin_password", secret("Password of MKE's user admin."), Wire::AdminPassword),
        value("peers", peers, Wire::AllPeers).taken_as("frr_bgp_neighbors"),
        value("role.taints", taints, Wire::of_role(Of::taints)),
        value("huge_pages", pages, Wire::of_role(Of::huge_pages)),
        size("lvm_loop_device_size", "Size in GB of nova-vol.", Of::nova_lvm_size),
        size("cinder_lvm_loop_device_size", "Size in GB of cinder-vol.", Of::cinder_lvm_size),
        size("num_volumes", "Number of extra volumes.", Of::volumes),
        value("volume_size", volume_size, Wire::of_role(Of::volume_size)),
    ]
}

/// These only ever travel in a map.
fn of_api() -> [BootValue; 7] {
    let value = |name, wire| BootValue::new(name, Parameter::string(""), wire);
    [
        value("kubernetes_installer", Wire::Installer),
        value("api.endpoint", Wire::ApiEndpoint),
        value("api.address", Wire::ApiAddress),
        value("api.public_address", Wire::ApiPublicAddress),
        value("api.managers", Wire::Managers),
        value("api.founding_record", Wire::FoundingRecord),
        BootValue::new("api.voucher", Parameter::string("").hidden(), Wire::Voucher),
    ]
}
