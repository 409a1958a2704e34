"""Does what the lab's Nova and Neutron only pretend to: runs each server, and plugs it in."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock

from cloud_state import CloudState, Power
from consoles import console_file
from dataplane import Dataplane
from firewall import Firewall
from machine import Machine
from nova_server import NovaServer, describe
from progress import say
from project import Failure
from tenant import Tenant

SCRIPT_MESSAGE = re.compile(r"heatgen: (.*)\n")


@dataclass
class Instance:
    server: NovaServer
    machine: Machine
    console: Path
    power: Power
    taps: dict[str, bool] = field(default_factory=dict)
    """Each NIC that it has had since it was turned on, and whether that is plugged in."""
    messages_told: int = 0


@dataclass
class Hypervisor:
    tenant: Tenant
    dataplane: Dataplane
    firewall: Firewall
    new_machine: Callable[[NovaServer, Path], Machine]
    logs: Path
    _instances: dict[str, Instance] = field(default_factory=dict)
    _followed: CloudState | None = None
    _lock: RLock = field(default_factory=RLock)

    def reachable(self) -> list[Instance]:
        """Those that are on and plugged in, by name. It does not wait for `follow`."""
        found = (it for it in list(self._instances.values()) if any(list(it.taps.values())))
        return sorted(found, key=lambda it: it.server.name)

    def follow(self) -> None:
        """Catches up with the cloud."""
        with self._lock:
            state = CloudState.of(self.tenant.user.project_id)
            for instance in self._instances.values():
                tell_progress(instance)
            # A node that reboots itself ends its processes.
            ended = [it for it in self._instances.values() if it.taps and not it.machine.is_on()]
            for instance in ended:
                if "Reached target" not in instance.console.read_text(errors="replace"):
                    raise Failure(f"{instance.server.name} does not boot: see {instance.console}")
                self._power_off(instance)
            if ended or state != self._followed:
                self._stop_what_is_over(state)
                self._start_and_plug(state)
                self._followed = state

    def shut_down(self) -> None:
        with self._lock:
            self._stop_what_is_over(CloudState({}, None))

    def _stop_what_is_over(self, state: CloudState) -> None:
        for server_id, instance in list(self._instances.items()):
            power = state.servers.get(server_id)
            if power != instance.power:
                self._power_off(instance)
            if power and power.disk == instance.power.disk:
                instance.power = power
            else:
                self._instances.pop(server_id).machine.discard()

    def _start_and_plug(self, state: CloudState) -> None:
        owned = self.tenant.inventory()
        self.firewall.follow(owned)
        on = {server_id for server_id, power in state.servers.items() if power.is_on}
        servers = [describe(self.tenant, owned, it) for it in owned.servers if it["id"] in on]
        # First, since Heat gives the ports of a replaced server to the new one.
        attached = {nic.tap for server in servers for nic in server.nics}
        for instance in self._instances.values():
            self._unplug_all_but(instance, attached)
        for server in sorted(servers, key=lambda it: it.name):
            if server.id not in self._instances:
                console = self.logs / f"{server.name}.{server.id[:8]}.console"
                console.touch()
                console_file(server.id).unlink(missing_ok=True)
                console_file(server.id).symlink_to(console.resolve())
                machine, power = self.new_machine(server, console), state.servers[server.id]
                self._instances[server.id] = Instance(server, machine, console, power)
            self._run(self._instances[server.id], server)

    def _run(self, instance: Instance, server: NovaServer) -> None:
        instance.server = server
        if not instance.machine.is_on():
            say(f"turning on {server.name}")
            self._power_off(instance)
            instance.machine.power_on(server)
            instance.taps = {nic.tap: False for nic in server.nics}
        for nic in server.nics:
            if nic.tap not in instance.taps:
                instance.machine.add_nic(nic)
            if not instance.taps.get(nic.tap):
                self.dataplane.plug(nic)
                instance.taps[nic.tap] = True

    def _unplug_all_but(self, instance: Instance, attached: set[str]) -> None:
        for tap, is_plugged in instance.taps.items():
            if is_plugged and tap not in attached:
                say(f"unplugging {instance.server.name}")
                instance.taps[tap] = False
                self.dataplane.unplug(tap)

    def _power_off(self, instance: Instance) -> None:
        taps, instance.taps = instance.taps, {}
        if taps:
            say(f"turning off {instance.server.name}")
        for tap in taps:
            self.dataplane.remove(tap)
        instance.machine.power_off()


def tell_progress(instance: Instance) -> None:
    messages = SCRIPT_MESSAGE.findall(instance.console.read_text(errors="replace"))
    for message in messages[instance.messages_told :]:
        say(f"  {instance.server.hostname}: {message}")
    instance.messages_told = len(messages)
