"""A server as Heat would ask Nova for it."""

import dataclasses
import email
import json
from dataclasses import dataclass
from typing import Any, Self

import yaml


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

    @classmethod
    def from_json(cls, server: dict[str, Any]) -> Self:
        return cls(server["name"], [Port(**port) for port in server["ports"]], server["user_data"])

    def part(self, content_type: str) -> str:
        parts = email.message_from_string(self.user_data).walk()
        [part] = (part for part in parts if part.get_content_type() == content_type)
        return str(part.get_payload())

    @property
    def script(self) -> str:
        return self.part("text/x-shellscript")

    @property
    def values_file(self) -> dict[str, str]:
        file: dict[str, str]
        [file] = yaml.safe_load(self.part("text/cloud-config"))["write_files"]
        return file

    @property
    def values(self) -> dict[str, Any]:
        return dict(json.loads(self.values_file["content"]))

    def having(self, **values: object) -> Self:
        """The same server with some other values."""
        before = self.values_file["content"].strip()
        after = json.dumps(self.values | values)
        return dataclasses.replace(self, user_data=self.user_data.replace(before, after))
