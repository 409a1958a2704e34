"""Gives the servers consoles. The fake hypervisor shows the same three lines for all."""

import os
from pathlib import Path
from typing import Any


def console_file(server_id: str) -> Path:
    return Path(os.environ["LAB_DIR"], "state", f"console-{server_id}")


def install() -> None:
    from nova.virt.fake import FakeDriver

    def read(self: Any, context: Any, instance: Any) -> bytes:
        file = console_file(instance.uuid)
        return file.read_bytes() if file.exists() else b""

    FakeDriver.get_console_output = read
