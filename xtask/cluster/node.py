"""A running node: its console, and a way in by SSH that does not depend on heatgen."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cloud import Json
from nova_server import NovaServer
from programs import run
from user_data import values_of

SSH_OPTIONS = [
    "BatchMode=yes",
    "ConnectTimeout=30",
    "IdentitiesOnly=yes",
    "IdentityAgent=none",
    # Quick to compute under emulation.
    "KexAlgorithms=curve25519-sha256",
    "LogLevel=ERROR",
    "ServerAliveInterval=15",
    "StrictHostKeyChecking=no",
    "UserKnownHostsFile=/dev/null",
]


@dataclass(frozen=True)
class Node:
    server: NovaServer
    console: Path
    enter_namespace: Sequence[str]
    private_key: Path
    bastion: Callable[[], "Node"]

    @property
    def name(self) -> str:
        return self.server.hostname

    @property
    def values(self) -> Json:
        """What its boot script is told."""
        return values_of(self.server.shown)

    @property
    def address(self) -> str:
        return str(self.server.nics[0].address.ip)

    @property
    def ssh(self) -> list[str]:
        """The command that logs in as an admin would: by a floating IP, or through the bastion."""
        return [*self.enter_namespace, *self._ssh()]

    def _ssh(self, *options: str) -> list[str]:
        if not self.server.floating_ip:
            options += (f"-oProxyCommand={shlex.join(self.bastion()._ssh('-W', '%h:%p'))}",)
        return [
            *("ssh", "-F", "none", "-i", str(self.private_key)),
            *(f"-o{option}" for option in SSH_OPTIONS),
            *options,
            f"debian@{self.server.floating_ip or self.address}",
        ]

    def run(self, script: str) -> str:
        return run(*self.ssh, script)

    def logs(self) -> dict[str, str]:
        """Returns the text of the console, the journal and /var/log, by a name fit for a file."""
        return {
            "console": self.console.read_text(errors="replace"),
            "journal": self.run("sudo journalctl --all --no-pager --output short-monotonic"),
            "var-log": self.run(
                "sudo find /var/log -name journal -prune -o -type f -exec tail -vn +1 {} +"
            ),
        }
