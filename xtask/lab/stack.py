"""One stack on the lab: creating, updating and deleting it, and seeing what an update did."""

import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from heatclient.common import template_utils
from keystoneauth1.exceptions import HttpError
from oslo_serialization import jsonutils

import seed
from cloud import Json, listing
from progress import eventually
from project import Failure, Rendering, new_public_key, scratch_project
from tenant import Inventory, Tenant, new_tenant

SERVER = "OS::Nova::Server"
TIMEOUT_MINUTES = 30
# Replacing one of these loses an address, data or a node. Heat's own bookkeeping may come and go.
PRECIOUS = ("OS::Nova::", "OS::Neutron::", "OS::Cinder::", "OS::Heat::RandomString")


@dataclass(frozen=True)
class Resource:
    type: str
    physical_id: str
    status: str
    updated_time: str
    nova_actions: tuple[str, ...]
    """A server's action log, oldest first: create, resize, rebuild, ..."""


Snapshot = dict[str, Resource]
"""Every resource of a stack and of those nested in it, by a path such as `workers/0/server`."""


@dataclass(frozen=True)
class Update:
    """What an update really did. Heat's own dry run cannot be trusted to say."""

    before: Snapshot
    after: Snapshot
    error: str | None
    """Why Heat refused the update or failed in it."""

    def created(self) -> set[str]:
        return self.after.keys() - self.before.keys()

    def deleted(self) -> set[str]:
        return self.before.keys() - self.after.keys()

    def replaced(self) -> set[str]:
        kept = self.before.keys() & self.after.keys()
        return {at for at in kept if self.before[at].physical_id != self.after[at].physical_id}

    def nova_actions(self) -> dict[str, tuple[str, ...]]:
        """Returns what Nova did to the servers that kept their ids."""
        kept = self.after.keys() - self.created() - self.replaced()
        new = {at: self.after[at].nova_actions[len(self.before[at].nova_actions) :] for at in kept}
        return {path: actions for path, actions in new.items() if actions}


