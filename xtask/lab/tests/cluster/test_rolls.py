"""`deploy` changes a running cluster one step at a time, while an app goes on serving.

Each case must leave its cluster whole, so they share one.
"""

import json
import time

import pytest

from expect import same
from faults import SECOND_MANAGER_FAILS
from outages import api_at, measuring
from progress import eventually
from shopkeeper import LONGEST_API_OUTAGE, new_shopkeeper
from soundness import holds

MANAGERS = [f"managers[{index}]" for index in range(3)]
WORKERS = ["workers[0]", "workers[1]"]
DESTRUCTIVE = "--allow-destructive"
UNLIMITED = -1


def each(verb, nodes):
    return [f"{verb} {node}" for node in nodes]


WAY_BACK = [*each("replace", [MANAGERS[1], MANAGERS[0]]), "give Heat the tree as it is rendered"]


@pytest.fixture(scope="module")
def shared(lab, work):
    with new_shopkeeper("rolls", work) as keeper:
        keeper.admin.choose("mstr3-wrkr2")
        keeper.open_shop()
        yield keeper


@pytest.fixture
def keeper(shared, request):
    failed_before = request.session.testsfailed
    yield shared
    if request.session.testsfailed > failed_before:
        shared.bed.save_logs()
    shared.admin.stack.tenant.allow_servers(UNLIMITED)
    shared.check_whole()


def test_a_new_image(keeper):
    keeper.admin.render({"image": "debian-12-new"})
    keeper.admin.deploy("", "this update is destructive", status=1)
    assert keeper.roll(DESTRUCTIVE) == each("replace", [*MANAGERS, *WORKERS, "bastion"])
    assert {node.server.image for node in keeper.bed.nodes()} == {"debian-12-new"}


def test_the_address_is_handed_on_quickly_even_to_two_heirs(keeper):
    managers = keeper.cluster.managers
    holds_it = f"ip -brief address show to {managers[0].values['api.address']}"
    with measuring("the API", api_at(keeper.bed, keeper.cluster.url)) as api:
        # About one time in eight, both heirs take it and the router hears the loser last.
        for _ in range(20):
            holder = next(it for it in managers if it.run(holds_it))
            holder.run("sudo systemctl restart keepalived")
            time.sleep(2)
    assert api.longest_outage <= LONGEST_API_OUTAGE


def test_a_new_flavor(keeper):
    before = keeper.admin.servers()
    keeper.admin.render({f"roles.{it}.flavor": "m1.xlarge" for it in ("managers", "workers")})
    # The roll takes longer.
    with keeper.admin.stack.tenant.tokens_that_last(seconds=120):
        assert keeper.roll() == each("resize", [*MANAGERS, *WORKERS])
    assert {node.server.flavor["name"] for node, _ in keeper.cluster.members} == {"m1.xlarge"}
    assert keeper.admin.servers() == before


def test_an_image_that_fails_at_the_second_manager_and_back(keeper):
    admin, before = keeper.admin, keeper.admin.servers()
    broken = {
        "image": "debian-12-broken",
        "boot.functions_override": SECOND_MANAGER_FAILS,
    }
    with admin.trying(broken):
        admin.deploy(DESTRUCTIVE, "managers-1-rolls failed in step packages", status=1)
        assert keeper.renewed_since(before) == ["managers-0", "managers-1"]
        admin.run("status {stack}", "it failed to boot", status=1)
    assert keeper.roll(DESTRUCTIVE) == WAY_BACK
    assert keeper.renewed_since(before) == ["managers-0", "managers-1"]
    assert "debian-12-broken" not in {node.server.image for node in keeper.bed.nodes()}


