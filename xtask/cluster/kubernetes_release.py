"""Kubernetes and CoreDNS from conda-forge, and the files that a node would fetch from dl.k8s.io."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from build_cache import BuildCache
from programs import run

VERSION = "1.34.3"
PACKAGES = [
    f"kubernetes-client={VERSION}",
    f"kubernetes-node={VERSION}",
    f"kubernetes-server={VERSION}",
    "coredns=1.8.4",
]
DOWNLOAD_PATH = f"release/v{VERSION}/bin/linux/amd64"


@dataclass(frozen=True)
class KubernetesRelease:
    programs: Path
    downloads: Path


def kubernetes_release(cache: BuildCache) -> KubernetesRelease:
    built = cache.get("kubernetes", build)
    return KubernetesRelease(built / "conda/bin", built / "downloads")


def build(out: Path) -> None:
    run(
        *("micromamba", "create", "--quiet", "--yes", "--no-deps", "--channel", "conda-forge"),
        f"--prefix={out / 'conda'}",
        *PACKAGES,
    )
    downloads = out / "downloads" / DOWNLOAD_PATH
    downloads.mkdir(parents=True)
    for name in ("kubeadm", "kubectl", "kubelet"):
        program = out / "conda/bin" / name
        (downloads / name).hardlink_to(program)
        (downloads / f"{name}.sha256").write_text(hashlib.sha256(program.read_bytes()).hexdigest())
