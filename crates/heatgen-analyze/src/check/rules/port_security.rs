use heatgen_hot::{Symbol, Value};

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::networks::{Nic, PORT, setting};

pub(super) const RULE: Rule = Rule {
    name: "port-security",
    severity: Severity::Error,
    summary: "A port without port security has security groups or allowed address pairs.",
    why: "A port takes `port_security_enabled` from its network unless it has its own. A \
        server's `security_groups` go to each port that is made for it. Neutron also refuses an \
        address pair that is listed twice, and by default more than ten.",
    wrong: "
resources:
  net:
    type: OS::Neutron::Net
    properties: {port_security_enabled: false}
  port:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}, security_groups: [web]}
",
    mend: ("[web]}", "[web], port_security_enabled: true}"),
    check: Check::Tree(check),
};

const SWITCH: &str = "port_security_enabled";
const MOST_PAIRS: usize = 10;

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for nic in &subject.networks().nics {
        let own = own_settings(nic);
        own.and_then(|it| it.get("allowed_address_pairs")).inspect(|it| check_pairs(it, report));
        let inherited = nic.network.and_then(|it| setting(&it.properties, SWITCH));
        let switch = own.and_then(|it| setting(it, SWITCH)).or(inherited);
        let Some(switch) = switch.filter(|it| it.as_bool() == Some(false)) else { continue };
        let holders = [
            ("security_groups", Some(&nic.owner.resource.properties)),
            ("allowed_address_pairs", own),
        ];
        for (key, holder) in holders {
            let is_given = |it: &&Value| {
                it.get(key)
                    .map(Value::items)
                    .is_some_and(|all| !all.is_empty() && !is_left_to_nova(nic, all))
            };
            if let Some(span) = holder.filter(is_given).and_then(|it| it.as_map()?.key_span(key)) {
                report.add(format!("`{key}` needs port security"), |finding| {
                    let finding = finding
                        .at(span, "")
                        .help(format!("remove it, or give the port `{SWITCH}: true`"));
                    switch
                        .source()
                        .into_iter()
                        .fold(finding, |f, at| f.also(at, "it is turned off here"))
                });
            }
        }
    }
}

/// Heat makes a server's port, with its extra properties, only if the item names a subnet.
fn own_settings<'a>(nic: &Nic<'a>) -> Option<&'a Value> {
    match nic.owner.resource.is(PORT) {
        true => Some(nic.settings),
        false => nic.settings.get("subnet").and(nic.settings.get("port_extra_properties")),
    }
}

/// Nova takes the name `default` alone for no group at all. Heat does not.
fn is_left_to_nova(nic: &Nic<'_>, groups: &[Value]) -> bool {
    own_settings(nic).is_none()
        && nic.settings.get("subnet").is_none()
        && matches!(groups, [only] if only.as_text().is_none_or(|it| it == "default") && only.as_symbol().and_then(Symbol::resource).is_none())
}

fn check_pairs(pairs: &Value, report: &mut Report<'_>) {
    let all = pairs.items();
    let is_repeat = |(at, pair): &(usize, &Value)| all[..*at].contains(pair);
    if all.len() > MOST_PAIRS {
        let title = format!("Neutron takes at most {MOST_PAIRS} allowed address pairs");
        report.add(title, |finding| {
            pairs.blame(finding, "").help("name a CIDR in place of several addresses")
        });
    } else if let Some((_, pair)) = all.iter().enumerate().find(is_repeat) {
        report.add("this address pair is listed twice", |finding| {
            pair.blame(finding, "").help("remove one")
        });
    }
}
