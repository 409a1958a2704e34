"""A project and user of its own for each stack: whatever is in it, that stack has made."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import cloud
import seed
from cloud import Json, Login, listing
from short_tokens import seconds_file

# Neutron makes these ports for its own use, and counts none of them against the quota.
NEUTRON_OWNERS = ("network:dhcp", "network:floatingip", "network:router_gateway")


@dataclass(frozen=True)
class Inventory:
    """Everything that a tenant owns, as the services themselves report it."""

    servers: list[Json]
    ports: list[Json]
    floating_ips: list[Json]
    networks: list[Json]
    subnets: list[Json]
    routers: list[Json]
    security_groups: list[Json]
    """Without `default`, which Neutron gives every project."""
    volumes: list[Json]
    key_pairs: list[Json]
    server_groups: list[Json]
    names: dict[str, str]
    """The name of each flavor and image, by its id."""

    def counts(self) -> dict[str, int]:
        return {kind: len(items) for kind, items in vars(self).items() if isinstance(items, list)}

    def without(self, others: set[str]) -> "Inventory":
        lists: dict[str, Any] = {
            kind: [it for it in getattr(self, kind) if identity(it) not in others]
            for kind in self.counts()
        }
        return replace(self, **lists)

    def identities(self) -> set[str]:
        return {identity(it) for kind in self.counts() for it in getattr(self, kind)}


def identity(item: Json) -> str:
    return item["id"] if "id" in item else item["keypair"]["name"]


@dataclass(frozen=True)
class Tenant:
    admin: Login
    user: Login

    def inventory(self) -> Inventory:
        def in_neutron(path: str) -> list[Json]:
            return listing(self.user.neutron, path, project_id=self.user.project_id)

        mine = {"all_tenants": 1, "tenant_id": self.user.project_id}
        ports = in_neutron("/ports")
        offered = listing(self.user.nova, "/flavors") + listing(self.user.glance, "/images")
        return Inventory(
            servers=listing(self.admin.nova, "/servers/detail", **mine),
            ports=[port for port in ports if port["device_owner"] not in NEUTRON_OWNERS],
            floating_ips=in_neutron("/floatingips"),
            networks=in_neutron("/networks"),
            subnets=in_neutron("/subnets"),
            routers=in_neutron("/routers"),
            security_groups=[
                it for it in in_neutron("/security-groups") if it["name"] != "default"
            ],
            volumes=listing(self.user.cinder, "/volumes/detail"),
            key_pairs=listing(self.user.nova, "/os-keypairs"),
            server_groups=self.user.nova.get("/os-server-groups").json()["server_groups"],
            names={item["id"]: item["name"] for item in offered},
        )

    def allow_servers(self, count: int) -> None:
        """Sets its quota, even below what it has."""
        quota = {"quota_set": {"instances": count, "force": True}}
        self.admin.nova.put(f"/os-quota-sets/{self.user.project_id}", json=quota)

    @contextmanager
    def second_member(self) -> Iterator[Login]:
        name, project = f"{self.user.name}-second", f"/projects/{self.user.project_id}"
        user_id = seed.add_user(self.admin, name, "default", project, ["member"])
        yield Login(name, self.user.name)
        self.admin.keystone.delete(f"/users/{user_id}")

    @contextmanager
    def tokens_that_last(self, seconds: int) -> Iterator[None]:
        file = seconds_file(self.user.user_id)
        file.write_text(str(seconds))
        try:
            yield
        finally:
            file.unlink()

    @contextmanager
    def only_flavors_with_no_disk(self) -> Iterator[str]:
        """Yields the name of one. The tenant's best image is too large for every other."""
        nova, name = self.admin.nova, f"{self.user.name}-no-disk"
        size = seed.FLAVOR_SIZE | {"disk": 0, "os-flavor-access:is_public": False}
        flavor = nova.post("/flavors", json={"flavor": {"name": name, **size}}).json()["flavor"]
        access = {"addTenantAccess": {"tenant": self.user.project_id}}
        nova.post(f"/flavors/{flavor['id']}/action", json=access)
        min_disk = seed.FLAVOR_SIZE["disk"] + 1
        seed.add_images(self.user, ["Debian_12"], visibility="private", min_disk=min_disk)
        try:
            yield name
        finally:
            nova.delete(f"/flavors/{flavor['id']}")

    def environment(self) -> dict[str, str]:
        """Returns the variables that log the `openstack` command in."""
        return {
            "OS_AUTH_URL": cloud.url("keystone") + "/v3",
            "OS_IDENTITY_API_VERSION": "3",
            "OS_USERNAME": self.user.name,
            "OS_PASSWORD": cloud.PASSWORD,
            "OS_PROJECT_NAME": self.user.name,
            "OS_USER_DOMAIN_NAME": "Default",
            "OS_PROJECT_DOMAIN_NAME": "Default",
        }


@contextmanager
def new_tenant() -> Iterator[Tenant]:
    """Yields an unprivileged tenant. It outlives the block only if it still has a stack."""
    admin, name = Login("admin"), f"test-{secrets.token_hex(4)}"
    user_id = seed.add_project(admin, name, ["member"])
    user = Login(name)
    try:
        yield Tenant(admin, user)
    finally:
        if listing(user.heat, "/stacks"):
            print(f'a stack is left; to look at it: eval "$(xtask/lab/lab env {name})"')
        else:
            admin.keystone.delete(f"/users/{user_id}")
            admin.keystone.delete(f"/projects/{user.project_id}")
