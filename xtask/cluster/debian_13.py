"""The two programs that come from Debian 13. They are unpacked, not installed.

Debian 12's etcd is too old for kubeadm. Its qemu cannot be installed beside a backported
qemu-utils.
"""

from pathlib import Path

from build_cache import BuildCache
from programs import Word, run


def etcd(cache: BuildCache) -> Path:
    return unpacked(cache, "etcd-server") / "bin/etcd"


def qemu(cache: BuildCache) -> list[Word]:
    """Returns the command that runs qemu with its own libraries and firmware."""
    usr = unpacked(cache, "qemu-system-x86")
    libraries = usr / "lib/x86_64-linux-gnu"
    return [
        *(libraries / "ld-linux-x86-64.so.2", "--library-path", libraries),
        usr / "bin/qemu-system-x86_64",
        *("-L", usr / "share/seabios", "-L", usr / "share/qemu"),
    ]


def unpacked(cache: BuildCache, package: str) -> Path:
    def unpack(out: Path) -> None:
        run("mmdebstrap", "--variant=extract", f"--include={package}", "trixie", out)

    return cache.get(package, unpack) / "usr"
