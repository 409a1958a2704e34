//! Which roles and networks exist, and how they connect.

mod catalog;
mod defaults;
pub(crate) mod file;
mod like;
mod networks;
mod overlay;
mod role_checks;
mod roles;

use std::net::Ipv4Addr;
use std::ops::Index;
use std::sync::Arc;

use heatgen_yaml::{Diagnostic, Node, Source, Span};

use self::file::{Feature, FragmentEntry, ProjectFile, given};
use crate::forms::LabelEdits;
use crate::problems::{At, Problems};
use crate::provenance::Author;
use crate::reading::keys::read_document;
use crate::settings::{Key, NetworkSettings, RoleSettings, Settings};
use crate::vocabulary::{AntiAffinity, NetworkId, NodeType, Purpose, RoleId};

#[derive(Debug)]
pub struct Topology {
    pub roles: Vec<Role>,
    pub networks: Vec<Network>,
    /// The kinds of server that the roles use.
    pub server_types: Vec<ServerType>,
    pub settings: Settings,
    pub limits: RaisedLimits,
    /// The output folder, if the project names one.
    pub out: Option<String>,
    pub(crate) control: NetworkId,
    /// The profile keys that the whole project shares.
    pub(crate) defaults: Option<Node>,
}

impl Topology {
    /// The standard topology with the project's file over it.
    ///
    /// Despite errors there may be a topology, so that the profiles' errors show in the same run.
    pub fn load(project: Option<&Arc<Source>>, problems: &mut Problems) -> Option<Self> {
        let mut read = |source| ProjectFile::read(&read_document(source, problems)?, problems);
        let own = project.map_or(Some(ProjectFile::default()), &mut read)?;
        let standard = Author::Standard.source("", include_str!("standard.yaml"));
        let base = match &own.standard {
            Some(wanted) if !wanted.value => ProjectFile::default(),
            _ => read(&standard)?,
        };
        let file = overlay::project(base, own, problems);

        let (networks, control) = networks::resolve(&file, project, problems)?;
        let entries = like::resolve(&file, problems);
        if entries.is_empty() {
            let way_out = "declare one under `roles`, with its `flavor`";
            problems.refuse(&Span::new(project?, 0..0), "there is no role", way_out);
        }
        let (roles, server_types) = roles::resolve(&file, &entries, &networks, control, problems);
        problems.take(role_checks::within_most_nics(&roles))?;
        let settings = catalog::declare(&file, &entries, &roles, &networks, problems);
        let limits = file.limits.map(|it| it.value).unwrap_or_default();
        let [resources, template_bytes, request_bytes] =
            [limits.resources, limits.template_bytes, limits.request_bytes]
                .map(|it| Some(it?.value));
        Some(Self {
            roles,
            networks,
            server_types,
            settings,
            limits: RaisedLimits { resources, template_bytes, request_bytes },
            out: file.out.map(|it| it.value),
            control,
            defaults: file.defaults.map(|it| it.value),
        })
    }

    /// The network that every server is on, and that carries the default route.
    pub fn control(&self) -> &Network {
        &self[self.control]
    }

    pub fn network_for(&self, purpose: Purpose) -> Option<&Network> {
        self.networks.iter().find(|network| network.purpose == purpose)
    }

    /// The role whose one server installs Kubernetes.
    pub fn first_node(&self) -> Option<&Role> {
        self.roles.iter().find(|role| role.node_type == NodeType::First)
    }

    pub fn server_type(&self, role: &Role) -> &ServerType {
        &self.server_types[role.server_type]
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
    pub peers: Option<Peers>,
    /// The roles that are ready before this one starts.
    pub waits_for: Vec<RoleId>,
    /// Outputs that list the servers' addresses on a network.
    pub address_outputs: Vec<(NetworkId, String)>,
    /// The role whose address those outputs give in an all-in-one cluster.
    pub all_in_one_stand_in: Option<RoleId>,
    pub count_if_unnamed: u32,
    pub(crate) label_rules: Vec<LabelRule>,
    pub(crate) turns_on: Option<Feature>,
    server_type: usize,
}

impl Role {
    /// The key of its number of servers. A single role has no such setting.
    pub fn count_key(&self) -> Key<u32> {
        RoleSettings::count.of(self.id)
    }

    pub(crate) fn refuse_taints(&self, place: &Span) -> Diagnostic {
        Diagnostic::error(format!("`{}` is outside Kubernetes, and has no taints", self.name))
            .at(place, "")
            .help("remove this key")
    }
}

/// The servers whose addresses a role's boot steps are handed.
#[derive(Clone, Copy, Debug)]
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

/// Servers with the same NICs, which one fragment builds.
#[derive(Debug)]
pub struct ServerType {
    pub fragment: FragmentNames,
    pub networks: Vec<NetworkId>,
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

/// What the cloud allows one stack, where that is not Heat's default.
#[derive(Clone, Copy, Debug)]
pub struct RaisedLimits {
    pub resources: Option<u32>,
    pub template_bytes: Option<u32>,
    pub request_bytes: Option<u32>,
}

impl Index<RoleId> for Topology {
    type Output = Role;

    fn index(&self, id: RoleId) -> &Role {
        &self.roles[id.0]
    }
}

impl Index<NetworkId> for Topology {
    type Output = Network;

    fn index(&self, id: NetworkId) -> &Network {
        &self.networks[id.0]
    }
}
