"""Prints, as JSON, the servers that Heat would ask Nova for: a tree and groups for each profile.

Heat's own library evaluates the templates. Only what a cloud would supply is made up: ids,
addresses, MACs, random strings and the wait handles' commands.
"""

import argparse
import hashlib
import ipaddress
import json
import multiprocessing
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

from heat.common import template_format
from heat.engine import attributes, function
from heat.engine.hot import functions
from heat.engine.resources.openstack.heat.resource_group import ResourceGroup
from heat.engine.resources.template_resource import TemplateResource

import offline_heat
from project import new_public_key

# Stands for a network that the templates use but do not make.
PROVIDER_SUBNET = {"cidr": "172.16.0.0/24", "gateway_ip": "172.16.0.1", "host_routes": []}


def wait_handle(transport: str, name: str, secret: str) -> dict[str, str | None]:
    """The attributes by which a server signals."""
    url = f"https://heat.test/v1/stacks/{name}/resources/wait_handle/signal"
    if transport == "HEAT_SIGNAL":
        user = {"user_id": "a-user", "password": secret, "project_id": "a-project"}
        # Heat adds the version even if the catalog has it.
        urls = {"auth_url": "https://keystone.test/v3/v3", "alarm_url": url}
        return {"curl_cli": None, "signal": json.dumps(user | urls)}
    headers = "-H 'Content-Type: application/json' -H 'Accept: application/json'"
    command = f"curl -i -X POST -H 'X-Auth-Token: {secret}' {headers} {url}"
    return {"curl_cli": command, "signal": "null"}


