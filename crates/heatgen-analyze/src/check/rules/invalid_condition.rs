use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::InvalidCondition.name(),
    severity: Severity::Error,
    summary: "A condition is undefined, circular or not a boolean.",
    why: "Conditions see parameters, and no resources. Text is never true or false, not even \
        `\"true\"`.",
    wrong: "
parameters:
  routed: {type: string, default: 'true'}
conditions:
  is_routed: {get_param: routed}
resources:
  router: {type: OS::Neutron::Router, condition: is_routed}
",
    mend: ("type: string", "type: boolean"),
    check: Check::Fault,
};
