use std::collections::BTreeMap;

use heatgen_hot::Value;

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::ordering::Ordering;

pub(super) const RULE: Rule = Rule {
    name: "key-pair-race",
    severity: Severity::Warning,
    summary: "A server may be created before the key pair that it names.",
    why: "A name is only text to Heat, so nothing waits. `get_resource` of a key pair gives its \
        name too, and makes the server wait.",
    wrong: "
resources:
  key:
    type: OS::Nova::KeyPair
    properties: {name: lab, public_key: ssh-ed25519 AAAA}
  server:
    type: OS::Nova::Server
    properties: {image: ubuntu, flavor: m1.small, key_name: lab}
",
    mend: ("key_name: lab", "key_name: {get_resource: key}"),
    check: Check::Tree(check),
};

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let mut ordering = Ordering::new(subject);
    let mut pairs = BTreeMap::<_, Vec<_>>::new();
    for pair in subject.all("OS::Nova::KeyPair") {
        pairs.entry(pair.property("name").and_then(Value::as_text)).or_default().push(pair);
    }
    for server in subject.all("OS::Nova::Server") {
        let Some(name) = server.property("key_name") else { continue };
        let alike = pairs.get(&name.as_text()).into_iter().flatten().copied();
        let named = alike.filter(|pair| pair.property("name") == Some(name));
        ordering.require(server, &named.collect::<Vec<_>>());
    }
    ordering.report(report, "a server");
}
