"""Describes what a stack has made, in words that are the same for two stacks of one template."""

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping
from difflib import unified_diff

from cloud import Json
from stack import Stack
from tenant import Inventory
from user_data import values_of

Portrait = dict[str, dict[str, str]]

FIELDS = {
    "servers": "name flavor image metadata key_name OS-EXT-AZ:availability_zone config_drive"
    " addresses security_groups os-extended-volumes:volumes_attached user_data",
    "ports": "name network_id device_id fixed_ips port_security_enabled security_groups"
    " allowed_address_pairs",
    "floating_ips": "port_id fixed_ip_address floating_network_id",
    "networks": "name mtu port_security_enabled",
    "subnets": "name network_id cidr gateway_ip allocation_pools enable_dhcp dns_nameservers",
    "routers": "name",
    "security_groups": "name description rules",
    "volumes": "name size",
    "server_groups": "name members",
}
RULE = "direction ethertype protocol port_range_min port_range_max remote_ip_prefix remote_group_id"
# What Heat adds to a name for each stack, and to the end.
RANDOM_PART = re.compile(r"-[a-z2-7]{12}(?=-|\b)")


def portrait(stack: Stack) -> Portrait:
    """Each id and each address that the cloud has chosen becomes the name of what has it."""
    made = stack.made()
    words = dict(own_words(stack, made))
    neutral = naming(words | dict(chosen_addresses(made, words)))
    # The template spells out a subnet's addresses, though a port may draw its pool's first or last.
    namings = dict.fromkeys(FIELDS, neutral) | {"subnets": naming(words)}

    def describe(kind: str, thing: Json) -> str:
        lines = (f"{key}: {spelt(key, thing)}" for key in FIELDS[kind].split())
        return "\n".join(sorted_lists(namings[kind](line)) for line in lines)

    things = {
        kind: {
            neutral(it["id"]): describe(kind, it) for it in getattr(made, kind) if it["id"] in words
        }
        for kind in FIELDS
    }
    outputs = stack.show()["outputs"]
    shown = {it["output_key"]: json.dumps(it, sort_keys=True) for it in outputs}
    return things | {"outputs": {key: neutral(text) for key, text in shown.items()}}


def naming(words: Mapping[str, str]) -> Callable[[str], str]:
    known = re.compile("|".join(rf"{re.escape(it)}\b" for it in sorted(words, key=len)[::-1]))
    return lambda text: RANDOM_PART.sub("", known.sub(lambda it: f"<{words[it[0]]}>", text))


def own_words(stack: Stack, made: Inventory) -> Iterator[tuple[str, str]]:
    """Yields each id and secret of a stack, with what it stands for."""
    for path, resource in stack.snapshot().items():
        if resource.physical_id:
            yield resource.physical_id, path.replace("/", "-")
    yield stack.path().rpartition("/")[2], "stack"
    yield from ((it["keypair"]["name"], "key") for it in made.key_pairs)
    for values in map(values_of, made.servers):
        for key in ("worker_secret", "manager_secret", "admin_password"):
            yield from ((secret, key) for secret in [values.get(key)] if secret)
        yield from ((it["proof"], "proof") for it in [values.get("api.voucher")] if it)


def chosen_addresses(made: Inventory, names: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for port in (it for it in made.ports if it["id"] in names):
        yield port["mac_address"], f"MAC of {names[port['id']]}"
        for fixed in port["fixed_ips"]:
            yield fixed["ip_address"], f"address of {names[port['id']]}"
    for floating in made.floating_ips:
        yield floating["floating_ip_address"], f"address of {names[floating['id']]}"


def spelt(key: str, thing: Json) -> str:
    if key == "user_data":
        return without_logins(base64.b64decode(thing["OS-EXT-SRV-ATTR:user_data"]).decode(), thing)
    if key == "rules":
        rules = thing["security_group_rules"]
        return json.dumps([[rule[it] for it in RULE.split()] for rule in rules])
    return json.dumps(thing.get(key, []), sort_keys=True)


def without_logins(text: str, server: Json) -> str:
    """The way to signal Heat holds the stack's own name, a token or a password."""
    values = values_of(server)
    for key in ("signal", "signal.user"):
        if login := values.get(key):
            text = text.replace(json.dumps(login), f"<{type(login).__name__} {key}>")
    return text


def sorted_lists(line: str) -> str:
    """Neutron and Nova give these in any order."""
    key, _, text = line.partition(": ")
    if key not in ("rules", "security_groups", "members", "allowed_address_pairs"):
        return line
    return f"{key}: {sorted(map(json.dumps, json.loads(text)))}"


def differences(nested: Portrait, bundled: Portrait) -> Iterator[str]:
    for kind, things in nested.items():
        for name in sorted(things.keys() | bundled[kind].keys()):
            one, other = (it.get(name, "").splitlines() for it in (things, bundled[kind]))
            if lines := list(unified_diff(one, other, "nested", "bundled", n=0, lineterm="")):
                yield f"{kind} {name}:\n" + "\n".join(lines)