def test_quota_that_runs_out_and_back(keeper):
    admin, before = keeper.admin, keeper.admin.servers()
    with admin.trying({"image": "debian-12-costly"}):
        deploy = keeper.start_deploy(DESTRUCTIVE, until="Step 2.")
        admin.stack.tenant.allow_servers(len(before) - 1)
        assert "Quota exceeded" in "".join(deploy.communicate()) and deploy.returncode == 1
        assert keeper.renewed_since(before) == ["managers-0", "managers-1"]
    left = admin.servers()
    admin.deploy(DESTRUCTIVE, "quota of", "Nothing was changed", status=1)
    assert admin.servers() == left

    admin.stack.tenant.allow_servers(len(before))
    assert keeper.roll(DESTRUCTIVE) == WAY_BACK
    assert "debian-12-costly" not in {node.server.image for node in keeper.bed.nodes()}


def test_a_deploy_that_is_killed_goes_on(keeper):
    before = keeper.admin.servers()
    keeper.admin.render({"image": "debian-12-newer"})
    # With a manager cordoned, and then while Heat builds its successor.
    for moment in ("drained", "2 ready, 1 booting"):
        deploy = keeper.start_deploy(DESTRUCTIVE, until=moment)
        deploy.kill()
        deploy.communicate()
        keeper.admin.run("status {stack}", status=1)
    first = keeper.cluster.managers[0].server.id
    assert keeper.roll(DESTRUCTIVE) == each("replace", [*MANAGERS[1:], *WORKERS, "bastion"])
    assert keeper.cluster.managers[0].server.id == first
    assert len(keeper.renewed_since(before)) == len(before)


def test_with_a_stopped_manager_no_other_is_touched(keeper):
    admin, bed, cluster = keeper.admin, keeper.bed, keeper.cluster
    stopped, before = cluster.managers[2], admin.stack.snapshot()
    bed.ask_nova(stopped, "os-stop")
    holds("it is off", lambda: same("managers", len(cluster.managers), 2), 30)
    # The roll would need no more, so that is not what stops it.
    admin.stack.tenant.allow_servers(len(admin.servers()))
    with admin.trying({"image": "debian-12-later"}):
        refusal = "No other server can be touched while managers[2] is down: it is stopped."
        admin.deploy(DESTRUCTIVE, refusal, status=1)
    assert [at for at, it in admin.stack.snapshot().items() if it != before[at]] == [
        "managers/2/server"
    ]
    assert not [it for it in cluster.get("nodes") if it["spec"].get("unschedulable")]
    bed.ask_nova(stopped, "os-start")
    holds("it is on", lambda: same("managers", len(cluster.managers), 3), 30)


def test_a_manager_that_was_deleted_in_nova_is_replaced(keeper):
    admin, gone, before = keeper.admin, keeper.cluster.managers[1], keeper.admin.servers()
    admin.stack.tenant.user.nova.delete(f"/servers/{gone.server.id}")
    holds("it is gone", lambda: same("servers", len(admin.servers()), len(before) - 1), 60)
    admin.run("status {stack}", "managers[1]: Nova no longer has it", status=1)
    admin.run(f"replace {{stack}} {gone.name} --yes", "is ready")
    assert keeper.renewed_since(before) == ["managers-1"]


def test_a_member_of_etcd_with_no_server_is_taken_out(keeper):
    admin, manager = keeper.admin, keeper.cluster.managers[0]
    member = json.dumps({"peerURLs": ["https://10.10.0.253:2380"]})
    eventually(lambda: manager.run(f"sudo heatgen-boot call_etcd add '{member}'"), 30)
    admin.run("status {stack}", "etcd can lose 0", "the stack has no such server", status=1)
    admin.deploy("", "take 10.10.0.253 out of the cluster", "is ready, with 6 servers")


def test_three_managers_become_five_and_three_again(keeper):
    admin, before = keeper.admin, keeper.admin.servers()
    with admin.trying({"roles.managers.count": 5}):
        keeper.roll()
        admin.run("status {stack}", "etcd can lose 2 more managers")
    leaving = [f"take managers[{index}] out of the cluster" for index in (3, 4)]
    assert keeper.roll(DESTRUCTIVE)[:2] == leaving
    assert admin.servers() == before
