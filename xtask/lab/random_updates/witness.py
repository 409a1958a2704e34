"""Sees what an update destroys. The services are asked, since Heat may list what is long gone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cloud import Json
from project import Failure
from random_updates.tree import ENV, TOP
from stack import SERVER, Snapshot, Stack, Update, request

PORT, ATTACHMENT = "OS::Neutron::Port", "OS::Cinder::VolumeAttachment"
ROUTER, SECRET = "OS::Neutron::Router", "OS::Heat::RandomString"
COLLECTIONS = {
    SERVER: ("nova", "servers"),
    "OS::Cinder::Volume": ("cinder", "volumes"),
    "OS::Neutron::Net": ("neutron", "networks"),
    "OS::Neutron::Subnet": ("neutron", "subnets"),
    PORT: ("neutron", "ports"),
    ROUTER: ("neutron", "routers"),
    "OS::Neutron::SecurityGroup": ("neutron", "security-groups"),
    "OS::Neutron::SecurityGroupRule": ("neutron", "security-group-rules"),
}


@dataclass(frozen=True)
class Loss:
    path: str
    type: str
    how: str


def parts_of(thing: Json) -> list[str]:
    """Returns its id, and that of each external address that it has as a router."""
    addresses = (thing.get("external_gateway_info") or {}).get("external_fixed_ips", [])
    return [thing["id"], *(f"{thing['id']} {it['ip_address']}" for it in addresses)]


@dataclass
class WatchedStack(Stack):
    latest: Snapshot = field(default_factory=dict)

    def begin(self, tree: Path, parameters: Mapping[str, str]) -> None:
        self.create_from(tree / TOP, [tree / ENV], parameters)
        self.latest = self.snapshot()

    def apply(self, tree: Path, parameters: Mapping[str, str]) -> tuple[list[Loss], str | None]:
        """Updates the stack. Returns what that destroyed, and why it failed if it did."""
        before, held = self.latest, self._held()
        error = self._perform(
            "PUT", self.path(), request(tree / TOP, [tree / ENV], parameters), "UPDATE"
        )
        self.latest = self.snapshot()
        update = Update(before, self.latest, error)
        kinds = {it.type for it in held.values()}
        alive = {key for kind in kinds for it in self._list(kind) for key in parts_of(it)}
        lost = [loss for physical_id, loss in held.items() if physical_id not in alive]
        rebuilt = [at for at, actions in update.nova_actions().items() if "rebuild" in actions]
        lost += [Loss(at, SERVER, "rebuilt") for at in rebuilt]
        detached = [at for at in update.deleted() if before[at].type == ATTACHMENT]
        lost += [Loss(at, ATTACHMENT, "deleted") for at in detached]
        gone = update.deleted() | update.replaced()
        lost += [
            Loss(at, SECRET, "deleted or replaced") for at in gone if before[at].type == SECRET
        ]
        return sorted(lost, key=lambda loss: loss.path), error

    def _held(self) -> dict[str, Loss]:
        """Returns what it would be to lose each thing that the stack has now, by its id."""
        paths = {it.physical_id: at for at, it in self.latest.items() if it.type in COLLECTIONS}
        kinds = {self.latest[at].type for at in paths.values()}
        held: dict[str, Loss] = {}
        for kind in kinds:
            for it in self._list(kind):
                if it["id"] in paths:
                    loss = Loss(paths[it["id"]], kind, "deleted or replaced, or its address")
                    held |= dict.fromkeys(parts_of(it), loss)
                elif kind == PORT and it["device_id"] in paths:
                    held[it["id"]] = Loss(paths[it["device_id"]], kind, "the server's own, deleted")
        return held

    def _list(self, kind: str) -> list[Json]:
        service, name = COLLECTIONS[kind]
        user = self.tenant.user
        query = {"project_id": user.project_id} if service == "neutron" else {}
        return getattr(user, service).get(f"/{name}", params=query).json()[name.replace("-", "_")]

    def delete(self) -> None:
        """Also deletes the volumes that `deletion_policy: Retain` has left."""
        if self.exists() and (error := self._perform("DELETE", self.path(), None, "DELETE")):
            raise Failure(error)
        for volume in self._list("OS::Cinder::Volume"):
            self.tenant.user.cinder.delete(f"/volumes/{volume['id']}")
