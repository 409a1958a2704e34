use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::DanglingReference.name(),
    severity: Severity::Error,
    summary: "A reference names a resource that does not exist.",
    why: "This covers `get_resource`, `get_attr` and `depends_on`. A resource whose condition is \
        false can be depended on, but not read.",
    wrong: "
resources:
  network: {type: OS::Neutron::Net}
outputs:
  id: {value: {get_resource: netwrok}}
",
    mend: ("netwrok", "network"),
    check: Check::Fault,
};
