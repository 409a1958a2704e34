use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::UndeclaredParameter.name(),
    severity: Severity::Error,
    summary: "`get_param` names a parameter that the template lacks.",
    why: "Heat's validation passes it in an output or a nested template. The output then holds \
        an error, and the nested stack fails.",
    wrong: "
parameters:
  flavor: {type: string, default: m1.small}
outputs:
  size: {value: {get_param: flavour}}
",
    mend: ("flavour", "flavor"),
    check: Check::Fault,
};
