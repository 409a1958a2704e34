"""`base: kubernetes`: any manager invites, and none founds a second cluster."""

import json

import pytest

# The stand-in for kubeadm runs no etcd.
NO_ETCD = """call_etcd() { echo "$*" >>/cluster/etcd; cat /cluster/etcd-members; }"""
FOUNDED = [{"name": "deploy_server_id"}]


@pytest.fixture
def servers(all_profiles, cloud):
    (cloud.cluster / "etcd-members").write_text('{"members": []}')
    groups = all_profiles["with-databases"]
    return {
        name: [server.having(functions_override=NO_ETCD) for server in group]
        for name, group in groups.items()
    }


def founds(node):
    return "kubeadm_init" in node.steps


def test_the_first_manager_is_replaced_while_the_others_carry_on(cloud, servers):
    first, second = (cloud.boot(server) for server in servers["managers"][:2])
    cloud.world.deployments[first.values["api.founding_record"]] = FOUNDED
    assert (founds(first), founds(second)) == (True, False)
    cluster = json.loads(first.read("/var/kubeadm.json"))[1]
    assert cluster["controlPlaneEndpoint"] == first.values["api.address"] + ":6443"
    assert first.values["api.public_address"] in cluster["apiServer"]["certSANs"]
    assert first.values["api.address"] in second.read("/etc/keepalived/keepalived.conf")

    address = first.server.ports[0].address
    member = {"ID": "42", "peerURLs": [f"https://{address}:2380"]}
    (cloud.cluster / "etcd-members").write_text(json.dumps({"members": [member]}))
    again = cloud.replace(first)
    cloud.boot(servers["workers"][0])
    assert not founds(again.succeed())
    assert second.calls("kubectl delete") == [f"kubectl delete node {first.name}"]
    assert (cloud.cluster / "etcd").read_text().endswith('remove {"ID": "42"}\n')


def test_a_join_that_fails_is_undone_and_tried_with_a_new_invitation(cloud, servers):
    first = cloud.boot(servers["managers"][0])
    second = cloud.create(servers["managers"][1]).break_command("kubeadm join", times=1).succeed()
    commands = [call.split()[1] for call in second.calls("kubeadm") if "version" not in call]
    assert commands[-3:] == ["join", "reset", "join"]
    assert len(first.calls("kubeadm token create")) == 2


def test_a_manager_of_a_cluster_that_is_gone_fails(cloud, servers):
    node = cloud.create(servers["managers"][0])
    cloud.world.deployments[node.values["api.founding_record"]] = FOUNDED
    assert node.failure().startswith("step founding: none of the cluster's other managers")
    assert not node.calls("kubeadm")


def test_only_the_first_manager_founds(cloud, servers):
    node = cloud.create(servers["managers"][1].having(boot_timeout=10))
    assert node.failure().startswith("step cluster: not done after")


def test_a_worker_cannot_label_itself_as_a_manager(cloud, servers):
    manager = cloud.boot(servers["managers"][0])
    labels = {"labels": {"node-role.kubernetes.io/control-plane": ""}}
    assert (
        cloud.create(servers["workers"][0].having(metadata=labels))
        .failure()
        .startswith("step labels")
    )
    assert "may not label itself as a manager" in manager.read("/var/log/journal")


def test_the_way_to_the_user_data_stays_closed_after_a_reboot(cloud, servers):
    manager = cloud.boot(servers["managers"][0])
    cloud.reboot(manager)
    rules = manager.run("iptables -t raw -S; ip6tables -t raw -S")
    assert [rule.split()[1] for rule in rules.splitlines() if "DROP" in rule] == [
        "PREROUTING",
        "OUTPUT",
        "OUTPUT",
    ]


def test_a_node_does_not_signal_for_the_server_before_it(cloud, servers):
    node = cloud.create(servers["bastion"][0])
    cloud.world.deployments[node.values["signal.key"]] = [{"server_id": "the-one-before"}]
    node.run("timeout 5 /var/lib/cloud/instance/scripts/*.sh &>/dev/null || true")
    assert cloud.world.logins and not cloud.world.signals


def test_a_database_has_its_ipv6_address_and_knows_its_peers(cloud, servers):
    node = cloud.boot(servers["dbs"][0])
    held = node.links()[node.nic("plain")[0]]["addr_info"]
    assert node.values["nics"][1]["ipv6"][0] in [f"{it['local']}/{it['prefixlen']}" for it in held]
    assert node.values["peers"] == ",".join(it.ports[1].address for it in servers["dbs"])
    assert json.loads(node.signal["data"]) == {"1": "empty"}


def test_each_role_gets_only_its_own_secrets(servers):
    names = {"worker_secret", "manager_secret", "db_password"}
    assert {role: names & group[0].values.keys() for role, group in servers.items()} == {
        "bastion": set(),
        "managers": {"worker_secret", "manager_secret"},
        "workers": {"worker_secret"},
        "dbs": {"db_password"},
    }
