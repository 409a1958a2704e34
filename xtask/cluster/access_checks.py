"""Tries the ports that the security groups are to open, and some that they are not."""

import socket
from urllib.parse import urlsplit

from cluster_checks import Cluster
from expect import Faults, same
from firewall import ADMIN, STRANGER
from namespace import Namespace
from running_guest import Guest

SSH, API, KUBELET = 22, 6443, 10250
PATIENCE = 5


def access_faults(namespace: Namespace, cluster: Cluster) -> Faults:
    """Something listens at each of these ports, as the attempts that succeed show."""
    manager, worker = cluster.guests_of_type("manager")[0], cluster.guests_of_type("worker")[0]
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
        is_open = opens_from_outside(namespace, source, host, port)
        yield from same(f"{source} reaches {host}:{port}", is_open, expected)
    for guest, target, port, expected in [
        (worker, manager, KUBELET, True),
        (manager, worker, KUBELET, True),
        (bastion, worker, SSH, True),
        (bastion, worker, KUBELET, False),
        (bastion, manager, API, False),
        (worker, bastion, SSH, False),
    ]:
        is_open = opens_from(guest, target.address, port)
        yield from same(f"{guest.name} reaches {target.name}:{port}", is_open, expected)


def opens_from_outside(namespace: Namespace, source: str, host: str, port: int) -> bool:
    """Only silence counts as closed. A refusal would come from the guest itself."""
    try:
        namespace.call(
            lambda: socket.create_connection((host, port), PATIENCE, (source, 0))
        ).close()
    except TimeoutError:
        return False
    return True


def opens_from(guest: Guest, address: str, port: int) -> bool:
    status = guest.run(f"timeout {PATIENCE} bash -c ': </dev/tcp/{address}/{port}'; echo $?")
    return status.strip() != "124"
