"""What a host must have to run nodes."""

import os
import platform
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from cgroup import Cgroup
from project import Failure


def require(*, native: bool) -> None:
    lacks = [*lacks_for_any_node(), *(lacks_for_native_nodes() if native else ())]
    if lacks:
        kind = "native nodes" if native else "emulated guests"
        raise Failure("\n  ".join([f"this host cannot run {kind}. It lacks:", *lacks]))


def lacks_for_any_node() -> Iterator[str]:
    if platform.machine() != "x86_64":
        yield "an x86-64 processor, for which the images are built"
    if not shutil.which("micromamba"):
        yield "micromamba, which installs Kubernetes from conda-forge"
    if os.geteuid():
        yield "root, to build disks and to make namespaces"
    elif not can("--net", "ip link add name b type bridge; ip link add name v type veth"):
        yield "network namespaces with bridges and veth pairs"
    elif not can("--net", "iptables -A FORWARD -m physdev --physdev-is-bridged"):
        yield "nftables with the match `physdev`, for the security groups"
    if not Path("/proc/sys/net/bridge").exists():
        yield "the module br_netfilter: run `modprobe br_netfilter`"


def lacks_for_native_nodes() -> Iterator[str]:
    own = Cgroup.own()
    if not own or not os.access(own.path, os.W_OK):
        yield "a cgroup of the unified hierarchy (version 2) that this process may write to"
    if tuple(map(int, platform.release().split(".")[:2])) < (5, 14):
        yield "Linux 5.14 or later, which can end all that runs in a cgroup"
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 15 << 30:
        yield "16 GiB of memory, which also holds the nodes' disks"
    if "overlay" not in Path("/proc/filesystems").read_text().split():
        yield "the module overlay: run `modprobe overlay`"
    own_root = "--map-root-user --mount --net --pid --fork --cgroup"
    if not can(own_root, "mount -t proc proc /proc; mount -t sysfs sysfs /sys"):
        yield "user namespaces that may mount /proc and /sys, which most containers forbid"


def can(namespaces: str, script: str) -> bool:
    command = ["unshare", *namespaces.split(), "sh", "-ec", script]
    return subprocess.run(command, capture_output=True).returncode == 0
