"""Puts the parts together: a stack on the lab whose servers really boot."""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TypeVar

import cloud
from build_cache import BuildCache
from consoles import Consoles
from container_images import container_images
from dataplane import Dataplane
from debian_13 import debian_13
from firewall import Firewall
from guest_disk import guest_disk
from hypervisor import Hypervisor
from kubernetes_release import kubernetes_release
from namespace import Namespace, new_namespace
from private_ca import PrivateCa
from programs import run
from running_guest import Guest
from stack import Stack, new_stack
from surroundings import Surroundings, surroundings

T = TypeVar("T")


@dataclass(frozen=True)
class Testbed:
    stack: Stack
    namespace: Namespace
    outside: Surroundings
    hypervisor: Hypervisor
    consoles: Consoles
    kubectl: Path
    scratch: Path

    @property
    def guests(self) -> list[Guest]:
        return list(self.hypervisor.guests.values())

    def booting_servers(self, action: Callable[[], T]) -> T:
        """Performs an action on the stack, and meanwhile boots the servers that it makes."""
        outcome: Future[T] = Future()

        def perform() -> None:
            try:
                outcome.set_result(action())
            except Exception as error:
                outcome.set_exception(error)

        # A daemon, so that a failure here need not wait for Heat to time out.
        Thread(target=perform, daemon=True).start()
        while not outcome.done():
            time.sleep(3)
            self.hypervisor.follow_nova()
            self.namespace.check_daemons()
            self.consoles.report(self.guests)
        self.hypervisor.firewall.follow(self.stack.tenant.inventory())
        return outcome.result()


@contextmanager
def new_testbed(name: str, cache: BuildCache, logs: Path, *, proxied: bool) -> Iterator[Testbed]:
    """Yields it with the stack not yet created. Afterwards, only the cache and `logs` are left."""
    disk, debian, kubernetes = guest_disk(cache), debian_13(cache), kubernetes_release(cache)
    content = {
        "debian": disk.apt_repository,
        "dl.k8s.io": kubernetes.downloads,
        "v2": container_images(cache, kubernetes.programs, debian.etcd),
    }
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir()

    with ExitStack() as parts:
        scratch = Path(parts.enter_context(TemporaryDirectory(prefix="heatgen-guests-")))
        stack = parts.enter_context(new_stack(name))
        tenant = stack.tenant
        tenant.admin.keystone.put(
            f"/projects/{tenant.user.project_id}/tags/{cloud.REAL_GUESTS_TAG}"
        )
        key = scratch / "id_ed25519"
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", key)
        stack.public_key = key.with_suffix(".pub").read_text().strip()

        namespace = parts.enter_context(new_namespace())
        dataplane = Dataplane(namespace, scratch, logs)
        outside = parts.enter_context(
            surroundings(namespace, PrivateCa(scratch), content, logs, proxied=proxied)
        )
        hypervisor = Hypervisor(
            tenant,
            namespace,
            dataplane,
            Firewall(namespace, scratch),
            debian.qemu,
            disk,
            key,
            scratch,
            logs,
        )
        kubectl = kubernetes.programs / "kubectl"
        yield Testbed(stack, namespace, outside, hypervisor, Consoles(), kubectl, scratch)
