"""Random trees of templates, whose outputs show what becomes of values that cross their borders.

Bundling knows neither the top template's parameters nor the attributes of a real subnet.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

TEXT, NUMBER, FLAG, LIST, DATA = KINDS = (
    "string",
    "number",
    "boolean",
    "comma_delimited_list",
    "json",
)
LITERALS: dict[str, tuple[Any, ...]] = {
    TEXT: ("blue", "a,,c", "", "10.0.0.0/8", " x y ", "7", "True", 'it\'s "%"'),
    NUMBER: (0, 1, 7, 2.5),
    FLAG: (True, False),
    LIST: (["up", "down"], ["x,y", "z"], [], [""]),
    DATA: ({"a": "up,down", "b": ["p", "q"]}, {"a": 7, "b": {"a": None}}, [{"a": True}, "z"], {}),
}
# By kind, some paths into the subnet. It has no gateway, and one pool.
ATTRIBUTES: dict[str, tuple[list[Any], ...]] = {
    TEXT: (["cidr"], ["gateway_ip"], ["allocation_pools", 0, "start"], ["gateway_ip"]),
    NUMBER: (["ip_version"],),
    FLAG: (["enable_dhcp"],),
    LIST: (["dns_nameservers"],),
    DATA: (["allocation_pools"], ["allocation_pools", 0], ["allocation_pools", 1]),
}
SUBNET = {"cidr": "10.3.0.0/26", "gateway_ip": None, "dns_nameservers": ["10.3.0.8", "10.3.0.9"]}
# What Heat converts to a parameter of each kind.
PASSABLE = {
    TEXT: (TEXT, TEXT, NUMBER, FLAG),
    NUMBER: (NUMBER,),
    FLAG: (FLAG,),
    LIST: (LIST, TEXT),
    DATA: (DATA, DATA, LIST),
}
STEPS = ("a", "b", "start", "absent", 0, 1, "0", 5)


@dataclass
class Template:
    random: Random
    parameters: dict[str, dict[str, Any]]
    resources: dict[str, Any] = field(default_factory=dict)
    attributes: list[tuple[str, list[Any]]] = field(default_factory=list)
    """What its resources offer so far, each with its kind."""

    def read(self, kind: str) -> Any:
        named = [name for name, it in self.parameters.items() if it["type"] == kind]
        reads: list[Any] = [{"get_param": name} for name in named] * 3
        reads += [{"get_attr": path} for its, path in self.attributes if its == kind]
        return self.random.choice([*reads, self.random.choice(LITERALS[kind])])

    def part(self) -> Any:
        """Of a parameter, by a path that may lead nowhere or that a parameter decides."""
        containers = [name for name, it in self.parameters.items() if it["type"] in (LIST, DATA)]
        if not containers:
            return None
        steps = [*STEPS, self.read(NUMBER), self.read(TEXT)]
        path = self.random.choices(steps, k=self.random.randint(1, 2))
        return {"get_param": [self.random.choice(containers), *path]}

    def value(self, kind: str, depth: int = 2) -> Any:
        def inner(its: str) -> Any:
            return self.value(its, depth - 1)

        if depth == 0 or kind in (NUMBER, FLAG) or self.random.random() < 0.5:
            return self.read(kind)
        flags = [name for name, it in self.parameters.items() if it["type"] == FLAG]
        if flags and self.random.random() < 0.15:
            return {"if": [{"get_param": flags[0]}, inner(kind), inner(kind)]}
        anything = self.random.choice([inner(self.random.choice(KINDS)), self.part()])
        spelt = {"str_replace": {"template": "<X>/Y", "params": {"X": anything, "Y": inner(TEXT)}}}
        calls: dict[str, list[Any]] = {
            TEXT: [spelt, {"list_join": ["-", inner(LIST)]}, {"str_split": ["/", spelt, 1]}],
            LIST: [
                [spelt, "last"],
                {"str_split": [",", spelt]},
                {"list_concat": [inner(LIST), inner(LIST)]},
                {"repeat": {"for_each": {"%x%": inner(LIST)}, "template": "at-%x%"}},
            ],
            DATA: [
                {"a": anything, "b": inner(LIST)},
                {"map_merge": [{"a": inner(TEXT)}, {"b": anything}]},
            ],
        }
        return self.random.choice(calls[kind])

    def passed_to(self, declared: dict[str, Any]) -> Any:
        kind, luck = declared["type"], self.random.random()
        if luck < 0.1:
            return None
        if luck < 0.2 and kind == TEXT:
            return self.part()
        return self.value(self.random.choice(PASSABLE[kind]))

    def nest(self, name: str, file: Path, levels: int) -> None:
        declared = random_parameters(self.random)
        for it in declared.values():
            if self.random.random() < 0.5:
                it["default"] = self.random.choice(LITERALS[it["type"]])
        outputs = Template(self.random, declared).write(file, levels - 1)
        passed = {
            key: self.passed_to(it)
            for key, it in declared.items()
            if "default" not in it or self.random.random() < 0.8
        }
        definition = {"type": file.name, "properties": passed}
        if self.random.random() < 0.7:
            self.resources[name] = definition
            self.attributes += [(kind, [name, key]) for key, kind in outputs.items()]
            return
        texts = [key for key in passed if declared[key]["type"] == TEXT]
        passed |= {key: "member-%index%" for key in texts[1:]}
        group = {"count": 2, "resource_def": definition}
        self.resources[name] = {"type": "OS::Heat::ResourceGroup", "properties": group}
        self.attributes += [(kind, [name, f"resource.1.{key}"]) for key, kind in outputs.items()]
        self.attributes.append((DATA, [name, "seen"]))

    def write(self, file: Path, levels: int) -> dict[str, str]:
        """Writes it and all that it nests, and returns the kind of each output."""
        children = [f"{file.stem}{at}" for at in range(self.random.randint(1, 2) if levels else 0)]
        for name in children:
            self.nest(name, file.with_stem(name), self.random.randint(1, levels))
        seen = {
            "parameters": [{"get_param": name} for name in self.parameters],
            "parts": [self.part() for _ in range(3)],
            "nested": [{"get_attr": [name, "seen"]} for name in children],
        }
        self.resources["held"] = {"type": "OS::Heat::Value", "properties": {"value": seen}}
        kinds = {f"out{at}": self.random.choice(KINDS) for at in range(2)}
        values = {name: self.value(kind) for name, kind in kinds.items()}
        values["seen"] = [{"get_attr": ["held", "value"]}, *values.values()]
        template = {
            "heat_template_version": "wallaby",
            "parameters": self.parameters,
            "resources": self.resources,
            "outputs": {name: {"value": it} for name, it in values.items()},
        }
        file.write_text(json.dumps(template, indent=1))
        return kinds


def random_parameters(random: Random) -> dict[str, dict[str, Any]]:
    return {f"p{at}": {"type": kind} for at, kind in enumerate(random.choices(KINDS, k=4))}


def write_tree(random: Random, top: Path, subnet_id: str) -> dict[str, Any]:
    """Returns the values to deploy it with."""
    template = Template(random, random_parameters(random))
    template.resources["subnet"] = {"type": "OS::Neutron::Subnet", "external_id": subnet_id}
    for kind, paths in ATTRIBUTES.items():
        template.attributes += [(kind, ["subnet", *path]) for path in paths]
    template.write(top, levels=2)
    return {name: random.choice(LITERALS[it["type"]]) for name, it in template.parameters.items()}
