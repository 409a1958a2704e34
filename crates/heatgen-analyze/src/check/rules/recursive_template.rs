use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::RecursiveTemplate.name(),
    severity: Severity::Error,
    summary: "A template includes itself.",
    why: "The client follows every `type` that names a template, whatever the conditions say, \
        and never ends.",
    wrong: "
resources:
  inner: {type: top.yaml}
",
    mend: ("top.yaml", "OS::Heat::None"),
    check: Check::Fault,
};