class Deployment:
    """One stack and all that is nested in it, evaluated on demand."""

    def __init__(self, top: Any) -> None:
        self.top = top
        self.stacks = {id(top.defn): top}
        self.by_id: dict[str, Any] = {}
        self.taken: Counter[str] = Counter()
        self.nested, self.port = cache(self.nest), cache(self.make_port)
        functions.GetResource.result = lambda call: self.id_of(self.target(call, call.args))
        functions.GetAttAllAttributes.result = lambda call: self.get_attr(call)

    def target(self, call: Any, name: object) -> Any:
        return self.stacks[id(call.stack)][function.resolve(name)]

    def id_of(self, resource: Any) -> str:
        name = f"{resource.stack.name}-{resource.name}"
        self.by_id[name] = resource
        return name

    def nest(self, name: str) -> Any:
        parent = self.by_id[name]
        stack = parent._parse_nested_stack(name, parent.child_template(), parent.child_params())
        self.stacks[id(stack.defn)] = stack
        return stack

    def members(self, name: str) -> list[Any]:
        return sorted(self.nested(name).values(), key=lambda it: (len(it.name), it.name))

    def get_attr(self, call: Any) -> Any:
        resource = self.target(call, call._resource_name)
        name, path = function.resolve(call._attribute), function.resolve(call._path_components)
        if isinstance(resource, ResourceGroup) and name == "attributes":
            members = self.nested(self.id_of(resource)).items()
            return {index: self.attribute(member, path[0]) for index, member in members}
        value = self.attribute(resource, name)
        if isinstance(resource, ResourceGroup) and name != "refs_map":
            return [attributes.select_from_attribute(each, path) for each in value]
        return attributes.select_from_attribute(value, path)

    def attribute(self, resource: Any, name: str) -> Any:
        key = self.id_of(resource)
        if isinstance(resource, ResourceGroup) and name == "refs_map":
            return {index: self.id_of(member) for index, member in self.nested(key).items()}
        if isinstance(resource, ResourceGroup):
            return [self.attribute(member, name) for member in self.members(key)]
        if isinstance(resource, TemplateResource):
            return self.nested(key).outputs[name].get_value()
        digest = hashlib.sha256(key.encode()).hexdigest()
        match resource.type(), name:
            case "OS::Neutron::Port", _:
                return self.port(key)[name]
            case "OS::Neutron::FloatingIP", "floating_ip_address":
                return f"203.0.113.{int(digest, 16) % 254 + 1}"
            case "OS::Heat::RandomString", "value":
                return digest[: resource.properties["length"]]
            case "OS::Heat::WaitConditionHandle", _:
                return wait_handle(resource.properties["signal_transport"], key, digest)[name]
        raise LookupError(f"{__file__} cannot make up `{name}` of a {resource.type()}")

    def make_port(self, name: str) -> dict[str, Any]:
        properties = self.by_id[name].properties
        subnet = self.subnet(properties)
        cidr = subnet["cidr"]
        pools = subnet.get("allocation_pools") or [{"start": ipaddress.ip_network(cidr)[2]}]
        self.taken[cidr] += 1
        address = ipaddress.IPv4Address(pools[0]["start"]) + self.taken[cidr]
        others = (self.by_id[it["subnet"]].properties for it in (properties["fixed_ips"] or [])[1:])
        ipv6 = (ipaddress.ip_network(it["cidr"])[self.taken[cidr]] for it in others)
        return {
            "mac_address": "fa:16:" + address.packed.hex(":"),
            "fixed_ips": [{"ip_address": str(it)} for it in (address, *ipv6)],
            "subnets": [subnet],
        }

    def subnet(self, port: Any) -> dict[str, Any]:
        network = self.by_id.get(port["network"])
        if network is None:
            return PROVIDER_SUBNET
        [subnet] = (
            resource.properties
            for resource in network.stack.values()
            if resource.type() == "OS::Neutron::Subnet"
            and resource.properties["network"] == port["network"]
            and resource.properties["ip_version"] == 4
        )
        gateway = subnet["gateway_ip"] or None
        if "gateway_ip" not in subnet.data:
            gateway = str(ipaddress.ip_network(subnet["cidr"])[1])
        return dict(subnet) | {"gateway_ip": gateway}

    def servers(self, resource: Any) -> Iterator[dict[str, Any]]:
        key = self.id_of(resource)
        if isinstance(resource, ResourceGroup | TemplateResource):
            for child in self.members(key):
                yield from self.servers(child)
        elif resource.type() == "OS::Nova::Server" and resource.properties["user_data"]:
            yield {
                "name": resource.properties["name"].replace("_", "-"),
                "ports": [self.nic(nic["port"]) for nic in resource.properties["networks"]],
                "user_data": resource.properties["user_data"],
            }

    def nic(self, name: str) -> dict[str, Any]:
        port = self.port(name)
        return {
            "network": self.by_id[name].properties["network"],
            "mac": port["mac_address"],
            "address": port["fixed_ips"][0]["ip_address"],
            "cidr": port["subnets"][0]["cidr"],
            "gateway": port["subnets"][0]["gateway_ip"],
        }

    def groups(self) -> dict[str, list[dict[str, Any]]]:
        found = {name: list(self.servers(resource)) for name, resource in self.top.items()}
        return {name: servers for name, servers in found.items() if servers}


def resolve(parameters: dict[str, Any], env: Path) -> tuple[str, dict[str, Any]]:
    tree = env.resolve().parents[1]
    request = offline_heat.Request.load(tree / "top.yaml", [env], parameters)
    top = offline_heat.build(request)
    top.parameters.params["OS::stack_id"].user_value = "the-stack"
    return env.stem, {"tree": str(tree), "groups": Deployment(top).groups()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path, nargs="+", help="folders that `heatgen render` wrote")
    parser.add_argument("--profile", default="*")
    parser.add_argument("--parameters", type=json.loads, default={}, help="a JSON object")
    args = parser.parse_args()
    offline_heat.start()
    # Heat would read a fragment's YAML again for every server.
    template_format.parse = cache(template_format.parse)
    given = {"cluster_public_key": new_public_key()} | args.parameters
    envs = [env for tree in args.trees for env in sorted(tree.glob(f"env/{args.profile}.yaml"))]
    with ProcessPoolExecutor(min(len(envs), 4), multiprocessing.get_context("fork")) as pool:
        print(json.dumps(dict(pool.map(partial(resolve, given), envs))))


if __name__ == "__main__":
    main()
