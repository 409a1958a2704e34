"""A node as a system container: Debian's own systemd, on the host's kernel and at its speed.

Its root is nobody on the host. It has its own namespaces of every kind, and its own /dev.
"""

import os
import platform
import pty
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Thread

from build_cache import BuildCache
from cgroup import Cgroup
from machine import FIRST_NIC_SLOT
from namespace import Namespace
from nova_server import Nic, NovaServer
from programs import run
from scratch import Scratch
from system_image import SystemImage, system_image

RECIPE = Path(__file__).with_name("native")
# What a node's users and groups are on the host, from its root on.
FIRST_ID, IDS = 1_000_000, 65_536


class NativeNodes:
    patience = 120
    container_environment: Sequence[str] = ()

    def __init__(self, cache: BuildCache, namespace: Namespace, scratch: Scratch) -> None:
        assert scratch.cgroup, "the host has been checked"
        self._cache, self._namespace, self._cgroup = cache, namespace, scratch.cgroup
        self._cgroup.path.mkdir()
        self._scratch = scratch
        os.chown(scratch.from_outside(scratch.memory), FIRST_ID, FIRST_ID)
        scratch.folder.chmod(0o711)

    def image(self, suite: str) -> SystemImage:
        plain, kernel = system_image(self._cache, suite), platform.release()

        def build(out: Path) -> None:
            run("cp", "--archive", plain.tree, out / "tree")
            shutil.copytree(RECIPE / "files", out / "tree", dirs_exist_ok=True)
            run(RECIPE / "customize", out / "tree", kernel)
            give_to_node(out / "tree")

        built = self._cache.get(f"native-{suite}", build, RECIPE, str(plain.tree), kernel)
        return replace(plain, tree=built / "tree")

    def machine(self, name: str, image: SystemImage, drive: Path, console: Path) -> "NativeNode":
        disk = self._scratch.memory / name
        run(*self._scratch.enter, RECIPE / "make-disk", image.tree, disk)
        root = self._scratch.from_outside(disk / "root")
        # Where cloud-init looks if no block device has the config drive.
        shutil.copytree(drive, root / "var/lib/cloud/seed/config_drive")
        give_to_node(root / "var/lib/cloud")
        return NativeNode(name, self._scratch, self._cgroup.below(name), self._namespace, console)


@dataclass
class NativeNode:
    name: str
    scratch: Scratch
    cgroup: Cgroup
    namespace: Namespace
    console: Path
    _process: subprocess.Popen[bytes] | None = None
    _nics: int = 0

    def is_on(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def power_on(self, server: NovaServer) -> None:
        self.cgroup.make_for(FIRST_ID)
        self._nics = 0
        with user_and_network_namespaces() as holder:
            for nic in server.nics:
                self._add_nic(nic, holder)
            self._process = self._start_init(holder)

    def add_nic(self, nic: Nic) -> None:
        assert self._process, "it is on"
        self._add_nic(nic, self._process.pid)

    def power_off(self) -> None:
        if self._process:
            self.cgroup.remove()
            self._process.wait()
            self._process = None

    def discard(self) -> None:
        self.power_off()
        disk = self.scratch.memory / self.name
        run(*self.scratch.enter, "umount", "--recursive", "--lazy", disk / "root")
        run(*self.scratch.enter, "rm", "-rf", disk)

    def _add_nic(self, nic: Nic, inside: int) -> None:
        name = f"ens{FIRST_NIC_SLOT + self._nics}"
        peer = f"peer name {name} address {nic.mac} mtu {nic.mtu} netns {inside}"
        self.namespace.ip(f"link add {nic.tap} type veth {peer}")
        self._nics += 1

    def _start_init(self, holder: int) -> subprocess.Popen[bytes]:
        screen, terminal = pty.openpty()
        os.fchown(terminal, FIRST_ID, FIRST_ID)
        Thread(target=record, args=(screen, self.console), daemon=True).start()
        command = [
            *self.cgroup.enter,
            *self.scratch.enter,
            *("nsenter", f"--target={holder}", "--user", "--net"),
            *("unshare", "--mount", "--pid", "--uts", "--ipc", "--cgroup", "--fork"),
            # As text, since the node's root may have no way to the checkout.
            *("bash", "-c", "echo; exec >&2\n" + (RECIPE / "power-on").read_text(), "power-on"),
            *(str(self.scratch.memory / self.name / "root"), os.ttyname(terminal)),
        ]
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=terminal,
            cwd="/",
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
            start_new_session=True,
        )
        os.close(terminal)
        # The holder must stay until the node is in its namespaces.
        assert process.stdout
        with process.stdout:
            process.stdout.readline()
        return process


@contextmanager
def user_and_network_namespaces() -> Iterator[int]:
    """Yields a process that holds new ones. Only from outside can it be given a range of users."""
    command = ["unshare", "--user", "--net", "sh", "-c", "echo; read -r _"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout
        holder.stdout.readline()
        for kind in "uid", "gid":
            Path(f"/proc/{holder.pid}/{kind}_map").write_text(f"0 {FIRST_ID} {IDS}")
        yield holder.pid


def record(screen: int, log: Path) -> None:
    # A terminal ends with an error, once nobody has it open.
    with open(screen, "rb", 0) as shown, log.open("ab", 0) as file, suppress(OSError):
        while text := shown.read(1 << 16):
            file.write(text.replace(b"\r", b""))


def give_to_node(tree: Path) -> None:
    for path in [tree, *tree.rglob("*")]:
        old = path.lstat()
        if old.st_uid < FIRST_ID:
            os.lchown(path, old.st_uid + FIRST_ID, old.st_gid + FIRST_ID)
            # A new owner clears the set-user-ID bit.
            if not path.is_symlink():
                path.chmod(old.st_mode)
