//! The settings of a cluster as a whole. A new boot feature is one entry here and one step.

use std::net::Ipv4Addr;

use indexmap::IndexMap;
use ipnet::Ipv4Net;
use serde_json::Value as Json;

use super::Reach::{EveryNode, FirstNode, Ignored, NodesOn};
use super::Requirement::*;
use super::Setting;
use super::declare::{dotted, key, key_only, parameter_only, settings};
use crate::forms::*;
use crate::reading::words;
use crate::vocabulary::Purpose::{Evpn, Floating, Provisioning, RouterData, Tunnel};

/// Heat waits twelve hours at most.
const MOST_SECONDS: u32 = 43_200;

words! {
    pub enum Signal { #[strum(message = "TOKEN_SIGNAL")] Token, #[strum(message = "HEAT_SIGNAL")] Login }
    pub enum AwaitedSignal { Deployment }
    pub enum OnScriptChange { #[strum(message = "IGNORE")] Ignore, #[strum(message = "REPLACE")] Replace }
    pub enum InstallerName { #[strum(message = "ucp")] Mke, K0s, Kubeadm }
    pub enum OnlyKubeadm { Kubeadm }
    pub enum Cni { Routed, None }
    pub enum CloudProvider { #[strum(message = "")] None, External }
    pub enum Runtime { Docker, Containerd }
    pub enum AuditLogLevel { #[strum(message = "")] None, Metadata, Request }
    pub enum RouterName { None, Vmx, Vsrx }
}

pub(crate) const fn range(address: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::from_octets(address), prefix)
}

fn ironic_link(name: &str, parameter: &str) -> Setting {
    key(name, parameter).reaches(NodesOn(Provisioning)).echoed()
}

settings! { 1, ();
    Cloud in "Cloud", [] {
        /// Glance image of every server whose role names no other.
        image: String = "bionic-server-cloudimg-amd64-20190612".into(), name()
            => key("image", "image").set_in_env_files(None);
        /// Name or ID of the external network that floating IPs come from. Empty means none,
        /// where the control network is `existing` and its users reach it.
        public_network: String = "public".into(), optional_name()
            => key("public_network", "public_net_id").set_in_env_files(Some(""));
        /// Nova availability zone of every server whose role names no other. Empty lets Nova choose.
        availability_zone: String = "nova".into(), optional_name()
            => key("availability_zone", "availability_zone");
        /// SSH public key that opens every server. A running stack cannot change it.
        ssh_public_key: String, ssh_public_key()
            => key("ssh_public_key", "cluster_public_key").needs(&[WithOwnKeyPair]).immutable();
        /// SSH public keys, or files of the project with such keys. If there are any, they alone open
        /// the servers, running ones too.
        ssh_keys: Vec<String> = Vec::new(), ssh_keys() => key("ssh_keys", "access.ssh_keys");
        /// Address ranges of the people who run the stack. While there are none, nobody gets in.
        admins: Vec<Ipv4Net> = Vec::new(), cidrs() => key("admins", "access.admins");
        /// Whether the servers are bare metal. They then join `public_network` itself, which is to be
        /// flat, and have no floating IPs.
        baremetal: bool = false, flag() => key_only("baremetal").needs(&[Api(false)]);
        /// Whether servers get their user data on a config drive, for a cloud with no metadata
        /// service. A change replaces every server.
        config_drive: bool = false, flag() => key_only("config_drive");
        /// Whether the flavors have no disk, so that each role needs a `root_volume_size`. A change
        /// replaces every server.
        diskless_flavors: bool = false, flag() => key_only("diskless_flavors");
        /// Certificate authorities, in PEM form, that the signal, downloads and the container runtime
        /// trust beside the image's own.
        ca_certificates: String = String::new(), certificates()
            => key("ca_certificates", "boot.ca_certificates").reaches(EveryNode);
        /// HTTP proxy for apt, downloads and the container runtime. The signal to Heat never takes it.
        proxy_url: String = String::new(), proxy_url() => dotted("proxy.url").reaches(EveryNode);
        /// Hosts, domains and ranges that are reached without the proxy, beside the cluster's own.
        no_proxy: Vec<String> = Vec::new(), hosts() => dotted("proxy.no_proxy").reaches(EveryNode);
    }

    Booting in "Boot", [] {
        /// Seconds that the first node may take to report that it is ready.
        first_node_timeout: u32 = 3600, number(1, MOST_SECONDS)
            => key("boot.first_node_timeout", "ucp_boot_timeout").needs(&[WithFirstNode]);
        /// Seconds that a server may take to report that it is ready.
        timeout: u32 = 3600, number(1, MOST_SECONDS) => key("boot.timeout", "node_boot_timeout");
        /// How a node proves itself to Heat: by a token, which most clouds end after an hour, or by a
        /// login to Keystone. A running stack cannot change it.
        signal: Signal = Signal::Token, one_of()
            => dotted("boot.signal").needs(&[Awaited(false)]).immutable().reaches(EveryNode);
        /// How a node reports to Heat. A running stack cannot change it.
        awaited_signal: AwaitedSignal = AwaitedSignal::Deployment, one_of()
            => parameter_only("boot.signal").needs(&[Awaited(true)]).immutable().reaches(EveryNode);
        /// What a changed boot script or boot value does to a running server: nothing, or replace it.
        on_script_change: OnScriptChange = OnScriptChange::Ignore, one_of()
            => key("boot.on_script_change", "user_data_update_policy");
        /// Shell text that runs after the boot script has defined its functions, to redefine them.
        functions_override: String = String::new(), text()
            => key("boot.functions_override", "functions_override").reaches(EveryNode);
        /// YAML text that lists, by MAC address, files to write on the nodes.
        hardware_metadata: String = String::new(), text()
            => key("boot.hardware_metadata", "hardware_metadata").needs(&[Api(false)]).reaches(EveryNode);
        /// NTP servers of the nodes. With none, the image's own serve.
        ntp_servers: Vec<String> = Vec::new(), word_list()
            => key("boot.ntp_servers", "ntp_servers").reaches(EveryNode);
        /// Mirror of k0s and of Kubernetes' programs, tried before their own sites. Only an https URL is used.
        binary_base_url: String = "http://binary.mirantis.com".into(), url()
            => key("boot.binary_base_url", "binary_base_url").needs(&[WithFirstNode]).reaches(EveryNode);
        /// Mirror of Kubernetes' programs, tried before their own site.
        mirror: String = String::new(), optional_https_url()
            => key("boot.binary_base_url", "binary_base_url").needs(&[Api(true)]).reaches(EveryNode);
        /// Accepted for compatibility, and has no effect.
        devops_utils_refspec: String = "master".into(), text()
            => parameter_only("devops_utils_refspec").needs(&[WithFirstNode]).reaches(Ignored);
    }

    Installation in "Kubernetes", [WithFirstNode] {
        /// Which installer builds the cluster: kubeadm, k0s, or MKE (formerly UCP), which needs a licence.
        installer: InstallerName = InstallerName::Mke, one_of()
            => key("kubernetes.installer", "kubernetes_installer").reaches(EveryNode);
        /// Container runtime of the nodes. MKE takes only Docker; k0s and kubeadm always use containerd.
        runtime: Runtime = Runtime::Docker, one_of()
            => key("kubernetes.runtime", "kubernetes_container_runtime").reaches(EveryNode);
        /// Version of the kubectl client. Empty means the cluster's own, as with k0s and kubeadm.
        kubectl_version: String = "1.18.8".into(), kubectl_version()
            => key("kubernetes.kubectl_version", "kubectl_version").reaches(EveryNode);
        /// Whether the first node is the whole cluster, and runs the workloads too.
        all_in_one: bool = false, text_flag()
            => key("all_in_one", "single_node").reaches(FirstNode);
    }

    KubeadmAlone in "Kubernetes", [Api(true)] {
        /// Only kubeadm can put its managers behind one address.
        installer: OnlyKubeadm = OnlyKubeadm::Kubeadm, one_of() => key_only("kubernetes.installer");
    }

    Kubeadm in "Kubernetes", [WithKubernetes] {
        /// Version of Kubernetes that kubeadm installs. With a change, `deploy` upgrades the cluster.
        version: String = "1.34.3".into(), kubernetes_version()
            => dotted("kubernetes.version").reaches(FirstNode);
        /// Registry and path from which kubeadm pulls the images of Kubernetes.
        image_repository: String = "registry.k8s.io".into(), image_repository()
            => dotted("kubernetes.image_repository").reaches(EveryNode);
        /// kubeadm's pod network: plain routes between the nodes, or none, to bring your own.
        cni: Cni = Cni::Routed, one_of() => dotted("kubernetes.cni").reaches(EveryNode);
        /// Flags of the API server, without their `--`.
        api_server_flags: IndexMap<String, String> = IndexMap::new(), flags()
            => dotted("kubernetes.api_server_flags").reaches(EveryNode);
        /// Fields of every node's KubeletConfiguration.
        kubelet: serde_json::Map<String, Json> = Default::default(), fields()
            => dotted("kubernetes.kubelet").reaches(EveryNode);
        /// With `external`, nodes are ready for OpenStack's cloud controller, and wait for it.
        cloud_provider: CloudProvider = CloudProvider::None, one_of()
            => dotted("kubernetes.cloud_provider").reaches(EveryNode);
    }

    /// What holds with any installer.
    Kubernetes in "Kubernetes", [WithKubernetes] {
        /// Manifests that each `deploy` applies, in order: files of the project, or URLs that end in
        /// `#sha256=` and their checksum.
        manifests: Vec<Manifest> = Vec::new(), manifests()
            => dotted("kubernetes.manifests").reaches(FirstNode);
        /// Checksums of the manifests, if they cannot travel in user data. Only `deploy` applies those.
        manifest_sums: Vec<String> = Vec::new(), text_list() => parameter_only("kubernetes.manifest_sums");
        /// Address range of the pods. Empty means the installer's own.
        pod_cidr: Option<Ipv4Net> = None, optional_cidr()
            => key("kubernetes.pod_cidr", "kubernetes_pod_cidr").reaches(EveryNode);
        /// Address range of the services. Empty means the installer's own.
        service_cidr: Option<Ipv4Net> = None, optional_cidr()
            => key("kubernetes.service_cidr", "kubernetes_service_cidr").reaches(EveryNode);
    }

    K0s in "Kubernetes", [WithFirstNode] {
        /// Version of k0s on every node. Empty means the latest when the first node boots.
        version: String = String::new(), k0s_version()
            => key("k0s.version", "k0s_version").reaches(EveryNode);
    }

    Mke in "MKE", [WithFirstNode] {
        /// Container image that installs MKE.
        image: String = "docker/ucp:3.2.4".into(), name()
            => key("mke.image", "docker_ucp_image").reaches(EveryNode);
        /// Text of the MKE licence file.
        license: String = String::new(), text()
            => parameter_only("ucp_license").secret().reaches(FirstNode);
        /// Password of MKE's user admin. If it is empty, Heat generates one.
        admin_password: String = String::new(), text() => parameter_only("admin_password").secret();
        /// How much MKE's audit log records.
        audit_log_level: AuditLogLevel = AuditLogLevel::None, one_of()
            => key("mke.audit_log_level", "ucp_audit_log_level").reaches(FirstNode);
        /// Whether MKE encrypts the traffic between pods with IPsec.
        secure_overlay: bool = false, flag()
            => key("mke.secure_overlay", "secure_overlay_enabled").reaches(FirstNode);
        /// UDP port of the swarm's VXLAN traffic. Move it if the inner cloud uses the same.
        swarm_data_port: u32 = 4789, port()
            => key("mke.swarm_data_port", "docker_ucp_swarm_data_port").reaches(FirstNode);
        /// Address range of Docker's networks on each node.
        docker_pool: Ipv4Net = range([10, 128, 0, 0], 16), cidr()
            => key("mke.address_pool", "docker_default_address_pool").reaches(EveryNode);
        /// Address range of the swarm's overlay networks.
        swarm_pool: Ipv4Net = range([10, 129, 0, 0], 16), cidr()
            => key("mke.overlay_address_pool", "docker_swarm_address_pool").reaches(FirstNode);
        /// Apt repository of the container runtime.
        runtime_url: String = "https://repos.mirantis.com/ubuntu".into(), url()
            => key("mke.repository.url", "docker_ee_url").reaches(EveryNode);
        /// Channel of the runtime's apt repository.
        runtime_release: String = "stable-19.03".into(), name()
            => key("mke.repository.release", "docker_ee_release").reaches(EveryNode);
        /// Packages of the runtime, with spaces between them.
        runtime_packages: String = "docker-ee".into(), name()
            => key("mke.repository.packages", "docker_ee_packages").reaches(EveryNode);
    }

    InnerCloud in "Inner cloud", [WithNetwork(Floating)] {
        /// Link on each node that the inner cloud puts in its external bridge.
        floating_link: String = "veth-phy".into(), interface()
            => key("inner_cloud.floating_interface", "private_floating_network_interface")
                .reaches(NodesOn(Floating)).echoed();
        /// Interface for the inner cloud's tunnels. It is only repeated as an output.
        tunnel_interface: String = String::new(), optional_interface()
            => key("inner_cloud.tunnel_interface", "tunnel_interface").echoed();
        /// Interface for the inner cloud's live migration. It is only repeated as an output.
        live_migration_interface: String = String::new(), optional_interface()
            => key("inner_cloud.live_migration_interface", "live_migration_interface").echoed();
        /// Address ranges for MetalLB. They are only repeated as an output.
        metallb_pools: Vec<String> = Vec::new(), word_list()
            => key("inner_cloud.metallb_address_pools", "metallb_address_pools").echoed();
    }

    Ironic in "Ironic", [WithNetwork(Provisioning)] {
        /// Whether Ironic's tenants get VLANs of their own, instead of one flat network.
        multi_tenant: bool = false, flag()
            => key("ironic.multi_tenant", "ironic_mt_enabled").reaches(NodesOn(Provisioning));
        /// Address range of the tunnel that carries the tenants' VLANs between nodes.
        tunnel_cidr: Ipv4Net = range([10, 16, 0, 0], 24), cidr()
            => key("ironic.tunnel_cidr", "ironic_baremetal_tunnel_cidr").reaches(NodesOn(Provisioning));
        /// Link that the inner Neutron puts in its bridge for bare metal.
        neutron_link: String = "veth-bm".into(), interface()
            => ironic_link("ironic.neutron_interface", "ironic_baremetal_network_interface");
        /// Link for the bridge of the simulated bare-metal machines.
        vbmc_link: String = "veth-vbmc".into(), interface()
            => ironic_link("ironic.vbmc_interface", "ironic_baremetal_network_vbmc_interface");
        /// Bridge that holds the address which Ironic's services bind to.
        bridge: String = "br-baremetal".into(), interface()
            => ironic_link("ironic.provisioning_interface", "ironic_baremetal_provisioning_interface");
        /// VLAN link on which a multi-tenant Ironic provisions.
        pxe_link: String = "pxe.1000".into(), interface()
            => ironic_link("ironic.pxe_interface", "ironic_baremetal_pxe_interface");
    }

    Fabric in "Tungsten Fabric and the external router", [] {
        /// Whether Tungsten Fabric is the inner cloud's network, instead of Open vSwitch.
        tungsten: bool = false, flag() => key("tungsten_fabric", "tungstenfabric_enabled")
            .needs(&[WithNetwork(Tunnel)]).reaches(EveryNode).echoed();
        /// Which Juniper router stands beside the cluster. A vMX turns Tungsten Fabric on.
        router: RouterName = RouterName::None, one_of()
            => key_only("external_router.kind").needs(&[WithNetwork(RouterData)]);
        /// Loopback address of the vMX or vSRX.
        loopback: Ipv4Addr = Ipv4Addr::new(10, 199, 199, 199), address()
            => key("external_router.loopback_ip", "external_router_lo_ip")
                .needs(&[WithNetwork(RouterData)]).reaches(NodesOn(Tunnel));
    }

    Vsrx in "Tungsten Fabric and the external router", [WithNetwork(RouterData)] {
        /// Whether to build a vSRX.
        enabled: bool = false, flag() => parameter_only("vsrx_enabled");
        /// Preconfigured image of the vSRX.
        image: String = "mos-vsrx-2nets-ctl-data".into(), name()
            => key("external_router.vsrx.image", "vsrx_image");
        /// Flavor of the vSRX.
        flavor: String = "oc_vsrx".into(), name() => key("external_router.vsrx.flavor", "vsrx_flavor");
    }

    Vmx in "Tungsten Fabric and the external router", [WithNetwork(Evpn)] {
        /// Whether to build a vMX. It takes Tungsten Fabric, and gives way to a vSRX.
        enabled: bool = false, flag() => parameter_only("vmx_enabled");
        /// Junos image of the vMX's routing engine.
        engine_image: String = "vmx-re-2nets-x86-64-17.1R1.8".into(), name()
            => key("external_router.vmx.engine_image", "vmx_junos_img");
        /// Flavor of the vMX's routing engine.
        engine_flavor: String = "vcp.lite".into(), name()
            => key("external_router.vmx.engine_flavor", "vmx_junos_flav");
        /// Linux image of the vMX's forwarding plane.
        forwarding_image: String = "vPFC-20170216".into(), name()
            => key("external_router.vmx.forwarding_image", "vmx_linux_img");
        /// Flavor of the vMX's forwarding plane.
        forwarding_flavor: String = "vfp.lite".into(), name()
            => key("external_router.vmx.forwarding_flavor", "vmx_linux_flav");
    }
}
