"""answers.py SEED COUNT: prints COUNT random uses of each function, with Heat's answer to each.

A line is `[template, answer]`. The answer is `[value]` of the output `o`, or `[]` for a refusal.
It is `["<fails>"]` for a `yaql` that Heat validates and cannot evaluate.
"""

import json
import random
import re
import sys
from collections.abc import Callable
from typing import Any

from heat.engine import stk_defn

import offline_heat
from offline_heat import Request
from queries import QUERIED, Queries

Json = dict[str, Any]

OLDEST, JUNO, KILO, NEWTON = "2013-05-23", "2014-10-16", "2015-04-30", "2016-10-14"
FILES = {"file": "text of a file\n"}
TEXTS = ["", "a", "ab", "a,b", "a b/c", "$a $ab ${a}", "é\"'\\\n", "1", " 010", "1e3", "True", "no"]
SCALARS = [*TEXTS, None, True, False, 0, 1, -1, 2, 1.0, 2.5, 1e22]
KEYS = ["a", "b", "ab", "$a", "$ab", "1"]
URL_PARTS: dict[str, list[Any]] = {
    "scheme": ["http", "mysql+pymysql", "a:b", ""],
    "username": TEXTS,
    "password": TEXTS,
    "host": ["example.org", "::1", "[::1]", "a b"],
    "port": [80, "443", 0, 70000, "x"],
    "path": ["", "/", "a b", "/a/é"],
    "fragment": TEXTS,
    "query": [{}, {"a": "b c/d", "e": 1}, {"é": True}],
}
YAQL = ["$", "$.data", "a", "len(", *"()[]{},.+-*", "=>", "->", "=", "1", "1.5", "'a'"]
YAQL += ["and", "not", "in", "true", "?.", "!"]
CONSTRAINTS: list[Json] = [
    {"range": {"min": 0, "max": 2}},
    {"length": {"min": 1, "max": 2}},
    {"modulo": {"step": 2, "offset": 1}},
    {"allowed_values": ["1", 1, 0]},
    {"allowed_pattern": "a|ab"},
    {"allowed_pattern": "(?!b)[[a-z]*,?b?\\Z"},
]
ADDRESSES = ["10.0.0.1", "10.0.0.01", "10.0.0", "10.0.0.1/24", "10.0.0.0/33", "10/8", "fd00::/64"]
ADDRESSES += [
    "fd00::1",
    "fa:16:3e:00:00:01",
    "fa16.3e00.0001",
    "a.org",
    "A.org",
    "a.org.",
    "-a",
    "",
]
CUSTOM = ["ip_addr", "net_cidr", "ip_or_cidr", "mac_addr", "dns_name", "dns_domain", "json_string"]


