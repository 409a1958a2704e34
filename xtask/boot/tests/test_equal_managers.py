"""`base: kubernetes`, as far as no cluster is needed. `cargo xtask cluster` has the rest."""

import json

import pytest
from node_image import SCRIPT
from sandbox_node import wait_for

FOUNDED = [{"name": "deploy_server_id"}]


@pytest.fixture
def servers(all_profiles):
    return all_profiles["with-databases"]


def test_a_manager_of_a_cluster_that_is_gone_fails(cloud, servers):
    node = cloud.create(servers["managers"][0])
    cloud.world.deployments[node.values["api.founding_record"]] = FOUNDED
    assert node.failure().startswith("step founding: none of the cluster's other managers")
    assert not node.calls("kubeadm")


def test_only_the_first_manager_founds(cloud, servers):
    node = cloud.create(servers["managers"][1].having(boot_timeout=10))
    assert node.failure().startswith("step cluster: not done after")


def test_a_node_does_not_signal_for_the_server_before_it(cloud, servers):
    node = cloud.create(servers["bastion"][0])
    cloud.world.deployments[node.values["signal.key"]] = [{"server_id": "the-one-before"}]
    # It runs until the node is turned off.
    node.run(f"{SCRIPT} &>/dev/null &")
    wait_for(lambda: len(cloud.world.logins) >= 3)
    assert not cloud.world.signals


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
