"""A cloud with a proxy, a private certificate authority, and tokens that expire."""

import json

import pytest
from outside_world import ADDRESS, PROXY


@pytest.fixture
def walled(cloud, slim):
    """A node that trusts only the profile's authority, and can look up only the cloud's names."""

    def create(group, **values):
        values["boot.ca_certificates"] = cloud.world.certificate.read_text()
        node = cloud.create(slim("kubeadm-walled", group, **values)).distrusting_the_world()
        node.write("/etc/hosts", f"{ADDRESS} heat.test keystone.test mirror.test\n")
        return node

    return create


def test_downloads_take_the_proxy_and_signals_and_joins_do_not(cloud, walled):
    first = walled("ucp").succeed()
    assert cloud.proxy.hosts == ["dl.k8s.io"] * len(cloud.world.downloads) != []
    cloud.proxy.hosts.clear()
    worker = walled("workers", binary_base_url="https://mirror.test").succeed()
    assert not cloud.proxy.hosts

    direct = (
        f"localhost,127.0.0.1,{worker.name},{worker.server.ports[0].cidr},.svc,.cluster.local,"
        "10.244.0.0/16,10.96.0.0/12,mirror.test,.corp.test"
    )
    assert worker.read("/etc/systemd/system/containerd.service.d/heatgen-proxy.conf") == (
        f"[Service]\nEnvironment=HTTP_PROXY={PROXY} HTTPS_PROXY={PROXY} NO_PROXY={direct}\n"
    )
    assert set(first.run("apt-config dump").splitlines()) >= {
        f'Acquire::http::Proxy "{PROXY}";',
        f'Acquire::https::Proxy "{PROXY}";',
        'Acquire::http::Proxy::mirror.test "DIRECT";',
    }


@pytest.mark.parametrize(("given", "pods"), [("", "192.168.0.0/16"), ("10.9.0.0/16",) * 2])
def test_the_pods_of_mke_are_reached_without_the_proxy(cloud, slim, given, pods):
    server = slim("mstr3-wrkr3-cmp2", "ucp", kubernetes_pod_cidr=given, **{"proxy.url": PROXY})
    node = cloud.boot(server.with_modules("http_proxy"))
    assert f",{pods}," in node.read("/etc/systemd/system/docker.service.d/heatgen-proxy.conf")


def test_a_token_signal_does_not_take_the_proxy_either(cloud, slim):
    server = slim("k0s", "ucp", node_type="plain", **{"proxy.url": PROXY})
    assert "http_proxy" in cloud.boot(server.with_modules("http_proxy")).steps
    assert not cloud.proxy.hosts


def test_the_very_first_failure_reaches_heat_with_a_new_token_for_each_try(cloud, walled):
    cloud.world.outages = {"keystone.test": 1, "heat.test": 1}
    node = walled("workers", boot_timeout="soon")
    assert node.failure().startswith("step start: boot_timeout does not have the form")
    user = {"id": "a-user", "password": json.loads(node.values["signal.user"])["password"]}
    auth = {
        "identity": {"methods": ["password"], "password": {"user": user}},
        "scope": {"project": {"id": "a-project"}},
    }
    assert cloud.world.logins == [{"auth": auth}] * 2
