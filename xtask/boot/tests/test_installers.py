"""What MKE and k0s are told to do."""

import json
import re
import tomllib

import pytest

MKE = "mstr3-wrkr3-cmp2"


def test_mke_gets_every_setting(cloud, slim):
    server = slim(
        MKE,
        "ucp",
        docker_ee_release="stable-25.0",
        docker_ee_packages="docker-ee docker-ee-cli=5:25.0.*",
        docker_ucp_image="mirantis/ucp:3.8.10",
        docker_default_address_pool="10.128.0.0/16",
        docker_ucp_swarm_data_port="4790",
        ucp_license='{"key_id": "a licence"}',
        ucp_audit_log_level="metadata",
        secure_overlay_enabled=True,
        kubernetes_pod_cidr="10.200.0.0/16",
        kubernetes_service_cidr="10.201.0.0/16",
        kubectl_version="1.31.2",
    )
    node = cloud.create(server)
    node.write("/etc/docker/daemon.json", '{"mtu": 1400}')
    node.succeed()
    address = server.ports[0].address

    assert json.loads(node.read("/etc/docker/daemon.json")) == {
        "mtu": 1400,
        "default-address-pools": [{"base": "10.128.0.0/16", "size": 24}],
    }
    assert node.read("/etc/apt/sources.list.d/docker.list").endswith(
        " signed-by=/etc/apt/keyrings/docker.asc]"
        " https://repos.mirantis.com/ubuntu noble stable-25.0\n"
    )
    assert node.calls("apt-get")[-2] == "apt-get -q update"
    assert node.calls("apt-get")[-1].endswith("install -- docker-ee docker-ee-cli=5:25.0.*")
    assert node.calls("docker swarm init") == [
        f"docker swarm init --advertise-addr {address} --data-path-port 4790"
        " --default-addr-pool 10.129.0.0/16"
    ]
    assert tomllib.loads(node.read("/var/mke-config.toml")) == {
        "scheduling_configuration": {
            "enable_admin_ucp_scheduling": True,
            "default_node_orchestrator": "kubernetes",
        },
        "audit_log_configuration": {"level": "metadata"},
        "cluster_config": {
            "secure_overlay": True,
            "ipip_mtu": "1404",
            "calico_vxlan": False,
            "calico_vxlan_mtu": "1400",
        },
    }
    assert node.calls("docker container run")[1].endswith(
        f" mirantis/ucp:3.8.10 install --existing-config --host-address {address} --san {address}"
        f" --san {server.values['public_address']}"
        " --pod-cidr 10.200.0.0/16 --service-cluster-ip-range 10.201.0.0/16"
    )
    assert node.read("/var/licence") == server.values["ucp_license"]
    assert node.calls("docker config rm")
    assert cloud.world.downloads[-1].startswith("dl.k8s.io/release/v1.31.2/")
    assert not list(node.path("/tmp").rglob("licence"))


def test_an_all_in_one_mke_node_takes_everyones_pods(cloud, slim):
    node = cloud.boot(
        slim(
            "aio",
            "ucp",
            kubernetes_installer="ucp",
            kubernetes_container_runtime="docker",
            docker_ucp_image="docker/ucp:3.2.4",
            kubectl_version="",
        )
    )
    config = tomllib.loads(node.read("/var/mke-config.toml"))
    assert config["scheduling_configuration"]["enable_user_ucp_scheduling"] is True
    assert config["cluster_config"] == {"ipip_mtu": "1430"}
    assert "docker_subscription.lic" not in node.calls("docker container run")[1]
    assert cloud.world.downloads[-1].startswith("dl.k8s.io/release/v1.37.0/")


def test_mke_on_containerd_is_refused(cloud, slim):
    reason = cloud.create(slim(MKE, "ucp", kubernetes_container_runtime="containerd")).failure()
    assert reason.startswith("step docker: MKE 3 runs pods on Docker;")


@pytest.mark.parametrize("uninstall_works", [True, False])
def test_mkes_install_is_tried_once_more_on_a_clean_node(cloud, slim, uninstall_works):
    run = "docker container run --rm --name ucp --volume /var/run/docker.sock:/var/run/docker.sock"
    node = cloud.create(slim(MKE, "ucp")).break_command(f"{run} --env", times=1)
    if not uninstall_works:
        node.break_command(f"{run} {node.values['docker_ucp_image']} uninstall-ucp")
    doings = r"config create|\binstall\b|uninstall-ucp|rm --force left-over"
    assert re.findall(doings, "\n".join(node.succeed().calls("docker"))) == [
        *["config create", "install"],
        *["uninstall-ucp", "rm --force left-over"],
        *["config create", "install"],
    ]


