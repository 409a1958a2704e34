//! Who may reach which role.

use heatgen_yaml::{Diagnostic, Span};
use ipnet::IpNet;

use super::file::{RoleEntry, RuleEntry, each, given};
use super::like::Entries;
use super::{Api, Role, Topology};
use crate::forms::Ports;
use crate::problems::{At, Problems};
use crate::provenance::is_standard;
use crate::vocabulary::{Endpoint, Protocol, RoleId};

const SSH: u16 = 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllowRule {
    pub protocol: Protocol,
    /// `None` for all.
    pub ports: Option<Ports>,
    pub from: Sender,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Range(IpNet),
    Admins,
    Role(RoleId),
    /// Where a load balancer sends from.
    ControlNetwork,
}

/// Gives each guarded role its own rules, and those that the bastion and the API call for.
pub(super) fn resolve(topology: &mut Topology, entries: &Entries<'_>, problems: &mut Problems) {
    let entries = || topology.roles.iter().zip(entries.values().map(|it| &it.value));
    let tcp = |port, from| AllowRule {
        protocol: Protocol::Tcp,
        ports: Some(Ports { first: port, last: port }),
        from,
    };
    let bastions =
        Vec::from_iter(entries().filter(|(role, entry)| is_bastion(role, entry, problems)));
    let rules_of = |(role, entry): (&Role, &RoleEntry)| {
        let mut rules = Vec::new();
        for At { value: rule, span } in each(&entry.allow) {
            problems.extend(has_no_effect(topology, role, span));
            rules.extend(read(rule, span, topology, problems));
        }
        let others = bastions.iter().map(|(it, _)| it.id).filter(|id| *id != role.id);
        rules.extend(others.map(|bastion| tcp(SSH, Sender::Role(bastion))));
        rules.extend(topology.api.filter(|api| api.managers == role.id).map(
            |api| match api.endpoint {
                Endpoint::Vip => tcp(Api::PORT, Sender::Admins),
                Endpoint::Octavia => tcp(Api::PORT, Sender::ControlNetwork),
            },
        ));
        let is_first =
            |at: &usize| !rules[..*at].contains(&rules[*at]) && topology.is_guarded(role);
        Vec::from_iter((0..rules.len()).filter(is_first).map(|at| rules[at]))
    };
    let rules = Vec::from_iter(entries().map(rules_of));
    topology.roles.iter_mut().zip(rules).for_each(|(role, rules)| role.allow = rules);
}

fn is_bastion(role: &Role, entry: &RoleEntry, problems: &mut Problems) -> bool {
    let Some(key) = entry.bastion.as_ref().filter(|it| it.value) else { return false };
    if !role.floating_ip {
        let place = entry.floating_ip.as_ref().map_or(&key.span, |it| &it.span);
        let way_out =
            format!("give it `floating_ip: true`; to do without it, write `{}: null`", role.name);
        problems.refuse(place, format!("the bastion `{}` has no floating IP", role.name), way_out);
    }
    true
}

/// Its author would take the role for closed.
fn has_no_effect(topology: &Topology, role: &Role, rule: &Span) -> Option<Diagnostic> {
    let control = topology.control();
    let is_open = !topology.is_guarded(role) || (role.floating_ip && !control.port_security);
    (is_open && !is_standard(rule)).then(|| {
        Diagnostic::error(format!(
            "`allow` has no effect, since `{}` has no port security",
            control.name
        ))
        .at(rule, format!("every port of `{}` is open there", role.name))
        .help(format!("set `networks.{}.port_security: true`, or remove the rule", control.name))
    })
}

fn read(
    rule: &RuleEntry,
    span: &Span,
    topology: &Topology,
    problems: &mut Problems,
) -> Option<AllowRule> {
    let protocol = given(&rule.protocol).copied().unwrap_or(Protocol::Tcp);
    if let (Some(ports), Protocol::Icmp | Protocol::Any) = (&rule.ports, protocol) {
        let way_out = "remove `ports`, or write one rule for `tcp` and one for `udp`";
        problems.refuse(&ports.span, format!("the protocol `{protocol}` has no ports"), way_out);
    }
    let Some(from) = &rule.from else {
        let way_out = "add `from`, with an address range, `admins` or a role";
        problems.refuse(span, "this rule does not say whom it admits", way_out);
        return None;
    };
    Some(AllowRule {
        protocol,
        ports: given(&rule.ports).copied(),
        from: sender(from, topology, problems)?,
    })
}

fn sender(from: &At<String>, topology: &Topology, problems: &mut Problems) -> Option<Sender> {
    let At { value: typed, span } = from;
    let range =
        typed.parse().ok().or_else(|| typed.parse::<std::net::IpAddr>().ok().map(IpNet::from));
    match range {
        Some(range) if range != range.trunc() => {
            let way_out =
                format!("write `{}`, or for the one address `{}`", range.trunc(), range.addr());
            problems.refuse(span, format!("{range} has host bits set"), way_out);
        }
        Some(range) => {
            let warning =
                Diagnostic::warning(format!("{range} admits the whole internet")).at(span, "");
            problems.extend(
                (range.prefix_len() == 0)
                    .then(|| warning.help("name a narrower range, if you can")),
            );
            return Some(Sender::Range(range));
        }
        None if typed == "admins" => return Some(Sender::Admins),
        None if typed.contains(['.', ':', '/']) => {
            problems.refuse(
                span,
                "expected an address range",
                "write one such as `198.51.100.0/24`",
            );
        }
        None => {
            let role = topology.role_named(from, problems)?;
            if topology.is_guarded(&topology[role]) {
                return Some(Sender::Role(role));
            }
            let title =
                format!("no rule can tell `{typed}` from others, since it has no port security");
            problems.refuse(span, title, "name its network's address range instead");
        }
    }
    None
}
