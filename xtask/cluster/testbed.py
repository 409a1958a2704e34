"""Puts the parts together: while a test bed lasts, the servers of a stack's project really run."""

import shutil
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cloud
import debian_13
import host
from build_cache import BuildCache
from config_drive import write_config_drive
from container_images import container_images
from dataplane import Dataplane
from emulated_guest import EmulatedGuests
from firewall import Firewall
from hypervisor import Hypervisor
from kubernetes_release import VERSION, downloads, kubernetes_release
from machine import Machine, Platform
from namespace import Namespace, new_namespace
from native_node import NativeNodes
from node import Node
from nova_server import NovaServer
from private_ca import PrivateCa
from programs import run
from progress import say
from project import Failure
from scratch import new_scratch
from stack import Stack
from surroundings import Surroundings, surroundings
from system_image import suite_of

FOLLOW_SECONDS = 0.5


@dataclass(frozen=True)
class Bed:
    stack: Stack
    namespace: Namespace
    outside: Surroundings
    hypervisor: Hypervisor
    kubectl: Path
    private_key: Path
    logs: Path
    patience: int
    """How many seconds a cluster may take to settle."""

    def nodes(self) -> list[Node]:
        """Returns those that are on and plugged in, by name."""
        self.hypervisor.follow()
        return [
            Node(it.server, it.console, self.namespace.enter, self.private_key, self._bastion)
            for it in self.hypervisor.reachable()
        ]

    def node(self, start_of_name: str) -> Node:
        (node,) = (it for it in self.nodes() if it.name.startswith(start_of_name))
        return node

    def ask_nova(self, node: Node, action: str, **arguments: str) -> None:
        nova = self.stack.tenant.user.nova
        nova.post(f"/servers/{node.server.id}/action", json={action: arguments or None})

    def save_logs(self) -> None:
        for node in self.nodes():
            try:
                for name, text in node.logs().items():
                    node.console.with_suffix(f".{name}").write_text(text)
            except Failure:
                say(f"{node.name} cannot be logged in to, so there is only its console")
        say(f"the nodes' consoles and logs are in {self.logs}")

    def _bastion(self) -> Node:
        for node in self.nodes():
            if node.server.floating_ip:
                return node
        raise Failure("no node that runs has a floating IP")


@contextmanager
def new_bed(
    stack: Stack,
    work: Path,
    *,
    images: Sequence[str] = ("debian-12",),
    versions: Sequence[str] = (VERSION,),
    emulated: bool = False,
    walled: bool = True,
    dns: bool = True,
) -> Iterator[Bed]:
    """Afterwards, all that is left is in `work`: the cache, and the logs."""
    host.require(native=not emulated)
    cache, logs, tenant = (
        BuildCache((work / "cache").resolve()),
        work / "logs" / stack.name,
        stack.tenant,
    )
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)
    tenant.admin.keystone.put(f"/projects/{tenant.user.project_id}/tags/{cloud.REAL_GUESTS_TAG}")

    with ExitStack() as parts:
        scratch = parts.enter_context(new_scratch())
        namespace = parts.enter_context(new_namespace())
        platform: Platform = (EmulatedGuests if emulated else NativeNodes)(
            cache, namespace, scratch
        )
        with ThreadPoolExecutor() as builders:
            building = builders.map(platform.image, set(map(suite_of, images)))
            releases = [kubernetes_release(cache, it) for it in versions]
            etcd, environment = debian_13.etcd(cache), platform.container_environment
            registry = container_images(cache, releases, etcd, environment)
            systems = {it.suite: it for it in building}
        content = {suite: it.apt_repository for suite, it in systems.items()}
        content |= {"dl.k8s.io": downloads(cache, releases), "v2": registry}

        key = scratch.folder / "id_ed25519"
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", key)
        stack.public_key = key.with_suffix(".pub").read_text().strip()

        dataplane = Dataplane(namespace, scratch.folder, logs)
        outside = parts.enter_context(
            surroundings(
                namespace, PrivateCa(scratch.folder), content, logs, walled=walled, dns=dns
            )
        )

        def new_machine(server: NovaServer, console: Path) -> Machine:
            system = systems[suite_of(server.image)]
            with TemporaryDirectory(dir=scratch.folder) as drive:
                write_config_drive(server, outside.vendor_data(), Path(drive))
                return platform.machine(server.id, system, Path(drive), console)

        firewall = Firewall(namespace, scratch.folder)
        hypervisor = Hypervisor(tenant, dataplane, firewall, new_machine, logs)
        parts.callback(hypervisor.shut_down)
        parts.enter_context(repeating(hypervisor.follow, namespace.check_daemons))
        kubectl = releases[-1].programs / "kubectl"
        yield Bed(stack, namespace, outside, hypervisor, kubectl, key, logs, platform.patience)


@contextmanager
def repeating(*duties: Callable[[], None]) -> Iterator[None]:
    """A duty that fails interrupts the test, which would otherwise wait for Heat to time out."""
    over = threading.Event()

    def repeat() -> None:
        try:
            while not over.wait(FOLLOW_SECONDS):
                for duty in duties:
                    duty()
        except Exception as error:
            say(f"the test bed has failed: {error!r}")
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            raise

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(repeat)
        try:
            yield
        finally:
            over.set()
            outcome.result()
