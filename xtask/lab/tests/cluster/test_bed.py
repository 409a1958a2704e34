"""The test bed follows Nova and Neutron, keeps nodes from the host, and leaves nothing."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import host
from cgroup import Cgroup
from expect import same
from native_node import FIRST_ID
from outages import api_at, app_at, measuring
from project import Failure
from soundness import check_cluster, check_nodes, holds

NAMESPACES = ("cgroup", "ipc", "mnt", "net", "pid", "user", "uts")


def started(node):
    return node.run("systemctl show --value --property=UserspaceTimestampMonotonic")


def restarts(bed, node, action):
    before = started(node)
    action()
    holds("it restarts", lambda: same("a new start", started(node) != before, True), bed.patience)
    assert node.run("cat kept") == "kept\n"


def test_nodes_follow_nova(admin, bed):
    admin.choose("mstr1-wrkr1")
    admin.render()
    admin.deploy()
    cluster, nova = admin.cluster(), bed.stack.tenant.user.nova
    check_cluster(cluster)
    (worker,), (manager,) = cluster.workers, cluster.managers
    is_kept_from_the_host(worker)
    for node in worker, manager:
        node.run("echo kept >kept")

    def is_there(expected):
        holds("the bed has followed", lambda: same("on", bool(cluster.workers), expected), 30)

    def resize():
        admin.render({"roles.workers.flavor": "m1.xlarge"})
        admin.deploy()

    def stop_and_start():
        bed.ask_nova(worker, "os-stop")
        is_there(False)
        bed.ask_nova(worker, "os-start")

    with measuring("the API", api_at(bed, cluster.url)) as api:
        restarts(bed, worker, resize)
        restarts(bed, worker, stop_and_start)
        restarts(bed, worker, lambda: worker.run("sudo systemd-run --on-active=1 systemctl reboot"))
    assert api.given and not api.failures
    with measuring("the API", api_at(bed, cluster.url)) as api:
        restarts(bed, manager, lambda: bed.ask_nova(manager, "reboot", type="HARD"))
    assert api.failures
    check_cluster(cluster)
    check_nodes(cluster)

    before, interfaces = started(worker), f"/servers/{worker.server.id}/os-interface"
    port, ask_app = worker.server.nics[0].port["id"], app_at(bed)
    assert ask_app()
    nova.delete(f"{interfaces}/{port}")
    is_there(False)
    with pytest.raises(Failure):
        manager.run(f"timeout 2 bash -c ': </dev/tcp/{worker.address}/10250'")
    nova.post(interfaces, json={"interfaceAttachment": {"port_id": port}})
    holds("it has run all the while", lambda: same("its start", started(worker), before), 60)

    nova.delete(f"/servers/{worker.server.id}")
    is_there(False)
    holds("its cgroup is gone", lambda: same("left", cgroups(worker.server.id), []), 30)


def is_kept_from_the_host(node):
    for kind in NAMESPACES:
        assert node.run(f"readlink /proc/self/ns/{kind}").strip() != os.readlink(
            f"/proc/self/ns/{kind}"
        )
    assert node.run("cat /proc/self/uid_map").split()[:2] == ["0", str(FIRST_ID)]
    assert node.run("sudo find /dev -type b") == ""
    assert node.run("sudo find /proc/sys/vm/swappiness -writable") == ""


def cgroups(name):
    return list(Cgroup.own().path.glob(f"heatgen-nodes-*/{name}"))


def processes_of_nodes():
    return subprocess.run(["pgrep", "--uid", str(FIRST_ID)], capture_output=True).stdout.split()


RUN = """
import signal, sys
from pathlib import Path
from admin import Admin
from project import Project
from cloud import Login
from stack import Stack
from tenant import Tenant
from testbed import new_bed

signal.signal(signal.SIGTERM, signal.default_int_handler)
user, name, folder, work = sys.argv[1:]
with new_bed(Stack(Tenant(Login("admin"), Login(user)), name), Path(work)) as bed:
    admin = Admin(Project(Path(folder)), bed)
    admin.choose("mstr1")
    admin.render()
    admin.deploy()
"""


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing(interrupt, stack, project, work):
    mounts = Path("/proc/self/mounts").read_text()
    command = [sys.executable, "-c", RUN, stack.tenant.user.name, stack.name, project.folder, work]
    # Every process that the run starts on the host inherits this.
    mark = f"RUN_OF={stack.tenant.user.name}"
    with subprocess.Popen(["env", "--default-signal=INT", mark, *command]) as run:
        holds("nodes run", lambda: same("many", len(processes_of_nodes()) > 10, True), 600)
        (scratch,) = {it.parent.name for it in cgroups("*-*")}
        run.send_signal(interrupt)

    def leftovers():
        yield from same("processes of nodes", processes_of_nodes(), [])
        yield from same("processes of the run", marked(mark), [])
        yield from same("cgroups", list(Cgroup.own().path.glob(scratch)), [])
        yield from same("folders", list(project.folder.parent.glob(scratch)), [])
        yield from same("mounts", Path("/proc/self/mounts").read_text(), mounts)

    holds("nothing is left", leftovers, 30)


def marked(mark):
    """heatgen gets an environment of its own, so it is known by its command."""
    listing = subprocess.check_output(["ps", "-e", "e", "-ww", "-o", "args"], text=True)
    return [line[:80] for line in listing.splitlines() if mark in line or " deploy mstr1 " in line]


def test_a_host_is_told_what_it_lacks(monkeypatch):
    monkeypatch.setattr(Cgroup, "own", lambda: None)
    monkeypatch.setattr("platform.release", lambda: "5.10.0-32-amd64")
    with pytest.raises(
        Failure, match=r"(?s)cannot run native nodes.*unified hierarchy.*Linux 5\.14"
    ):
        host.require(native=True)
