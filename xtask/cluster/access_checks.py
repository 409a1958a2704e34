"""Tries the ports that the security groups are to open, and some that they are not."""

from ipaddress import ip_network
from itertools import product
from urllib.parse import urlsplit

from cluster import Cluster
from expect import Faults, same
from firewall import ADMIN, STRANGER
from namespace import Namespace
from node import Node

SSH, API, KUBELET = 22, 6443, 10250
PATIENCE = 2


def access_faults(cluster: Cluster) -> Faults:
    """Something listens at each of these ports, as the attempts that succeed show."""
    manager, worker = cluster.managers[0], cluster.workers[0]
    bastion = worker.bastion()
    api, way_in = str(urlsplit(cluster.url).hostname), str(bastion.server.floating_ip)
    for source, host, port, expected in [
        (ADMIN, api, API, True),
        (ADMIN, way_in, SSH, True),
        (STRANGER, api, API, False),
        (STRANGER, way_in, SSH, False),
        (ADMIN, api, SSH, False),
        (ADMIN, api, KUBELET, False),
    ]:
        is_open = opens_from_outside(cluster.bed.namespace, source, host, port)
        yield from same(f"{source} reaches {host}:{port}", is_open, expected)
    for node, target, port, expected in [
        (worker, manager, KUBELET, True),
        (manager, worker, KUBELET, True),
        (bastion, worker, SSH, True),
        (bastion, worker, KUBELET, False),
        (bastion, manager, API, False),
        (worker, bastion, SSH, False),
    ]:
        is_open = opens_from(node, target.address, port)
        yield from same(f"{node.name} reaches {target.name}:{port}", is_open, expected)


def perimeter_faults(cluster: Cluster) -> Faults:
    """The same for `base: lab`, where each node has a floating IP."""
    for node, role in cluster.members:
        ports = [SSH, KUBELET] + [API] * (role["node_type"] != "worker")
        for host, port, source in product(
            [node.server.floating_ip, node.address], ports, [ADMIN, STRANGER]
        ):
            is_open = opens_from_outside(cluster.bed.namespace, source, str(host), port)
            yield from same(f"{source} reaches {host}:{port}", is_open, source == ADMIN)


def unknown_sender_faults(sender: Node, target: Node) -> Faults:
    """On each network, from an address that no port has, as the inner cloud does."""
    theirs = {nic["network"]: nic["address"] for nic in target.values["nics"]}
    for nic in (it for it in sender.values["nics"] if it["network"] in theirs):
        unknown, to = ip_network(nic["cidr"])[-3], theirs[nic["network"]]
        sender.run(f"sudo ip address add {unknown}/32 dev lo")
        call = f"socket.create_connection(('{to}', {SSH}), {PATIENCE}, ('{unknown}', 0))"
        status = sender.run(f'python3 -c "import socket; {call}" 2>/dev/null; echo $?')
        sender.run(f"sudo ip address delete {unknown}/32 dev lo")
        yield from same(f"the status of a call from {unknown} to {to}", status.strip(), "0")


def opens_from_outside(namespace: Namespace, source: str, host: str, port: int) -> bool:
    """Only silence counts as closed. A refusal would come from the node itself."""
    try:
        namespace.connect(source, (host, port), PATIENCE).close()
    except TimeoutError:
        return False
    return True


def opens_from(node: Node, address: str, port: int) -> bool:
    status = node.run(f"timeout {PATIENCE} bash -c ': </dev/tcp/{address}/{port}'; echo $?")
    return status.strip() != "124"
