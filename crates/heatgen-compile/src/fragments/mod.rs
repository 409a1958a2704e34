//! The templates that the top one nests.
//!
//! A fragment says of each parameter where its value comes from, and the top template passes
//! exactly those. So the two cannot disagree.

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
use heatgen_model::{Purpose, SettingId, Topology};
use indexmap::IndexMap;

pub(crate) use self::control::ROUTER_OUTPUT;
pub(crate) use self::network::{subnet_output, subnet_v6_output};
pub(crate) use self::port::{address_path, floating_ip, public_address, server_port};
pub(crate) use self::router::VMX_ADDRESS_OUTPUT;
pub(crate) use self::server::{PUBLIC_ADDRESS_OUTPUT, SIGNAL_OUTPUT};
pub(crate) use self::volume::all as volumes;
pub(crate) use self::waiting::{founding_record, report_config};
use crate::boot::Boot;
use crate::copies::Copies;
use crate::parameters;
use crate::registry::{Mapping, Subject, Variant};
use crate::wires::Wire;

pub(crate) struct Fragment<'t> {
    topology: &'t Topology,
    copies: &'t Copies,
    pub(crate) mapping: &'t Mapping,
    variant: Variant,
    pub(crate) template: Template,
    /// The properties to pass, in order.
    pub(crate) wires: IndexMap<(String, Wire), Param>,
    /// The names of all the boot script's values. Two may clash.
    pub(crate) value_names: Vec<String>,
}

impl<'t> Fragment<'t> {
    pub(crate) fn build(
        (topology, boot, copies): (&'t Topology, &Boot, &'t Copies),
        mapping: &'t Mapping,
        variant: Variant,
    ) -> Self {
        let (template, wires, value_names) = Default::default();
        let mut it = Self { topology, copies, mapping, variant, template, wires, value_names };
        match mapping.subject {
            Subject::Network(id) if topology[id].purpose == Purpose::Control => {
                control::build(&mut it)
            }
            Subject::Network(id) => network::build(&mut it, &topology[id].resource),
            Subject::Server(index) => server::build(&mut it, index, boot),
            Subject::Vmx => _ = router::vmx(&mut it),
            Subject::Vsrx => _ = router::vsrx(&mut it),
        }
        // Each variant takes the same properties, and so did the hand-written templates.
        it.template
            .comment_unread_parameters("It has no effect here.\nheatgen: allow(unused-parameter)");
        it
    }

    /// Whether the top template cannot pass it, because the project's copy has no place for it.
    pub(crate) fn is_withheld(&self, property: &str) -> bool {
        self.copies.lacking(self.mapping, property).is_some()
    }

    /// The parameter `name`, which is declared on first use.
    fn input(&mut self, name: &str, parameter: Parameter, wire: Wire) -> Expr {
        let declared = self.wires.entry((name.to_owned(), wire));
        (&*declared.or_insert_with(|| self.template.parameter(name, parameter))).into()
    }

    /// The server's index in its group.
    fn index(&mut self) -> Expr {
        self.input("server_index", Parameter::string("Index in the group."), Wire::Index)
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
}
