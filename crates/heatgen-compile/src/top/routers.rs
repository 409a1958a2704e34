//! The vSRX or vMX in `top.yaml`, each under its condition.

use heatgen_hot::build::{Condition, Expr};
use heatgen_model::settings::{Fabric, Key, NetworkSettings, Vmx, Vsrx};
use heatgen_model::{NetworkId, Purpose};

use super::Top;
use crate::fragments::{PUBLIC_ADDRESS_OUTPUT, VMX_ADDRESS_OUTPUT};
use crate::registry::Subject;

/// Which router the stack has.
pub(super) struct Choice {
    vsrx: Condition,
    pub(super) vmx: Option<Condition>,
    pub(super) either: Condition,
}

impl Choice {
    pub(super) fn declare(top: &mut Top<'_>) -> Option<Self> {
        let [vsrx, vmx, fabric] = [Vsrx::enabled, Vmx::enabled, Fabric::tungsten]
            .map(|flag| Some(Expr::equals(top.setting(flag)?, true)));
        let vsrx = top.template.condition("vsrx_deploy", vsrx?);
        let Some((vmx, fabric)) = vmx.zip(fabric) else {
            return Some(Self { either: vsrx.clone(), vsrx, vmx: None });
        };
        let fabric = top.template.condition("tf", fabric);
        let test = Expr::all([(&fabric).into(), vmx, Expr::negation(&vsrx)]);
        let vmx = top.template.condition("vmx_deploy", test);
        let either = top.template.condition("ext_router_deploy", Expr::any([&vsrx, &vmx]));
        Some(Self { vsrx, vmx: Some(vmx), either })
    }

    pub(super) fn build(self, top: &mut Top<'_>) {
        top.template.heading("External router");
        let mut router = |name, subject, condition| {
            let resource = top.instance(subject, |wire| top.value(wire)).after(&top.hub);
            top.template.resource(name, resource.only_if(condition))
        };
        let mut public = router("vsrx", Subject::Vsrx, &self.vsrx).attribute(PUBLIC_ADDRESS_OUTPUT);
        if let Some(vmx) = &self.vmx {
            public =
                vmx.choose(router("vmx", Subject::Vmx, vmx).attribute(VMX_ADDRESS_OUTPUT), public);
        }
        let on = |purpose, key: Key<_, NetworkId>| {
            top.setting(key.of(top.topology.network_for(purpose)?.id))
        };
        let control = on(Purpose::RouterControl, NetworkSettings::router_ip);
        let tunnel = on(Purpose::Tunnel, NetworkSettings::gateway);
        let outputs = [
            ("public", "Floating IP of the vMX or vSRX.", Some(public)),
            ("control", "Management address of the vMX or vSRX.", control),
            ("tun", "Gateway through which the tunnel network reaches the vMX or vSRX.", tunnel),
        ];
        for (network, description, value) in outputs {
            let name = format!("{network}_network_ext_router_ip");
            if let Some(value) = value {
                top.template.output_if(Some(&self.either), &name, description, value);
            }
        }
    }
}
