"""The cloud around the nodes: a namespace with a bridge for each network, and no way out."""

import ctypes
import os
import subprocess
from pathlib import Path
from tempfile import mkdtemp

import outside_world
from sandbox_node import Node
from server_spec import Port, Server

CLONE_NEWNET = 0x40000000


class Cloud:
    def __init__(self, folder: Path, judges: Path) -> None:
        """Moves the calling thread, and all that it starts from now on, into the new network."""
        if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET) != 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        ip("link set lo up", f"address add {outside_world.ADDRESS}/32 dev lo")
        self.folder, self.judges = folder, judges
        self.world = outside_world.World(folder)
        self.proxy = outside_world.Proxy()
        self.nodes: list[Node] = []
        self.bridges: dict[str, str] = {}
        # What the stand-ins of all nodes share.
        self.cluster = folder / "cluster"
        for part in "nodes", "seen", "patches":
            (self.cluster / part).mkdir(parents=True)

    def create(self, server: Server) -> Node:
        """A node that is running, but has not yet run its script."""
        node = Node(server, Path(mkdtemp(dir=self.folder)), self.world)
        self.nodes.append(node)
        self.power_on(node)
        return node

    def boot(self, server: Server) -> Node:
        """A node whose script has succeeded."""
        return self.create(server).succeed()

    def reboot(self, node: Node) -> None:
        node.power_off()
        self.power_on(node)
        node.start_enabled_units()

    def power_on(self, node: Node) -> None:
        pid = node.power_on(self.judges, self.cluster)
        for index, (name, port) in enumerate(node.nics.items()):
            tap = f"tap{pid}.{index}"
            peer = f"name {name} address {port.mac} mtu 1450 netns {pid}"
            ip(f"link add {tap} up master {self.bridge(port)} type veth peer {peer}")
        node.start_network()

    def bridge(self, port: Port) -> str:
        if port.network not in self.bridges:
            name = self.bridges[port.network] = f"net{len(self.bridges)}"
            # A fixed MAC, or the gateway's would change as nodes come and go.
            ip(f"link add {name} up address 02:00:00:00:00:01 type bridge")
            if port.gateway:
                ip(f"address add {port.gateway}/{port.cidr.split('/')[1]} dev {name}")
        return self.bridges[port.network]

    def close(self) -> None:
        for node in self.nodes:
            node.power_off()
        for server in self.world, self.proxy:
            server.shutdown()
            server.server_close()


def is_cut_off() -> bool:
    """Whether this process is in a user namespace, with no address that leads anywhere."""
    whole_host = Path("/proc/self/uid_map").read_text().split()[2] == "4294967295"
    return not whole_host and not Path("/proc/net/fib_trie").read_text()


def ip(*commands: str) -> None:
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)
