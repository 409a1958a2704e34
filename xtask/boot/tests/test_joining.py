"""Who gets what from the first node."""

import re

import pytest
from sandbox_node import wait_for

MKE = "mstr3-wrkr3-cmp2"


def ask(node, question, keys="worker", port=9451, options=""):
    """Asks once, as the script would, and returns the HTTP status and the answer."""
    folder = f"/etc/heatgen/{keys}"
    url = f"https://{node.values['ucp_master_host']}:{port}/{question}"
    identity = f"--cert {folder}/cert.pem --key {folder}/key.pem" if keys else ""
    reply = node.run(f"curl -sk {identity} {options} -d {{}} -w '%{{http_code}}' {url} || true")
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


@pytest.mark.parametrize(("profile", "program"), [("k0s", "k0s"), ("kubeadm", "kubeadm")])
def test_a_version_that_is_none_goes_into_no_url(cloud, slim, profile, program):
    first = cloud.boot(slim(profile, "ucp"))
    first.write(f"/usr/local/bin/{program}", "#!/bin/sh\necho v1.34.3/../../other\n")
    cloud.world.downloads.clear()
    reason = cloud.create(slim(profile, "workers")).failure()
    assert reason.startswith(f"step {program}: the version") and " is not " in reason
    assert not cloud.world.downloads


def test_the_service_keeps_its_limits(cloud, slim):
    server = slim("k0s", "ucp")
    # A parameter given to Heat directly may have host bits set.
    control = server.values["nics"][0] | {"cidr": server.ports[0].with_length}
    first = cloud.boot(server.having(nics=[control]))
    worker = cloud.boot(slim("k0s", "workers"))
    address = worker.values["ucp_master_host"]

    # A caller with the right keys, from inside the control range and then from outside it.
    first.run("ip route add 198.51.100.0/24 dev ens12")
    inside = address.rpartition(".")[0] + ".250"
    for source, status in (inside, "200"), ("198.51.100.1", "000"):
        worker.run(f"ip address add {source}/32 dev ens12")
        connected = worker.run(
            f"curl -skv --interface {source} https://{address}:9451 2>&1 || true"
        )
        assert f"Connected to {address}" in connected
        assert ask(worker, "token", options=f"--interface {source}")[0] == status

    for length in 65537, -1:
        assert ask(worker, "label", options=f"-H 'Content-Length: {length}'")[0] == "413"

    # A word that is no taint would name one more node to kubectl.
    assert ask(worker, f"taint/{first.name},a:NoExecute") == ("500", "")
    assert not first.calls("kubectl taint")

    def threads():
        statuses = first.run("cat /proc/[0-9]*/status 2>/dev/null || true")
        return max(map(int, re.findall(r"^Threads:\s+(\d+)", statuses, re.MULTILINE)))

    before = threads()
    silent_callers = f"for _ in {{1..40}}; do exec {{fd}}<>/dev/tcp/{address}/9451; done"
    holder = worker.run(f"({silent_callers}; exec /usr/bin/sleep 999) &>/dev/null & echo $!")
    # The column Recv-Q of a listening socket counts the callers that wait their turn.
    wait_for(lambda: first.run("ss -Hltn sport = 9451").split()[1] == str(40 - 16))
    assert threads() == before == 16 + 1
    worker.run(f"kill {holder}")
    assert ask(worker, "token") == ("200", "K0STKN-worker")
