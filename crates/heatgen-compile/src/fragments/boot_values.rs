//! The values that a server's boot script is handed. They travel as JSON, never as shell text.

use heatgen_hot::ParameterType;
use heatgen_hot::build::{Expr, Parameter};
use heatgen_model::settings::RoleSettings as Of;
use heatgen_model::{Network, Reach};

use super::{Fragment, RoleWire, Wire};
use crate::parameters::{self, optional};

pub(super) struct BootValues {
    entries: Vec<(String, Expr)>,
    pub(super) timeout: Expr,
    pub(super) volumes: Expr,
    pub(super) volume_size: Expr,
}

impl BootValues {
    pub(super) fn take(fragment: &mut Fragment<'_>, networks: &[&Network]) -> Self {
        let mut values = Self::of_role(fragment);
        for (id, setting) in fragment.topology.settings.iter() {
            let Some(name) = &setting.parameter else { continue };
            let value = match setting.reach {
                Reach::EveryNode => fragment.setting(id),
                Reach::NodesOn(purpose) if networks.iter().any(|it| it.purpose == purpose) => {
                    fragment.setting(id)
                }
                Reach::FirstNode => {
                    let property =
                        if setting.secret { secret_property(name) } else { name.clone() };
                    let parameter = optional(parameters::of_fragment(setting));
                    Some(fragment.input(
                        &property,
                        parameter,
                        Wire::Role(RoleWire::FirstNodeOnly(id)),
                    ))
                }
                Reach::Ignored => {
                    fragment.accept(None, id);
                    None
                }
                Reach::NoNode | Reach::NodesOn(_) => None,
            };
            values.entries.extend(value.map(|it| (name.clone(), it)));
        }
        values
    }

    fn of_role(fragment: &mut Fragment<'_>) -> Self {
        use RoleWire::*;
        let text = Parameter::string;
        let number = |description| Parameter::new(ParameterType::Number, description);
        let secret = |description| optional(text(description)).hidden();
        let mut entries = Vec::new();
        let mut take = |key: &str, parameter: Parameter, wire| {
            let property = match wire {
                Peers => "frr_bgp_neighbors".to_owned(),
                _ if parameter.hidden => secret_property(key),
                _ => key.to_owned(),
            };
            let value = fragment.input(&property, parameter, Wire::Role(wire));
            entries.push((key.to_owned(), value.clone()));
            value
        };
        take("role", text("Name of the role."), RoleName);
        take(
            "node_type",
            text("One of ucp (the first node), master, worker, frr and plain."),
            NodeType,
        );
        let timeout =
            take("boot_timeout", number("Seconds that the boot script may take."), Timeout);
        take(
            "ucp_master_host",
            optional(text("Control address of the first node.")),
            FirstNodeAddress,
        );
        take("worker_secret", secret("Lets a node join as a worker."), WorkerSecret);
        take("manager_secret", secret("Lets a node join as a manager."), ManagerSecret);
        take("admin_password", secret("Password of MKE's user admin."), AdminPassword);
        take("peers", optional(text("Addresses of the role's peers, with commas between.")), Peers);
        let taints = Parameter::new(ParameterType::Json, "Kubernetes taints of the node.");
        take("role.taints", optional(taints), Setting(Of::taints.id.key));
        take(
            "huge_pages",
            text("GB in 1 GB pages, and MB in 2 MB pages.").default("0,0"),
            Setting(Of::huge_pages.id.key),
        );
        take(
            "lvm_loop_device_size",
            optional(number("Size in GB of nova-vol.")),
            Setting(Of::nova_lvm_size.id.key),
        );
        take(
            "cinder_lvm_loop_device_size",
            optional(number("Size in GB of cinder-vol.")),
            Setting(Of::cinder_lvm_size.id.key),
        );
        let volumes = take(
            "num_volumes",
            optional(number("Number of extra volumes.")),
            Setting(Of::volumes.id.key),
        );
        let volume_size = take(
            "volume_size",
            number("Size in GB of each.").default(1),
            Setting(Of::volume_size.id.key),
        );
        Self { entries, timeout, volumes, volume_size }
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
        Expr::map(self.entries.iter().cloned())
    }
}

/// Under the top template's name, a secret given in `parameter_defaults` would reach every node.
fn secret_property(name: &str) -> String {
    format!("boot_{name}")
}
