"""Every failure ends in one FAILURE signal that names its step; a passing one is retried."""

from dataclasses import dataclass, field

import pytest
from released_boot import steps_of

MKE = "mstr3-wrkr3-cmp2"
NO_FIRST_NODE = "call_first_node failed 10 times"
RUN_MKE = "docker container run --rm --name ucp --volume /var/run/docker.sock:/var/run/docker.sock"


@dataclass
class Fault:
    """A command that fails or a value that is wrong, and what the reason must then say."""

    cause: str
    command: str = ""
    values: dict = field(default_factory=dict)
    on: tuple = (MKE, "ucp")
    all_networks: bool = False
    # One that the wrong value would have made Heat choose.
    module: str = ""
    needs_first_node: bool = False


K0S = ("k0s", "ucp")
KUBEADM = ("kubeadm", "ucp")
FAULTS = {
    "functions_override": Fault("not valid bash", values={"functions_override": "oops() {"}),
    "check_values": Fault("the form ucp|k0s|kubeadm", values={"kubernetes_installer": "k3s"}),
    "http_proxy": Fault(
        "proxy.url does not", values={"proxy.url": 'http://a";b'}, module="http_proxy"
    ),
    "hardware_metadata": Fault(
        "undefined", values={"hardware_metadata": "{{ x }}"}, module="hardware_metadata"
    ),
    "rp_filter": Fault("write_file", "install -D -m 644"),
    "nics": Fault("status 1 from apply_netplan: netplan generate", "netplan", all_networks=True),
    "host": Fault("timesyncd", "systemctl restart", {"ntp_servers": ["a.test"]}, module="host_ntp"),
    "packages": Fault("apt_install failed 10 times", "apt-get"),
    "floating_bridge": Fault("from plug_veth", "ip link add name veth-br", all_networks=True),
    "ironic": Fault(
        "must be as large",
        values={"ironic_baremetal_tunnel_cidr": "10.16.0.0/31"},
        on=("ironic-multi-tenant", "vbmcs"),
        all_networks=True,
    ),
    "tungsten_fabric": Fault(
        "netplan generate",
        values={"external_data_network_cidr": "x"},
        on=("tungsten-vmx", "workers"),
        all_networks=True,
    ),
    "huge_pages": Fault("does not have the form", values={"huge_pages": "1G"}, module="huge_pages"),
    "lvm": Fault("attach_volume_group", "vgcreate", {"lvm_loop_device_size": 1}, module="lvm"),
    "volumes": Fault(
        "not done after 18s",
        "lsblk",
        {"num_volumes": 1, "volume_size": 9, "boot_timeout": 20},
        module="volumes",
    ),
    "frr": Fault("peers does not", values={"peers": "10.15.0.2\nrouter ospf"}, on=("frr", "frrs")),
    "docker": Fault("download failed", values={"docker_ee_url": "https://mirror.test/x"}),
    "forwarding": Fault("from accept_inner_traffic", "iptables", all_networks=True),
    "mke": Fault("from run_mke: docker container run", f"{RUN_MKE} --env"),
    "mke_join": Fault(NO_FIRST_NODE, on=(MKE, "workers")),
    "k0s": Fault("status 1 from start_k0s: k0s start", "k0s start", on=K0S),
    "metadata": Fault("from drop_metadata", "iptables -w -t mangle", on=K0S),
    "kubeadm": Fault("from install_containerd: modprobe br_netfilter", "modprobe", on=KUBEADM),
    "routed_pods": Fault("no /25", values={"kubernetes_pod_cidr": "10.244.0.0/20"}, on=KUBEADM),
    "kubeadm_init": Fault("kubeadm init: error: a fault that", "kubeadm init", on=KUBEADM),
    "kubeadm_join": Fault(
        "kubeadm join: error: a fault that",
        "kubeadm join",
        on=("kubeadm", "workers"),
        needs_first_node=True,
    ),
    "kubeconfig": Fault("fetch_mke_bundle failed", "curl -fsS --noproxy"),
    "kubectl": Fault("from install_kubectl", "kubectl completion", on=K0S),
    "join_service": Fault("has no worker_secret", values={"worker_secret": ""}, on=K0S),
    "network_policies": Fault("kubectl failed 10 times", "kubectl apply", on=KUBEADM),
    "apply_manifests": Fault(
        "Kubernetes refuses manifest 1 of 1",
        "kubectl apply",
        {"kubernetes.manifests": ["kind: Nonsense"]},
        module="apply_manifests",
    ),
    "mke_taints": Fault(
        NO_FIRST_NODE, "kubectl taint", {"role.taints": ["a:NoSchedule"]}, module="mke_taints"
    ),
    "settings": Fault(
        "from write_settings", values={"kubernetes.kubelet": "x"}, on=KUBEADM, module="settings"
    ),
    "upkeep": Fault("from install_upkeep", "systemctl enable --now heatgen-upkeep", on=KUBEADM),
    "labels": Fault(NO_FIRST_NODE, "kubectl patch", on=K0S),
    "ceph": Fault("wipefs --all", "wipefs", {"node_type": "plain"}, on=("ceph-volumes", "osds")),
}


def test_every_step_has_a_fault(profiles):
    steps = steps_of(profiles[MKE]["ucp"][0].with_every_module().script)
    assert {*steps, "functions_override"} == set(FAULTS)


@pytest.mark.parametrize("step", FAULTS)
def test_a_fault_names_its_step(cloud, profiles, slim, step):
    fault = FAULTS[step]
    profile, group = fault.on
    server = profiles[profile][group][0] if fault.all_networks else slim(profile, group)
    if fault.module:
        server = server.with_modules(fault.module)
    if fault.needs_first_node:
        cloud.boot(slim(profile, "ucp"))
    node = cloud.create(server.having(**fault.values))
    if fault.command:
        node.break_command(fault.command)
    reason = node.failure()
    assert reason.startswith(f"step {step}: ")
    assert fault.cause in reason
    assert node.steps[-1:] == ([] if step == "functions_override" else [step])


def test_passing_faults_are_retried(cloud, slim):
    cloud.world.outages = {"repos.mirantis.com": 2, "dl.k8s.io": 2, "heat.test": 2}
    first = cloud.create(slim(MKE, "ucp"))
    for command in (
        "apt-get -q update",
        "docker image pull",
        "docker swarm join-token",
        "kubectl get",
    ):
        first.break_command(command, times=2)
    first.succeed()
    worker = (
        cloud.create(slim(MKE, "workers")).break_command("docker swarm join", times=2).succeed()
    )
    assert len(worker.calls("docker swarm join")) == len(first.calls("docker image pull")) == 3
    assert not any(cloud.world.outages.values())


@pytest.mark.parametrize("insecure", [True, False])
def test_heats_certificate_is_checked_unless_heat_says_not_to(cloud, slim, insecure):
    server = slim(MKE, "masters", node_type="plain")
    if insecure:
        server = server.having(signal=server.values["signal"].replace("curl", "curl --insecure"))
    node = cloud.create(server).distrusting_the_world()
    status = node.run("/var/lib/cloud/instance/scripts/*.sh &>/dev/null; echo $?").strip()
    assert (status, len(cloud.world.signals)) == (("0", 1) if insecure else ("1", 0))
