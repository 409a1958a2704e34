use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::UnknownFunction.name(),
    severity: Severity::Error,
    summary: "A map looks like a call, but Heat will not call it.",
    why: "A misspelt function, one that is too new for the version and one with a second key in \
        its map are all plain data to Heat. Where a map is allowed, the stack completes with \
        the wrong value.",
    wrong: "
parameters:
  owner: {type: string, default: lab}
outputs:
  owner: {value: {get_parm: owner}}
",
    mend: ("get_parm", "get_param"),
    check: Check::Fault,
};
