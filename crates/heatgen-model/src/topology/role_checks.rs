//! What must hold of the roles, whatever the profile.

use std::collections::BTreeMap;

use heatgen_yaml::{Diagnostic, Span};

use super::file::{ProjectFile, RoleEntry, given};
use super::like::Entries;
use super::{Api, Role};
use crate::problems::Problems;
use crate::provenance::is_standard;
use crate::settings::RoleSettings;
use crate::vocabulary::{Endpoint, NodeType, RoleId};

/// Each NIC is a port, parameters and an output in the templates, whether or not a server has it.
const MOST_NICS: usize = 5000;

pub(super) fn within_most_nics(roles: &[Role]) -> Result<(), Diagnostic> {
    let nics: usize = roles.iter().map(|role| role.networks.len()).sum();
    let Some(widest) =
        roles.iter().max_by_key(|role| role.networks.len()).filter(|_| nics > MOST_NICS)
    else {
        return Ok(());
    };
    Err(Diagnostic::error(format!(
        "the roles have {nics} NICs together, and heatgen takes {MOST_NICS}"
    ))
    .at(&widest.declared_at, format!("this one has {}", widest.networks.len()))
    .help("put each role only on the networks that it needs, or split the project"))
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
            problems.report(
                Diagnostic::error(format!(
                    "`{}` and `{}` have the same token",
                    role.name, other.name
                ))
                .at(&written.span, "")
                .also(
                    entry(other).token.as_ref().map_or(&other.declared_at, |it| &it.span),
                    "the other one",
                )
                .help("choose another; only a single role and a group can share one"),
            );
        }
    }
    let section = file.roles.as_ref().map(|it| &it.span);
    problems.extend(first_nodes(roles, section).filter(|_| file.api.is_none()));
    for id in (0..roles.len()).map(RoleId) {
        if let Some(peers) = &entries[id.0].value.peers
            && roles[id.0].waits_for.iter().any(|other| leads_to(roles, *other, id))
        {
            let role = &mut roles[id.0];
            problems.report(
                Diagnostic::error(format!("`{}` would wait for itself", role.name))
                    .at(&peers.span, "these peers wait for it in turn")
                    .help("remove `peers` from one of the roles"),
            );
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
        problems.refuse(
            &key.span,
            "with `api`, an update always waits for replacements",
            "remove this key",
        );
    }
    let managers =
        roles.iter().filter(|it| matches!(it.node_type, NodeType::First | NodeType::Manager));
    if let [managers @ Role { single: false, .. }] = Vec::from_iter(managers)[..] {
        let endpoint = given(&api.value.endpoint).copied().unwrap_or(Endpoint::Vip);
        return Ok(Some(Api { endpoint, managers: managers.id }));
    }
    let place =
        file.roles.as_ref().filter(|_| is_standard(&api.span)).map_or(&api.span, |it| &it.span);
    let way_out =
        "start from `base: kubernetes`, and keep its role `managers` as the only one of that type";
    problems.refuse(place, "`api` takes one group of managers, and no first node", way_out);
    Err(())
}

fn idle_keys(entry: &RoleEntry, problems: &mut Problems) {
    let has = |key| entry.defaults.get::<u32, _>(key).is_some() || entry.defaults.flawed;
    let has_extra = has(RoleSettings::volumes) || has(RoleSettings::volume_size);
    let kept = entry.keep_volumes.as_ref().filter(|it| it.value && !has_extra).map(|it| &it.span);
    let typed =
        entry.volume_type.as_ref().filter(|_| !has_extra && !has(RoleSettings::root_volume_size));
    for key in kept.into_iter().chain(typed.map(|it| &it.span)) {
        problems.refuse(
            key,
            "this role has no volumes",
            "give it `volumes: 1`, or remove this key",
        );
    }
    if let Some(zone) =
        entry.defaults.place(RoleSettings::availability_zone).filter(|_| entry.zones.is_some())
    {
        problems.refuse(zone, "this role has `zones` too", "keep one of the two");
    }
}

fn lacks_flavor(role: &Role, entry: &RoleEntry) -> Option<Diagnostic> {
    (entry.defaults.get(RoleSettings::flavor).is_none() && !entry.defaults.flawed).then(|| {
        Diagnostic::error(format!("the role `{}` has no flavor", role.name))
            .at(&role.declared_at, "")
            .help("give it a `flavor`, or take another role's with `like`")
    })
}

fn counted_single(role: &Role, entry: &RoleEntry) -> Option<Diagnostic> {
    let count = entry.defaults.place(RoleSettings::count);
    let written = count.or(entry.defaults.place(RoleSettings::removed)).filter(|_| role.single)?;
    Some(
        Diagnostic::error(format!("`{}` is always one server", role.name))
            .at(written, "only a group has this key")
            .help("remove it; for more managers, add a role with `node_type: manager`"),
    )
}

fn malformed_token(token: &str, span: &Span) -> Option<Diagnostic> {
    (token.is_empty() || !token.bytes().all(|it| it.is_ascii_lowercase())).then(|| {
        Diagnostic::error(format!("`{token}` cannot be a token"))
            .at(span, "")
            .help("use letters only, since the count follows it in a profile's name")
    })
}

/// `section` is the place of the project's `roles`, which is to blame for a standard role.
fn first_nodes(roles: &[Role], section: Option<&Span>) -> Option<Diagnostic> {
    let mut firsts = roles.iter().filter(|role| role.node_type == NodeType::First);
    match (firsts.next(), firsts.next()) {
        (Some(first), Some(second)) => Some(
            Diagnostic::error("two roles would each install a cluster")
                .at(&second.declared_at, "a first node")
                .also(&first.declared_at, "and another")
                .help("give one of them `node_type: manager`"),
        ),
        (None, _) => roles.iter().find(|role| role.node_type.joins()).map(|role| {
            Diagnostic::error(format!("`{}` has no cluster to join", role.name))
                .at(
                    section.filter(|_| is_standard(&role.declared_at)).unwrap_or(&role.declared_at),
                    "no first node",
                )
                .help("add a role with `node_type: first`, or make this one `node_type: plain`")
        }),
        (Some(_), None) => None,
    }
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
