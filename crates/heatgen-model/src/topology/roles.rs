//! Turns the roles as written into the topology's own.

use heatgen_yaml::Span;
use heck::ToUpperCamelCase;

use super::file::{PeersEntry, ProjectFile, RoleEntry, each, given};
use super::like::Entries;
use super::{FragmentNames, LabelRule, Network, Peers, Role, ServerType};
use crate::forms::MOST_SERVERS;
use crate::problems::{At, Problems, mistake, repeated, unknown};
use crate::provenance::is_standard;
use crate::settings::RoleSettings;
use crate::vocabulary::{AntiAffinity, NetworkId, NodeType, RoleId};

pub(super) fn resolve(
    file: &ProjectFile,
    entries: &Entries<'_>,
    networks: &[Network],
    control: NetworkId,
    problems: &mut Problems,
) -> (Vec<Role>, Vec<ServerType>) {
    let has_first = file.api.is_some()
        || entries.values().any(|it| given(&it.value.node_type) == Some(&NodeType::First));
    let mut resolver = Resolver { file, entries, networks, control, has_first, problems };
    let mut roles: Vec<_> = (0..entries.len()).map(|index| resolver.role(RoleId(index))).collect();
    for index in 0..roles.len() {
        resolver.link(RoleId(index), &mut roles);
    }
    let server_types = resolver.server_types(&roles);
    super::role_checks::run(&mut roles, entries, file, problems);
    (roles, server_types)
}

struct Resolver<'a> {
    file: &'a ProjectFile,
    entries: &'a Entries<'a>,
    networks: &'a [Network],
    control: NetworkId,
    has_first: bool,
    problems: &'a mut Problems,
}

