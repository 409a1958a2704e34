"""Compares a deployed stack with what `heatgen show` promised, and with itself."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from ipaddress import ip_address, ip_network
from typing import Any

import user_data
from cloud import Json
from progress import say
from project import Failure
from stack import Snapshot, Stack
from tenant import Inventory

SECRETS = {"worker_secret", "manager_secret", "admin_password"}
SECRETS_NEEDED = {
    "first": SECRETS,
    "manager": {"manager_secret", "worker_secret"},
    "worker": {"worker_secret"},
}
ROUTER_SERVERS = {"none": 0, "vsrx": 1, "vmx": 2}

# The standard topology's outputs that give a role's addresses on one network.
ADDRESS_OUTPUTS = {
    "ucp_private_floating_ip": ("ucp", "private_floating"),
    "worker_private_floating_ips": ("workers", "private_floating"),
    "tsrvs_private_floating_ips": ("tsrvs", "private_floating"),
    "frrs_tunnel_ips": ("frrs", "tun"),
    "vbmc_ironic_baremetal_ips": ("vbmcs", "ironic_baremetal"),
}

Faults = Iterator[str]


def check(stack: Stack, plan: Mapping[str, Any], snapshot: Snapshot) -> None:
    """Fails with everything that is wrong with the stack."""
    deployment = Deployment(stack.name, plan, stack.show(), stack.made(), snapshot)
    if faults := list(deployment.faults()):
        raise Failure("\n".join(faults))


def same(what: str, found: object, expected: object) -> Faults:
    if found != expected:
        yield f"{what}: expected {expected!r}, found {found!r}"


def holds(claim: str, *faults: Faults) -> None:
    if found := [fault for some in faults for fault in some]:
        raise Failure("\n  ".join([f"FAILED: {claim}", *found]))
    say(f"ok: {claim}")


def address_of(port: Json) -> str:
    return port["fixed_ips"][0]["ip_address"]


@dataclass(frozen=True)
class Node:
    role: Json
    server: Json
    values: Json
    ports: list[Json]
    """In the order of the server's NICs."""

    @property
    def name(self) -> str:
        return self.server["name"]

    def address_on(self, network: str) -> str | None:
        """Returns the address that the node is told to take. `nic_faults` vouches for it."""
        return next((it["address"] for it in self.values["nics"] if it["network"] == network), None)