def test_mkes_first_node_taints_each_node_that_asks(cloud, slim):
    first = cloud.boot(slim("mke-taints", "ucp"))
    worker = cloud.boot(slim("mke-taints", "workers"))
    assert first.calls("kubectl taint") == [
        f"kubectl taint --overwrite node {worker.name} --"
        " example.org/gpu=yes:NoSchedule slow:PreferNoSchedule"
    ]


def test_k0s_registers_each_node_with_its_taints(cloud, slim):
    nodes = [cloud.boot(slim("k0s-taints", group)) for group in ("ucp", "masters", "workers")]
    assert [re.findall(r"--taints (\S+)", node.calls("k0s install")[0]) for node in nodes] == [
        [],
        ["spare:NoSchedule"],
        ["example.org/gpu=yes:NoSchedule,slow:PreferNoSchedule"],
    ]


def test_under_cgroup_v1_k0s_is_refused_from_1_35_on(cloud, slim):
    node = cloud.create(slim("k0s", "ucp", k0s_version="1.35.0")).with_cgroup_v1()
    assert node.failure().startswith("step k0s: k0s v1.35.0+k0s.0 needs cgroup v2")
    assert not cloud.world.downloads


def test_under_cgroup_v1_an_older_k0s_is_installed(cloud, slim):
    node = cloud.create(slim("k0s", "ucp", k0s_version="1.34.9")).with_cgroup_v1().succeed()
    assert node.run("k0s version") == "v1.34.9+k0s.0\n"


def test_a_k0s_cluster_has_one_version_and_one_configuration(cloud, slim):
    values = {"k0s_version": "", "kubectl_version": "", "kubernetes_pod_cidr": "10.200.0.0/16"}
    first = cloud.boot(slim("k0s", "ucp", **values))
    cloud.world.stable_k0s = "v1.37.0+k0s.0"
    master = cloud.boot(slim("k0s", "masters", **values))
    worker = cloud.boot(slim("k0s", "workers", **values))

    controller = "controller --config /etc/k0s/k0s.yaml --enable-worker"
    token = "--token-file /etc/k0s/join-token"
    roles = {first: controller, master: f"{controller} {token}", worker: f"worker {token}"}
    for node, role in roles.items():
        address = node.server.ports[0].address
        assert node.run("k0s version") == "v1.36.3+k0s.2\n"
        assert node.calls("k0s install") == [
            f"k0s install {role} --kubelet-extra-args=--node-ip={address}"
        ]
        assert not node.calls("docker")
    for node in first, master:
        address = node.server.ports[0].address
        assert json.loads(node.read("/etc/k0s/k0s.yaml"))["spec"] == {
            "api": {"address": address, "sans": [address, node.values["public_address"]]},
            "storage": {"type": "etcd", "etcd": {"peerAddress": address}},
            "network": {
                "podCIDR": "10.200.0.0/16",
                "nodeLocalLoadBalancing": {"enabled": True, "type": "EnvoyProxy"},
            },
        }
    assert worker.mode("/etc/k0s/join-token") == 0o600
    assert cloud.world.downloads[-1].startswith("dl.k8s.io/release/v1.36.3/")


@pytest.mark.parametrize(
    ("version", "mirror", "hosts"),
    [
        ("v1.35.1+k0s.0", "https://mirror.test/", {"mirror.test"}),
        ("1.35.1", "http://mirror.test", {"github.com", "dl.k8s.io"}),
    ],
)
def test_all_in_one_k0s_is_untainted_and_only_an_https_mirror_is_used(
    cloud, slim, version, mirror, hosts
):
    values = {"k0s_version": version, "binary_base_url": mirror, "single_node": True}
    node = cloud.boot(slim("k0s", "ucp", **values))
    assert node.run("k0s version") == "v1.35.1+k0s.0\n"
    assert "--no-taints" in node.calls("k0s install")[0]
    assert {url.split("/")[0] for url in cloud.world.downloads} == hosts
    assert not [call for call in node.calls("curl") if "http://" in call]