impl Resolver<'_> {
    fn role(&mut self, id: RoleId) -> Role {
        let (name, At { value: entry, span }) =
            self.entries.get_index(id.0).expect("ids are positions");
        let unsaid = if self.has_first { NodeType::Worker } else { NodeType::Plain };
        let node_type = given(&entry.node_type).copied().unwrap_or(unsaid);
        let count = entry.defaults.get(RoleSettings::count).copied();
        let count_if_unnamed = given(&entry.count_if_unnamed).copied().or(count).unwrap_or(0);
        Role {
            id,
            name: (*name).to_owned(),
            description: given(&entry.description).cloned(),
            declared_at: span.clone(),
            token: given(&entry.token).cloned(),
            single: node_type == NodeType::First || given(&entry.single) == Some(&true),
            node_type,
            networks: self.nics(name, entry),
            anti_affinity: given(&entry.anti_affinity)
                .copied()
                .filter(|it| *it != AntiAffinity::None),
            zones: each(&entry.zones).map(|it| it.value.clone()).collect(),
            floating_ip: given(&entry.floating_ip).or(given(&self.file.floating_ip))
                != Some(&false),
            bastion: given(&entry.bastion) == Some(&true),
            allow: Vec::new(),
            volume_type: given(&entry.volume_type).cloned(),
            zonal_volumes: given(&entry.zonal_volumes) == Some(&true),
            keep_volumes: given(&entry.keep_volumes) == Some(&true),
            peers: Vec::new(),
            early_ports: Vec::new(),
            waits_for: Vec::new(),
            address_outputs: Vec::new(),
            all_in_one_stand_in: None,
            count_if_unnamed: count_if_unnamed.min(MOST_SERVERS),
            label_rules: self.label_rules(entry),
            turns_on: given(&entry.turns_on).copied(),
        }
    }

    fn nics(&mut self, role: &str, entry: &RoleEntry) -> Vec<NetworkId> {
        let Some(listed) = &entry.networks else { return vec![self.control] };
        let before = self.problems.errors();
        let nics = self.network_list(&listed.value);
        let control = &self.networks[self.control.0].name;
        let lacks_control = !listed.value.iter().any(|name| name.value == *control);
        if lacks_control && self.problems.errors() == before && !is_standard(&listed.span) {
            let title = format!("`{role}` is not on the control network");
            let way_out =
                format!("add `{control}`: a server reaches Heat and the cluster through it");
            self.problems.refuse(&listed.span, title, way_out);
        }
        nics
    }

    /// The control network, then the others of `names`.
    fn network_list(&mut self, names: &[At<String>]) -> Vec<NetworkId> {
        let mut ids = vec![self.control];
        for (position, name) in names.iter().enumerate() {
            if let Some(first) = names[..position].iter().find(|other| other.value == name.value) {
                self.problems.report(repeated(&name.value, &first.span, &name.span));
                continue;
            }
            match self.network(&name.value, &name.span) {
                Some(id) if self.networks[id.0].purpose.is_external() => {
                    let title = format!("`{}` belongs to the external router", name.value);
                    let way_out = "no role can join it; declare a network of your own";
                    self.problems.refuse(&name.span, title, way_out);
                }
                Some(id) if id != self.control => ids.push(id),
                _ => {}
            }
        }
        ids
    }

    /// A project's own rules come after the standard role's, and so win over them.
    fn label_rules(&mut self, entry: &RoleEntry) -> Vec<LabelRule> {
        let always = |labels| vec![LabelRule { if_empty: Vec::new(), if_on: None, labels }];
        let (standard, own) =
            each(&entry.labels).cloned().partition(|(key, _)| is_standard(&key.span));
        let (mut standard, mut own) = (always(standard), always(own));
        for At { value: rule, span } in each(&entry.conditional_labels) {
            let rules = if is_standard(span) { &mut standard } else { &mut own };
            rules.push(LabelRule {
                if_empty: each(&rule.if_empty).filter_map(|name| self.role_named(name)).collect(),
                if_on: given(&rule.if_on).copied(),
                labels: given(&rule.labels).cloned().unwrap_or_default(),
            });
        }
        standard.append(&mut own);
        standard
    }

    /// Resolves what a role says of others.
    fn link(&mut self, id: RoleId, roles: &mut [Role]) {
        let entry = &self.entries[id.0].value;
        let peers = each(&entry.peers).filter_map(|peers| self.peers(peers, &roles[id.0], roles));
        let peers = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(peers));
        // With `api` the managers' addresses are known beforehand, so all nodes boot side by side.
        let first = roles.iter().find(|role| role.node_type == NodeType::First).map(|role| role.id);
        let first = first.filter(|first| *first != id && roles[id.0].node_type != NodeType::Plain);

        let mut address_outputs = Vec::new();
        for (network, name) in each(&entry.address_outputs) {
            let network = self.network(network, &name.span);
            let network = network.filter(|it| self.is_on(&roles[id.0], *it, &name.span));
            address_outputs.extend(network.map(|network| (network, name.value.clone())));
        }
        let stand_in = entry.all_in_one_stand_in.as_ref().and_then(|name| {
            let stand_in = &roles[self.role_named(name)?.0];
            let mut networks = address_outputs.iter().map(|(network, _)| *network);
            networks.all(|network| self.is_on(stand_in, network, &name.span)).then_some(stand_in.id)
        });

        let role = &mut roles[id.0];
        let (own, others): (Vec<Peers>, _) = peers.iter().partition(|it| it.role == id);
        role.waits_for = first.into_iter().chain(others.iter().map(|it| it.role)).collect();
        let is_early = |network: &NetworkId| {
            let are_equal_managers =
                self.file.api.is_some() && role.node_type == NodeType::Manager && !role.single;
            own.iter().any(|it| it.network == *network)
                || (are_equal_managers && *network == self.control)
        };
        role.early_ports = role.networks.iter().copied().filter(is_early).collect();
        (role.peers, role.address_outputs, role.all_in_one_stand_in) =
            (peers, address_outputs, stand_in);
    }

    fn peers(&mut self, entry: &At<PeersEntry>, of: &Role, roles: &[Role]) -> Option<Peers> {
        let Some(name) = &entry.value.role else {
            let way_out = "write `peers: {role: workers}`";
            self.problems.refuse(&entry.span, "`peers` names no role", way_out);
            return None;
        };
        let role = self.role_named(name)?;
        if role == of.id && of.single {
            let way_out =
                "remove it; a step reads its own address with `value nic.control.address`";
            self.problems.refuse(&name.span, "a single server cannot be its own peer", way_out);
            return None;
        }
        let Some(name) = &entry.value.network else {
            return Some(Peers { role, network: self.control });
        };
        let network = self.network(&name.value, &name.span)?;
        self.is_on(&roles[role.0], network, &name.span).then_some(Peers { role, network })
    }

    /// Gives each role the first named server type with its networks, or else one of its own.
    fn server_types(&mut self, roles: &[Role]) -> Vec<ServerType> {
        let (file, mut named) = (self.file, Vec::new());
        for entry in each(&file.server_types) {
            let networks =
                self.network_list(given(&entry.value.networks).map_or(&[], Vec::as_slice));
            named.push((networks, given(&entry.value.fragment)));
        }
        let mut types: Vec<ServerType> = Vec::new();
        for role in roles {
            let is_special = file.api.is_some()
                || !(role.floating_ip && role.zones.is_empty() && role.early_ports.is_empty())
                || role.peers.len() > 1
                || role.volume_type.is_some()
                || role.zonal_volumes
                || role.keep_volumes;
            let entry =
                named.iter().find(|(networks, _)| *networks == role.networks && !is_special);
            let own_kind = format!("Srv{}", role.name.to_upper_camel_case());
            let fragment = FragmentNames::of(entry.and_then(|it| it.1), own_kind);
            let (networks, made_for) = (role.networks.clone(), is_special.then_some(role.id));
            match types.iter_mut().find(|it| it.fragment == fragment && it.networks == networks) {
                Some(shared) if !is_special => shared.roles.push(role.id),
                _ => types.push(ServerType { fragment, networks, roles: vec![role.id], made_for }),
            }
        }
        types
    }

    fn is_on(&mut self, role: &Role, network: NetworkId, span: &Span) -> bool {
        let (name, is_on) = (&self.networks[network.0].name, role.networks.contains(&network));
        if !is_on && !is_standard(span) {
            let title = format!("`{}` has no address on `{name}`", role.name);
            let way_out = format!("add `{name}` to its `networks`, or name one that it is on");
            let error = mistake(span, title, way_out);
            self.problems.report(error.also(&role.declared_at, "declared here"));
        }
        is_on
    }

    fn role_named(&mut self, name: &At<String>) -> Option<RoleId> {
        let found = self.entries.get_index_of(name.value.as_str());
        if found.is_none() && !is_standard(&name.span) {
            let known = self.entries.keys().copied();
            self.problems.report(unknown("role", &name.value, &name.span, known));
        }
        found.map(RoleId)
    }

    fn network(&mut self, name: &str, span: &Span) -> Option<NetworkId> {
        let found = self.networks.iter().find(|network| network.name == name);
        if found.is_none() && !is_standard(span) {
            let known = self.networks.iter().map(|network| network.name.as_str());
            self.problems.report(unknown("network", name, span, known));
        }
        found.map(|network| network.id)
    }
}
