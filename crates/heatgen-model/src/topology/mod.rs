//! Which roles and networks exist, and how they connect.

mod access;
mod catalog;
mod defaults;
pub(crate) mod file;
mod like;
mod networks;
mod outputs;
mod overlay;
mod role_checks;
mod roles;

use std::net::Ipv4Addr;
use std::sync::Arc;

use heatgen_yaml::{Diagnostic, Node, Source, Span};
use indexmap::IndexMap;
use ipnet::Ipv6Net;

pub use self::access::{AllowRule, Sender};
use self::file::{Base, Feature, FragmentEntry, LimitsEntry, ProjectFile, given};
pub use self::outputs::{OutputPart, OwnOutput};
use crate::forms::LabelEdits;
use crate::problems::{At, Problems, mistake, unknown};
use crate::provenance::Author;
use crate::reading::keys::read_document;
use crate::settings::{Booting, Key, NetworkSettings, RoleSettings, Settings};
use crate::vocabulary::*;

#[derive(Debug)]
pub struct Topology {
    pub roles: Vec<Role>,
    pub networks: Vec<Network>,
    /// The kinds of server that the roles use.
    pub server_types: Vec<ServerType>,
    pub settings: Settings,
    /// What the cloud allows one stack, where that is not Heat's default.
    pub limits: LimitsEntry,
    /// Set if the managers are all equal, behind one address.
    pub api: Option<Api>,
    pub waits_for_replacements: bool,
    /// One that exists, in place of the stack's own.
    pub key_pair: Option<String>,
    /// Whether servers get their SSH key from Nova.
    pub has_key_pair: bool,
    /// Of the API's load balancer.
    pub provider: Option<String>,
    pub outputs: Vec<OwnOutput>,
    /// The output folder, if the project names one.
    pub out: Option<String>,
    pub(crate) control: NetworkId,
    /// The profile keys that the whole project shares: the base's, and then its own.
    pub(crate) defaults: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
pub struct Api {
    pub endpoint: Endpoint,
    pub managers: RoleId,
}

impl Api {
    pub const PORT: u16 = 6443;
}

fn base_of(file: &ProjectFile, problems: &mut Problems) -> Option<&'static str> {
    let implied = given(&file.standard).map(|&it| if it { Base::Lab } else { Base::None });
    let base = given(&file.base).copied().or(implied).unwrap_or(Base::Lab);
    if let Some(key) = file.standard.as_ref().filter(|_| implied != Some(base)) {
        problems.refuse(&key.span, format!("this contradicts `base: {base}`"), "remove `standard`");
    }
    match base {
        Base::Lab => Some(include_str!("standard.yaml")),
        Base::Kubernetes => Some(include_str!("kubernetes.yaml")),
        Base::None => None,
    }
}

impl Topology {
    /// The base with the project's file over it.
    ///
    /// Despite errors there may be a topology, so that the profiles' errors show in the same run.
    pub fn load(project: Option<&Arc<Source>>, problems: &mut Problems) -> Option<Self> {
        let read = |source: &Arc<Source>, problems: &mut Problems| {
            ProjectFile::read(&read_document(source, problems)?, problems)
        };
        let own = project.map_or(Some(ProjectFile::default()), |it| read(it, problems))?;
        let base = base_of(&own, problems).map(|text| Author::Standard.source("", text));
        let base = base.map_or(Some(ProjectFile::default()), |it| read(&it, problems))?;
        let defaults =
            [&base, &own].into_iter().filter_map(|it| given(&it.defaults)).cloned().collect();
        let file = overlay::project(base, own, problems);

        let (networks, control) = networks::resolve(&file, project, problems)?;
        let entries = like::resolve(&file, problems);
        if entries.is_empty() {
            let way_out = "declare one under `roles`, with its `flavor`";
            problems.refuse(&Span::new(project?, 0..0), "there is no role", way_out);
        }
        let (roles, server_types) = roles::resolve(&file, &entries, &networks, control, problems);
        problems.take(role_checks::within_most_nics(&roles))?;
        let api = role_checks::api(&file, &roles, problems).ok()?;
        let mut topology = Self {
            roles,
            networks,
            server_types,
            settings: Settings::default(),
            limits: given(&file.limits).cloned().unwrap_or_default(),
            api,
            waits_for_replacements: api.is_some()
                || given(&file.wait_for_replacements) == Some(&true),
            key_pair: given(&file.key_pair).cloned(),
            has_key_pair: file.key_pair.is_some() || given(&file.nova_key_pair) != Some(&false),
            provider: given(&file.api).and_then(|it| given(&it.provider)).cloned(),
            outputs: Vec::new(),
            out: given(&file.out).cloned(),
            control,
            defaults,
        };
        access::resolve(&mut topology, &entries, problems);
        topology.settings = catalog::declare(&file, &entries, &topology, problems);
        topology.outputs = outputs::resolve(&file, &topology, problems);
        Some(topology)
    }

