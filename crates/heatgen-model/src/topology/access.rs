//! Who may reach which role.

use heatgen_yaml::{Diagnostic, Span};
use indexmap::IndexSet;
use ipnet::IpNet;

use super::file::{RoleEntry, RuleEntry, each, given};
use super::like::Entries;
use super::{Api, Role, Topology};
use crate::forms::Ports;
use crate::problems::{At, Problems, mistake};
use crate::provenance::is_standard;
use crate::vocabulary::{Endpoint, Guard, Protocol, RoleId};

const SSH: u16 = 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AllowRule {
    pub protocol: Protocol,
    /// `None` for all.
    pub ports: Option<Ports>,
    pub from: Sender,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
        ports: Some(Ports { start: port, end: port }),
        from,
    };
    let is_strict = |role: &Role| topology.has_guard(role, Guard::Strict);
    let bastions = Vec::from_iter(topology.roles.iter().filter(|it| it.bastion && is_strict(it)));
    let rules_of = |(role, entry): (&Role, &RoleEntry)| {
        problems.extend(hidden_bastion(role, entry));
        let mut rules = IndexSet::new();
        for At { value: rule, span } in each(&entry.allow) {
            problems.extend(has_no_effect(topology, role, span));
            rules.extend(read(rule, span, topology, problems));
        }
        let others = bastions.iter().filter(|it| it.id != role.id && is_strict(role));
        rules.extend(others.map(|bastion| tcp(SSH, Sender::Role(bastion.id))));
        let callers = match topology.api.filter(|api| api.managers == role.id) {
            None => &[][..],
            Some(api) if api.endpoint == Endpoint::Vip => &[Sender::Admins],
            Some(_) if topology.balances_by_ovn() => &[Sender::ControlNetwork, Sender::Admins],
            Some(_) => &[Sender::ControlNetwork],
        };
        rules.extend(callers.iter().map(|it| tcp(Api::PORT, *it)));
        let is_guarded = is_strict(role) || topology.has_guard(role, Guard::Perimeter);
        Vec::from_iter(rules.into_iter().filter(|_| is_guarded))
    };
    let rules = Vec::from_iter(entries().map(rules_of));
    topology.roles.iter_mut().zip(rules).for_each(|(role, rules)| role.allow = rules);
}

fn hidden_bastion(role: &Role, entry: &RoleEntry) -> Option<Diagnostic> {
    let key = entry.bastion.as_ref().filter(|it| it.value && !role.floating_ip)?;
    let name = &role.name;
    let title = format!("the bastion `{name}` has no floating IP");
    let way_out = format!("give it `floating_ip: true`; to do without it, write `{name}: null`");
    Some(mistake(&entry.floating_ip.as_ref().unwrap_or(key).span, title, way_out))
}

/// Its author would take the role for closed.
fn has_no_effect(topology: &Topology, role: &Role, rule: &Span) -> Option<Diagnostic> {
    let control = topology.control();
    let has_guard = role.networks.iter().any(|id| topology[*id].guard != Guard::Open);
    let is_open = control.guard == Guard::Open && (role.floating_ip || !has_guard);
    let name = &control.name;
    let error =
        Diagnostic::error(format!("`allow` has no effect, since `{name}` has no port security"));
    let error = error.at(rule, format!("every port of `{}` is open there", role.name));
    let way_out = format!("set `networks.{name}.port_security: true`, or remove the rule");
    (is_open && !is_standard(rule)).then(|| error.help(way_out))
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
        // Neutron takes every port for none, and refuses a rule that it has.
        ports: given(&rule.ports).copied().filter(|it| (it.start, it.end) != (1, u16::MAX)),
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
            if range.prefix_len() == 0 {
                let title = format!("{range} admits the whole internet");
                let error = mistake(span, title, "name a narrower range, if you can");
                problems.report(error.into_warning());
            }
            return Some(Sender::Range(range));
        }
        None if typed == "admins" => return Some(Sender::Admins),
        None if typed.contains(['.', ':', '/']) => {
            let way_out = "write one such as `198.51.100.0/24`";
            problems.refuse(span, "expected an address range", way_out);
        }
        None => {
            let role = topology.role_named(from, problems)?;
            if topology.has_guard(&topology[role], Guard::Strict) {
                return Some(Sender::Role(role));
            }
            let title = format!("no rule can tell `{typed}` from the stack's other servers");
            problems.refuse(span, title, "write `port_security: true`, or name an address range");
        }
    }
    None
}
