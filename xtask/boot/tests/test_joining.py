"""Who gets what from the first node."""

import re

import pytest

MKE = "mstr3-wrkr3-cmp2"


def ask(node, question, keys="worker", port=9451):
    """Asks once, as the script would, and returns the HTTP status and the answer."""
    folder = f"/etc/heatgen/{keys}"
    url = f"https://{node.values['ucp_master_host']}:{port}/{question}"
    identity = f"--cert {folder}/cert.pem --key {folder}/key.pem" if keys else ""
    reply = node.run(f"curl -sk {identity} -d {{}} -w '%{{http_code}}' {url} || true")
    return reply[-3:], reply[:-3].strip()


@pytest.mark.parametrize(
    ("profile", "tokens"),
    [(MKE, ["SWMTKN-manager", "SWMTKN-worker"]), ("k0s", ["K0STKN-controller", "K0STKN-worker"])],
)
def test_nodes_join_in_their_role_after_the_first_has_rebooted(cloud, slim, profile, tokens):
    cloud.reboot(cloud.boot(slim(profile, "ucp")))
    nodes = [cloud.boot(slim(profile, group)) for group in ("masters", "workers")]
    assert [node.read("/var/joined-with").strip() for node in nodes] == tokens


def test_a_worker_gets_nothing_of_a_managers(cloud, slim):
    cloud.boot(slim("k0s", "ucp"))
    worker = cloud.boot(slim("k0s", "workers"))
    assert ask(worker, "token") == ("200", "K0STKN-worker")
    assert ask(worker, "kubeconfig") == ("500", "")
    assert ask(worker, "token", port=9450) == ("000", "")
    assert ask(worker, "token", keys=None) == ("000", "")
    assert not worker.run("grep -rls ADMIN-KUBECONFIG /etc/heatgen /etc/k0s /root /tmp || true")


def test_a_node_with_another_secret_does_not_join(cloud, slim):
    first = cloud.boot(slim("k0s", "ucp"))
    stranger = cloud.create(slim("k0s", "workers", worker_secret="fromAnotherStack"))
    assert stranger.failure() == "step k0s: call_first_node failed 10 times"
    assert re.search(r"curl: \((35|60)\)", stranger.log), "not a TLS failure"
    assert ask(stranger, "token") == ("000", "")
    assert not first.calls("k0s token")


def test_managers_join_one_at_a_time(cloud, slim):
    first = cloud.boot(slim("k0s", "ucp"))
    second, third = (cloud.create(slim("k0s", "masters", index)) for index in (0, 1))
    second.break_command("k0s install")
    second.failure()
    third.write("/etc/heatgen/manager/cert.pem", second.read("/etc/heatgen/manager/cert.pem"))
    third.write("/etc/heatgen/manager/key.pem", second.read("/etc/heatgen/manager/key.pem"))

    assert ask(third, "token", "manager", 9450) == ("200", "")
    first.run("touch -d '11 minutes ago' /run/heatgen-turn.*")
    assert ask(third, "token", "manager", 9450) == ("200", "K0STKN-controller")
    assert ask(second, "token", "manager", 9450) == ("200", "")
    third.run(
        f"echo {third.server.ports[0].address} >/cluster/nodes/third; touch /cluster/seen/third"
    )
    assert ask(third, "label", "manager", 9450) == ("200", "node/third patched")
    assert ask(second, "token", "manager", 9450) == ("200", "K0STKN-controller")