class Cases(random.Random):
    """Mostly arguments of the right type, and now and then any value."""

    def any(self, depth: int = 2) -> Any:
        kind = self.randrange(4) if depth else 0
        if kind == 2:
            return [self.any(depth - 1) for _ in range(self.randrange(3))]
        if kind == 3:
            return {key: self.any(depth - 1) for key in self.sample(KEYS, self.randrange(3))}
        return self.choice(SCALARS)

    def mostly(self, value: Any) -> Any:
        return self.any() if self.random() < 0.1 else value

    def text(self) -> Any:
        return self.mostly(self.choice(TEXTS))

    def items(self, item: Callable[[], Any]) -> Any:
        return self.mostly([item() for _ in range(self.randrange(4))])

    def map(self, value: Callable[[], Any]) -> Any:
        return self.mostly({key: value() for key in self.sample(KEYS, self.randrange(4))})

    def path(self) -> list[Any]:
        return self.choices([*KEYS, 0, 1, -1, "0"], k=self.randrange(3))

    def condition(self, depth: int = 2) -> Any:
        name = self.choice(["equals", "not", "and", "or", "contains"])
        if not depth:
            return self.choice([True, False, "c"])
        if name == "equals":
            return {name: self.choices([0, 1, 1.0, True, "1", [1], {"a": 1}, None], k=2)}
        if name == "contains":
            return {name: [self.text(), self.items(self.text)]}
        operands = [self.condition(depth - 1) for _ in range(self.choice([1, 2, 2, 2, 3]))]
        return {name: operands[0] if name == "not" else operands}

    def calls(self) -> list[tuple[str, Any, list[str]]]:
        """Each function's name, arguments, and the old versions in which it differs."""
        text, items, any_ = self.text, self.items, self.any

        def replacement() -> Json:
            return {"template": self.mostly("$a, $ab and 1 b"), "params": self.map(any_)}

        loops = {key: self.choice([items(text), self.map(any_)]) for key in self.sample(KEYS, 2)}
        flag = self.choice([{}, {"permutations": False}])
        changes = {"keys": self.map(lambda: self.choice(KEYS)), "values": self.map(any_)}
        members = [".member.0.Name=a", ".member.0.Value=b", ".member.1.Name=c=d"]
        url = {key: self.choice(URL_PARTS[key]) for key in self.sample(sorted(URL_PARTS), 4)}
        algorithm = self.choice(["md5", "SHA1", "sha224", "sha256", "sha384", "sha512", "crc"])
        return [
            ("list_join", [text(), items(text), items(any_)][: self.randint(2, 3)], [KILO]),
            ("str_replace", replacement(), [KILO]),
            ("str_replace_strict", replacement(), []),
            ("str_replace_vstrict", replacement(), []),
            ("str_split", [self.choice(",a "), text(), any_(0)][: self.randint(2, 3)], []),
            ("digest", [algorithm, text()], []),
            ("repeat", {"for_each": loops, "template": any_(), **flag}, [KILO, NEWTON]),
            ("map_merge", items(lambda: self.map(any_)), []),
            ("map_replace", [self.map(text), changes], []),
            ("list_concat", items(lambda: items(any_)), []),
            ("list_concat_unique", items(lambda: items(any_)), []),
            ("filter", [items(any_), items(any_)], []),
            ("contains", [text(), self.choice([items(text), text()])], []),
            ("make_url", url, []),
            ("yaql", {"expression": " ".join(self.choices(YAQL, k=self.randint(1, 4)))}, []),
            ("if", [self.mostly(self.condition()), any_(), any_()][: self.randint(2, 3)], []),
            ("get_param", ["p", *self.path()], []),
            ("get_attr", ["r", self.choice(["value"] * 9 + ["valve"]), *self.path()], []),
            ("get_resource", self.mostly("r"), []),
            ("get_file", self.choice(["file", "absent"]), []),
            ("Ref", self.choice("prx"), [OLDEST]),
            ("Fn::Base64", text(), [OLDEST]),
            ("Fn::Join", [text(), items(text)], [OLDEST]),
            ("Fn::Split", [self.choice(",a"), text()], [OLDEST]),
            ("Fn::Replace", [self.map(text), text()], [OLDEST]),
            ("Fn::Select", [self.choice([*KEYS, 0, -1]), any_()], [OLDEST, JUNO]),
            ("Fn::MemberListToMap", ["Name", "Value", self.sample(members, 2)], [OLDEST]),
        ]

    def of_call(self, name: str, arguments: Any, old: list[str]) -> Json:
        is_dropped = name[0].isupper()
        version = self.choice(old * (9 if is_dropped else 1) + ["wallaby"] * 2)
        template = template_of([{name: arguments}] if name == "if" else {name: arguments}, version)
        if name in ("get_param", "Ref"):
            template["parameters"] = {"p": {"type": "json", "default": [self.any(), self.any()]}}
        if name in ("get_attr", "get_resource", "Ref"):
            properties = {"value": self.choice([self.map, self.items])(self.any)}
            template["resources"] = {"r": {"type": "OS::Heat::Value", "properties": properties}}
        if name == "if":
            template["conditions"] = {"c": self.choice([True, False])}
        return template

    def of_parameters(self) -> list[Json]:
        kinds = ["string", "number", "boolean", "comma_delimited_list", "json"]
        declarations: list[Json] = [{"type": kind, "default": self.any()} for kind in kinds]
        for constraint in CONSTRAINTS:
            kind = "number" if constraint.keys() & {"range", "modulo"} else "string"
            default = self.choice([*TEXTS[:4], "1"] + [0, 1, 2, 3, 2.5] * (kind == "number"))
            declarations.append({"type": kind, "default": default, "constraints": [constraint]})
        for name in self.sample(CUSTOM, 3):
            custom, default = [{"custom_constraint": name}], self.choice(ADDRESSES)
            declarations.append({"type": "string", "default": default, "constraints": custom})
        read = template_of({"get_param": "p"}, "wallaby")
        return [read | {"parameters": {"p": each}} for each in declarations]


def template_of(value: Any, version: str) -> Json:
    return {"heat_template_version": version, "outputs": {"o": {"value": value}}}


def answer_of_yaql(stack: Any) -> list[Any]:
    try:
        return [json.loads(json.dumps(stack.outputs["o"].get_value()))]
    except Exception:  # So does yaql.
        return ["<fails>"]


def answer(template: Json) -> list[Any]:
    try:
        stack = offline_heat.build(Request(json.loads(json.dumps(template)), dict(FILES), [], {}))
        stack.validate()
        if "yaql" in template["outputs"]["o"]["value"]:
            return answer_of_yaql(stack)
        for name, resource in stack.resources.items():
            resource.action, resource.status = resource.CREATE, resource.COMPLETE
            resource.resource_id = f"<id of {name}>"
            resource.attributes.reset_resolved_values()
            stk_defn.update_resource_data(stack.defn, name, resource.node_data(for_outputs=True))
        return [stack.outputs["o"].get_value()]
    except Exception:  # Heat's functions raise whatever Python does.
        return []


def main(seed: str, count: int) -> None:
    offline_heat.start()
    cases, templates = Cases(seed), {}
    for _ in range(count):
        for template in [cases.of_call(*call) for call in cases.calls()] + cases.of_parameters():
            templates[json.dumps(template)] = template
    for _ in range(count * 25):
        call = {"expression": Queries(cases.random()).any(3), "data": QUERIED}
        templates[json.dumps(call)] = template_of({"yaql": call}, "wallaby")
    for template in templates.values():
        line = json.dumps([template, answer(template)], separators=(",", ":"))
        # yaql's `str` of a lazy list tells where that lies in memory, which differs in each run.
        print(re.sub(r"(?<= object at )0x[0-9a-f]+", "0x0", line))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
