"""A Debian 12 disk much like its cloud image, and an apt repository of what nodes add to it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from build_cache import BuildCache
from programs import run

RECIPE = Path(__file__).with_name("disk")
INSTALLED = [
    "ca-certificates",
    "cloud-init",
    "curl",
    "dbus",
    "e2fsprogs",
    "iproute2",
    "kmod",
    "linux-image-cloud-amd64",
    "netbase",
    "netplan.io",
    "openssh-server",
    "python3",
    "sudo",
    "systemd-resolved",
    "systemd-sysv",
    "systemd-timesyncd",
    "tiny-initramfs",
    "udev",
]
# The boot script installs these itself. The repository has them and their dependencies.
ON_OFFER = [
    "bash-completion",
    "conntrack",
    "containerd",
    "containernetworking-plugins",
    "ethtool",
    "iptables",
    "jq",
    "keepalived",
    "socat",
    "unzip",
]


@dataclass(frozen=True)
class GuestDisk:
    kernel: Path
    initrd: Path
    root: Path
    apt_repository: Path


def guest_disk(cache: BuildCache) -> GuestDisk:
    built = cache.get("disk", build, RECIPE)
    return GuestDisk(built / "vmlinuz", built / "initrd", built / "root.img", built / "debian")


def build(out: Path) -> None:
    tree, repository = out / "tree", out / "debian"
    (repository / "partial").mkdir(parents=True)
    run(
        *("env", f"OUT={out}", f"ON_OFFER={' '.join(ON_OFFER)}"),
        *("mmdebstrap", "--variant=minbase", f"--include={','.join(INSTALLED)}"),
        "--dpkgopt=force-unsafe-io",
        "--dpkgopt=path-exclude=/usr/share/doc/*",
        "--dpkgopt=path-exclude=/usr/share/locale/*/*",
        f"--customize-hook={RECIPE / 'customize'}",
        *("bookworm", tree),
    )
    # Last, because mmdebstrap uses the real sources until it ends.
    shutil.copytree(RECIPE / "files", tree, dirs_exist_ok=True)
    run(
        "mke2fs",
        "-q",
        "-t",
        "ext4",
        "-E",
        "lazy_itable_init=0",
        "-d",
        tree,
        out / "root.img",
        "20G",
    )
    shutil.rmtree(tree)

    (repository / "Packages").write_text(run("apt-ftparchive", "packages", ".", cwd=repository))
    (repository / "Release").write_text(run("apt-ftparchive", "release", ".", cwd=repository))
