//! The values that a server's boot script is handed. They travel as JSON, never as shell text.
//!
//! Each is a parameter of the server's fragment, so that Heat can choose modules by it. With `api`
//! there is no such choice, and the top template hands them over as one map.

use heatgen_hot::ParameterType;
use heatgen_hot::build::{Expr, Parameter};
use heatgen_model::settings::{Key, RoleSettings as Of};
use heatgen_model::{Network, Reach, Role, RoleId};

use super::{ApiWire, Fragment, RoleWire, Wire, volume};
use crate::parameters::{self, optional};

const OF_API: [(&str, ApiWire); 7] = [
    ("kubernetes_installer", ApiWire::Installer),
    ("api.endpoint", ApiWire::Endpoint),
    ("api.address", ApiWire::Address),
    ("api.public_address", ApiWire::PublicAddress),
    ("api.managers", ApiWire::Managers),
    ("api.founding_record", ApiWire::FoundingRecord),
    ("api.voucher", ApiWire::Voucher),
];

pub(super) struct BootValues {
    entries: Vec<(String, Expr)>,
    /// The map from the top template, if there is one.
    others: Option<Expr>,
}

impl BootValues {
    /// `role` is set if the fragment is made for one.
    pub(super) fn take(
        fragment: &mut Fragment<'_>,
        networks: &[&Network],
        role: Option<&Role>,
    ) -> Self {
        let topology = fragment.topology;
        let mut values = Self { entries: Vec::new(), others: None };
        let has_volumes = role.is_none_or(|it| volume::may_have(topology, it));
        for (key, parameter, wire) in of_role().into_iter().chain(of_peers(fragment, role)) {
            let property = match wire {
                RoleWire::AllPeers => "frr_bgp_neighbors".to_owned(),
                _ => property(&key, &parameter),
            };
            // The fragment reads the volumes itself, and `diff` finds the nodes by their type.
            let is_read = wire == RoleWire::NodeType || (has_volumes && key.contains("volume"));
            values.hand(fragment, &key, (&property, parameter, Wire::Role(wire)), is_read);
        }
        for (id, setting) in topology.settings.iter() {
            let Some(name) = &setting.parameter else { continue };
            let parameter = parameters::of_fragment(setting);
            let input = match setting.reach {
                Reach::NoNode => continue,
                Reach::NodesOn(purpose) if networks.iter().all(|it| it.purpose != purpose) => {
                    continue;
                }
                Reach::EveryNode | Reach::NodesOn(_) => (&**name, parameter, Wire::Setting(id)),
                Reach::FirstNode | Reach::NamedRoles => (
                    &*property(name, &parameter),
                    optional(parameter),
                    Wire::Role(RoleWire::Entrusted(id)),
                ),
                Reach::Ignored => {
                    fragment.accept(None, id);
                    continue;
                }
            };
            values.hand(fragment, name, input, false);
        }
        if topology.api.is_some() {
            let of_api =
                OF_API.map(|(key, wire)| (key.to_owned(), Wire::Role(RoleWire::Api(wire))));
            fragment.boot_wires.extend(of_api);
            let parameter =
                Parameter::new(ParameterType::Json, "What the boot script is told.").hidden();
            values.others =
                Some(fragment.input("boot_values", parameter, Wire::Role(RoleWire::BootValues)));
        }
        values
    }

    fn hand(
        &mut self,
        fragment: &mut Fragment<'_>,
        key: &str,
        (property, parameter, wire): (&str, Parameter, Wire),
        is_read: bool,
    ) {
        if is_read || fragment.topology.api.is_none() {
            self.add(key, fragment.input(property, parameter, wire));
        } else {
            fragment.boot_wires.push((key.to_owned(), wire));
        }
    }

    pub(super) fn add(&mut self, key: &str, value: Expr) {
        self.entries.push((key.to_owned(), value));
    }

    /// A value by its name, or a part of one by a dotted path.
    pub(super) fn get(&self, path: &str) -> Option<Expr> {
        let named =
            |name| self.entries.iter().find(|(key, _)| key == name).map(|(_, it)| it.clone());
        named(path).or_else(|| {
            let (name, keys) = path.split_once('.')?;
            named(name)?.within_parameter(keys.split('.'))
        })
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.entries.iter().map(|(key, _)| key.clone()).collect()
    }

    pub(super) fn to_expr(&self) -> Expr {
        let own = Expr::map(self.entries.iter().cloned());
        self.others.iter().fold(own, |own, others| Expr::map_merge([others.clone(), own]))
    }
}

type RoleValue = (String, Parameter, RoleWire);

fn of_role() -> Vec<RoleValue> {
    use RoleWire::*;
    fn of<T>(key: Key<T, RoleId>) -> RoleWire {
        Setting(key.id.key)
    }
    let text = Parameter::string;
    let number = |description| Parameter::new(ParameterType::Number, description);
    let secret = |description| optional(text(description)).hidden();
    let taints = Parameter::new(ParameterType::Json, "Kubernetes taints of the node.");
    let values = [
        ("role", text("Name of the role."), RoleName),
        ("node_type", text("What the boot script makes of the server."), NodeType),
        ("boot_timeout", number("Seconds that the boot script may take."), Timeout),
        ("ucp_master_host", optional(text("Control address of the first node.")), FirstNodeAddress),
        ("worker_secret", secret("Lets a node join as a worker."), WorkerSecret),
        ("manager_secret", secret("Lets a node join as a manager."), ManagerSecret),
        ("admin_password", secret("Password of MKE's user admin."), AdminPassword),
        ("peers", optional(text("Addresses of the role's peers, with commas between.")), AllPeers),
        ("role.taints", optional(taints), of(Of::taints)),
        (
            "huge_pages",
            text("GB in 1 GB pages, and MB in 2 MB pages.").default("0,0"),
            of(Of::huge_pages),
        ),
        (
            "lvm_loop_device_size",
            optional(number("Size in GB of nova-vol.")),
            of(Of::nova_lvm_size),
        ),
        (
            "cinder_lvm_loop_device_size",
            optional(number("Size in GB of cinder-vol.")),
            of(Of::cinder_lvm_size),
        ),
        ("num_volumes", optional(number("Number of extra volumes.")), of(Of::volumes)),
        ("volume_size", number("Size in GB of each.").default(1), of(Of::volume_size)),
    ];
    values.map(|(key, parameter, wire)| (key.to_owned(), parameter, wire)).into()
}

/// Where there are several kinds of peers, each also under a name of its own.
fn of_peers(fragment: &Fragment<'_>, role: Option<&Role>) -> Vec<RoleValue> {
    let kinds = role.map(|it| &it.peers).filter(|it| it.len() > 1).into_iter().flatten();
    let value = |peers: &heatgen_model::Peers| {
        let parameter = optional(Parameter::string("Addresses, with commas between."));
        (format!("peers.{}", fragment.topology.name_of(*peers)), parameter, RoleWire::Peers(*peers))
    };
    kinds.map(value).collect()
}

/// Under the top template's name, a secret given in `parameter_defaults` would reach every node.
fn property(name: &str, parameter: &Parameter) -> String {
    if parameter.hidden { format!("boot_{name}") } else { name.to_owned() }
}
