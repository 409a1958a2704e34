"""Each form that a cluster can have comes up sound."""

import pytest

from access_checks import perimeter_faults, unknown_sender_faults
from faults import FIRST_JOIN_FAILS
from project import ADMINS
from soundness import check_cluster, check_nodes, check_walls, holds

LAB = {"base": "lab", "defaults": {"admins": [ADMINS]}}


def test_lab_with_kubeadm(admin):
    admin.choose("kubeadm", LAB)
    counts = {"roles.masters.count": 2, "roles.workers.count": 1}
    admin.render(counts | {"boot.functions_override": FIRST_JOIN_FAILS})
    admin.deploy()
    cluster = admin.cluster()
    assert len(cluster.members) == 4
    check_cluster(cluster)
    check_nodes(cluster)
    holds(
        "`admins` reach SSH and the API, and a stranger no port", lambda: perimeter_faults(cluster)
    )
    sender, target = cluster.workers[0], cluster.managers[0]
    holds("a node sends from unknown addresses", lambda: unknown_sender_faults(sender, target))


@pytest.mark.bed(walled=False)
def test_all_in_one(admin, project):
    project.write(
        "profiles/one.yaml", "{extends: aio, image: debian-12, kubernetes: {installer: kubeadm}}"
    )
    admin.choose("one", LAB)
    admin.render()
    admin.deploy()
    cluster = admin.cluster()
    assert len(cluster.members) == 1
    check_cluster(cluster)
    check_nodes(cluster)


@pytest.mark.bed(images=["debian-13"])
def test_debian_13(admin, bed):
    admin.choose("mstr3-wrkr1")
    admin.render({"image": "debian-13"})
    admin.deploy()
    assert {node.run("cat /etc/debian_version")[:3] for node in bed.nodes()} == {"13."}
    cluster = admin.cluster()
    check_cluster(cluster)
    check_nodes(cluster)


def test_bundle(admin, bed):
    admin.choose("mstr3-wrkr1")
    admin.render()
    admin.deploy("--bundle")
    assert not [path for path in bed.stack.snapshot() if "/" in path]
    cluster = admin.cluster()
    holds("etcd has each manager once", cluster.etcd_faults)
    check_cluster(cluster)
    check_walls(cluster)
