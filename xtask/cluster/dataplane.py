"""Neutron's networks as bridges. The namespace itself is the router, and serves DHCP."""

from contextlib import suppress
from pathlib import Path

from namespace import Namespace
from nova_server import Nic
from project import Failure
from surroundings import DNS_ADDRESS, DNSMASQ


class Dataplane:
    def __init__(self, namespace: Namespace, scratch: Path, logs: Path) -> None:
        self._namespace, self._scratch, self._logs = namespace, scratch, logs
        self._bridges: set[str] = set()
        namespace.run("sysctl", "net.ipv4.ip_forward=1", "net.ipv6.conf.default.disable_ipv6=1")

    def plug(self, nic: Nic) -> None:
        """Puts the host's end of a NIC on the bridge of its network."""
        bridge = f"br{nic.port['network_id'][:11]}"
        if bridge not in self._bridges:
            self._bridges.add(bridge)
            self._add_network(bridge, nic)
        if nic.has_dhcp:
            (self._scratch / bridge / nic.port["id"]).write_text(f"{nic.mac},{nic.address.ip}\n")
        self._namespace.ip(f"link set {nic.tap} master {bridge} mtu {nic.mtu} up")

    def unplug(self, tap: str) -> None:
        self._namespace.ip(f"link set {tap} down nomaster")

    def remove(self, tap: str) -> None:
        # A node that has ended by itself may have taken it along.
        with suppress(Failure):
            self._namespace.ip(f"link delete {tap}")

    def _add_network(self, bridge: str, nic: Nic) -> None:
        # A bridge with no MAC of its own borrows its lowest port's, which a new node may change.
        mac = f"02:00:00:00:00:{len(self._bridges):02x}"
        self._namespace.ip(f"link add {bridge} up address {mac} mtu {nic.mtu} type bridge")
        if nic.router:
            length = nic.address.network.prefixlen
            self._namespace.ip(f"address add {nic.router}/{length} dev {bridge}")
        if nic.has_dhcp:
            self._serve_dhcp(bridge, nic)

    def _serve_dhcp(self, bridge: str, nic: Nic) -> None:
        reservations = self._scratch / bridge
        reservations.mkdir()
        # An option with no values is not sent.
        options = {
            "mtu": [str(nic.mtu)],
            "router": [nic.subnet["gateway_ip"]] if nic.subnet["gateway_ip"] else [],
            "dns-server": nic.subnet["dns_nameservers"] or [DNS_ADDRESS],
            "classless-static-route": [part for route in nic.routes.items() for part in route],
        }
        self._namespace.start_daemon(
            *(*DNSMASQ, "--port=0", f"--interface={bridge}", "--leasefile-ro"),
            f"--dhcp-range={nic.address.network.network_address},static,{nic.address.netmask},1d",
            f"--dhcp-hostsdir={reservations}",
            *(f"--dhcp-option=option:{','.join([name, *it])}" for name, it in options.items()),
            log=self._logs / f"dhcp-{bridge}.log",
        )
