use std::collections::BTreeSet;

use heatgen_hot::{Expr, Function, Value};

use super::{Check, Report, Rule, Severity, Subject};
use crate::Resource;
use crate::check::networks::{PORT, SERVER};

pub(super) const RULE: Rule = Rule {
    name: "unattached-group",
    severity: Severity::Warning,
    summary: "A template has servers or ports, and a security group that none of them gets.",
    why: "They get the project's group `default` instead, so the rules have no effect. A group \
        that is an output, or is passed on, is taken to be used elsewhere.",
    wrong: "
resources:
  ssh: {type: OS::Neutron::SecurityGroup}
  port:
    type: OS::Neutron::Port
    properties: {network: private}
",
    mend: ("private}", "private, security_groups: [{get_resource: ssh}]}"),
    check: Check::Template(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let own = || subject.root.resources.values().map(|it| &**it);
    let groups = Vec::from_iter(own().filter(|it| it.is("OS::Neutron::SecurityGroup")));
    if groups.is_empty() || !own().any(|it| it.is(SERVER) || it.is(PORT)) {
        return;
    }
    let is_user = |it: &&Resource| !it.builtin_name().starts_with("OS::Neutron::SecurityGroup");
    let users = own().filter(is_user).filter_map(|it| subject.template.resources.get(it.name()));
    let outputs = subject.template.outputs.values().map(|it| &it.value);
    let mut read = BTreeSet::new();
    for expr in users.flat_map(|it| it.contents()).chain(outputs) {
        expr.walk(&mut |expr| {
            if let Expr::Call(
                _,
                Function::GetResource | Function::GetAttr | Function::Ref,
                arguments,
            ) = expr
            {
                read.insert(arguments.leading_name().and_then(Value::as_text));
            }
        });
    }
    // A computed name could be that of any resource.
    if read.contains(&None) {
        return;
    }
    report.needs_a_sound_template = true;
    for group in groups.into_iter().filter(|it| !read.contains(&Some(it.name()))) {
        let is_named_by = |user: &Resource| match group.property("name") {
            Some(name) => {
                name.as_text().is_none_or(|it| user.written.mentions(it))
                    || user.property("security_groups").is_some_and(|it| !it.is_known())
            }
            None => false,
        };
        if group.external_id.is_none() && !own().filter(is_user).any(is_named_by) {
            let title = format!("no server or port gets the security group `{}`", group.name());
            report.at(&group.span, title, "name it under `security_groups`, or remove it");
        }
    }
}
