use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::AttributePath.name(),
    severity: Severity::Error,
    summary: "The path after an attribute leads nowhere.",
    why: "Heat gives null without a word. Paths are followed through nested outputs, and into \
        the attributes of the common Nova, Neutron and Cinder types. A key that a \
        template's own map lacks may be meant as optional, so that is a warning unless another \
        key is near.",
    wrong: "
resources:
  port:
    type: OS::Neutron::Port
    properties: {network: private}
outputs:
  address: {value: {get_attr: [port, fixed_ips, 0, ip]}}
",
    mend: ("0, ip]", "0, ip_address]"),
    check: Check::Fault,
};
