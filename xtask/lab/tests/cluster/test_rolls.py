"""`deploy` changes a running cluster one step at a time, while an app goes on serving."""

import re
from pathlib import Path

from outages import api_at, app_at, measuring
from soundness import check_cluster, holds

SHOP, SHOP_PORT = Path(__file__).with_name("shop.yaml"), 30081
REHEARSED = re.compile(r"^(?:  steps)? +\d+\. ([^(\n]*[^ (\n])", re.MULTILINE)
TAKEN = re.compile(r"^Step \d+\. (.*)", re.MULTILINE)


def cluster_with_a_shop(admin):
    admin.choose("mstr3-wrkr2")
    admin.render()
    admin.deploy()
    cluster = admin.cluster()
    cluster.kubectl("apply", f"--filename={SHOP}")
    cluster.kubectl("rollout", "status", "deployment/shop")
    return cluster


def roll(admin, cluster, flags):
    """Returns the steps that it took, which are those that it rehearsed."""
    ask_shop = app_at(admin.bed, SHOP_PORT)
    holds("the shop is open", lambda: iter([] if ask_shop() else ["it is not"]), 30)
    with (
        measuring("the API", api_at(admin.bed, cluster.url)) as api,
        measuring("the shop", ask_shop) as shop,
    ):
        process = admin.start(f"deploy {admin.profile} --stack {{stack}} --yes {flags}")
        plan, progress = process.communicate()
        print(plan, progress)
    assert process.returncode == 0
    assert (shop.failures, api.longest_outage <= 3) == (0, True)
    assert TAKEN.findall(progress) == REHEARSED.findall(plan)
    return TAKEN.findall(progress)


def is_whole(admin, cluster, identity):
    assert cluster.identity() == identity
    holds("etcd has each manager once", cluster.etcd_faults)
    check_cluster(cluster)
    admin.run("status {stack}")
    admin.deploy("", "No change.")


def test_a_new_image(admin, bed):
    cluster = cluster_with_a_shop(admin)
    identity = cluster.identity()
    admin.render({"image": "debian-12-new"})
    admin.deploy("", "this update is destructive", status=1)
    steps = roll(admin, cluster, "--allow-destructive")
    managers, workers = (f"managers[{it}]" for it in range(3)), ("workers[0]", "workers[1]")
    assert steps == [f"replace {it}" for it in (*managers, *workers, "bastion")]
    assert {node.server.image for node in bed.nodes()} == {"debian-12-new"}
    is_whole(admin, cluster, identity)
