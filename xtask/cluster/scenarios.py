"""What is done to a stack with real guests, and what must hold afterwards."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

import expect
import node_checks
from access_checks import access_faults
from cluster_checks import Cluster
from command_checks import Admin
from expect import Faults, same
from lab_settings import render_for_guests
from leaks import leak_faults
from progress import eventually, say
from project import Failure, Project, Rendering
from running_guest import Guest
from testbed import Testbed

# How long a cluster may take to settle, under emulation.
SETTLE_SECONDS = 420


def holds(claim: str, faults: Callable[[], Faults], within: float = 0) -> None:
    eventually(lambda: expect.holds(claim, faults()), within)


def on_each(guests: Iterable[Guest], faults: Callable[[Guest], Faults]) -> Callable[[], Faults]:
    return lambda: (f"{guest.name}: {fault}" for guest in guests for fault in faults(guest))


@dataclass
class Scenarios:
    testbed: Testbed
    project: Project
    profile: str
    settings: list[str]
    rendering: Rendering = field(init=False)

    def create(self) -> None:
        self._create_stack()
        say("ok: the guests' signals complete the stack")
        cluster = self._check_all()
        self._check_ways_out()
        if self.rendering.plan["api"] and cluster.guests_of_type("worker"):
            self._check_access(cluster)

    def grow(self) -> None:
        self._add_worker()
        self._check_all()

    def lose_the_first_manager(self) -> None:
        self._create_stack()
        say("ok: the guests' signals complete the stack")
        identity = self._cluster().identity()
        first = min(self._cluster().guests_of_type("manager"), key=lambda guest: guest.name)
        stop = {"os-stop": None}
        self.testbed.stack.tenant.user.nova.post(
            f"/servers/{first.server.shown['id']}/action", json=stop
        )

        def running() -> Faults:
            self.testbed.hypervisor.follow_nova()
            yield from same("it runs", first in self.testbed.guests, False)

        def other_cluster() -> Faults:
            yield from same("the cluster", self._cluster().identity(), identity)

        holds("the first manager is off", running, SETTLE_SECONDS)
        holds("the API still answers at its public address", other_cluster, SETTLE_SECONDS)
        self._add_worker()
        holds("the worker has joined", lambda: self._cluster().readiness_faults("workers"))
        self._check_access(self._cluster())

        say("replacing the first manager")
        self.testbed.stack.mark_unhealthy("managers/0/server")
        self._update()
        cluster = self._cluster()
        holds("it is Ready when the update ends", lambda: cluster.readiness_faults("managers"))
        holds("it has joined the same cluster", other_cluster)
        holds("etcd has each manager once", cluster.etcd_faults)

    def reboot(self) -> None:
        say("rebooting every guest")
        old_boots = {guest.name: boot_id(guest) for guest in self.testbed.guests}
        # The bastion last, since it is the way to the others.
        for guest in sorted(self.testbed.guests, key=lambda it: bool(it.server.floating_ip)):
            # After a moment, so that ssh can end in good order.
            guest.run("sudo systemd-run --on-active=2 systemctl reboot")

        def faults(guest: Guest) -> Faults:
            if boot_id(guest) == old_boots[guest.name]:
                yield "it has not rebooted"

        holds("every guest is back", on_each(self.testbed.guests, faults), SETTLE_SECONDS)
        self._check_all()

    def commands(self) -> None:
        admin, cluster = Admin(self.project, self.testbed), self._cluster()
        holds("kubectl works with the kubeconfig", partial(admin.kubeconfig_faults, cluster))
        holds("ssh reaches every server", admin.ssh_faults)
        holds("Ansible reaches every server", admin.ansible_faults)
        self.settings.append("roles.workers.count=0")
        self._render()
        drain_faults = partial(admin.drain_faults, cluster, self.profile)
        holds("a removed worker is drained first, and leaves no Node", drain_faults)

    def bad_checksum(self) -> None:
        self.testbed.outside.mirror.tampered = "kubeadm"
        try:
            self._create_stack()
        except Failure as failure:
            if not re.match(r"CREATE_FAILED: .*step kubeadm: .*checksum", str(failure)):
                raise
            say(f"ok: a download with a wrong checksum fails the stack\n{failure}")
        else:
            raise Failure("FAILED: the stack is complete, though kubeadm's checksum is wrong")

    def _update(self) -> None:
        update = self.testbed.booting_servers(partial(self.testbed.stack.update, self.rendering))
        if update.error:
            raise Failure(update.error)

    def _add_worker(self) -> None:
        roles = (it for it in self.rendering.plan["roles"] if it["node_type"] == "worker")
        role = max(roles, key=lambda role: role["count"])
        say(f"adding one of the {role['name']}")
        self.settings.append(f"roles.{role['name']}.count={role['count'] + 1}")
        self._render()
        before = len(self.testbed.guests)
        self._update()
        holds(
            "the update boots one more guest",
            lambda: same("guests", len(self.testbed.guests), before + 1),
        )

    def _render(self) -> None:
        outside = self.testbed.outside
        self.rendering = render_for_guests(self.project, self.profile, outside, self.settings)
        self.testbed.stack.timeout_minutes = self.rendering.plan["timeout_minutes"]

    def _create_stack(self) -> None:
        self._render()
        say(f"creating the stack {self.testbed.stack.name}")
        self.testbed.booting_servers(partial(self.testbed.stack.create, self.rendering))

    def _cluster(self) -> Cluster:
        return Cluster(self.testbed, self.rendering.plan["roles"])

    def _check_all(self) -> Cluster:
        guests, cluster = self.testbed.guests, self._cluster()
        say(f"asking the API at {cluster.url}")
        settles = partial(holds, within=SETTLE_SECONDS)
        settles("every node is Ready, with its labels and taints", cluster.node_faults)
        settles("the manifest has put a pod on every node", cluster.manifest_faults)
        if len(cluster.members) > 1:
            settles("each pod reaches those on the other nodes", cluster.pod_to_pod_faults)
        settles("each pod reaches a Service by its DNS name", cluster.service_faults)
        settles("every pod is ready", cluster.pod_faults)
        holds("cloud-init and systemd report no trouble", on_each(guests, node_checks.boot_faults))
        holds(
            "no secret is in a console, a journal or /var/log",
            lambda: leak_faults(guests, cluster.bootstrap_secrets()),
        )
        holds("the nodes fetch from the mirror, the way they are told", self._traffic_faults)
        return cluster

    def _check_access(self, cluster: Cluster) -> None:
        faults = partial(access_faults, self.testbed.namespace, cluster)
        holds("only what a rule opens is open", faults, SETTLE_SECONDS)

    def _traffic_faults(self) -> Faults:
        mirror, proxy = self.testbed.outside.mirror, self.testbed.outside.proxy
        yield from same("sections used", sorted(mirror.served), sorted(mirror.sections))
        yield from same("clients that went around the proxy", mirror.turned_away, set())
        if proxy:
            yield from same("other hosts asked of the proxy", proxy.refused, set())

    def _check_ways_out(self) -> None:
        one_guest = self.testbed.guests[-1:]
        holds(
            "Keystone and Heat answer only over TLS, with a private CA",
            on_each(one_guest, node_checks.cloud_access_faults),
        )
        if self.testbed.outside.proxy:
            holds(
                "the mirror answers only through the proxy",
                on_each(one_guest, node_checks.mirror_access_faults),
            )
            # Those attempts were the check's own.
            self.testbed.outside.mirror.turned_away.clear()


def boot_id(guest: Guest) -> str:
    return guest.run("cat /proc/sys/kernel/random/boot_id")
