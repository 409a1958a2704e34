"""What Nova and Neutron say that a server is."""

import base64
from dataclasses import dataclass
from ipaddress import IPv4Interface, IPv4Network

from cloud import Json
from project import Failure
from tenant import Inventory, Tenant


def tap_of(port: Json) -> str:
    """Names a NIC's end on the host. A port that moves to another server is another NIC."""
    return f"tap{port['device_id'][:6]}{port['id'][:6]}"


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
    image: str
    flavor: Json
    public_keys: dict[str, str]
    nics: list[Nic]
    floating_ip: str | None

    @property
    def id(self) -> str:
        return self.shown["id"]

    @property
    def name(self) -> str:
        return self.shown["name"]

    @property
    def hostname(self) -> str:
        return self.shown["OS-EXT-SRV-ATTR:hostname"]

    @property
    def user_data(self) -> bytes:
        return base64.b64decode(self.shown["OS-EXT-SRV-ATTR:user_data"])


def describe(tenant: Tenant, owned: Inventory, shown: Json) -> NovaServer:
    flavor = tenant.user.nova.get(f"/flavors/{shown['flavor']['id']}").json()["flavor"]
    pairs = (row["keypair"] for row in owned.key_pairs)
    keys = {pair["name"]: pair["public_key"] for pair in pairs if pair["name"] == shown["key_name"]}
    ports = ports_of(shown, owned)
    first = [port["id"] for port in ports[:1]]
    floating = (it["floating_ip_address"] for it in owned.floating_ips if it["port_id"] in first)
    nics = [nic_on(port, owned) for port in ports]
    image = owned.names[image_of(shown, owned)]
    return NovaServer(shown, image, flavor, keys, nics, next(floating, None))


def image_of(shown: Json, owned: Inventory) -> str:
    """Nova does not tell for a server that boots from a volume."""
    if shown["image"]:
        return shown["image"]["id"]
    attached = [it["id"] for it in shown["os-extended-volumes:volumes_attached"]]
    (root,) = (it for it in owned.volumes if it["id"] in attached and it["bootable"] == "true")
    return root["volume_image_metadata"]["image_id"]


def ports_of(shown: Json, owned: Inventory) -> list[Json]:
    """Neutron knows first which they are, and only Nova knows their order."""
    addresses = (address for network in shown["addresses"].values() for address in network)
    places = {it["OS-EXT-IPS-MAC:mac_addr"]: place for place, it in enumerate(addresses)}
    ports = (port for port in owned.ports if port["device_id"] == shown["id"])
    return sorted(ports, key=lambda port: places.get(port["mac_address"], len(places)))


def nic_on(port: Json, owned: Inventory) -> Nic:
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
