//! What must hold of the roles, whatever the profile.

use std::collections::BTreeMap;

use heatgen_yaml::{Diagnostic, Span};

use super::file::{ProjectFile, RoleEntry, given, place};
use super::like::Entries;
use super::{Api, Role};
use crate::problems::{Problems, mistake};
use crate::provenance::is_standard;
use crate::settings::RoleSettings;
use crate::vocabulary::{Endpoint, NodeType, RoleId};

/// Each NIC is a port, parameters and an output in the templates, whether or not a server has it.
const MOST_NICS: usize = 5000;

pub(super) fn within_most_nics(roles: &[Role]) -> Result<(), Diagnostic> {
    let nics: usize = roles.iter().map(|role| role.networks.len()).sum();
    let widest = roles.iter().max_by_key(|role| role.networks.len());
    let Some(widest) = widest.filter(|_| nics > MOST_NICS) else { return Ok(()) };
    let title = format!("the roles have {nics} NICs together, and heatgen takes {MOST_NICS}");
    let label = format!("this one has {}", widest.networks.len());
    let error = Diagnostic::error(title).at(&widest.declared_at, label);
    Err(error.help("put each role only on the networks that it needs, or split the project"))
}

/// Also cuts each circle of waiting, so that later stages can follow `waits_for` to its end.
pub(super) fn run(
    roles: &mut [Role],
    entries: &Entries<'_>,
    file: &ProjectFile,
    problems: &mut Problems,
) {
    let entry = |role: &Role| &entries[role.id.0].value;
    let mut by_token: BTreeMap<(&str, bool), &Role> = BTreeMap::new();
    for role in roles.iter() {
        problems.extend(lacks_flavor(role, entry(role)));
        problems.extend(counted_single(role, entry(role)));
        idle_keys(entry(role), problems);
        let (Some(token), Some(written)) = (&role.token, &entry(role).token) else { continue };
        problems.extend(malformed_token(token, &written.span));
        if let Some(other) = by_token.insert((token, role.single), role) {
            let title = format!("`{}` and `{}` have the same token", role.name, other.name);
            let way_out = "choose another; only a single role and a group can share one";
            let other = place(&entry(other).token).unwrap_or(&other.declared_at);
            problems.report(mistake(&written.span, title, way_out).also(other, "the other one"));
        }
    }
    problems.extend(first_nodes(roles, place(&file.roles)).filter(|_| file.api.is_none()));
    for id in (0..roles.len()).map(RoleId) {
        if let Some(peers) = &entries[id.0].value.peers
            && roles[id.0].waits_for.iter().any(|other| leads_to(roles, *other, id))
        {
            let role = &mut roles[id.0];
            let error = Diagnostic::error(format!("`{}` would wait for itself", role.name));
            let error = error.at(&peers.span, "these peers wait for it in turn");
            problems.report(error.help("remove `peers` from one of the roles"));
            (role.peers, role.waits_for) = (Vec::new(), Vec::new());
        }
    }
}

/// Fails if there is an `api`, and no roles that suit it.
pub(super) fn api(
    file: &ProjectFile,
    roles: &[Role],
    problems: &mut Problems,
) -> Result<Option<Api>, ()> {
    let Some(api) = &file.api else { return Ok(None) };
    if let Some(key) = file.wait_for_replacements.as_ref().filter(|it| !it.value) {
        let title = "with `api`, an update always waits for replacements";
        problems.refuse(&key.span, title, "remove this key");
    }
    let managers = roles.iter().filter(|it| it.node_type.manages());
    if let [managers @ Role { single: false, .. }] = Vec::from_iter(managers)[..] {
        let endpoint = given(&api.value.endpoint).copied().unwrap_or(Endpoint::Vip);
        return Ok(Some(Api { endpoint, managers: managers.id }));
    }
    let place = place(&file.roles).filter(|_| is_standard(&api.span)).unwrap_or(&api.span);
    let way_out =
        "start from `base: kubernetes`, and keep its role `managers` as the only one of that type";
    problems.refuse(place, "`api` takes one group of managers, and no first node", way_out);
    Err(())
}

fn idle_keys(entry: &RoleEntry, problems: &mut Problems) {
    let has_volumes = |key| entry.defaults.get::<u32, _>(key).is_some() || entry.defaults.flawed;
    if let Some(key) = entry.keep_volumes.as_ref().filter(|it| it.value)
        && !has_volumes(RoleSettings::volumes)
        && !has_volumes(RoleSettings::volume_size)
    {
        let way_out = "give it `volumes: 1`, or remove this key";
        problems.refuse(&key.span, "this role has no volumes", way_out);
    }
    if let Some(zone) =
        entry.defaults.place(RoleSettings::availability_zone).filter(|_| entry.zones.is_some())
    {
        problems.refuse(zone, "this role has `zones` too", "keep one of the two");
    }
}

fn lacks_flavor(role: &Role, entry: &RoleEntry) -> Option<Diagnostic> {
    let is_lacking = entry.defaults.get(RoleSettings::flavor).is_none() && !entry.defaults.flawed;
    let way_out = "give it a `flavor`, or take another role's with `like`";
    is_lacking.then(|| {
        mistake(&role.declared_at, format!("the role `{}` has no flavor", role.name), way_out)
    })
}

fn counted_single(role: &Role, entry: &RoleEntry) -> Option<Diagnostic> {
    let count = entry.defaults.place(RoleSettings::count);
    let written = count.or(entry.defaults.place(RoleSettings::removed)).filter(|_| role.single)?;
    let error = Diagnostic::error(format!("`{}` is always one server", role.name));
    let error = error.at(written, "only a group has this key");
    Some(error.help("remove it; for more managers, add a role with `node_type: manager`"))
}

fn malformed_token(token: &str, span: &Span) -> Option<Diagnostic> {
    let is_word = !token.is_empty() && token.bytes().all(|it| it.is_ascii_lowercase());
    let way_out = "use letters only, since the count follows it in a profile's name";
    (!is_word).then(|| mistake(span, format!("`{token}` cannot be a token"), way_out))
}

/// `section` is the place of the project's `roles`, which is to blame for a standard role.
fn first_nodes(roles: &[Role], section: Option<&Span>) -> Option<Diagnostic> {
    let mut firsts = roles.iter().filter(|role| role.node_type == NodeType::First);
    let Some(first) = firsts.next() else {
        let Role { name, declared_at, .. } = roles.iter().find(|role| role.node_type.joins())?;
        let place = section.filter(|_| is_standard(declared_at)).unwrap_or(declared_at);
        let error = Diagnostic::error(format!("`{name}` has no cluster to join"));
        let way_out = "add a role with `node_type: first`, or make this one `node_type: plain`";
        return Some(error.at(place, "no first node").help(way_out));
    };
    let error = Diagnostic::error("two roles would each install a cluster");
    let error = error.at(&firsts.next()?.declared_at, "a first node");
    Some(
        error.also(&first.declared_at, "and another").help("give one of them `node_type: manager`"),
    )
}

fn leads_to(roles: &[Role], from: RoleId, goal: RoleId) -> bool {
    let mut seen = vec![false; roles.len()];
    let mut open = vec![from];
    while let Some(id) = open.pop() {
        if !std::mem::replace(&mut seen[id.0], true) {
            open.extend(&roles[id.0].waits_for);
        }
    }
    seen[goal.0]
}
