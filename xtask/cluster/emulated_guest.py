"""A node as a qemu guest, for what only a kernel of its own can show. Its processor is emulated."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from build_cache import BuildCache
from debian_13 import qemu
from machine import FIRST_NIC_SLOT
from namespace import Namespace
from nova_server import Nic, NovaServer
from programs import Word, run
from project import Failure
from scratch import Scratch
from system_image import SystemImage, system_image

RECIPE = Path(__file__).with_name("emulated")

# It lacks AVX and AES. Emulated, those gain nothing over the code that programs fall back on.
CPU = "Nehalem"

# Go's idle threads spin and wake each other, and its collector runs often on a small heap.
GO = ["GOMAXPROCS=1", "GOGC=400"]

# These spare the processor, and none changes what a node does.
KERNEL = [
    # Hardening and accounting.
    "apparmor=0",
    "audit=0",
    "cryptomgr.notests",
    "hardened_usercopy=off",
    "init_on_alloc=0",
    "mitigations=off",
    "psi=0",
    "randomize_kstack_offset=off",
    # Interrupts and switches between tasks cost most. Coarse timers halve an idle cluster's load.
    "highres=off",
    "preempt=none",
    # qemu can use translated code again if it stays at one address.
    "norandmaps",
    # A guest that waits for the host's CPU must not take itself for broken.
    "no_timer_check",
    "nowatchdog",
    "tsc=reliable",
    *(f"systemd.setenv={setting}" for setting in GO),
]


class EmulatedGuests:
    patience = 420
    container_environment: Sequence[str] = GO

    def __init__(self, cache: BuildCache, namespace: Namespace, scratch: Scratch) -> None:
        self._cache, self._namespace, self._folder = cache, namespace, scratch.folder
        self._qemu = qemu(cache)

    def image(self, suite: str) -> SystemImage:
        """Its tree has a kernel, an initrd and a disk."""
        plain = system_image(self._cache, suite, ["linux-image-cloud-amd64", "tiny-initramfs"])

        def build(out: Path) -> None:
            tree = out / "tree"
            run("cp", "--archive", plain.tree, tree)
            shutil.copytree(RECIPE / "files", tree, dirs_exist_ok=True)
            (kernel,) = (it.name for it in (tree / "lib/modules").iterdir())
            drivers = ("-m", "no", "-M", "no", "--include-modules=virtio_pci,virtio_blk")
            run("chroot", tree, "mktirfs", "-o", "/initrd", *drivers, kernel)
            (tree / "initrd").rename(out / "initrd")
            shutil.copy(tree / f"boot/vmlinuz-{kernel}", out / "vmlinuz")
            run(
                "mke2fs", "-qt", "ext4", "-E", "lazy_itable_init=0", "-d", tree, out / "disk", "20G"
            )
            shutil.rmtree(tree)

        built = self._cache.get(f"emulated-{suite}", build, RECIPE, str(plain.tree))
        return replace(plain, tree=built)

    def machine(self, name: str, image: SystemImage, drive: Path, console: Path) -> "EmulatedGuest":
        folder = self._folder / name
        folder.mkdir()
        iso = ("-quiet", "-J", "-r", "-V", "config-2", "-o", folder / "drive.iso")
        run("genisoimage", *iso, drive)
        run("cp", "--sparse=always", image.tree / "disk", folder)
        return EmulatedGuest(self._qemu, image.tree, folder, self._namespace, console)


@dataclass
class EmulatedGuest:
    qemu: Sequence[Word]
    image: Path
    folder: Path
    namespace: Namespace
    console: Path
    _process: subprocess.Popen[bytes] | None = None

    def is_on(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def power_on(self, server: NovaServer) -> None:
        for nic in server.nics:
            self.namespace.ip(f"tuntap add {nic.tap} mode tap")
        options = (word for option in self._options(server) for word in option)
        command = [*self.qemu, "-nodefaults", *options]
        self._process = self.namespace.spawn(*command, log=self.console.with_suffix(".qemu"))

    def add_nic(self, nic: Nic) -> None:
        raise Failure(f"a running guest cannot take the port {nic.port['name']}")

    def power_off(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def discard(self) -> None:
        self.power_off()
        shutil.rmtree(self.folder)

    def _options(self, server: NovaServer) -> Iterator[tuple[str, str]]:
        yield "-accel", "tcg,thread=multi"
        yield "-cpu", CPU
        yield "-smp", str(server.flavor["vcpus"])
        yield "-m", str(server.flavor["ram"])
        yield "-display", "none"
        yield "-chardev", f"file,id=console,path={self.console},append=on"
        yield "-serial", "chardev:console"
        yield "-kernel", str(self.image / "vmlinuz")
        yield "-initrd", str(self.image / "initrd")
        yield "-append", " ".join(["root=/dev/vda rw console=ttyS0 quiet", *KERNEL])
        for slot, nic in enumerate(server.nics, FIRST_NIC_SLOT):
            yield "-netdev", f"tap,id={nic.tap},ifname={nic.tap},script=no,downscript=no"
            yield "-device", f"virtio-net-pci,netdev={nic.tap},mac={nic.mac},addr={slot:x},romfile="
        yield "-drive", f"if=virtio,format=raw,file={self.folder / 'disk'},cache=unsafe"
        yield "-drive", f"if=virtio,format=raw,file={self.folder / 'drive.iso'},readonly=on"
        yield "-device", "virtio-rng-pci"
