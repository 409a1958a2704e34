use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::UnknownType.name(),
    severity: Severity::Error,
    summary: "A resource type is neither built in nor mapped.",
    why: "Heat does not look at the type in a group of count 0 or behind a false condition, so \
        it fails only when someone scales up. A template must be named `.yaml` or `.template`.",
    wrong: "
resources:
  nets:
    type: OS::Heat::ResourceGroup
    properties:
      count: 0
      resource_def: {type: OS::Neutron::Network}
",
    mend: ("::Network", "::Net"),
    check: Check::Fault,
};
