"""Three managers, of which one is lost, sick or slow to join."""

import time

from expect import same
from faults import FIRST_JOIN_FAILS, LAST_STEP_FAILS
from outages import api_at, app_at, measuring
from progress import eventually, say
from soundness import check_cluster, check_nodes, check_walls, holds

NAME_SECONDS = 60


def test_lose_manager(admin, bed):
    admin.choose("mstr3-wrkr1")
    admin.render()
    admin.deploy("", "is ready, with 5 servers")
    cluster = admin.cluster()
    check_cluster(cluster)
    holds("etcd has each manager once", cluster.etcd_faults)
    check_nodes(cluster)
    check_walls(cluster)
    identity, first = cluster.identity(), cluster.managers[0]
    (pod,) = (it for it in cluster.probes() if it["spec"]["nodeName"] == cluster.workers[0].name)

    def identity_faults():
        yield from same("the cluster", cluster.identity(), identity)

    with measuring("the API", api_at(bed, cluster.url)) as api, measuring("the app", app_at(bed)):
        bed.ask_nova(first, "os-stop")
        holds("the first manager is off", lambda: same("managers", len(cluster.managers), 2), 30)
        stopped = time.monotonic()
        holds("a pod resolves a name", lambda: cluster.name_faults(pod), NAME_SECONDS)
        say(f"that took {time.monotonic() - stopped:.0f} s")
        holds("the API answers at its public address", identity_faults, bed.patience)

        admin.render({"roles.workers.count": 2})
        admin.deploy("", f"{first.name}: it is stopped", "is not well", status=1)
        holds("the new worker has joined", lambda: cluster.readiness_faults("workers"))
    assert api.given[0] and api.given[-1]

    admin.run("status {stack}", "etcd can lose 0 more managers", status=1)
    admin.run(f"replace {{stack}} {first.name} --yes", "is ready, with 6 servers")
    admin.run("status {stack}", "etcd can lose 1 more manager.")
    assert cluster.managers[0].name == first.name
    assert cluster.managers[0].server.id != first.server.id
    holds("it is Ready when the update ends", lambda: cluster.readiness_faults("managers"))
    holds("it has joined the same cluster", identity_faults)
    holds("etcd has each manager once", cluster.etcd_faults)
    check_cluster(admin.cluster())


LEARNER = '{"peerURLs": ["https://127.0.0.1:9"], "isLearner": true}'


def test_a_manager_whose_first_join_fails_joins_at_the_second(admin):
    admin.choose("mstr3")
    admin.render({"boot.functions_override": FIRST_JOIN_FAILS, "boot.timeout": 600})
    admin.deploy()
    cluster = admin.cluster()
    for manager in cluster.managers[1:]:
        assert "kubeadm join: error: a blip" in manager.console.read_text()
    holds("etcd has each manager once", cluster.etcd_faults)
    check_cluster(cluster)


def test_a_second_manager_that_fails_for_good_does_not_cost_the_majority(admin):
    admin.choose("mstr1")
    admin.render({"boot.functions_override": LAST_STEP_FAILS, "boot.timeout": 600})
    admin.deploy()
    cluster = admin.cluster()
    identity = cluster.identity()

    admin.render({"roles.managers.count": 3})
    admin.deploy("", "failed in step last", status=1)
    eventually(lambda: only_the_first_is_in_etcd(cluster), 120)

    admin.render({"boot.functions_override": "true"})
    admin.deploy("--allow-destructive")
    assert cluster.identity() == identity
    holds("etcd has each manager once", cluster.etcd_faults)
    check_cluster(cluster)


def only_the_first_is_in_etcd(cluster):
    names = [member.get("name") for member in cluster.etcd_members()]
    holds("the failed ones have left", lambda: same("members", names, [cluster.managers[0].name]))


def test_nodes_join_past_a_sick_manager_and_a_stale_learner(admin, bed):
    admin.choose("mstr3")
    admin.render({"boot.timeout": 400})
    admin.deploy()
    cluster = admin.cluster()
    sick = cluster.managers[0]
    eventually(lambda: sick.run(f"sudo heatgen-boot call_etcd add '{LEARNER}'"), 30)
    sick.run("sudo rm /usr/local/bin/kubeadm")

    bed.stack.mark_unhealthy("managers/2/server")
    admin.render({"roles.workers.count": 1})
    # Or else `deploy` would take the learner out, and not the join service.
    admin.deploy("--allow-destructive --no-drain")
    holds("etcd has each manager once", cluster.etcd_faults)
    check_cluster(cluster)
