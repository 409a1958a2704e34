//! How Heat waits for a server's boot script.
//!
//! A wait condition that is complete stays so, whatever becomes of its server. A software deployment
//! waits again whenever its input changes, so with `wait_for_replacements` one of those takes the
//! server's ID. Any other change to its definition would wait for a signal that never comes.

use heatgen_hot::ParameterType::Number;
use heatgen_hot::build::{Expr, Parameter, Resource, ResourceRef, Template};
use heatgen_model::settings::Booting;
use serde_json::json;

use super::Fragment;
use super::boot_values::BootValues;
use crate::wires::Wire;

pub(super) enum Wait {
    Once(Resource),
    EachTime(Resource),
}

impl Wait {
    /// Declares the handle, which gives the node a way to reach Heat.
    pub(super) fn begin(fragment: &mut Fragment<'_>, values: &mut BootValues) -> Self {
        let is_once = !fragment.topology.waits_for_replacements;
        let transport = fragment.setting(Booting::signal).unwrap_or("HEAT_SIGNAL".into());
        let handle =
            Resource::new("OS::Heat::WaitConditionHandle").with("signal_transport", transport);
        let handle = fragment.template.resource("wait_handle", handle);
        let wait = if is_once {
            values.add("signal", handle.attribute("curl_cli"));
            let seconds = Parameter::new(Number, "Seconds that the boot script may take.");
            let timeout = fragment.input("boot_timeout", seconds, Wire::Timeout);
            let wait = Resource::new("OS::Heat::WaitCondition");
            Self::Once(wait.with("handle", &handle).with("timeout", timeout))
        } else {
            values.add("signal.key", key(&handle));
            let config = Parameter::string("ID of the config that says what a node reports.");
            let config = fragment.input("report_config", config, Wire::ReportConfig);
            Self::EachTime(deployment(config, key(&handle), "HEAT_SIGNAL"))
        };
        values.add("signal.user", handle.attribute("signal"));
        wait
    }

    /// Gives what the node reports.
    pub(super) fn finish(self, template: &mut Template, server: &ResourceRef) -> Expr {
        let id = Expr::map([("server_id", server)]).inline();
        let (name, wait) = match self {
            // Its clock starts when it is created, so it waits for the server to exist.
            Self::Once(wait) => ("wait_condition", wait.after([server])),
            Self::EachTime(wait) => ("ready", wait.with("input_values", id)),
        };
        template.resource(name, wait).attribute("data")
    }
}

/// What Heat files the node's deployment under. The server's ID would do, but then Heat insists on
/// an agent in the image. No other node can guess this.
fn key(handle: &ResourceRef) -> Expr {
    Expr::list_join("-", Expr::list(["up".into(), Expr::from(handle)]))
}

fn deployment(config: Expr, key: Expr, transport: &str) -> Resource {
    Resource::new("OS::Heat::SoftwareDeployment")
        .with("config", config)
        .with("server", key)
        .with("signal_transport", transport)
}

pub(crate) fn report_config() -> Resource {
    let outputs = json!([{"name": "data"}, {"name": "failure", "error_output": true}]);
    Resource::new("OS::Heat::SoftwareConfig").with("outputs", Expr::from(outputs).inline())
}

/// A deployment that waits for nothing. A manager that finds it will not found a cluster.
pub(crate) fn founding_record(config: Expr) -> Resource {
    deployment(config, Expr::stack_id(), "NO_SIGNAL")
}