@dataclass
class Stack:
    tenant: Tenant
    name: str
    public_key: str = field(default_factory=new_public_key)
    timeout_minutes: int = TIMEOUT_MINUTES
    secrets: dict[str, str] = field(default_factory=dict)
    """The project's own deploy-time parameters."""
    not_its_own: set[str] = field(default_factory=set)
    """The ids, or else the names, of what the tenant has apart from this stack."""

    def made(self) -> Inventory:
        return self.tenant.inventory().without(self.not_its_own)

    def create(self, rendering: Rendering) -> None:
        self._provide(rendering)
        self.create_from(rendering.top, [rendering.env], self._deploy_time_inputs(rendering))

    def create_bundled(self, rendering: Rendering) -> None:
        self._provide(rendering)
        self.create_from(rendering.bundle(), [], self._deploy_time_inputs(rendering))

    def create_from(self, top: Path, envs: Sequence[Path], parameters: Mapping[str, str]) -> None:
        body = request(top, envs, parameters) | {"stack_name": self.name}
        if error := self._perform("POST", "/stacks", body, "CREATE"):
            raise Failure(error)

    def create_as_printed(self, rendering: Rendering) -> None:
        """Runs the very command that heatgen printed, as a user with an SSH key would."""
        self._provide(rendering)
        command, folder = ["bash", "-c", rendering.command], rendering.project.folder
        with scratch_project() as home:
            home.write(".ssh/id_ed25519.pub", self.public_key + "\n")
            own = {"HOME": str(home.folder), "PATH": os.defpath}
            env = os.environ | self.tenant.environment() | own
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode:
            raise Failure(f"{rendering.command}failed:\n{done.stdout}{done.stderr}")

    def update(self, rendering: Rendering) -> Update:
        self._provide(rendering)
        return self.update_from(rendering.top, [rendering.env], self._deploy_time_inputs(rendering))

    def update_from(self, top: Path, envs: Sequence[Path], parameters: Mapping[str, str]) -> Update:
        before = self.snapshot()
        error = self.try_update(top, envs, parameters)
        return Update(before, self.snapshot(), error)

    def try_update(
        self, top: Path, envs: Sequence[Path], parameters: Mapping[str, str]
    ) -> str | None:
        """Returns what went wrong, if anything did."""
        return self._perform("PUT", self.path(), request(top, envs, parameters), "UPDATE")

    def delete(self) -> None:
        """Deletes the stack, and fails if that leaves anything behind."""
        self.remove()
        # A busy Nova lists a deleted server for a while longer.
        eventually(self._has_left_nothing, 60)

    def remove(self) -> None:
        if self.exists() and (error := self._perform("DELETE", self.path(), None, "DELETE")):
            raise Failure(error)

    def _has_left_nothing(self) -> None:
        if left := {kind: n for kind, n in self.made().counts().items() if n}:
            raise Failure(f"deleting the stack left {left}")

    def mark_unhealthy(self, path: str) -> None:
        """Has the next update replace a resource, such as `workers/0/server`."""
        *parents, name = path.split("/")
        owner = self.path()
        if parents:
            nested = self.snapshot()["/".join(parents)].physical_id
            (found,) = listing(self.tenant.user.heat, "/stacks", id=nested, show_nested=True)
            owner = f"/stacks/{found['stack_name']}/{nested}"
        self.tenant.user.heat.patch(f"{owner}/resources/{name}", json={"mark_unhealthy": True})

    def check(self) -> None:
        """Runs `stack check`, whatever that finds."""
        self._perform("POST", f"{self.path()}/actions", {"check": None}, "CHECK")

    def suspend(self) -> None:
        if error := self._perform("POST", f"{self.path()}/actions", {"suspend": None}, "SUSPEND"):
            raise Failure(error)

    def exists(self) -> bool:
        return bool(listing(self.tenant.user.heat, "/stacks", name=self.name))

    def path(self) -> str:
        (stack,) = listing(self.tenant.user.heat, "/stacks", name=self.name)
        return f"/stacks/{self.name}/{stack['id']}"

    def show(self) -> Json:
        """Returns the stack with its parameters and outputs."""
        return self.tenant.user.heat.get(self.path()).json()["stack"]

    def outputs(self) -> dict[str, object]:
        """Without those that Heat cannot evaluate."""
        shown = self.show()["outputs"]
        return {it["output_key"]: it["output_value"] for it in shown if "output_error" not in it}

    def snapshot(self) -> Snapshot:
        rows = listing(self.tenant.user.heat, f"{self.path()}/resources", nested_depth=5)
        owners = {link(row, "nested"): row for row in rows if link(row, "nested")}

        def path_of(row: Json) -> str:
            owner = owners.get(link(row, "stack"))
            return (f"{path_of(owner)}/" if owner else "") + row["resource_name"]

        return {path_of(row): self._resource(row) for row in rows}

    def _resource(self, row: Json) -> Resource:
        kind, physical_id = row["resource_type"], row["physical_resource_id"]
        actions: tuple[str, ...] = ()
        if kind == SERVER and physical_id:
            log = self.tenant.user.nova.get(
                f"/servers/{physical_id}/os-instance-actions", raise_exc=False
            )
            newest_first = log.json().get("instanceActions", [])
            actions = tuple(entry["action"] for entry in reversed(newest_first))
        return Resource(kind, physical_id, row["resource_status"], row["updated_time"], actions)

    def _deploy_time_inputs(self, rendering: Rendering) -> dict[str, str]:
        key = {} if rendering.plan["key_pair"] else {"cluster_public_key": self.public_key}
        return key | self.secrets

    def _provide(self, rendering: Rendering) -> None:
        """Gives the lab the flavors and images that a project's own roles may ask for."""
        roles = [role for role in rendering.plan["roles"] if role["count"]]
        seed.add_flavors(self.tenant.admin, (role["flavor"] for role in roles))
        seed.add_images(self.tenant.admin, (role["image"] for role in roles))

    def _perform(self, method: str, path: str, body: Json | None, action: str) -> str | None:
        """Starts an action and waits for its end. Returns what went wrong, if anything did."""
        heat = self.tenant.user.heat
        if body and "template" in body:
            body = body | {"timeout_mins": self.timeout_minutes}
        try:
            heat.request(path, method, json=body)
        except HttpError as refusal:
            return (
                f"Heat refused the {action.lower()}: {refusal.response.json()['error']['message']}"
            )
        deadline, pause = time.monotonic() + 60 * (self.timeout_minutes + 1), 0.25
        while time.monotonic() < deadline:
            time.sleep(pause := min(2 * pause, 2))
            # A listing is far cheaper for Heat than showing the stack.
            found = listing(heat, "/stacks", name=self.name)
            if not found:
                return None if action == "DELETE" else "the stack is gone"
            status = found[0]["stack_status"]
            # A deleted stack is listed for a moment longer, and is not done until it is not.
            if status == f"{action}_COMPLETE" and action != "DELETE":
                return None
            if status == f"{action}_FAILED":
                return f"{status}: {found[0]['stack_status_reason']}"
        raise Failure(f"the {action.lower()} of {self.name} does not end")


def request(top: Path, envs: Sequence[Path], parameters: Mapping[str, str]) -> Json:
    """Builds the body that the `openstack` command sends to create or update a stack."""
    files, template = template_utils.get_template_contents(template_file=str(top))
    names: list[str] = []
    more_files, environment = template_utils.process_multiple_environments_and_files(
        env_paths=[str(path) for path in envs], env_list_tracker=names
    )
    body = {
        "template": template,
        "files": files | more_files,
        "environment": environment,
        "environment_files": names,
        "parameters": parameters,
        "timeout_mins": TIMEOUT_MINUTES,
    }
    return jsonutils.loads(jsonutils.dumps(body))


def link(row: Json, relation: str) -> str | None:
    """Returns the id of the stack that a resource links to."""
    hrefs = (each["href"] for each in row["links"] if each["rel"] == relation)
    return next((href.rpartition("/")[2] for href in hrefs), None)


@contextmanager
def new_stack(name: str, *, keep: bool = False) -> Iterator[Stack]:
    """Yields a stack that is not created yet, and deletes it afterwards unless told to keep it."""
    with new_tenant() as tenant:
        stack = Stack(tenant, name)
        try:
            yield stack
        finally:
            if not keep:
                stack.delete()
