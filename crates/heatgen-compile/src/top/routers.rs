//! The vSRX or vMX in `top.yaml`, each under its condition.

use heatgen_hot::build::{Condition, Expr, ResourceRef};
use heatgen_model::settings::{Fabric, Key, NetworkSettings, Vmx, Vsrx};
use heatgen_model::{NetworkId, Purpose};

use super::Top;
use crate::fragments::{PUBLIC_ADDRESS_OUTPUT, VMX_ADDRESS_OUTPUT};
use crate::registry::Mapping;

pub(super) fn declare(top: &mut Top<'_>) -> Option<()> {
    let is_on = |top: &Top<'_>, flag| Some(Expr::equals(top.setting(flag)?, true));
    let has_vsrx = top.template.condition("vsrx_deploy", is_on(top, Vsrx::enabled)?);
    top.template.heading("External router");
    let vsrx = instance(top, "vsrx", &Mapping::vsrx(), &has_vsrx);
    let mut public_address = vsrx.attribute(PUBLIC_ADDRESS_OUTPUT);
    let mut has_router = has_vsrx.clone();

    if let Some((wants_vmx, has_fabric)) =
        is_on(top, Vmx::enabled).zip(is_on(top, Fabric::tungsten))
    {
        let has_fabric = top.template.condition("tf", has_fabric);
        let test = Expr::all([(&has_fabric).into(), wants_vmx, Expr::negation(&has_vsrx)]);
        let has_vmx = top.template.condition("vmx_deploy", test);
        let vmx = instance(top, "vmx", &Mapping::vmx(), &has_vmx);
        public_address = has_vmx.choose(vmx.attribute(VMX_ADDRESS_OUTPUT), public_address);
        has_router = top.template.condition("ext_router_deploy", Expr::any([&has_vsrx, &has_vmx]));
    }

    let on = |purpose, key: Key<_, NetworkId>| {
        top.setting(key.of(top.topology.network_for(purpose)?.id))
    };
    let outputs = [
        ("public", "Floating IP of the vMX or vSRX.", Some(public_address)),
        (
            "control",
            "Management address of the vMX or vSRX.",
            on(Purpose::RouterControl, NetworkSettings::router_ip),
        ),
        (
            "tun",
            "Gateway through which the tunnel network reaches the vMX or vSRX.",
            on(Purpose::Tunnel, NetworkSettings::gateway),
        ),
    ];
    for (network, description, value) in outputs {
        if let Some(value) = value {
            top.template.output_if(
                Some(&has_router),
                &format!("{network}_network_ext_router_ip"),
                description,
                value,
            );
        }
    }
    Some(())
}

fn instance(
    top: &mut Top<'_>,
    name: &str,
    fragment: &Mapping,
    condition: &Condition,
) -> ResourceRef {
    let resource =
        top.instance(fragment, |wire| top.value(wire)).only_if(condition).after(top.hub());
    top.template.resource(name, resource)
}
