"""Servers exactly as the built-in profiles and the examples describe them."""

import json

import pytest

MKE = "mstr3-wrkr3-cmp2"


def labels_of(cloud, node):
    return json.loads((cloud.cluster / "patches" / node.name).read_text())["metadata"]["labels"]


def check_member(cloud, node):
    assert labels_of(cloud, node) == node.values["metadata"].get("labels", {})
    assert node.signal["id"] == "1"
    if (node.values["kubernetes_installer"], node.values["node_type"]) == ("kubeadm", "worker"):
        assert not node.path("/usr/local/bin/kubectl").exists()
    else:
        assert "kubectl" in node.read("/etc/bash_completion.d/kubectl")
    control = node.server.ports[0]
    assert f"{control.address} {node.name}\n" in node.read("/etc/hosts")
    assert [r for r in node.routes() if r[0] == "default"] == [
        ("default", control.gateway, "ens12")
    ]
    held = {address for addresses in node.addresses().values() for address in addresses}
    assert held >= {port.with_length for port in node.server.ports}
    link, path = node.path("/root/.kube/config"), "/etc/kubernetes/admin.conf"
    if node.values["node_type"] == "worker":
        assert not link.parent.exists() and not node.path(path).exists()
    else:
        assert (node.read(path), node.mode(path)) == ("ADMIN-KUBECONFIG\n", 0o600)
        assert str(link.readlink()) == path


@pytest.mark.parametrize(
    ("profile", "groups"),
    [
        (MKE, ["ucp", "masters", "workers", "cmps", "tsrvs"]),
        ("k0s", ["ucp", "masters", "workers"]),
        ("kubeadm", ["ucp", "workers"]),
        ("aio", ["ucp"]),
        ("mstr1-wrkr3-db2", ["ucp", "dbs"]),
        ("baremetal", ["ucp", "workers"]),
        ("ironic", ["ucp", "vbmcs"]),
        ("mstr3-wrkr3-cmp2-lma3-osd3-ntw3", ["ucp", "lmas", "osds", "ntws"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_nodes_become_a_cluster(cloud, profiles, profile, groups):
    for group in groups:
        check_member(cloud, cloud.boot(profiles[profile][group][0]))


def test_a_project_of_another_shape_runs_its_own_step_and_joins_nothing(cloud, profiles):
    shop = profiles["shop"]
    proxy, store = cloud.boot(shop["proxy"][0]), cloud.boot(shop["stores"][0])
    upstreams = [f"{app.ports[1].address}:8080" for app in shop["apps"]]
    assert proxy.read("/etc/upstreams").split() == upstreams
    assert proxy.links()["ens11"]["mtu"] == 1400
    assert proxy.steps == ["rp_filter", "nics", "host", "packages", "upstreams", "ceph"]
    assert store.steps == ["rp_filter", "nics", "host", "packages", "volumes", "ceph"]


def test_each_server_gets_only_its_own_secrets(profiles):
    allowed = {
        "ucp": {"worker_secret", "manager_secret", "admin_password"},
        "master": {"worker_secret", "manager_secret"},
        "worker": {"worker_secret"},
        "frr": set(),
    }
    for groups in (groups for groups in profiles.values() if "ucp" in groups):
        first = groups["ucp"][0].values
        for server in (servers[0] for servers in groups.values()):
            held = {name for name in allowed["ucp"] if first[name] in server.user_data}
            assert held == allowed[server.values["node_type"]], server.name


def test_cloud_init_reads_the_user_data_as_we_do(cloud, profiles):
    server = profiles[MKE]["workers"][0]
    node = cloud.create(server)
    node.write("/tmp/user-data", server.user_data)
    node.write("/tmp/cloud-config", server.part("text/cloud-config"))
    assert "Valid cloud-config" in node.run("cloud-init schema --config-file /tmp/cloud-config")
    split = """
import json
from cloudinit import handlers, helpers, user_data
parts = []
message = user_data.UserDataProcessor(helpers.Paths({})).process(open("/tmp/user-data").read())
handlers.walk(message, lambda _, name, text, h: parts.append([h["Content-Type"], text]), None)
print(json.dumps(parts))
"""
    assert json.loads(node.run(f"python3 -c '{split}'")) == [
        ["text/cloud-config", server.part("text/cloud-config")],
        ["text/x-shellscript", server.script],
    ]
    assert server.script.startswith("#!/bin/bash\n")
    assert server.values_file["permissions"] == "0600"
