use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::UnknownKey.name(),
    severity: Severity::Error,
    summary: "A section or keyword is not part of the language.",
    why: "This covers the sections of templates and environments, and the keys of resources, \
        parameters, constraints and outputs, including those that are too new for the version.",
    wrong: "
resource:
  net: {type: OS::Neutron::Net}
",
    mend: ("resource:", "resources:"),
    check: Check::Fault,
};
