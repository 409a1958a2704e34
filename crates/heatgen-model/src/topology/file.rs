//! `heatgen.yaml` as it is written. The doc comments are the operator's reference and hover text.

use heatgen_yaml::{Node, Span};
use ipnet::Ipv6Net;

use super::defaults::Defaults;
use crate::forms::*;
use crate::problems::{At, Problems};
use crate::reading::record::record;
use crate::reading::{Named, words};
use crate::settings::{Cloud, Fabric, Installation, Ironic, Key, OF_NETWORK, OF_ROLE};
use crate::vocabulary::{AntiAffinity, Endpoint, NodeType, Protocol, Purpose};

record! {
    /// A project's roles and networks, laid over the standard ones. Every key is optional.
    ProjectFile {
        /// The roles and networks to start from. The default is `lab`.
        base: Base = one_of(),
        /// `false` is the same as `base: none`.
        standard: bool = flag(),
        /// Folder that `render` writes to, from the project's. The default is `heat-templates`.
        out: String = line(),
        /// Profile keys that the whole project shares. They beat the built-in profiles, lose to the
        /// project's own, and set no counts.
        defaults: Node = deferred(),
        /// Name of a key pair that exists. The stack then makes none, and takes no SSH key.
        key_pair: String = name(),
        /// Whether the SSH key travels as a key pair in Nova, which belongs to one user, or else in
        /// user data. The default is `true`. A change replaces every server.
        nova_key_pair: bool = flag(),
        /// One address for the Kubernetes API, behind which all managers are equal. It takes kubeadm,
        /// and one group of managers in place of a first node.
        api: ApiEntry = ApiEntry::form(),
        /// Whether an update replaces a server for a new image, waits for each replaced server to
        /// boot, and fails if one does. It is always so with `api`. A running stack cannot change it.
        wait_for_replacements: bool = flag(),
        /// `port_security` of each network that does not say. On the base `kubernetes` it is `true`.
        port_security: bool = flag(),
        /// `floating_ip` of each role that does not say. The default is `true`, or on the base
        /// `kubernetes`, `false`.
        floating_ip: bool = flag(),
        /// Networks by name: new ones, changes to standard ones, or `null` to drop a standard one.
        networks: Named<Option<NetworkEntry>> = NetworkEntry::form().or_null().named(),
        /// Roles by name: new ones, changes to standard ones, or `null` to drop a standard one.
        roles: Named<Option<RoleEntry>> = RoleEntry::form().or_null().named(),
        /// The project's own parameters by name. Each reaches the boot steps of the roles.
        parameters: Named<ParameterEntry> = ParameterEntry::form().named(),
        /// The project's own outputs by name.
        outputs: Named<OutputEntry> = OutputEntry::form().named(),
        /// Names for the fragments that build servers. A role uses the first with exactly its
        /// networks, and otherwise gets one that is named after it.
        server_types: Vec<At<ServerTypeEntry>> = ServerTypeEntry::form().list(),
        /// Heat's limits, for a cloud that has raised them.
        limits: LimitsEntry = LimitsEntry::form(),
    }
}

record! {
    /// A network. Each key that a profile has too becomes a parameter, with this as its default.
    NetworkEntry {
        /// What the network is for, in a few words.
        description: String = line(),
        /// What the boot steps and the external router do with it. The default is `control` for a
        /// network of that name or for the only one, and otherwise `plain`.
        purpose: Purpose = one_of(),
        /// Whether the cluster's router gets a port at the gateway, by default the first address.
        routed: bool = flag(),
        /// Whether Neutron serves DHCP. Only the control network does by default: on the others,
        /// the boot script sets the addresses.
        dhcp: bool = flag(),
        /// MTU in bytes. The default is the cloud's.
        mtu: u32 = any_number(),
        /// `true` admits only the bastion, other Kubernetes nodes and what `allow` says, and `false`
        /// everyone. With neither, `admins` and the stack's own networks get in too.
        port_security: bool = flag(),
        /// IPv6 range, beside `cidr`. On the control network it is a /64, for SLAAC.
        ipv6_cidr: Ipv6Net = ipv6_cidr(),
        /// A network and subnet that exist. The stack makes and deletes neither; `cidr` gives their range.
        existing: ExistingEntry = ExistingEntry::form(),
        /// Keys whose parameters get no default in `top.yaml`, so that every env file sets them.
        required: Vec<At<String>> = reference().list(),
        /// Names that depart from the pattern.
        names: NetworkNames = NetworkNames::form() => NetworkNames::overlay,
        ..defaults: Defaults = Defaults::slots(&OF_NETWORK, "the network")
    }
}

