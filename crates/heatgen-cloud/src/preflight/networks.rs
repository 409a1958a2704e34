//! Subnets that exist, but are not what a stack takes them for.

use heatgen_yaml::Diagnostic;
use serde_json::Value as Json;

use super::Shortfall;

/// A subnet that the stack only uses.
#[derive(Debug)]
pub struct UsedSubnet {
    /// Or its ID.
    pub name: String,
    pub cidr: String,
    pub needs_dhcp: bool,
    pub needs_address_pairs: bool,
}

impl UsedSubnet {
    pub(super) fn judge(&self, subnets: &[Json], project: &str) -> Vec<Shortfall> {
        let Self { name, cidr, .. } = self;
        let found = subnets.iter().find(|it| it["id"] == *name || it["name"] == *name);
        let Some(subnet) = found else { return Vec::new() };
        let range = subnet["cidr"].as_str().unwrap_or(cidr);
        let owner = subnet["project_id"].as_str().unwrap_or(project);
        let faults = [
            (range != cidr, format!("has the range {range}, not {cidr}"), "write that as `cidr`"),
            (
                self.needs_dhcp && subnet["enable_dhcp"] == false,
                "has no DHCP".to_owned(),
                "turn that on, or set `config_drive: true`",
            ),
            (
                self.needs_address_pairs && owner != project,
                "is another project's, so its ports can have no address pairs".to_owned(),
                "use a network of your own; if the cloud's policy allows them, pass `--no-preflight`",
            ),
        ];
        let shortfall = |(_, fault, way_out): (bool, String, &str)| Shortfall {
            kind: "subnet",
            name: name.clone(),
            diagnostic: Diagnostic::error(format!("the subnet `{name}` {fault}")).help(way_out),
        };
        faults.into_iter().filter(|it| it.0).map(shortfall).collect()
    }
}
