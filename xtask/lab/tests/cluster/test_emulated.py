"""What only a kernel of its own can show: modules, cgroup limits, a disk and a real reboot."""

import pytest

from expect import same
from soundness import check_cluster, check_nodes, check_walls, holds, on_each

pytestmark = pytest.mark.bed(emulated=True)


def boot_id(node):
    return node.run("cat /proc/sys/kernel/random/boot_id")


def test_emulated_cluster(admin, bed):
    admin.choose("mstr1-wrkr1")
    admin.render({"config_drive": "true"})
    admin.deploy()
    cluster = admin.cluster()
    check_cluster(cluster)
    check_nodes(cluster)
    check_walls(cluster)

    members = [node for node, _ in cluster.members]
    before = {node.name: boot_id(node) for node in members}
    for node in members:
        # After a moment, so that ssh can end in good order.
        node.run("sudo systemd-run --on-active=2 systemctl reboot")
    rebooted = on_each(members, lambda it: same("a new boot", boot_id(it) != before[it.name], True))
    holds("every node is back", rebooted, bed.patience)
    check_cluster(cluster)
    check_nodes(cluster)