class Deployment:
    def __init__(
        self, name: str, plan: Mapping[str, Any], shown: Json, owned: Inventory, snapshot: Snapshot
    ) -> None:
        self.name, self.plan, self.shown, self.owned = name, plan, shown, owned
        self.snapshot = snapshot
        self.roles = {role["name"]: role for role in plan["roles"]}
        self.networks = {network["name"]: network for network in plan["networks"]}
        self.outputs = {output["output_key"]: output["output_value"] for output in shown["outputs"]}
        self.servers = {server["name"]: server for server in owned.servers}

    def faults(self) -> Faults:
        yield from self.quota_faults()
        expected = {name for role in self.roles.values() for name in self.server_names(role)}
        if missing := expected - self.servers.keys():
            yield f"no servers named {sorted(missing)}; there are {sorted(self.servers)}"
            return
        routers = [server for name, server in self.servers.items() if name not in expected]
        yield from same(
            "router servers", len(routers), ROUTER_SERVERS[self.plan["external_router"]]
        )
        yield from self.network_faults()

        nodes = {name: self.nodes_of(role) for name, role in self.roles.items()}
        everyone = [node for members in nodes.values() for node in members]
        for node in everyone:
            for faults in (self.server_faults, self.nic_faults):
                yield from (f"{node.name}: {fault}" for fault in faults(node))
        yield from self.joining_faults(everyone)
        yield from self.peer_faults(nodes)
        yield from self.role_output_faults(nodes)
        yield from self.router_output_faults(routers)
        yield from self.other_output_faults(everyone)

    def server_names(self, role: Json) -> list[str]:
        if role["single"]:
            return [f"{role['name']}-{self.name}"]
        return [f"{role['name']}-{index}-{self.name}" for index in role["members"]]

    def nodes_of(self, role: Json) -> list[Node]:
        servers = (self.servers[name] for name in self.server_names(role))
        return [Node(role, it, user_data.values_of(it), self.ports_of(it)) for it in servers]

    def ports_of(self, server: Json) -> list[Json]:
        by_mac = {port["mac_address"]: port for port in self.owned.ports}
        nics = (nic for network in server["addresses"].values() for nic in network)
        return [
            by_mac[mac] for mac in dict.fromkeys(nic["OS-EXT-IPS-MAC:mac_addr"] for nic in nics)
        ]

    def floating_ips(self, port: Json) -> list[str]:
        attached = (it for it in self.owned.floating_ips if it["port_id"] == port["id"])
        return [floating["floating_ip_address"] for floating in attached]

    def way_in(self, node: Node) -> str | None:
        first = node.ports[0]
        if not node.role["floating_ip"]:
            return address_of(first)
        return min(self.floating_ips(first), default=None)

    def quota_faults(self) -> Faults:
        made = self.owned.counts() | {
            "heat_resources": len(self.snapshot),
            "volume_gigabytes": sum(volume["size"] for volume in self.owned.volumes),
        }
        for kind, promised in self.plan["quota"].items():
            yield from same(f"quota of {kind}", made.get(kind), promised)

    def network_faults(self) -> Faults:
        subnets = {subnet["cidr"]: subnet for subnet in self.owned.subnets}
        router_ports = (it for it in self.owned.ports if it["device_owner"].startswith("network:"))
        router_addresses = {address_of(port) for port in router_ports}
        for name, network in self.networks.items():
            subnet = subnets.get(network["cidr"])
            yield from same(f"network {name} is built", subnet is not None, network["built"])
            if subnet and network["pool"]:
                yield from same(f"pool of {name}", subnet["allocation_pools"], [network["pool"]])
            if (
                subnet
                and network["purpose"] == "control"
                and subnet["gateway_ip"] not in router_addresses
            ):
                yield f"no router answers at the gateway of {name}"

    def server_faults(self, node: Node) -> Faults:
        role, server = node.role, node.server
        yield from same("status", server["status"], "ACTIVE")
        yield from same("flavor", self.owned.names[server["flavor"]["id"]], role["flavor"])
        if not role["root_volume_size"]:
            yield from same("image", self.owned.names[server["image"]["id"]], role["image"])
        key_pairs = [item["keypair"]["name"] for item in self.owned.key_pairs]
        yield from same("key pair", [server["key_name"]], key_pairs or [self.plan["key_pair"]])
        if zones := role["zones"]:
            index = 0 if role["single"] else int(node.name.split("-")[1])
            zone = server["OS-EXT-AZ:availability_zone"]
            yield from same("zone", zone, zones[index % len(zones)])

        metadata = dict(server["metadata"])
        yield from same("labels", json.loads(metadata.pop("labels", "{}")), role["labels"])
        as_text = {
            k: v if isinstance(v, str) else json.dumps(v) for k, v in role["metadata"].items()
        }
        yield from same("metadata", metadata, as_text)

        sizes = [role["volume_size"]] * role["volumes"] + [role["root_volume_size"]]
        attached = [
            volume["size"]
            for volume in self.owned.volumes
            if any(link["server_id"] == server["id"] for link in volume["attachments"])
        ]
        yield from same("sizes of volumes", sorted(attached), sorted(filter(None, sizes)))

    def nic_faults(self, node: Node) -> Faults:
        baremetal, networks, told = (
            self.plan["baremetal"],
            node.role["networks"],
            node.values["nics"],
        )
        yield from same("NICs", len(node.ports), 1 if baremetal else len(networks))
        yield from same("networks in its values", [nic["network"] for nic in told], networks)
        floating = [len(self.floating_ips(port)) for port in node.ports]
        yield from same(
            "floating IPs by NIC",
            floating,
            [int(node.role["floating_ip"])] + [0] * len(floating[1:]),
        )

        for nic, port in zip(told, node.ports, strict=False):
            what = f"NIC on {nic['network']}"
            yield from same(f"address of its {what}", nic["address"], address_of(port))
            # Ironic gives the port the machine's MAC later, so Heat cannot tell it to the node.
            if not baremetal:
                yield from same(f"MAC of its {what}", nic.get("mac"), port["mac_address"])
                is_guarded = self.networks[nic["network"]]["port_security"]
                yield from same(
                    f"port security of its {what}", port["port_security_enabled"], is_guarded
                )
                ipv6 = [f"{it['ip_address']}/64" for it in port["fixed_ips"][1:]]
                yield from same(f"IPv6 of its {what}", nic.get("ipv6", []), ipv6)
        reserved = {address_of(port) for port in self.owned.ports if not port["device_id"]}
        for nic in told[len(node.ports) :]:
            if nic["address"] not in reserved:
                yield f"no port reserves {nic['address']}"
        # A bare-metal node's first network is the cloud's own, whose range no profile knows.
        for nic in told[int(baremetal) :]:
            network = self.networks[nic["network"]]
            expected = (network["cidr"], network["purpose"])
            yield from same(f"its {nic['network']}", (nic["cidr"], nic["purpose"]), expected)
            if ip_address(nic["address"]) not in ip_network(network["cidr"]):
                yield f"{nic['address']} is outside {nic['network']}"

    def joining_faults(self, nodes: list[Node]) -> Faults:
        """A node knows where and how to join in its own part, and no secret beyond that."""
        founders = "manager" if self.plan["api"] else "first"
        managers = [node for node in nodes if node.role["node_type"] == founders]
        first = managers[0] if managers else None
        secrets = (
            {name: first.values.get(name) for name in SECRETS_NEEDED[founders]} if first else {}
        )
        if first and (not all(secrets.values()) or len(set(secrets.values())) < len(secrets)):
            yield f"{first.name} lacks a secret, or has one twice"
            return
        for node in nodes:
            kind = node.role["node_type"]
            needed = SECRETS_NEEDED.get(kind, set())
            text = "".join(user_data.parts(node.server))
            held = {name for name, secret in secrets.items() if secret and secret in text}
            yield from same(f"{node.name}: secrets", sorted(held), sorted(needed))
            if any(node.values.get(name) != secrets[name] for name in needed):
                yield f"{node.name}: a secret differs from the first node's"
            if first and kind in ("manager", "worker"):
                told = node.values.get("api.managers") or node.values["ucp_master_host"]
                if not {address_of(it.ports[0]) for it in managers} & set(told.split(",")):
                    yield f"{node.name} would join {told}, where there is no manager"

    def peer_faults(self, nodes: Mapping[str, list[Node]]) -> Faults:
        for node in nodes.get("frrs", []):
            neighbours = ",".join(str(worker.address_on("tun")) for worker in nodes["workers"])
            yield from same(f"{node.name}: peers", node.values.get("peers"), neighbours)

    def role_output_faults(self, nodes: Mapping[str, list[Node]]) -> Faults:
        def per_member(output: str, role: str, each: list[Any]) -> Faults:
            expected = each[0] if self.roles[role]["single"] else each
            yield from same(f"output {output}", self.outputs.get(output), expected)

        for role, members in nodes.items():
            yield from per_member(f"{role}_ips", role, [self.way_in(node) for node in members])
            # The guest stand-in signals the server's name, so this shows whose handle each got.
            signals = [json.dumps({"1": {"hostname": node.name}}) for node in members]
            yield from per_member(f"{role}_wc_data", role, signals)

        for output, (role, network) in ADDRESS_OUTPUTS.items():
            if role == "workers" and self.shown["parameters"].get("single_node") == "true":
                role = "ucp"
            if role in nodes and output in self.outputs:
                yield from per_member(output, role, [it.address_on(network) for it in nodes[role]])

    def router_output_faults(self, routers: list[Json]) -> Faults:
        ports = [port for server in routers for port in self.ports_of(server)]
        choices = {
            "public_network_ext_router_ip": [ip for it in ports for ip in self.floating_ips(it)],
            "control_network_ext_router_ip": [address_of(port) for port in ports],
            "api_url": [
                f"https://{it['floating_ip_address']}:6443" for it in self.owned.floating_ips
            ],
            "accessible_router": [router["id"] for router in self.owned.routers],
        }
        for output, possible in choices.items():
            if output in self.outputs and (self.outputs[output] or None) not in (
                possible or [None]
            ):
                yield f"output {output}: expected one of {possible}, found {self.outputs[output]!r}"

    def other_output_faults(self, nodes: list[Node]) -> Faults:
        secrets = {node.values[name] for node in nodes for name in SECRETS if node.values.get(name)}
        without_router = self.plan["external_router"] == "none"
        for output in self.shown["outputs"]:
            name, value = output["output_key"], output["output_value"]
            text = json.dumps(value)
            if "output_error" in output:
                yield f"output {name}: {output['output_error']}"
            elif any(secret in text for secret in secrets) or "X-Auth-Token" in text:
                yield f"output {name} gives a secret away"
            elif name.endswith("_ext_router_ip"):
                yield from same(f"output {name} is null", value is None, without_router)
            elif value is None:
                yield f"output {name} is null"
            elif isinstance(value, str) and name in self.shown["parameters"]:
                yield from same(f"output {name}", value, self.shown["parameters"][name])
