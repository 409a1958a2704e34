"""The images that kubeadm asks for, as the files of a read-only OCI registry."""

import hashlib
import io
import json
import shutil
import tarfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from build_cache import BuildCache
from cloud import Json
from kubernetes_release import KubernetesRelease
from programs import run

REPOSITORY = "k8s"
MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json"
CONFIG_TYPE = "application/vnd.oci.image.config.v1+json"
# Uncompressed, because the nodes share few processors and their network is fast.
LAYER_TYPE = "application/vnd.oci.image.layer.v1.tar"
WRAPPERS = Path(__file__).with_name("images")
BIN = "usr/local/bin"


@dataclass(frozen=True)
class Image:
    files: Mapping[str, Path] = field(default_factory=dict)
    """What it adds to the base layer, by path."""
    entrypoint: list[str] = field(default_factory=list)


def container_images(
    cache: BuildCache, releases: Sequence[KubernetesRelease], etcd: Path, environment: Sequence[str]
) -> Path:
    """Returns the folder to serve as /v2."""

    def build(out: Path) -> None:
        registry = Registry(out, environment)
        base = registry.add_blob(LAYER_TYPE, base_layer(out / "base"))
        wanted = {
            (name, tag): recipes(release.programs, etcd)[name]
            for release in releases
            for name, tag in [*wanted_by_kubeadm(release), ("busybox", "1")]
        }
        for (name, tag), image in wanted.items():
            registry.add_image(name, tag, base, image)

    name = "+".join(["images", *(it.version for it in releases), *environment])
    return cache.get(name, build, WRAPPERS, str(releases), str(etcd))


def wanted_by_kubeadm(release: KubernetesRelease) -> list[tuple[str, str]]:
    options = ["--kubernetes-version", release.version, "--image-repository", REPOSITORY]
    references = run(release.programs / "kubeadm", "config", "images", "list", *options).split()
    parts = (it.removeprefix(f"{REPOSITORY}/").partition(":") for it in references)
    return [(name, tag) for name, _, tag in parts]


def recipes(programs: Path, etcd: Path) -> dict[str, Image]:
    def wrapped(program: Path, *tools: Path) -> Image:
        name, beside = program.name, {f"{BIN}/{it.name}": it for it in tools}
        return Image({f"{BIN}/{name}": WRAPPERS / name, f"opt/{name}": program} | beside, [name])

    components = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
    return {name: Image({f"{BIN}/{name}": programs / name}) for name in components} | {
        "busybox": Image(),
        "coredns": wrapped(programs / "coredns"),
        "etcd": wrapped(etcd, etcd.with_name("etcdutl")),
        "kube-proxy": wrapped(programs / "kube-proxy"),
        "pause": Image({"pause": WRAPPERS / "pause"}, ["/pause"]),
    }


def base_layer(tree: Path) -> bytes:
    """Returns a C library, a shell and kube-proxy's tools. A node unpacks them once for all."""
    packages = "busybox-static,conntrack,iptables"
    run("mmdebstrap", "--variant=extract", f"--include={packages}", "bookworm", tree)
    for unused in ("dev", "etc", "var", "usr/share", "usr/lib/x86_64-linux-gnu/gconv"):
        shutil.rmtree(tree / unused)
    for applet in set(run(tree / "bin/busybox", "--list").split()) - {"busybox"}:
        (tree / "bin" / applet).symlink_to("busybox")
    for tool in ("iptables", "ip6tables"):
        for suffix in ("", "-restore", "-save"):
            (tree / "usr/sbin" / (tool + suffix)).symlink_to("xtables-nft-multi")
    layer = archive({entry.name: entry for entry in tree.iterdir()})
    shutil.rmtree(tree)
    return layer


def archive(files: Mapping[str, Path]) -> bytes:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        for path, source in files.items():
            tar.add(source, path)
    return content.getvalue()


class Registry:
    def __init__(self, folder: Path, environment: Sequence[str]) -> None:
        self.folder, self.environment = folder, environment
        self.blobs = folder / "blobs"
        self.blobs.mkdir()

    def add_blob(self, media_type: str, content: bytes) -> Json:
        """Returns its descriptor."""
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        (self.blobs / digest).write_bytes(content)
        return {"mediaType": media_type, "digest": digest, "size": len(content)}

    def add_image(self, name: str, tag: str, base: Json, image: Image) -> None:
        layers = [base, self.add_blob(LAYER_TYPE, archive(image.files))] if image.files else [base]
        environment = [f"PATH=/{BIN}:/usr/sbin:/bin", *self.environment]
        config = {
            "architecture": "amd64",
            "os": "linux",
            "config": {"Entrypoint": image.entrypoint, "Env": environment},
            "rootfs": {"type": "layers", "diff_ids": [layer["digest"] for layer in layers]},
        }
        manifest = {
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": self.add_blob(CONFIG_TYPE, json.dumps(config).encode()),
            "layers": layers,
        }
        digest = self.add_blob(MANIFEST_TYPE, json.dumps(manifest).encode())["digest"]

        home = self.folder / REPOSITORY / name
        if not home.exists():
            (home / "manifests").mkdir(parents=True)
            (home / "blobs").symlink_to("../../blobs")
        for reference in (tag, digest):
            (home / "manifests" / reference).unlink(missing_ok=True)
            (home / "manifests" / reference).hardlink_to(self.blobs / digest)
