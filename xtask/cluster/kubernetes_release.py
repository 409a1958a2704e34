"""Kubernetes and CoreDNS from conda-forge, and the files that a node would fetch from dl.k8s.io."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from build_cache import BuildCache
from programs import run

VERSION = "1.34.3"


@dataclass(frozen=True)
class KubernetesRelease:
    version: str
    programs: Path


def kubernetes_release(cache: BuildCache, version: str) -> KubernetesRelease:
    def build(out: Path) -> None:
        run(
            *("micromamba", "create", "--quiet", "--yes", "--no-deps", "--channel", "conda-forge"),
            *(f"--prefix={out / 'conda'}", "coredns=1.8.4"),
            *(f"kubernetes-{part}={version}" for part in ("client", "node", "server")),
        )

    return KubernetesRelease(version, cache.get(f"kubernetes-{version}", build) / "conda/bin")


def downloads(cache: BuildCache, releases: Sequence[KubernetesRelease]) -> Path:
    def build(out: Path) -> None:
        for release, name in product(releases, ("kubeadm", "kubectl", "kubelet")):
            file = out / f"release/v{release.version}/bin/linux/amd64" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.hardlink_to(release.programs / name)
            file.with_suffix(".sha256").write_text(hashlib.sha256(file.read_bytes()).hexdigest())

    return cache.get("+".join(["downloads", *(it.version for it in releases)]), build)
