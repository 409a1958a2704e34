//! Lays a project's file over its base.

use super::file::{NetworkEntry, ProjectFile, RoleEntry, RoleNames, each};
use crate::forms::check_identifier;
use crate::problems::{At, Problems, unknown};
use crate::reading::Named;
use crate::settings::{NetworkSettings, RoleSettings, SettingValue};

/// In the result, no role or network is `None`.
pub(super) fn project(
    mut base: ProjectFile,
    mut own: ProjectFile,
    problems: &mut Problems,
) -> ProjectFile {
    own.networks = entries("network", base.networks.take(), own.networks, network, problems);
    own.roles = entries("role", base.roles.take(), own.roles, role, problems);
    own.server_types.iter_mut().for_each(|it| it.value.extend(each(&base.server_types).cloned()));
    base.overlay(own);
    base
}

type Section<T> = Option<At<Named<Option<T>>>>;

fn entries<T>(
    what: &str,
    base: Section<T>,
    own: Section<T>,
    change: fn(&mut T, T),
    problems: &mut Problems,
) -> Section<T> {
    let Some(own) = own else { return base };
    let mut all = base.map(|base| base.value).unwrap_or_default();
    for (name, At { value, span }) in own.value {
        match (value, all.get_mut(&name).and_then(|standard| standard.value.as_mut())) {
            (Some(entry), Some(standard)) => change(standard, entry),
            (None, Some(_)) => drop(all.shift_remove(&name)),
            (Some(entry), None) => {
                if problems.take(check_identifier(&name, &span)).is_some() {
                    all.insert(name, At { value: Some(entry), span });
                }
            }
            (None, None) => problems
                .report(unknown(what, &name, &span, all.keys().map(String::as_str)).help(format!(
                    "with no keys it drops a standard {what}; a new one needs keys"
                ))),
        }
    }
    Some(At { value: all, span: own.span })
}

fn network(base: &mut NetworkEntry, over: NetworkEntry) {
    let cidr = NetworkSettings::cidr;
    if let (Some(&from), Some(&to), Some(span)) =
        (base.defaults.get(cidr), over.defaults.get(cidr), over.defaults.place(cidr))
    {
        for default in base.defaults.values.values_mut() {
            if let Some(moved) = default.value.moved(from, to) {
                *default = At::new(moved, span);
            }
        }
    }
    base.overlay(over);
}

fn role(base: &mut RoleEntry, mut over: RoleEntry) {
    if over.like.is_some() {
        (base.node_type, base.networks) = (None, None);
        base.defaults.values.remove(&RoleSettings::flavor.id.key);
    }
    if let (Some(token), Some(_)) = (&base.token, &over.token) {
        // Stacks know the parameters by the old token, so a new one renames none of them.
        let names = base.names.get_or_insert(At::new(RoleNames::default(), &token.span));
        names.value.stem.get_or_insert(token.clone());
    }
    if over.defaults.get(RoleSettings::count).is_some() {
        base.count_if_unnamed = None;
    }
    let key = RoleSettings::metadata;
    if let (Some(mut both), Some(own)) = (base.defaults.get(key).cloned(), over.defaults.get(key)) {
        both.labels.extend(own.labels.clone());
        both.other.extend(own.other.clone());
        over.defaults.values.entry(key.id.key).and_modify(|it| it.value = SettingValue::new(both));
    }
    base.overlay(over);
}
