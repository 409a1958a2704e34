use heatgen_hot::{Version, suggestion};

use super::{Check, Report, Rule, Severity, Subject};

pub(super) const RULE: Rule = Rule {
    name: "deletion-policy",
    severity: Severity::Error,
    summary: "A `deletion_policy` is unknown, or impossible for the type.",
    why: "The policies are `Delete`, `Retain` and `Snapshot`, from newton on also in lower case. \
        Only volumes and servers can be snapshot.",
    wrong: "
resources:
  net: {type: OS::Neutron::Net, deletion_policy: Keep}
",
    mend: ("Keep", "Retain"),
    check: Check::Tree(check),
};

const POLICIES: [&str; 6] = ["Delete", "Retain", "Snapshot", "delete", "retain", "snapshot"];

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for stack in subject.stacks() {
        let is_new = stack.template.as_ref().is_some_and(|file| file.version >= Version::Newton);
        let known = if is_new { &POLICIES[..] } else { &POLICIES[..3] };
        for resource in stack.resources.values().filter(|resource| !resource.speculative) {
            let Some(policy) = resource.deletion_policy.as_ref().filter(|policy| policy.is_known())
            else {
                continue;
            };
            let (text, builtin) = (policy.as_text().unwrap_or_default(), resource.builtin());
            if !known.contains(&text) {
                let help = suggestion(text, POLICIES.into_iter().take(3));
                report.add(format!("there is no deletion policy {policy}"), |f| {
                    policy.blame(f, "").help(help)
                });
            } else if text.eq_ignore_ascii_case("snapshot")
                && builtin.is_some_and(|b| !b.snapshots && !b.stub)
            {
                let title = format!("{} cannot be snapshot", resource.type_title());
                report.add(title, |finding| {
                    policy.blame(finding, "").help("use `Retain` to keep it")
                });
            }
        }
    }
}
