use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::FunctionArguments.name(),
    severity: Severity::Error,
    summary: "A function cannot work with its arguments.",
    why: "Heat finds most of these only when it needs the result. `yaql` is checked for its \
        syntax, the names of its functions, and the keys that it reads of known data.",
    wrong: "
outputs:
  address: {value: {list_join: [':', [localhost, 8080]]}}
",
    mend: ("8080", "'8080'"),
    check: Check::Fault,
};