    pub fn has_kubernetes(&self) -> bool {
        self.api.is_some() || self.first_node().is_some()
    }

    /// That provider keeps a caller's address, and neither speaks HTTP nor filters.
    pub fn balances_by_ovn(&self) -> bool {
        self.provider.as_deref() == Some("ovn")
    }

    /// Whether the role's servers are the equal managers behind `api`.
    pub fn serves_api(&self, role: &Role) -> bool {
        self.api.is_some_and(|api| api.managers == role.id)
    }

    /// Whether any port of the role's servers has this guard.
    pub fn has_guard(&self, role: &Role, guard: Guard) -> bool {
        role.networks.iter().any(|id| self[*id].guard == guard)
    }

    /// Whether `admins` reach any port of the role's servers, or the API that they serve.
    pub fn admits_admins(&self, role: &Role) -> bool {
        let is_balanced = self.api.is_some_and(|api| api.endpoint == Endpoint::Octavia);
        self.has_guard(role, Guard::Perimeter)
            || role.allow.iter().any(|rule| rule.from == Sender::Admins)
            || (is_balanced && self.serves_api(role))
    }

    /// Whether a vMX or vSRX would be guarded. It has no rules, so it is never strict.
    pub fn guards_routers(&self) -> bool {
        self.network_for(Purpose::RouterControl).is_some_and(|it| it.guard != Guard::Open)
    }

    /// `ROLE`, or off the control network `ROLE.NETWORK`.
    pub fn name_of(&self, Peers { role, network }: Peers) -> String {
        let role = &self[role].name;
        let name = &self[network].name;
        if network == self.control { role.clone() } else { format!("{role}.{name}") }
    }

    fn role_named(&self, name: &At<String>, problems: &mut Problems) -> Option<RoleId> {
        let found = self.roles.iter().find(|role| role.name == name.value).map(|role| role.id);
        let known = self.roles.iter().map(|role| role.name.as_str());
        problems.extend(found.is_none().then(|| unknown("role", &name.value, &name.span, known)));
        found
    }

    /// The network that every server is on, and that carries the default route.
    pub fn control(&self) -> &Network {
        &self[self.control]
    }

    pub fn network_for(&self, purpose: Purpose) -> Option<&Network> {
        self.networks.iter().find(|network| network.purpose == purpose)
    }

    /// The networks that the stack makes, by their resource. Those of an external router have none.
    pub fn networks_by_resource(&self) -> IndexMap<&str, Vec<&Network>> {
        let mut resources = IndexMap::<_, Vec<_>>::new();
        for it in
            self.networks.iter().filter(|it| !it.purpose.is_external() && it.existing.is_none())
        {
            resources.entry(it.resource.as_str()).or_default().push(it);
        }
        resources
    }

    /// The role whose one server installs Kubernetes.
    pub fn first_node(&self) -> Option<&Role> {
        self.roles.iter().find(|role| role.node_type == NodeType::First)
    }

    /// The addresses that a vMX cannot do without, beside those of any external router.
    pub(crate) fn vmx_addresses(&self) -> impl Iterator<Item = (NetworkId, Key<Option<Ipv4Addr>>)> {
        let needed = [
            (Purpose::Floating, NetworkSettings::gateway),
            (Purpose::Evpn, NetworkSettings::router_ip),
        ];
        needed
            .into_iter()
            .filter_map(|(on, key)| self.network_for(on).map(|it| (it.id, key.of(it.id))))
    }
}

