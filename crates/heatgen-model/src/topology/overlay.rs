//! Lays a project's file over the standard topology.

use heatgen_yaml::Span;

use super::decode::{Defaults, Identifier, Named};
use super::file::{NetworkEntry, NetworkNames, ProjectFile, RoleEntry, RoleNames};
use crate::problems::unknown;
use crate::value::{LabelEdits, moved};
use crate::{At, NetworkSetting, Problems, RoleSetting, Value};

/// Gives `$base` each of the listed fields that `$over` has.
macro_rules! replace_fields {
    ($base:ident, $over:ident: $($field:ident)*) => {
        $($base.$field = $over.$field.or($base.$field.take());)*
    };
}

/// In the result, no role or network is `None`.
pub(super) fn project(base: ProjectFile, own: ProjectFile, problems: &mut Problems) -> ProjectFile {
    ProjectFile {
        networks: entries("network", base.networks, own.networks, network, problems),
        roles: entries("role", base.roles, own.roles, role, problems),
        server_types: merged(own.server_types, base.server_types, Extend::extend),
        ..own
    }
}

type Entries<T> = Option<At<Named<Option<T>>>>;

fn entries<T>(
    what: &str,
    base: Entries<T>,
    own: Entries<T>,
    change: fn(&mut T, T),
    problems: &mut Problems,
) -> Entries<T> {
    let Some(own) = own else { return base };
    let mut all = base.map(|base| base.value.0).unwrap_or_default();
    for (name, At { value, span }) in own.value.0 {
        match (value, all.get_mut(&name).and_then(|standard| standard.value.as_mut())) {
            (Some(entry), Some(standard)) => change(standard, entry),
            (None, Some(_)) => drop(all.shift_remove(&name)),
            (Some(entry), None) => {
                if problems.take(Identifier::check(&name, &span)).is_some() {
                    all.insert(name, At { value: Some(entry), span });
                }
            }
            (None, None) => problems
                .report(unknown(what, &name, &span, all.keys().map(String::as_str)).help(format!(
                    "with no keys it drops a standard {what}; a new one needs keys"
                ))),
        }
    }
    Some(At { value: Named(all), span: own.span })
}

fn merged<T>(base: Option<At<T>>, over: Option<At<T>>, merge: fn(&mut T, T)) -> Option<At<T>> {
    match (base, over) {
        (Some(mut base), Some(over)) => {
            merge(&mut base.value, over.value);
            Some(base)
        }
        (base, over) => over.or(base),
    }
}

fn named<T>(base: &mut Named<T>, over: Named<T>) {
    base.0.extend(over.0);
}

fn network(base: &mut NetworkEntry, over: NetworkEntry) {
    replace_fields!(base, over: description purpose routed dhcp mtu required);
    base.names = merged(base.names.take(), over.names, |base: &mut NetworkNames, over| {
        replace_fields!(base, over: resource fragment stem id_output address_output);
        base.parameters = merged(base.parameters.take(), over.parameters, named);
        base.outputs = merged(base.outputs.take(), over.outputs, named);
    });
    if let Some(At { value: Value::Cidr(to), span }) =
        over.defaults.values.get(&NetworkSetting::Cidr)
    {
        move_addresses(&mut base.defaults, *to, span);
    }
    base.defaults.values.extend(over.defaults.values);
}

fn move_addresses(defaults: &mut Defaults<NetworkSetting>, to: ipnet::Ipv4Net, span: &Span) {
    let Some(from) = defaults.get(NetworkSetting::Cidr).and_then(Value::cidr) else { return };
    for default in defaults.values.values_mut() {
        if let Value::Address(address) = default.value {
            *default = At { value: Value::Address(moved(address, from, to)), span: span.clone() };
        }
    }
}

fn role(base: &mut RoleEntry, mut over: RoleEntry) {
    if over.like.is_some() {
        (base.node_type, base.networks) = (None, None);
        base.defaults.values.remove(&RoleSetting::Flavor);
    }
    if let (Some(token), Some(_)) = (&base.token, &over.token) {
        // Stacks know the parameters by the old token, so a new one renames none of them.
        let span = token.span.clone();
        let stem = At { value: Identifier(token.value.0.clone()), span: span.clone() };
        let names = base.names.get_or_insert(At { value: RoleNames::default(), span });
        names.value.stem.get_or_insert(stem);
    }
    if over.defaults.get(RoleSetting::Count).is_some() {
        base.count_if_unnamed = None;
    }
    replace_fields!(base, over: description token like node_type single count_if_unnamed networks
        conditional_labels anti_affinity peers turns_on all_in_one_stand_in);
    base.labels = merged(base.labels.take(), over.labels, |base: &mut LabelEdits, over| {
        base.0.extend(over.0)
    });
    base.address_outputs = merged(base.address_outputs.take(), over.address_outputs, named);
    base.names = merged(base.names.take(), over.names, |base: &mut RoleNames, over| {
        replace_fields!(base, over: stem);
        base.parameters = merged(base.parameters.take(), over.parameters, named);
    });
    if let (Some(Value::Metadata(standard)), Some(At { value: Value::Metadata(own), .. })) = (
        base.defaults.get(RoleSetting::Metadata),
        over.defaults.values.get_mut(&RoleSetting::Metadata),
    ) {
        let mut both = standard.clone();
        both.labels.append(&mut own.labels);
        both.other.append(&mut own.other);
        *own = both;
    }
    base.defaults.values.extend(over.defaults.values);
}