record! {
    /// Names of a network that depart from the pattern.
    NetworkNames {
        /// Resource in `top.yaml` that builds it, by default `NAME_network`. Networks may share one.
        resource: String = identifier(),
        /// Fragment that builds it, by default `Network` and its name.
        fragment: FragmentEntry = FragmentEntry::form(),
        /// Start of the properties `STEM_network` and `STEM_subnet_id`, by default its name.
        stem: String = identifier(),
        /// Output of the fragment that gives its ID, by default `NAME_network_id`.
        id_output: String = identifier(),
        /// Output of a server's fragment that gives the address on it, by default `server_NAME_ip`.
        address_output: String = identifier(),
        /// Parameter names, by key.
        parameters: Named<String> = identifier().named() => Named::extend,
        /// Names of the outputs that repeat a parameter, by key.
        outputs: Named<String> = identifier().named() => Named::extend,
    }
}

record! {
    /// The names of a generated template.
    FragmentEntry {
        /// Resource type, without the prefix that all generated types have.
        kind as "type": String = identifier(),
        /// File in `fragments/`, without `.yaml`. The default is the type.
        file: String = identifier(),
        /// File that stands in on bare metal. The default is the type and `BM`.
        baremetal_file: String = identifier(),
    }
}

record! {
    /// A role. Each key that a profile has too becomes a parameter, with this as its default.
    RoleEntry {
        /// What the role is for, in a few words.
        description: String = line(),
        /// Letters that stand for the role in a profile's name: `db` makes `db2` two servers.
        token: String = reference(),
        /// Role whose node type, networks and flavor this one starts from. Labels are not copied.
        like: String = reference(),
        /// What the boot script makes of a server. The default is `worker`, or `plain` in a
        /// topology without Kubernetes.
        node_type: NodeType = one_of(),
        /// Whether the role is exactly one server. It takes the first of a token that it shares.
        single: bool = flag(),
        /// Number of servers when a profile's name leaves the token out. The default is `count`.
        count_if_unnamed: u32 = any_number(),
        /// Networks of each server, in the order of its NICs. The control network must be one of
        /// them, and always comes first. The default is that one alone.
        networks: Vec<At<String>> = reference().list(),
        /// Kubernetes labels. On a standard role they merge with its own, and `null` removes one.
        labels: LabelEdits = labels() => Vec::extend,
        /// Labels that depend on the rest of the profile.
        conditional_labels: Vec<At<LabelRuleEntry>> = LabelRuleEntry::form().list(),
        /// Whether Nova keeps the role's servers on different hosts.
        anti_affinity: AntiAffinity = one_of(),
        /// Availability zones, which the servers take in turn by their index.
        zones: Vec<At<String>> = name().list(),
        /// Whether each server has a floating IP.
        floating_ip: bool = flag(),
        /// Whether every other server admits SSH from this role. It needs a floating IP.
        bastion: bool = flag(),
        /// What else may reach the servers. It adds to a base role's list.
        allow: Vec<At<RuleEntry>> = RuleEntry::form().list() => Vec::extend,
        /// Cinder type of the servers' volumes.
        volume_type: String = name(),
        /// Whether a server's volumes are made in its availability zone, for a cloud that attaches
        /// no others. A change replaces the volumes.
        zonal_volumes: bool = flag(),
        /// Whether the extra volumes stay in the cloud when their server or the stack is deleted.
        keep_volumes: bool = flag(),
        /// Roles whose addresses the boot steps get as `peers`. The role waits for each but itself.
        peers: Vec<At<PeersEntry>> = PeersEntry::form().list(),
        /// Feature that is on once the role has a server, unless the profile turns it off.
        turns_on: Feature = one_of(),
        /// Extra outputs that list the servers' addresses: the output's name, by network.
        address_outputs: Named<String> = identifier().named() => Named::extend,
        /// Single role that does this one's work in an all-in-one cluster, and then answers for it
        /// in `address_outputs`.
        all_in_one_stand_in: String = reference(),
        /// Names that depart from the pattern.
        names: RoleNames = RoleNames::form() => RoleNames::overlay,
        ..defaults: Defaults = Defaults::slots(&OF_ROLE, "the role")
    }
}

record! {
    /// Names of a role that depart from the pattern.
    RoleNames {
        /// Start of `STEM_size`, `STEM_metadata` and the like. The default is the token, or else
        /// the role's name.
        stem: String = identifier(),
        /// Parameter names, by key. Roles that give the same name share the parameter.
        parameters: Named<String> = identifier().named() => Named::extend,
    }
}

record! {
    /// Labels that hold while all of the conditions beside them do.
    LabelRuleEntry {
        /// Roles that must have no server.
        if_empty: Vec<At<String>> = reference().list(),
        /// Feature that must be on.
        if_on: Feature = one_of(),
        /// Labels to set, or with `null` to remove.
        labels: LabelEdits = labels() => Vec::extend,
    }
}

record! {
    /// The servers whose addresses a role is handed.
    PeersEntry {
        /// Their role.
        role: String = reference(),
        /// Network of the addresses. The default is the control network.
        network: String = reference(),
    }
}

