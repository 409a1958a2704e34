use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::UnknownAttribute.name(),
    severity: Severity::Error,
    summary: "`get_attr` names an attribute or a nested output that does not exist.",
    why: "Heat's validation passes a misspelt output of a nested template, also through a group. \
        The fault shows once the nested stack exists: a resource fails, or an output holds an \
        error.",
    wrong: "
resources:
  node: {type: node.yaml}
outputs:
  address: {value: {get_attr: [node, adress]}}
--- node.yaml
outputs:
  address: {value: 10.0.0.1}
",
    mend: ("adress", "address"),
    check: Check::Fault,
};
