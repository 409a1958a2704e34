use heatgen_hot::Value;

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "surprising-rule",
    severity: Severity::Warning,
    summary: "A security group's rule allows other traffic than it seems to.",
    why: "In a group's own `rules`, `remote_mode` chooses between the prefix and the remote \
        group, and Heat drops the other. So a remote group alone opens the port to everyone. A \
        `SecurityGroupRule` without a protocol is for TCP, and not for all.",
    wrong: "
resources:
  db:
    type: OS::Neutron::SecurityGroup
    properties:
      rules: [{protocol: tcp, remote_group_id: web}]
",
    mend: ("web}", "web, remote_mode: remote_group_id}"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for rule in subject.all("OS::Neutron::SecurityGroup").flat_map(|it| it.items("rules")) {
        let (dropped, help) = match rule.get("remote_mode").and_then(Value::as_text) {
            Some("remote_ip_prefix") => ("remote_group_id", "add `remote_mode: remote_group_id`"),
            Some(_) => ("remote_ip_prefix", "remove it, or remove `remote_mode`"),
            None => continue,
        };
        let is_given = rule.get(dropped).is_some_and(|it| it.is_truthy() != Some(false));
        if let Some(span) = rule.as_map().and_then(|it| it.key_span(dropped)).filter(|_| is_given) {
            report.at(span, format!("Heat drops `{dropped}` from this rule"), help);
        }
    }
    for rule in subject.all("OS::Neutron::SecurityGroupRule") {
        let lacks = |key| rule.written.as_map().is_some() && rule.written.get(key).is_none();
        if lacks("protocol") && lacks("port_range_min") && lacks("port_range_max") {
            report.add("this rule has no protocol, so Heat makes it one for TCP", |finding| {
                let finding = finding
                    .at(&rule.span, "")
                    .help("name the protocol; for all, use the group's own `rules`");
                match rule.property("direction").and_then(Value::as_text) {
                    Some("egress") => finding.help("a new group already allows all egress"),
                    _ => finding,
                }
            });
        }
    }
}