record! {
    /// A name for the fragment of servers with certain networks.
    ServerTypeEntry {
        /// The fragment's names.
        fragment: FragmentEntry = FragmentEntry::form(),
        /// The networks, in the order of the NICs.
        networks: Vec<At<String>> = reference().list(),
    }
}

record! {
    /// A parameter of the project's own.
    ParameterEntry {
        /// What it means.
        description: String = line(),
        /// What it holds. The default is `string`.
        kind as "type": ParameterKind = one_of(),
        /// Value when no profile sets one. Without it, the value is given at deploy time.
        default: Node = deferred(),
        /// Whether it is a secret, which Heat masks and no profile may hold.
        hidden: bool = flag(),
        /// Roles that get it. It is in no other role's user data. The default is all.
        roles: Vec<At<String>> = reference().list(),
    }
}

record! {
    /// An output of the project's own.
    OutputEntry {
        /// What it means.
        description: String = line(),
        /// Its text. `{ROLE}` and `{ROLE.NETWORK}` stand for the servers' addresses, with commas
        /// between, and `{PARAMETER}` for a parameter's value.
        value: String = text(),
    }
}

record! {
    /// The address of the Kubernetes API.
    ApiEntry {
        /// What holds it. The default is `vip`.
        endpoint: Endpoint = one_of(),
        /// Octavia's provider, such as `amphora` or `ovn`. The default is the cloud's.
        provider: String = name(),
    }
}

record! {
    /// A network that the stack only uses.
    ExistingEntry {
        /// Its name or ID.
        network: String = name(),
        /// Name or ID of its IPv4 subnet.
        subnet: String = name(),
    }
}

record! {
    /// Traffic that may reach a role.
    RuleEntry {
        /// A port, or a range such as `30000-32767`. The default is all.
        ports: Ports = ports(),
        /// The default is `tcp`.
        protocol: Protocol = one_of(),
        /// Who may send it: an address range, `admins`, or a role.
        from: String = reference(),
    }
}

record! {
    /// Heat's limits on one stack.
    LimitsEntry {
        /// `max_resources_per_stack`, 1000 by default.
        resources: u32 = any_number(),
        /// `max_template_size`, 524288 by default.
        template_bytes: u32 = any_number(),
        /// `max_json_body_size`, 1048576 by default.
        request_bytes: u32 = any_number(),
    }
}

words! {
    pub(crate) enum Base {
        /// The standard topology, for labs that run OpenStack on Kubernetes.
        Lab,
        /// A closed, highly available cluster of kubeadm.
        Kubernetes,
        /// Only what this file declares.
        None,
    }

    /// A feature that a profile turns on.
    pub(crate) enum Feature { AllInOne, Baremetal, IronicMultiTenant, TungstenFabric }

    pub(crate) enum ParameterKind {
        /// Any text.
        String,
        /// A whole number that is not negative.
        Number,
        /// `true` or `false`.
        Boolean,
        /// A list of words.
        List,
        /// Any list or map.
        Json,
    }
}

impl Feature {
    pub(crate) fn key(self) -> Key<bool> {
        match self {
            Self::AllInOne => Installation::all_in_one,
            Self::Baremetal => Cloud::baremetal,
            Self::IronicMultiTenant => Ironic::multi_tenant,
            Self::TungstenFabric => Fabric::tungsten,
        }
    }
}

/// The entries that are not `null`, each with its name and the place of that name.
pub(super) fn declared<T>(
    entries: &Option<At<Named<Option<T>>>>,
) -> impl Iterator<Item = (&str, &Span, &T)> {
    each(entries).filter_map(|(name, it)| Some((name.as_str(), &it.span, it.value.as_ref()?)))
}

/// What an optional key holds, without its place.
pub(super) fn given<T>(key: &Option<At<T>>) -> Option<&T> {
    key.as_ref().map(|it| &it.value)
}

pub(super) fn place<T>(key: &Option<At<T>>) -> Option<&Span> {
    key.as_ref().map(|it| &it.span)
}

/// The items of an optional list or map.
pub(super) fn each<'a, T>(
    key: &'a Option<At<T>>,
) -> impl Iterator<Item = <&'a T as IntoIterator>::Item>
where
    &'a T: IntoIterator,
{
    given(key).into_iter().flatten()
}

impl ProjectFile {
    /// `None` if its roles, networks or parameters are refused as a whole. Without them, all that
    /// names one would seem wrong too.
    pub(crate) fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let file = Self::form().read(node, problems)?;
        let is_given = |key| {
            node.as_map().unwrap_or_default().iter().any(|it| it.name().eq_ignore_ascii_case(key))
        };
        let read = [
            ("roles", file.roles.is_some()),
            ("networks", file.networks.is_some()),
            ("parameters", file.parameters.is_some()),
        ];
        read.into_iter().all(|(key, is_read)| is_read || !is_given(key)).then_some(file)
    }
}