#[derive(Debug)]
pub struct Role {
    pub id: RoleId,
    pub name: String,
    pub description: Option<String>,
    pub declared_at: Span,
    pub token: Option<String>,
    /// Whether this is exactly one server instead of a group.
    pub single: bool,
    pub node_type: NodeType,
    /// In the order of the NICs, so the control network is first.
    pub networks: Vec<NetworkId>,
    pub anti_affinity: Option<AntiAffinity>,
    pub zones: Vec<String>,
    pub floating_ip: bool,
    /// Whether it is the way to the others by SSH.
    pub bastion: bool,
    /// What may reach it, beside the traffic between Kubernetes nodes.
    pub allow: Vec<AllowRule>,
    pub volume_type: Option<String>,
    pub zonal_volumes: bool,
    pub keep_volumes: bool,
    pub peers: Vec<Peers>,
    /// The networks on which its ports are made before its servers, which need each other's addresses.
    pub early_ports: Vec<NetworkId>,
    /// The roles that are ready before this one starts.
    pub waits_for: Vec<RoleId>,
    /// Outputs that list the servers' addresses on a network.
    pub address_outputs: Vec<(NetworkId, String)>,
    /// The role whose address those outputs give in an all-in-one cluster.
    pub all_in_one_stand_in: Option<RoleId>,
    pub count_if_unnamed: u32,
    pub(crate) label_rules: Vec<LabelRule>,
    pub(crate) turns_on: Option<Feature>,
}

impl Role {
    /// The key of its number of servers. A single role has no such setting.
    pub fn count_key(&self) -> Key<u32> {
        RoleSettings::count.of(self.id)
    }

    pub fn timeout_key(&self) -> Key<u32> {
        let is_first = self.node_type == NodeType::First;
        if is_first { Booting::first_node_timeout } else { Booting::timeout }
    }

    pub(crate) fn refuse_taints(&self, place: &Span) -> Diagnostic {
        let title = format!("`{}` is outside Kubernetes, and has no taints", self.name);
        mistake(place, title, "remove this key")
    }
}

/// The servers whose addresses a role's boot steps are handed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Peers {
    pub role: RoleId,
    pub network: NetworkId,
}

/// Labels that hold while all of the rule's conditions do.
#[derive(Debug)]
pub(crate) struct LabelRule {
    pub(crate) if_empty: Vec<RoleId>,
    pub(crate) if_on: Option<Feature>,
    pub(crate) labels: LabelEdits,
}

#[derive(Debug)]
pub struct Network {
    pub id: NetworkId,
    pub name: String,
    pub description: Option<String>,
    pub declared_at: Span,
    pub purpose: Purpose,
    /// Whether the cluster's router has a port at the gateway address.
    pub routed: bool,
    pub dhcp: bool,
    pub mtu: Option<u32>,
    pub guard: Guard,
    pub ipv6_cidr: Option<At<Ipv6Net>>,
    pub existing: Option<ExistingNetwork>,
    /// The resource that builds it. Networks may share one.
    pub resource: String,
    pub fragment: FragmentNames,
    /// What the names of its properties start with.
    pub stem: String,
    /// The output of its fragment that gives its ID.
    pub id_output: String,
    /// The output of a server's fragment that gives the address on it.
    pub address_output: String,
    /// The names above that were written out, and so may be to blame for a clash.
    pub chosen_names: Vec<At<String>>,
}

/// Names or IDs.
#[derive(Debug)]
pub struct ExistingNetwork {
    pub network: String,
    pub subnet: String,
}

/// Servers with the same NICs, which one fragment builds.
#[derive(Debug)]
pub struct ServerType {
    pub fragment: FragmentNames,
    pub networks: Vec<NetworkId>,
    pub roles: Vec<RoleId>,
    /// The one role that it is made for, if that needs more than its networks say.
    pub made_for: Option<RoleId>,
}

/// What a generated template is called. The compiler adds the type's prefix and the files' ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FragmentNames {
    pub kind: String,
    pub file: String,
    /// The file that stands in on bare metal, if one does.
    pub baremetal_file: Option<String>,
}

impl FragmentNames {
    /// With `kind` as the type, unless the entry gives one.
    fn of(entry: Option<&FragmentEntry>, kind: String) -> Self {
        let entry = entry.cloned().unwrap_or_default();
        let kind = given(&entry.kind).cloned().unwrap_or(kind);
        let baremetal_file = given(&entry.baremetal_file).cloned().or(Some(format!("{kind}BM")));
        Self { file: given(&entry.file).unwrap_or(&kind).clone(), kind, baremetal_file }
    }
}

indexed!(Topology: roles[RoleId]: Role, networks[NetworkId]: Network);
