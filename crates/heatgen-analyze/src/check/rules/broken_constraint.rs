use heatgen_hot::Fault;

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: Fault::BrokenConstraint.name(),
    severity: Severity::Error,
    summary: "A value breaks a constraint of its property or parameter.",
    why: "A default must meet the constraints even when it is overridden. Of the custom \
        constraints, those on addresses, CIDRs, MAC addresses, DNS names, times and JSON are checked; \
        the rest need a cloud.",
    wrong: "
parameters:
  cidr: {type: string}
resources:
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: private, cidr: {get_param: cidr}}
--- env.yaml
parameters:
  cidr: 10.0.0/24
",
    mend: ("10.0.0/24", "10.0.0.0/24"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for given in subject.properties.iter().filter(|given| !given.schema.ignored) {
        let Some(value) = &given.converted else { continue };
        if let Some(demand) = given.schema.unmet_by(value) {
            let title = format!("{} must {demand}", given.title());
            report.add(title, |finding| {
                given.written.blame(finding, format!("this is {}", given.written))
            });
        }
    }
}
