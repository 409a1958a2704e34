use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::MissingFile.name(),
    severity: Severity::Error,
    summary: "A template or a `get_file` target cannot be read.",
    why: "The client uploads each file relative to the one that names it, and every template in \
        the registry, used or not. It cannot upload a path that a function computes.",
    wrong: "
outputs:
  script: {value: {get_file: boot.sh}}
--- scripts/boot.sh
#!/bin/sh
",
    mend: ("get_file: boot", "get_file: scripts/boot"),
    check: Check::Fault,
};
