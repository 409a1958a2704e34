"""What Nova and Neutron say that a server is."""

import base64
from dataclasses import dataclass
from ipaddress import IPv4Interface, IPv4Network

from cloud import Json
from project import Failure
from tenant import Inventory, Tenant


def tap_of(port: Json) -> str:
    """Returns the name of a NIC's end on the host, as Nova forms it."""
    return f"tap{port['id'][:11]}"


@dataclass(frozen=True)
class Nic:
    port: Json
    subnet: Json
    mtu: int
    router: str | None
    """The address of Neutron's router on the subnet."""

    @property
    def mac(self) -> str:
        return self.port["mac_address"]

    @property
    def address(self) -> IPv4Interface:
        length = IPv4Network(self.subnet["cidr"]).prefixlen
        return IPv4Interface((self.port["fixed_ips"][0]["ip_address"], length))

    @property
    def routes(self) -> dict[str, str]:
        """The next hop to each destination."""
        default = {"0.0.0.0/0": self.subnet["gateway_ip"]} if self.subnet["gateway_ip"] else {}
        return default | {it["destination"]: it["nexthop"] for it in self.subnet["host_routes"]}

    @property
    def tap(self) -> str:
        return tap_of(self.port)

    @property
    def has_dhcp(self) -> bool:
        """The lab's Neutron sets no address aside for DHCP, so only a router can serve it."""
        return self.subnet["enable_dhcp"] and self.router is not None


@dataclass(frozen=True)
class NovaServer:
    shown: Json
    flavor: Json
    public_keys: dict[str, str]
    nics: list[Nic]
    floating_ip: str | None

    @property
    def name(self) -> str:
        return self.shown["name"]

    @property
    def hostname(self) -> str:
        return self.shown["OS-EXT-SRV-ATTR:hostname"]

    @property
    def stored_user_data(self) -> str:
        """In base64, which is how Nova measures it."""
        return self.shown["OS-EXT-SRV-ATTR:user_data"]

    @property
    def user_data(self) -> bytes:
        return base64.b64decode(self.stored_user_data)


def describe(tenant: Tenant, owned: Inventory, server_id: str) -> NovaServer:
    (shown,) = (server for server in owned.servers if server["id"] == server_id)
    if not shown["config_drive"]:
        raise Failure(f"{shown['name']} has no config drive, and the lab has no metadata service")
    flavor = tenant.user.nova.get(f"/flavors/{shown['flavor']['id']}").json()["flavor"]
    pairs = (row["keypair"] for row in owned.key_pairs)
    keys = {pair["name"]: pair["public_key"] for pair in pairs if pair["name"] == shown["key_name"]}
    addresses = (address for network in shown["addresses"].values() for address in network)
    macs = dict.fromkeys(address["OS-EXT-IPS-MAC:mac_addr"] for address in addresses)
    nics = [nic_with(mac, owned) for mac in macs]
    floating = (it for it in owned.floating_ips if it["port_id"] == nics[0].port["id"])
    return NovaServer(
        shown, flavor, keys, nics, next((it["floating_ip_address"] for it in floating), None)
    )


def nic_with(mac: str, owned: Inventory) -> Nic:
    (port,) = (port for port in owned.ports if port["mac_address"] == mac)
    subnets = [it for it in owned.subnets if it["network_id"] == port["network_id"]]
    if [subnet["ip_version"] for subnet in subnets] != [4]:
        raise Failure(f"port {port['name']} is not on a network of the stack with one IPv4 subnet")
    (network,) = (it for it in owned.networks if it["id"] == port["network_id"])
    routers = (
        it["fixed_ips"][0]["ip_address"]
        for it in owned.ports
        if (it["network_id"], it["device_owner"]) == (network["id"], "network:router_interface")
    )
    return Nic(port, subnets[0], network["mtu"], next(routers, None))
