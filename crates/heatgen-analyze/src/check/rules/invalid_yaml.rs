use heatgen_hot::Fault;

use super::{Check, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    name: Fault::InvalidYaml.name(),
    severity: Severity::Error,
    summary: "A file is not YAML that Heat can read.",
    why: "Heat reads YAML 1.1 with PyYAML. It refuses a second document, unknown tags such as \
        `!Ref`, an anchor defined twice and control characters. The client reads a template \
        that starts with `{` as strict JSON.",
    wrong: "
resources:
  net:
    type: OS::Neutron::Net
    properties:
      name: %index%
",
    mend: ("%index%", "'%index%'"),
    check: Check::Fault,
};
