//! The templates that the top one nests.
//!
//! A fragment says of each parameter where its value comes from, and the top template passes
//! exactly those. So the two cannot disagree.

mod boot_script;
mod boot_values;
mod control;
mod machine;
mod network;
mod port;
mod router;
mod server;
mod volume;
mod waiting;

use heatgen_hot::build::{Expr, Param, Parameter, Template};
use heatgen_model::settings::KeyId;
use heatgen_model::{NetworkId, Peers, ServerType, SettingId, Topology};
use indexmap::IndexMap;

pub(crate) use self::control::ROUTER_OUTPUT;
pub(crate) use self::network::{networks_by_resource, subnet_output, subnet_v6_output};
pub(crate) use self::port::{address_path, floating_ip, server_port};
pub(crate) use self::router::VMX_ADDRESS_OUTPUT;
pub(crate) use self::server::{PUBLIC_ADDRESS_OUTPUT, SIGNAL_OUTPUT};
pub(crate) use self::waiting::{founding_record, report_config};
use crate::boot::Boot;
use crate::parameters;
use crate::registry::Mapping;

/// Tells `heatgen check` that a parameter is unread on purpose.
const COMPATIBILITY: &str = "Accepted for compatibility.\nheatgen: allow(unused-parameter)";

/// Where the top template gets the value of a fragment's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wire {
    Setting(SettingId),
    NetworkId(NetworkId),
    SubnetId(NetworkId),
    SubnetV6Id(NetworkId),
    ReportConfig,
    Role(RoleWire),
}

/// A value that depends on the role of a server. Some roles have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RoleWire {
    ServerName,
    Index,
    RoleName,
    NodeType,
    KeyName,
    Setting(KeyId),
    Image,
    AvailabilityZone,
    Timeout,
    ServerGroup,
    SecurityGroups,
    AddressPairs,
    EarlyPorts(NetworkId),
    AllPeers,
    Peers(Peers),
    FirstNodeAddress,
    Entrusted(SettingId),
    WorkerSecret,
    ManagerSecret,
    AdminPassword,
    Api(ApiWire),
    /// The fragment's `boot_wires`, as one map.
    BootValues,
    Script,
}

/// What the nodes of a cluster with `api` are told of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ApiWire {
    Installer,
    Endpoint,
    Address,
    PublicAddress,
    Managers,
    FoundingRecord,
    Voucher,
    Pool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Platform {
    Virtual,
    Baremetal,
}

pub(crate) struct Fragment<'t> {
    topology: &'t Topology,
    pub(crate) template: Template,
    /// The properties to pass, in order.
    pub(crate) wires: IndexMap<(String, Wire), Param>,
    /// The boot values that it takes as one parameter.
    pub(crate) boot_wires: Vec<(String, Wire)>,
    /// The names of all the boot script's values. Two may clash.
    pub(crate) value_names: Vec<String>,
}

impl<'t> Fragment<'t> {
    fn new(topology: &'t Topology, description: impl Into<String>) -> Self {
        Self {
            topology,
            template: Template::new(description).dense(topology.api.is_some()),
            wires: IndexMap::new(),
            boot_wires: Vec::new(),
            value_names: Vec::new(),
        }
    }

    /// The parameter `name`, which is declared on first use.
    fn input(&mut self, name: &str, parameter: Parameter, wire: Wire) -> Expr {
        let declared = self.wires.entry((name.to_owned(), wire));
        (&*declared.or_insert_with(|| self.template.parameter(name, parameter))).into()
    }

    /// A dense fragment is short enough to do without.
    fn heading(&mut self, text: &str) {
        if self.topology.api.is_none() {
            self.template.heading(text);
        }
    }

    /// The server's index in its group.
    fn index(&mut self) -> Expr {
        self.input(
            "server_index",
            Parameter::string("Index in the group."),
            Wire::Role(RoleWire::Index),
        )
    }

    /// A setting under its own name, if the topology has it.
    fn setting(&mut self, id: impl Into<SettingId>) -> Option<Expr> {
        let id = id.into();
        self.setting_as(self.topology.settings.get(id)?.parameter.as_ref()?, id)
    }

    fn setting_as(&mut self, name: &str, id: impl Into<SettingId>) -> Option<Expr> {
        let id = id.into();
        let parameter = parameters::of_fragment(self.topology.settings.get(id)?);
        Some(self.input(name, parameter, Wire::Setting(id)))
    }

    /// Takes a setting that the hand-written templates passed, and that has no effect here.
    fn accept(&mut self, name: Option<&str>, id: impl Into<SettingId>) {
        let id = id.into();
        if let Some(own_name) =
            self.topology.settings.get(id).and_then(|it| it.parameter.as_deref())
        {
            self.template.comment(COMPATIBILITY);
            self.setting_as(name.unwrap_or(own_name), id);
        }
    }
}

/// Every fragment of a topology, by file name.
pub(crate) struct Fragments<'t>(pub(crate) Vec<(String, Fragment<'t>)>);

impl<'t> Fragments<'t> {
    pub(crate) fn build(topology: &'t Topology, boot: &Boot) -> Self {
        let mut fragments = Self(Vec::new());
        if topology.control().existing.is_none() {
            let control = Mapping::of(&topology.control().fragment);
            fragments.add(&control, |platform| control::build(topology, platform));
        }
        for networks in networks_by_resource(topology).values() {
            fragments
                .add(&Mapping::of(&networks[0].fragment), |_| network::build(topology, networks));
        }
        for kind in &topology.server_types {
            fragments.add(&Mapping::of_server(kind), |platform| {
                server::build(topology, kind, platform, platform == Platform::Baremetal, boot)
            });
        }
        let owners = topology.server_types.iter().map(|kind| kind.role.map(|id| &topology[id]));
        let owners = owners.filter(|role| role.is_none_or(|it| volume::may_have(topology, it)));
        let volumes = IndexMap::<_, _>::from_iter(owners.map(|role| (volume::file(role), role)));
        fragments
            .0
            .extend(volumes.into_iter().map(|(file, role)| (file, volume::build(topology, role))));
        fragments.0.extend(router::vmx(topology).map(|it| (Mapping::vmx().file, it)));
        fragments.0.extend(router::vsrx(topology).map(|it| (Mapping::vsrx().file, it)));
        fragments
    }

    pub(crate) fn get(&self, names: &Mapping) -> Option<&Fragment<'t>> {
        self.0.iter().find(|(file, _)| *file == names.file).map(|(_, fragment)| fragment)
    }

    fn add(&mut self, names: &Mapping, build: impl Fn(Platform) -> Fragment<'t>) {
        self.0.push((names.file.clone(), build(Platform::Virtual)));
        if let Some(file) = &names.baremetal_file {
            // It takes the same properties, so that only the registry tells the two apart.
            let mut fragment = build(Platform::Baremetal);
            fragment.template.comment_unread_parameters(COMPATIBILITY);
            self.0.push((file.clone(), fragment));
        }
    }
}

pub(crate) fn with_config_drive(topology: &Topology, kind: &ServerType, boot: &Boot) -> Template {
    server::build(topology, kind, Platform::Virtual, true, boot).template
}
