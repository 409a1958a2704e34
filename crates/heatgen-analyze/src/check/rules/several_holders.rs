use std::collections::BTreeMap;

use heatgen_hot::{Symbol, Value};

use super::{Check, Report, Rule, Severity, Subject};
use crate::holdings::{Claim, DISK, claims};

pub(super) const RULE: Rule = Rule {
    name: "several-holders",
    severity: Severity::Error,
    summary: "Two resources ask for what only one can have.",
    why: "A port plugs into one server or trunk. A pool has one monitor, a listener one pool, a load \
        balancer each port once, and a trunk each VLAN once. Heat takes Octavia's refusal for a \
        busy load balancer, and tries until the stack times out. For a volume with no type this is \
        a warning, since the cloud's default type may allow several servers.",
    wrong: "
resources:
  port:
    type: OS::Neutron::Port
    properties: {network: private}
  servers:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      resource_def:
        type: OS::Nova::Server
        properties: {image: ubuntu, flavor: m1.small, networks: [{port: {get_resource: port}}]}
",
    mend: ("count: 2", "count: 1"),
    check: Check::Tree(check),
};

/// Types, and a property by which two of them may share a thing.
const TOLD_APART: [(&str, &str); 2] =
    [("OS::Octavia::Listener", "protocol"), ("OS::Nova::KeyPair", "user")];

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    let copies =
        BTreeMap::from_iter(subject.resources.iter().map(|it| (&it.resource.path, it.copies)));
    // How many things a name stands for. `None` if it may be empty, or differ from one spelt alike.
    let count = |name: &Value| match name.as_symbol().and_then(Symbol::resource) {
        Some(path) => copies.get(path).copied(),
        None => name.is_known().then_some(1),
    };
    let mut first_holders = BTreeMap::new();
    for judged in subject.resources.iter().filter(|it| it.unconditional && it.well_formed) {
        let holder = judged.resource;
        let apart =
            TOLD_APART.iter().find(|it| holder.is(it.0)).and_then(|it| holder.property(it.1));
        for mut claim in claims(holder).into_iter().filter(|it| is_exclusive(subject, it)) {
            let Some(&Some(name)) = claim.names.last() else { continue };
            claim.names.extend(apart.map(Some));
            let mut names = claim.names.iter().flatten();
            let Some(things) = names.try_fold(1, |most, it| Some(count(it)?.max(most))) else {
                continue;
            };
            // Equal members of a group are one here, so the same id may stand for each of them.
            let is_one_thing = things == 1 || things == judged.copies;
            let other = (judged.certain && is_one_thing)
                .then(|| first_holders.insert(claim.key(), name))
                .flatten();
            let title = match other {
                Some(_) => format!("this {} is asked for twice", claim.thing.noun),
                None if judged.copies > things => {
                    format!("every member of a group asks for this one {}", claim.thing.noun)
                }
                None => continue,
            };
            report.add(title, |finding| {
                let finding =
                    finding.at(name.span().unwrap_or(&holder.span), "").help("give each its own");
                let first = other.and_then(Value::span).filter(|it| Some(*it) != name.span());
                let finding = first.into_iter().fold(finding, |it, span| it.also(span, "and here"));
                if claim.thing == DISK { finding.into_warning() } else { finding }
            });
        }
    }
}

fn is_exclusive(subject: &Subject<'_>, claim: &Claim<'_>) -> bool {
    if claim.thing != DISK {
        return !claim.thing.noun.is_empty();
    }
    claim.names[0].and_then(|it| subject.target(it)).is_some_and(|volume| {
        volume.property("volume_type").is_none()
            && volume.property("multiattach").is_none_or(|it| it.as_bool() == Some(false))
    })
}
