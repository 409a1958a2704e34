use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::InvalidStructure.name(),
    severity: Severity::Error,
    summary: "A declaration has the wrong form.",
    why: "Heat refuses an unknown version or parameter type, a resource without `type`, an \
        output without `value`, an empty `properties` or environment section, a constraint \
        that cannot apply, and a resource named like a parameter.",
    wrong: "
resources:
  net:
    type: OS::Neutron::Net
    properties:
    metadata: {owner: lab}
",
    mend: ("    properties:\n", ""),
    check: Check::Fault,
};
