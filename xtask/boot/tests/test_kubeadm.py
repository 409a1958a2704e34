"""What kubeadm is told to do. Whether it then makes a cluster, only real nodes can show."""

import json
import tomllib

import pytest

CONTROL_PLANE = {
    "key": "node-role.kubernetes.io/control-plane",
    "value": "",
    "effect": "NoSchedule",
}


def documents(node):
    return {it["kind"]: it for it in json.loads(node.read("/var/kubeadm.json"))}


def test_each_node_joins_in_its_role_with_its_taints_after_the_first_has_rebooted(cloud, slim):
    values = {"kubernetes.version": "1.33.7", "kubernetes_service_cidr": "10.201.0.0/16"}
    first = cloud.boot(slim("kubeadm-taints", "ucp", **values))
    cloud.reboot(first)
    master, worker = (cloud.boot(slim("kubeadm-taints", it)) for it in ("masters", "workers"))
    address = first.server.ports[0].address

    cluster = documents(first)["ClusterConfiguration"]
    assert cluster["kubernetesVersion"] == "v1.33.7"
    assert cluster["controlPlaneEndpoint"] == f"{address}:6443"
    assert set(cluster["apiServer"]["certSANs"]) == {address, first.values["public_address"]}
    assert cluster["networking"] == {"podSubnet": "10.244.0.0/16", "serviceSubnet": "10.201.0.0/16"}
    assert {"name": "allocate-node-cidrs", "value": "false"} in (
        cluster["controllerManager"]["extraArgs"]
    )

    init = documents(first)["InitConfiguration"]
    joins = [documents(node)["JoinConfiguration"] for node in (master, worker)]
    assert [it["nodeRegistration"]["taints"] for it in (init, *joins)] == [
        [CONTROL_PLANE],
        [CONTROL_PLANE, {"key": "spare", "value": "", "effect": "NoSchedule"}],
        [
            {"key": "example.org/gpu", "value": "yes", "effect": "NoSchedule"},
            {"key": "slow", "value": "", "effect": "PreferNoSchedule"},
        ],
    ]
    for join in joins:
        assert join["discovery"]["bootstrapToken"] == {
            "apiServerEndpoint": f"{address}:6443",
            "token": "KUBEADM-TOKEN",
            "caCertHashes": ["sha256:1234"],
        }
    assert joins[0]["controlPlane"] == {
        "certificateKey": "KUBEADM-KEY",
        "localAPIEndpoint": {"advertiseAddress": master.server.ports[0].address},
    }
    assert "controlPlane" not in joins[1]
    assert first.path("/var/kubeadm-addons").exists()
    assert master.run("cat /root/.kube/config") == "ADMIN-KUBECONFIG\n"
    for node in master, worker:
        assert node.read("/usr/local/bin/kubelet") == "kubelet v1.33.7"
        assert not node.run("grep -rls KUBEADM-[TK] /etc/heatgen /opt /tmp || true")


def test_all_in_one_with_no_pod_network_is_labelled_though_not_ready(cloud, slim):
    (cloud.cluster / "no-pod-network").touch()
    repository = {"kubernetes.image_repository": "images.test/k8s"}
    node = cloud.boot(slim("kubeadm-aio", "ucp", **repository))
    assert documents(node)["InitConfiguration"]["nodeRegistration"]["taints"] == []
    cluster = documents(node)["ClusterConfiguration"]
    assert cluster["imageRepository"] == "images.test/k8s"
    assert {"name": "allocate-node-cidrs", "value": "true"} in (
        cluster["controllerManager"]["extraArgs"]
    )
    assert (cloud.cluster / "patches" / node.name).exists()
    assert not node.path("/etc/cni").exists()

    cri = tomllib.loads(node.read("/etc/containerd/config.toml"))["plugins"]
    cri = cri["io.containerd.grpc.v1.cri"]
    assert cri["sandbox_image"] == "images.test/k8s/pause:3.10"
    assert cri["containerd"]["runtimes"]["runc"]["options"] == {"SystemdCgroup": True}
    assert node.path("/opt/cni/bin/loopback").exists()
    assert node.run("cat /proc/sys/net/ipv4/ip_forward") == "1\n"
    assert node.run("systemd-analyze verify /etc/systemd/system/kubelet.service 2>&1") == ""


@pytest.mark.parametrize(
    ("program", "step"), [("kubeadm", "kubeadm"), ("kubelet", "kubeadm"), ("kubectl", "kubectl")]
)
def test_a_program_that_does_not_match_its_checksum_is_not_installed(cloud, slim, program, step):
    node = cloud.create(slim("kubeadm-aio", "ucp"))
    release = f"dl.k8s.io/release/v1.34.3/bin/linux/{node.run('dpkg --print-architecture').strip()}"
    cloud.world.files[f"{release}/{program}"] = "something else"
    assert node.failure() == f"step {step}: {program} v1.34.3 does not match its checksum"
    assert not node.path(f"/usr/local/bin/{program}").exists()


def test_cgroup_v1_is_refused_before_any_download(cloud, slim):
    node = cloud.create(slim("kubeadm", "workers")).with_cgroup_v1()
    assert node.failure().startswith("step kubeadm: kubeadm needs cgroup v2")
    assert not cloud.world.downloads
