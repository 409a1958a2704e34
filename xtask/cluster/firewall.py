"""Neutron's security groups, port security and floating IPs, as rules of iptables.

They are made from what Neutron reports, and so judge the stack and not our idea of it.
"""

from collections.abc import Iterator
from pathlib import Path

from cloud import Json
from namespace import Namespace
from nova_server import tap_of
from tenant import Inventory

# Unless it is told otherwise, the host is the first, which is among the tests' `admins`.
ADMIN, STRANGER = "198.19.128.10", "198.19.129.10"


class Firewall:
    def __init__(self, namespace: Namespace, scratch: Path) -> None:
        self._namespace, self._file = namespace, scratch / "firewall"
        namespace.run("sysctl", "net.bridge.bridge-nf-call-iptables=1")
        for address in ADMIN, STRANGER:
            namespace.ip(f"address add {address}/32 dev lo")
        # An address needs a route before it is translated, and takes its source from that.
        namespace.ip("link add outside up type bridge")

    def follow(self, owned: Inventory) -> None:
        for floating in owned.floating_ips:
            self._namespace.ip(
                f"route replace {floating['floating_ip_address']} dev outside src {ADMIN}"
            )
        lines = ["*nat", *translations(owned), "COMMIT", "*filter", *filters(owned), "COMMIT"]
        self._file.write_text("\n".join(lines) + "\n")
        self._namespace.run("iptables-restore", self._file)


def translations(owned: Inventory) -> Iterator[str]:
    for it in owned.floating_ips:
        if it["fixed_ip_address"]:
            yield f"-A OUTPUT -d {it['floating_ip_address']} -j DNAT --to {it['fixed_ip_address']}"


def filters(owned: Inventory) -> Iterator[str]:
    guarded = [it for it in owned.ports if it["port_security_enabled"] and it["device_id"]]
    for port in guarded:
        tap = tap_of(port)
        yield f":from-{tap} -"
        yield from (f"-A from-{tap} -s {it} -j RETURN" for it in addresses_of(port))
        yield f"-A from-{tap} -s 0.0.0.0 -p udp --dport 67 -j RETURN"
        yield f"-A from-{tap} -j DROP"
        for chain in "INPUT", "FORWARD":
            yield f"-I {chain} -m physdev --physdev-in {tap} -j from-{tap}"

        yield f":to-{tap} -"
        yield f"-A to-{tap} -m conntrack --ctstate ESTABLISHED,RELATED -j ACCEPT"
        yield f"-A to-{tap} -p udp --sport 67 --dport 68 -j ACCEPT"
        yield from (f"-A to-{tap} {match} -j ACCEPT" for match in admitted(port, owned))
        yield f"-A to-{tap} -j DROP"
        yield f"-A FORWARD -m physdev --physdev-is-bridged --physdev-out {tap} -j to-{tap}"
        # What comes through the router is filtered before its tap is known.
        own = (it for it in addresses_of(port) if not it.endswith("/0"))
        yield from (f"-A OUTPUT -d {it} -j to-{tap}" for it in own)


def addresses_of(port: Json) -> list[str]:
    return ipv4_of(port["fixed_ips"] + port["allowed_address_pairs"])


def ipv4_of(entries: list[Json]) -> list[str]:
    return [it["ip_address"] for it in entries if ":" not in it["ip_address"]]


def admitted(port: Json, owned: Inventory) -> Iterator[str]:
    groups = (it for it in owned.security_groups if it["id"] in port["security_groups"])
    for rule in (rule for group in groups for rule in group["security_group_rules"]):
        if (rule["direction"], rule["ethertype"]) != ("ingress", "IPv4"):
            continue
        traffic = f"-p {rule['protocol'] or 'all'}"
        if rule["port_range_min"]:
            traffic += f" --dport {rule['port_range_min']}:{rule['port_range_max']}"
        yield from (f"-s {sender} {traffic}" for sender in senders(rule, owned))


def senders(rule: Json, owned: Inventory) -> list[str]:
    if not rule["remote_group_id"]:
        return [rule["remote_ip_prefix"] or "0.0.0.0/0"]
    members = (it for it in owned.ports if rule["remote_group_id"] in it["security_groups"])
    # Open vSwitch's driver counts their address pairs too. OVN, the default, does not.
    return [address for port in members for address in ipv4_of(port["fixed_ips"])]
