//! Lists the settings that a topology has, with their names and defaults.

use heatgen_yaml::{Diagnostic, Span};

use super::defaults::Defaults;
use super::file::{
    NetworkEntry, ParameterEntry, ParameterKind, ProjectFile, RoleEntry, declared, each, given,
};
use super::like::Entries;
use super::{Network, Role, Topology, networks};
use crate::forms::{any_number, check_identifier, data, flag, text, word_list};
use crate::problems::{At, Problems, unknown};
use crate::provenance::is_standard;
use crate::reading::{Named, scalar};
use crate::settings::*;
use crate::vocabulary::Purpose;

const DEFAULT_VOLUME_SIZE: u32 = 20;

pub(super) fn declare(
    file: &ProjectFile,
    entries: &Entries<'_>,
    topology: &Topology,
    problems: &mut Problems,
) -> Settings {
    let Topology { roles, networks, .. } = topology;
    let mut catalog = Catalog { settings: Settings::default(), topology, problems };
    let has_admins = topology.guards_routers() || roles.iter().any(|it| topology.admits_admins(it));
    for (key, setting) in OF_CLUSTER.iter() {
        if catalog.meets(setting, Owner::Cluster) {
            // Where nothing admits them, a profile may still give `admins`, and Heat does not need it.
            let mut setting = setting.clone();
            setting.parameter.take_if(|_| *key == Cloud::admins.id.key && !has_admins);
            catalog.settings.declare(key.of(Owner::Cluster), setting);
        }
    }
    for (position, (name, entry)) in each(&file.parameters).enumerate() {
        catalog.project_parameter(Owner::Project(position), name, entry);
    }
    // A shared parameter belongs to the role whose own name it has, wherever that role stands.
    for borrowed in [false, true] {
        for (role, entry) in roles.iter().zip(entries.values()) {
            catalog.role(role, &entry.value, borrowed);
        }
    }
    for (network, (_, _, entry)) in networks.iter().zip(declared(&file.networks)) {
        if networks::offer(networks, network.purpose) {
            catalog.network(network, entry);
        }
    }
    catalog.settings.sorted()
}

struct Catalog<'a> {
    settings: Settings,
    topology: &'a Topology,
    problems: &'a mut Problems,
}

