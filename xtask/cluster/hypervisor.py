"""Does what the lab's Nova only pretends to: boots each active server, as a qemu guest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import emulation
from cloud import listing
from config_drive import write_config_drive
from dataplane import Dataplane
from firewall import Firewall
from guest_disk import GuestDisk
from namespace import Namespace
from nova_server import NovaServer, describe
from programs import Word
from progress import say
from running_guest import Guest
from tenant import Tenant

# As on Nova, the NICs start at this PCI slot, and so are ens3, ens4, ...
FIRST_NIC_SLOT = 3


@dataclass
class Hypervisor:
    tenant: Tenant
    namespace: Namespace
    dataplane: Dataplane
    firewall: Firewall
    qemu: Sequence[Word]
    disk: GuestDisk
    private_key: Path
    scratch: Path
    logs: Path
    guests: dict[str, Guest] = field(default_factory=dict)
    """The running ones, by their server's id."""
    _switches: dict[str, Callable[[], None]] = field(default_factory=dict)
    """What turns off each guest that was ever started."""

    def follow_nova(self) -> None:
        active = {row["id"] for row in listing(self.tenant.user.nova, "/servers", status="ACTIVE")}
        for server_id in self.guests.keys() - active:
            self._turn_off(server_id)
        if new := active - self._switches.keys():
            owned = self.tenant.inventory()
            self.firewall.follow(owned)
            for server_id in new:
                server = describe(self.tenant, owned, server_id)
                # Heat has given the ports of a replaced server to the new one.
                for old in [
                    it for it, guest in self.guests.items() if guest.name == server.hostname
                ]:
                    self._turn_off(old)
                self.guests[server_id] = self._boot(server)

    def _turn_off(self, server_id: str) -> None:
        guest = self.guests.pop(server_id)
        say(f"turning off {guest.name}")
        self._switches[server_id]()
        guest.console.rename(guest.console.with_suffix(f".{server_id[:8]}.console"))

    def _bastion(self) -> Guest:
        return next(guest for guest in self.guests.values() if guest.server.floating_ip)

    def _boot(self, server: NovaServer) -> Guest:
        say(f"booting {server.name} at {server.nics[0].address.ip}")
        drive, console = self.scratch / f"{server.name}.iso", self.logs / f"{server.name}.console"
        write_config_drive(server, drive)
        console.touch()
        for nic in server.nics:
            self.dataplane.plug(nic)
        options = (word for option in self._options(server, drive, console) for word in option)
        self._switches[server.shown["id"]] = self.namespace.start(
            # With snapshot=on, qemu writes to a qcow2 overlay in $TMPDIR, which ends with it.
            *("env", f"TMPDIR={self.scratch}", *self.qemu, "-nodefaults", *options),
            log=self.logs / f"qemu-{server.name}.log",
        )
        return Guest(server, console, self.namespace.enter, self.private_key, self._bastion)

    def _options(self, server: NovaServer, drive: Path, console: Path) -> Iterator[tuple[str, str]]:
        yield "-accel", "tcg,thread=multi"
        yield "-cpu", emulation.CPU
        yield "-smp", str(server.flavor["vcpus"])
        yield "-m", str(server.flavor["ram"])
        yield "-display", "none"
        yield "-serial", f"file:{console}"
        yield "-kernel", str(self.disk.kernel)
        yield "-initrd", str(self.disk.initrd)
        yield "-append", " ".join(["root=/dev/vda rw console=ttyS0 quiet", *emulation.KERNEL])
        for index, nic in enumerate(server.nics):
            slot = FIRST_NIC_SLOT + index
            yield "-netdev", f"tap,id={nic.tap},ifname={nic.tap},script=no,downscript=no"
            yield "-device", f"virtio-net-pci,netdev={nic.tap},mac={nic.mac},addr={slot:x},romfile="
        yield "-drive", f"if=virtio,format=raw,file={self.disk.root},snapshot=on,cache=unsafe"
        yield "-drive", f"if=virtio,format=raw,file={drive},readonly=on"
        yield "-device", "virtio-rng-pci"
