"""What must hold of any cluster that heatgen has made."""

from collections.abc import Callable, Iterable

import expect
import node_checks
from access_checks import access_faults
from cluster import Cluster
from expect import Faults, same
from leaks import leak_faults
from node import Node
from progress import eventually
from surroundings import Surroundings


def holds(claim: str, faults: Callable[[], Faults], within: float = 0) -> None:
    eventually(lambda: expect.holds(claim, faults()), within)


def on_each(nodes: Iterable[Node], faults: Callable[[Node], Faults]) -> Callable[[], Faults]:
    return lambda: (f"{node.name}: {fault}" for node in nodes for fault in faults(node))


def check_cluster(cluster: Cluster) -> None:
    for claim, faults in [
        ("every node is Ready, with its labels and taints", cluster.node_faults),
        ("the manifest has put a pod on every node", cluster.manifest_faults),
        ("every pod is ready", cluster.pod_faults),
        ("each pod reaches those on the other nodes", cluster.pod_to_pod_faults),
        ("each pod reaches a Service by its DNS name", cluster.service_faults),
        ("DNS does not depend on one node", cluster.dns_spread_faults),
    ]:
        holds(claim, faults, cluster.bed.patience)


def check_nodes(cluster: Cluster) -> None:
    nodes, members = cluster.bed.nodes(), [node for node, _ in cluster.members]
    holds("cloud-init and systemd report no trouble", on_each(nodes, node_checks.boot_faults))
    holds("no pod has a way to the user data", on_each(members, node_checks.metadata_faults))
    holds("root uses kubeadm's own kubeconfig", on_each(cluster.managers, node_checks.login_faults))
    holds(
        "no secret is in a console, a journal or /var/log",
        lambda: leak_faults(nodes, cluster.bootstrap_secrets()),
    )
    holds("the nodes fetch the way they are told", lambda: traffic_faults(cluster.bed.outside))


def check_walls(cluster: Cluster) -> None:
    one_node, outside = cluster.bed.nodes()[-1:], cluster.bed.outside
    holds("only what a rule opens is open", lambda: access_faults(cluster), cluster.bed.patience)
    holds(
        "Keystone and Heat answer only over TLS, with a private CA",
        on_each(one_node, node_checks.cloud_access_faults),
    )
    holds(
        "the mirror answers only through the proxy",
        on_each(one_node, node_checks.mirror_access_faults),
    )
    # Those attempts were the check's own.
    outside.mirror.turned_away.clear()


def traffic_faults(outside: Surroundings) -> Faults:
    mirror, proxy = outside.mirror, outside.proxy
    yield from same("sections used", sorted(mirror.served), sorted(mirror.sections))
    yield from same("clients that went around the proxy", mirror.turned_away, set())
    if proxy:
        yield from same("other hosts asked of the proxy", proxy.refused, set())