impl Catalog<'_> {
    fn meets(&self, setting: &Setting, owner: Owner) -> bool {
        let topology = self.topology;
        setting.needs.iter().all(|requirement| match (*requirement, owner) {
            (Requirement::WithKubernetes, _) => topology.has_kubernetes(),
            (Requirement::WithFirstNode, _) => topology.first_node().is_some(),
            (Requirement::Api(wanted), _) => topology.api.is_some() == wanted,
            (Requirement::Awaited(wanted), _) => topology.waits_for_replacements == wanted,
            (Requirement::WithOwnKeyPair, _) => topology.key_pair.is_none(),
            (Requirement::WithNetwork(purpose), _) => networks::offer(&topology.networks, purpose),
            (Requirement::Made, Owner::Network(id)) => topology[id].existing.is_none(),
            (Requirement::InGroup, Owner::Role(id)) => !topology[id].single,
            (Requirement::InCluster, Owner::Role(id)) => topology[id].node_type.is_in_cluster(),
            (Requirement::Made | Requirement::InGroup | Requirement::InCluster, _) => false,
        })
    }

    fn project_parameter(&mut self, owner: Owner, name: &str, entry: &At<ParameterEntry>) {
        let At { value: entry, span } = entry;
        if self.problems.take(check_identifier(name, span)).is_none() {
            return;
        }
        let description = given(&entry.description).map_or("A parameter of this project.", |it| it);
        let setting = parameter_only(name).described(description, "This project's own");
        let mut setting = match given(&entry.kind).unwrap_or(&ParameterKind::String) {
            ParameterKind::String => setting.holding(text(), None),
            ParameterKind::Number => setting.holding(any_number(), None),
            ParameterKind::Boolean => setting.holding(flag(), None),
            ParameterKind::List => setting.holding(word_list(), None),
            ParameterKind::Json => setting.holding(data(), None),
        };
        setting.secret = given(&entry.hidden) == Some(&true);
        // Any other message of a secret's default would quote it.
        let problems = if setting.secret { &mut Problems::default() } else { &mut *self.problems };
        setting.default = given(&entry.default).and_then(|node| setting.read(node, problems));
        setting.declared_at = Some(span.clone());
        setting.roles = each(&entry.roles)
            .filter_map(|it| self.topology.role_named(it, self.problems))
            .collect();
        let reach = if entry.roles.is_some() { Reach::NamedRoles } else { Reach::EveryNode };
        let is_blank = setting.default.as_ref().is_some_and(|it| it.to_json() == "");
        if let Some(node) = given(&entry.default).filter(|_| setting.secret && !is_blank) {
            let error = scalar::unquoted(node, &format!("`{name}` is hidden, but has a default"));
            self.problems
                .report(error.help("remove the default, and give the value at deploy time"));
        }
        self.add(KeyId::default().of(owner), setting.reaches(reach), span);
    }

    fn role(&mut self, role: &Role, entry: &RoleEntry, borrowed: bool) {
        let names = given(&entry.names);
        let stem = names.and_then(|it| given(&it.stem));
        let stem = stem.or(role.token.as_ref()).unwrap_or(&role.name);
        let renamed = self.checked(&OF_ROLE, names.and_then(|it| given(&it.parameters)));
        let (written, mut defaults) = (&entry.defaults, entry.defaults.clone());
        if let Some(span) = written.place(RoleSettings::volumes) {
            defaults.fill(RoleSettings::volume_size, DEFAULT_VOLUME_SIZE, span);
        }
        if let Some(span) = written.place(RoleSettings::volume_size) {
            defaults.fill(RoleSettings::volumes, 1, span);
        }
        let has_taints = written.get(RoleSettings::taints).is_some_and(|it| !it.is_empty());
        let taints =
            written.place(RoleSettings::taints).filter(|_| !role.node_type.is_in_cluster());
        self.problems.extend(taints.filter(|_| has_taints).map(|it| role.refuse_taints(it)));
        for (key, declaration) in OF_ROLE.iter() {
            let own_name = renamed.and_then(|names| names.get(declaration.name()));
            if own_name.is_some() == borrowed
                && self.meets(declaration, role.id.into())
                && let Some(mut setting) =
                    owned(declaration, *key, &role.name, &role.declared_at, &defaults)
            {
                // A project that gives these no default may have taken their usual names.
                let late = [RoleSettings::image.id.key, RoleSettings::root_volume_size.id.key];
                let is_unsaid = late.contains(key) && !written.values.contains_key(key);
                let name = if is_unsaid { &setting.key } else { &setting.parameter };
                let name = name.as_ref().map(|it| it.replace("{stem}", stem));
                setting.parameter = own_name.map(|it| it.value.clone()).or(name);
                let named_at = own_name.map_or(&role.declared_at, |it| &it.span);
                self.add(key.of(role.id), setting, named_at);
            }
        }
    }

    fn network(&mut self, network: &Network, entry: &NetworkEntry) {
        use NetworkSettings as Of;
        let names = given(&entry.names);
        let renamed = self.checked(&OF_NETWORK, names.and_then(|it| given(&it.parameters)));
        let outputs = self.checked(&OF_NETWORK, names.and_then(|it| given(&it.outputs)));
        each(&entry.required).for_each(|key| self.check_key(&OF_NETWORK, &key.value, &key.span));
        let defaults = networks::defaults(network, entry);
        let has_inner_cloud = defaults.get(Of::inner_start).is_some();
        let has_router = networks::offer(&self.topology.networks, Purpose::RouterData);
        for (key, declaration) in OF_NETWORK.iter() {
            if !self.meets(declaration, network.id.into()) {
                // A standard pool that followed the user's range has that range's place.
                let is_written =
                    |span| !is_standard(span) && Some(span) != entry.defaults.place(Of::cidr);
                let written = entry.defaults.values.get(key).filter(|it| is_written(&it.span));
                self.problems.extend(written.map(|it| networks::exists_already(network, &it.span)));
                continue;
            }
            let (id, span) = (key.of(network.id), &network.declared_at);
            let Some(mut setting) = owned(declaration, *key, &network.name, span, &defaults) else {
                continue;
            };
            let name_in =
                |names: Option<&Named<String>>| Some(names?.get(declaration.name())?.value.clone());
            setting.parameter = name_in(renamed).or(setting.parameter);
            let is_of_inner_cloud =
                id.is(Of::inner_start) || id.is(Of::inner_end) || id.is(Of::gateway);
            let is_echoed = id.is(Of::cidr) || (has_inner_cloud && is_of_inner_cloud);
            setting.output = name_in(outputs).or(setting.parameter.clone().filter(|_| is_echoed));
            // Nodes reach the external router's networks through the tunnel network's gateway.
            let is_of_route = (network.purpose == Purpose::Tunnel && id.is(Of::gateway))
                || (network.purpose == Purpose::RouterData && id.is(Of::cidr));
            if has_router && is_of_route {
                setting.reach = Reach::NodesOn(Purpose::Tunnel);
            }
            if each(&entry.required).any(|it| it.value == declaration.name()) {
                setting = setting.set_in_env_files(None);
            }
            self.add(id, setting, span);
        }
    }

    fn checked<'n>(
        &mut self,
        known: &[(KeyId, Setting)],
        names: Option<&'n Named<String>>,
    ) -> Option<&'n Named<String>> {
        names?.iter().for_each(|(key, name)| self.check_key(known, key, &name.span));
        names
    }

    fn check_key(&mut self, known: &[(KeyId, Setting)], key: &str, span: &Span) {
        let keys = known.iter().map(|(_, setting)| setting.name());
        if keys.clone().all(|it| it != key) {
            self.problems.report(unknown("key", key, span, keys));
        }
    }

    /// Declares `setting`, whose name is written or implied at `named_at`.
    fn add(&mut self, id: SettingId, setting: Setting, named_at: &Span) {
        let name = setting.parameter.clone().unwrap_or_default();
        let Some(other_id) = self.settings.by_parameter(&name) else {
            return self.settings.declare(id, setting);
        };
        let other = &self.settings[other_id];
        let is_shared = setting.shareable && id.key == other_id.key;
        let own_default = setting.declared_at.as_ref().filter(|span| !is_standard(span));
        if is_shared && (setting.default == other.default || own_default.is_none()) {
            return self.settings.share(id, other_id);
        }
        let error = if is_shared {
            Diagnostic::error(format!("the shared parameter `{name}` has two defaults"))
                .at(own_default.unwrap_or(named_at), "")
                .help(format!(
                    "set `{}` instead, or give this role another name under `names.parameters`",
                    other.name()
                ))
        } else {
            Diagnostic::error(format!("two parameters would be named `{name}`"))
                .at(named_at, "")
                .help("choose another name or token, or rename it under `names.parameters`")
        };
        self.problems.report(match &other.declared_at {
            Some(span) => error.also(span, "the other one"),
            None => error,
        });
    }
}

/// `declaration` made that of one role or network, if it has a default there.
fn owned(
    declaration: &Setting,
    key: KeyId,
    name: &str,
    span: &Span,
    defaults: &Defaults,
) -> Option<Setting> {
    let written = defaults.values.get(&key);
    let default = written.map(|it| &it.value).or(declaration.default.as_ref())?;
    let (mut setting, noun) = (declaration.clone(), declaration.topic.to_lowercase());
    setting.key = Some(format!("{noun}s.{name}.{}", declaration.name()));
    setting.parameter = setting.parameter.map(|it| it.replace(&format!("{{{noun}}}"), name));
    setting.description = declaration.description.replace("{}", &format!("the {noun} {name}"));
    setting.topic = format!("{} {name}", declaration.topic);
    setting.declared_at = Some(written.map_or(span, |it| &it.span).clone());
    setting.default = Some(default.clone());
    Some(setting)
}
