use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "retired-type",
    severity: Severity::Warning,
    summary: "A type has been retired, and now creates nothing.",
    why: "Heat keeps such a type as a stub, so that old stacks can be deleted. It takes any \
        property, and each of its attributes is null.",
    wrong: "
resources:
  balancer:
    type: OS::Neutron::LBaaS::LoadBalancer
    properties: {vip_subnet: private}
",
    mend: ("OS::Neutron::LBaaS", "OS::Octavia"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for resource in subject.resources.iter().map(|judged| judged.resource) {
        if let Some(builtin) =
            resource.builtin().filter(|builtin| builtin.stub && builtin.deprecated)
        {
            let is_balancer = builtin.name.starts_with("OS::Neutron::");
            let help = if is_balancer {
                "use the types of `OS::Octavia`"
            } else {
                "remove it, or use another type"
            };
            report.add(format!("{} is retired", builtin.name), |finding| {
                resource.type_name.blame(finding, "this creates nothing").help(help)
            });
        }
    }
}
