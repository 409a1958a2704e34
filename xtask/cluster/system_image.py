"""Debian much like its cloud image, and an apt repository of what nodes add to it."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from build_cache import BuildCache
from programs import run
from project import Failure
from surroundings import MIRROR

RECIPE = Path(__file__).with_name("system")
SUITES = {"debian-12": "bookworm", "debian-13": "trixie"}
INSTALLED = [
    "ca-certificates",
    "cloud-init",
    "curl",
    "dbus",
    "e2fsprogs",
    "iproute2",
    "kmod",
    "netbase",
    "netplan.io",
    "openssh-server",
    "python3",
    "sudo",
    "systemd-resolved",
    "systemd-sysv",
    "systemd-timesyncd",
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
class SystemImage:
    suite: str
    tree: Path
    apt_repository: Path


def suite_of(image: str) -> str:
    """Any name in Glance that starts like one of ours is that one, so a test can change images."""
    for name, suite in SUITES.items():
        if image.startswith(name):
            return suite
    raise Failure(f"nodes boot only {' and '.join(SUITES)}, and this image is {image}")


def system_image(cache: BuildCache, suite: str, more_packages: Sequence[str] = ()) -> SystemImage:
    def build(out: Path) -> None:
        tree, repository = out / "tree", out / "repository"
        (repository / "partial").mkdir(parents=True)
        run(
            *("env", f"REPOSITORY={repository}", f"ON_OFFER={' '.join(ON_OFFER)}"),
            *("mmdebstrap", "--variant=minbase"),
            f"--include={','.join([*INSTALLED, *more_packages])}",
            "--dpkgopt=force-unsafe-io",
            "--dpkgopt=path-exclude=/usr/share/doc/*",
            "--dpkgopt=path-exclude=/usr/share/locale/*/*",
            f"--customize-hook={RECIPE / 'customize'}",
            *(suite, tree),
        )
        # Last, because mmdebstrap uses the real sources until it ends.
        shutil.copytree(RECIPE / "files", tree, dirs_exist_ok=True)
        source = f"deb [trusted=yes] http://{MIRROR}/{suite} ./\n"
        (tree / "etc/apt/sources.list").write_text(source)
        for index in "Packages", "Release":
            # Every node would compute each checksum that is listed.
            only_sha256 = ("--no-md5", "--no-sha1", "--no-sha512")
            text = run("apt-ftparchive", *only_sha256, index.lower(), ".", cwd=repository)
            (repository / index).write_text(text)

    built = cache.get("+".join([suite, *more_packages]), build, RECIPE)
    return SystemImage(suite, built / "tree", built / "repository")
