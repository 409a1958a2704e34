"""What the hypervisor needs of the two kinds of node: native ones, and emulated guests."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from nova_server import Nic, NovaServer
from system_image import SystemImage

# As on Nova, the NICs start at this PCI slot, and so are ens3, ens4, ...
FIRST_NIC_SLOT = 3


class Machine(Protocol):
    """One server's disk, and the processes that run from it."""

    def is_on(self) -> bool: ...

    def power_on(self, server: NovaServer) -> None:
        """Also makes the host's end of each NIC."""

    def add_nic(self, nic: Nic) -> None: ...

    def power_off(self) -> None:
        """Cuts the power. The disk stays, and the NICs go."""

    def discard(self) -> None: ...


class Platform(Protocol):
    patience: int
    """How many seconds a cluster may take to settle."""
    container_environment: Sequence[str]

    def image(self, suite: str) -> SystemImage: ...

    def machine(self, name: str, image: SystemImage, drive: Path, console: Path) -> Machine:
        """`drive` is a folder with the files of its config drive."""
