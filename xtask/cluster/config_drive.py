"""The config drive that Nova would give a server. All get one: there is no metadata service."""

import base64
import json
import os
from ipaddress import IPv4Network
from pathlib import Path

from cloud import Json
from nova_server import Nic, NovaServer


def write_config_drive(server: NovaServer, vendor_data: Json, folder: Path) -> None:
    latest = folder / "openstack/latest"
    latest.mkdir(parents=True)
    (latest / "meta_data.json").write_text(json.dumps(meta_data(server)))
    (latest / "network_data.json").write_text(json.dumps(network_data(server.nics)))
    (latest / "vendor_data.json").write_text(json.dumps(vendor_data))
    (latest / "user_data").write_bytes(server.user_data)


def meta_data(server: NovaServer) -> Json:
    return {
        "uuid": server.id,
        "name": server.name,
        "hostname": f"{server.hostname}.novalocal",
        "meta": server.shown["metadata"],
        "public_keys": server.public_keys,
        "availability_zone": server.shown["OS-EXT-AZ:availability_zone"],
        "project_id": server.shown["tenant_id"],
        "launch_index": 0,
        "random_seed": base64.b64encode(os.urandom(512)).decode(),
    }


def network_data(nics: list[Nic]) -> Json:
    servers = dict.fromkeys(address for nic in nics for address in nic.subnet["dns_nameservers"])
    return {
        "links": [link(nic) for nic in nics],
        "networks": [{"id": f"network{index}"} | network(nic) for index, nic in enumerate(nics)],
        "services": [{"type": "dns", "address": address} for address in servers],
    }


def link(nic: Nic) -> Json:
    return {
        "id": nic.tap,
        "vif_id": nic.port["id"],
        "type": "ovs",
        "mtu": nic.mtu,
        "ethernet_mac_address": nic.mac,
    }


def network(nic: Nic) -> Json:
    identity = {"link": nic.tap, "network_id": nic.port["network_id"]}
    if nic.has_dhcp:
        return identity | {"type": "ipv4_dhcp"}
    return identity | {
        "type": "ipv4",
        "ip_address": str(nic.address.ip),
        "netmask": str(nic.address.netmask),
        "routes": [route(*each) for each in nic.routes.items()],
    }


def route(destination: str, gateway: str) -> Json:
    to = IPv4Network(destination)
    return {"network": str(to.network_address), "netmask": str(to.netmask), "gateway": gateway}
