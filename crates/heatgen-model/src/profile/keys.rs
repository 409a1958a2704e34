//! The keys that a profile of one topology can have.

use heatgen_yaml::Diagnostic;
use strum::VariantArray;

use crate::problems::mistake;
use crate::reading::keys::{Field, Keys};
use crate::reading::{Domain, Member, words};
use crate::settings::{OF_NETWORK, OF_ROLE, Owner, SettingId};
use crate::topology::Topology;
use crate::topology::file::{NetworkEntry, RoleEntry};
use crate::vocabulary::RoleId;

words! {
    /// The keys at the top of a profile that are no settings.
    pub(crate) enum TopKey {
        /// What the cluster is for. `list` and the env file's header show it.
        Description,
        /// Profiles to start from: files by their path in `profiles/`, or names made of tokens. A later
        /// one wins, and this file wins over all.
        Extends,
        /// Any parameter of `top.yaml` by name, checked like the keys above. A role's metadata
        /// parameter replaces its derived labels.
        Parameters,
        /// Templates in the project's `fragments/`, by the resource type that each stands for.
        Registry,
    }
}

impl TopKey {
    pub(crate) fn domain(self) -> Domain {
        match self {
            Self::Description => Domain::Text,
            Self::Extends => Domain::List(Domain::Text.into()),
            Self::Parameters => Domain::Map(Domain::Any.into()),
            Self::Registry => Domain::Map(Domain::Text.into()),
        }
    }
}

/// What a key stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Top(TopKey),
    Labels(RoleId),
    Metadata(RoleId),
    Setting(SettingId),
}

#[derive(Debug)]
pub(super) struct ProfileKeys {
    pub(super) meanings: Keys<Meaning>,
    /// What `registry` can map.
    pub(super) resource_types: Vec<String>,
}

impl ProfileKeys {
    pub(super) fn of(topology: &Topology, resource_types: Vec<String>) -> Self {
        let Topology { roles, networks, settings, .. } = topology;
        let mut keys =
            Vec::from_iter(TopKey::VARIANTS.iter().map(|it| (it.to_string(), Meaning::Top(*it))));
        let own = settings.iter().filter(|(id, _)| id.owner == Owner::Cluster);
        keys.extend(own.filter_map(|(id, it)| Some((it.key.clone()?, Meaning::Setting(id)))));
        // A role has the key of a setting that it shares, which is listed under another.
        let of_roles = roles.iter().map(|it| ("roles", &it.name, Owner::from(it.id), &OF_ROLE));
        let of_networks =
            networks.iter().map(|it| ("networks", &it.name, it.id.into(), &OF_NETWORK));
        for (section, name, owner, declared) in of_roles.chain(of_networks) {
            keys.extend(declared.iter().filter_map(|(key, it)| {
                let id = settings.find(key.of(owner))?;
                Some((format!("{section}.{name}.{}", it.name()), Meaning::Setting(id)))
            }));
        }
        for role in roles {
            keys.push((format!("roles.{}.labels", role.name), Meaning::Labels(role.id)));
            keys.push((format!("roles.{}.metadata", role.name), Meaning::Metadata(role.id)));
        }
        Self { meanings: Keys(keys.into_iter().collect()), resource_types }
    }

    pub(super) fn unknown(
        &self,
        parent: &str,
        field: &Field<'_>,
        topology: &Topology,
    ) -> Diagnostic {
        let unknown = |what| self.meanings.unknown(what, parent, field);
        match parent {
            "roles" => unknown("role"),
            "networks" => unknown("network"),
            _ => misplaced(parent, field, topology).unwrap_or_else(|| unknown("key")),
        }
    }
}

/// The keys of `topology` that are settings. Those of a role or network have its name in them.
pub(crate) fn setting_members(topology: &Topology) -> Vec<Member> {
    let member = |(key, meaning): (&String, &Meaning)| {
        let Meaning::Setting(id) = meaning else { return None };
        Some(Member { key: key.to_owned(), ..topology.settings[*id].to_member("")? })
    };
    ProfileKeys::of(topology, Vec::new()).meanings.iter().filter_map(member).collect()
}

/// Explains a key that heatgen knows, but not in the place where a profile has it.
fn misplaced(parent: &str, field: &Field<'_>, topology: &Topology) -> Option<Diagnostic> {
    let key = field.key.to_lowercase();
    let error = |title: String, way_out: String| mistake(field.span, title, way_out);
    let Some((section, name)) = parent.split_once('.').filter(|(_, name)| !name.contains('.'))
    else {
        let id = topology.settings.by_parameter(&key).filter(|_| parent.is_empty())?;
        let way_out = match &topology.settings[id].key {
            Some(typed) => format!("put it under `parameters`, or use the key `{typed}`"),
            None => "put it under `parameters`".to_owned(),
        };
        return Some(error(format!("`{key}` is a parameter, not a key"), way_out));
    };
    let entry =
        if section == "roles" { RoleEntry::form().domain } else { NetworkEntry::form().domain };
    let (Domain::Record(known), "roles" | "networks") = (entry, section) else { return None };
    known.iter().find(|known| known.key.split('.').next() == Some(&key))?;
    let role = topology.roles.iter().find(|role| section == "roles" && role.name == name);
    if let Some(role) = role.filter(|_| key == "taints") {
        return Some(role.refuse_taints(field.span));
    }
    if role.is_some_and(|it| it.single) && matches!(key.as_str(), "count" | "removed") {
        return Some(error(format!("`{name}` is always one server"), "remove this key".to_owned()));
    }
    Some(error(
        format!("`{parent}` has no parameter for `{key}`"),
        format!("one top.yaml serves every profile: set `{parent}.{key}` in heatgen.yaml"),
    ))
}
