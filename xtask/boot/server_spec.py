"""A server as Heat would ask Nova for it."""

import dataclasses
import email
import json
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import yaml

MARK = re.compile(r"^#@(\w+)@$", re.MULTILINE)


@cache
def scripts_of(tree: Path) -> tuple[str, dict[str, str]]:
    """The script with its marks, and each module by the name in its mark."""
    modules = {
        file.stem.removeprefix("module-").replace("-", "_"): file.read_text()
        for file in tree.glob("scripts/module-*.sh")
    }
    return (tree / "scripts/instance_boot.sh").read_text(), modules


@dataclass(frozen=True)
class Port:
    network: str
    mac: str
    address: str
    cidr: str
    gateway: str | None

    @property
    def with_length(self) -> str:
        return f"{self.address}/{self.cidr.split('/')[1]}"


@dataclass(frozen=True)
class Server:
    name: str
    ports: list[Port]
    user_data: str
    tree: Path

    @classmethod
    def from_json(cls, server: dict[str, Any], tree: str) -> Self:
        ports = [Port(**port) for port in server["ports"]]
        return cls(server["name"], ports, server["user_data"], Path(tree))

    @property
    def instance_id(self) -> str:
        return f"id-of-{self.name}"

    def part(self, content_type: str) -> str:
        parts = email.message_from_string(self.user_data).walk()
        [part] = (part for part in parts if part.get_content_type() == content_type)
        return str(part.get_payload())

    @cached_property
    def script(self) -> str:
        return self.part("text/x-shellscript")

    @cached_property
    def values_file(self) -> dict[str, str]:
        file: dict[str, str]
        [file] = yaml.load(self.part("text/cloud-config"), yaml.CSafeLoader)["write_files"]
        return file

    @property
    def values(self) -> dict[str, Any]:
        return dict(json.loads(self.values_file["content"]))

    def having(self, **values: object) -> Self:
        """The same server with some other values, and still the modules that Heat chose."""
        before = self.values_file["content"].strip()
        after = json.dumps(self.values | values)
        return dataclasses.replace(self, user_data=self.user_data.replace(before, after))

    @cached_property
    def modules(self) -> set[str]:
        """Those that have been filled in."""
        return {name for name, text in scripts_of(self.tree)[1].items() if text in self.script}

    def with_modules(self, *more: str) -> Self:
        """The same server, as if Heat had chosen these modules too."""
        template, modules = scripts_of(self.tree)
        chosen = {name: modules[name] for name in self.modules.union(more)}
        script = MARK.sub(lambda mark: chosen.get(mark[1], ""), template)
        return dataclasses.replace(self, user_data=self.user_data.replace(self.script, script))

    def with_every_module(self) -> Self:
        return self.with_modules(*scripts_of(self.tree)[1])
