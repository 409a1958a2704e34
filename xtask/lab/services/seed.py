"""seed.py identity|cloud|zones|octavia: creates whichever of the lab's fixtures are missing."""

import fcntl
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import cloud
from cloud import Json, Login, listing

IMAGES = [
    "bionic-server-cloudimg-amd64-20190612",
    "debian-12",
    "mos-vsrx-2nets-ctl-data",
    "ubuntu-24.04",
    "vPFC-20170216",
    "vmx-re-2nets-x86-64-17.1R1.8",
]

# Templates name flavors but give no sizes, so all get the same one.
FLAVOR_SIZE = {"vcpus": 2, "ram": 4096, "disk": 40}
FLAVORS = [
    "baremetal",
    "m1.large",
    "m1.small",
    "m1.xlarge",
    "mos.tf.control",
    "mosk.s.testserver",
    "mosk.s.ucp",
    "oc_vsrx",
    "system.compact.opencontrail.control",
    "system.compact.openstack.control",
    "system.compact.openstack.control.ephemeral.numa",
    "system.compact.openstack.gateway",
    "system.compact.openstack.proxy",
    "system.compact.stacklight.server",
    "system.virtual.ceph.osd",
    "system.virtual.openstack.k8s.compute.small",
    "vcp.lite",
    "vfp.lite",
]

ZONES = ("az1", "az2", "az3")

# RFC 2544 reserves these ranges for benchmarks, so they overlap none that a template defines.
NETWORKS = [
    ("public", "198.18.0.0/20", "router:external"),
    ("ext-net", "198.18.16.0/20", "router:external"),
    ("provisioning", "198.19.0.0/24", "shared"),
]


def ensure(api: Any, kind: str, key: Json, **rest: object) -> str:
    """Returns the id of the object that matches `key`, creating it if there is none."""
    for item in listing(api, f"/{kind}s"):
        if key.items() <= item.items():
            return item["id"]
    return api.post(f"/{kind}s", json={kind: key | rest}).json()[kind]["id"]


def add_user(admin: Login, name: str, domain: str, scope: str, roles: Iterable[str]) -> str:
    keystone = admin.keystone
    user = ensure(keystone, "user", {"name": name, "domain_id": domain}, password=cloud.PASSWORD)
    for role in roles:
        keystone.put(f"{scope}/users/{user}/roles/{ensure(keystone, 'role', {'name': role})}")
    return user


def add_project(admin: Login, name: str, roles: Iterable[str]) -> str:
    """Makes a project and a user of one name, and returns the user's id."""
    project = ensure(admin.keystone, "project", {"name": name, "domain_id": "default"})
    return add_user(admin, name, "default", f"/projects/{project}", roles)


@contextmanager
def in_turn() -> Iterator[None]:
    """Cases run side by side, and two that find a fixture missing must not both make it."""
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@in_turn()
def add_flavors(admin: Login, names: Iterable[str]) -> None:
    for name in set(names) - {flavor["name"] for flavor in listing(admin.nova, "/flavors")}:
        admin.nova.post("/flavors", json={"flavor": {"name": name, **FLAVOR_SIZE}})


@in_turn()
def add_images(admin: Login, names: Iterable[str], **more: object) -> None:
    form = {"disk_format": "raw", "container_format": "bare"}
    fields = {"visibility": "public", "min_disk": 1, **form, **more}
    for name in set(names):
        found = listing(admin.glance, "/images", name=name)
        image = (found or [admin.glance.post("/images", json={"name": name, **fields}).json()])[0]
        if image["status"] == "queued":
            headers = {"Content-Type": "application/octet-stream"}
            admin.glance.put(f"/images/{image['id']}/file", data=bytes(1 << 20), headers=headers)


def add_service(admin: Login, project: str, kind: str, path: str = "") -> None:
    service = ensure(admin.keystone, "service", {"type": kind}, name=project)
    for interface in ("public", "internal"):
        key = {"service_id": service, "interface": interface}
        ensure(
            admin.keystone, "endpoint", key, url=cloud.url(project) + path, region_id="RegionOne"
        )


def await_workers(api: Any, path: str, field: str, wanted: set[str]) -> None:
    """Waits for the services that have no port of their own to report in."""
    deadline = time.monotonic() + 120
    while missing := wanted - {row["binary"] for row in listing(api, path) if row[field] == "up"}:
        if time.monotonic() > deadline:
            sys.exit(f"not reporting in: {', '.join(sorted(missing))}")
        time.sleep(1)


def seed_identity(admin: Login) -> None:
    keystone = admin.keystone
    add_project(admin, "service", ["admin", "service"])
    add_project(admin, "demo", ["member"])

    # Heat keeps the users behind wait condition handles in a domain of its own.
    domain = ensure(keystone, "domain", {"name": "heat"})
    add_user(admin, "heat_domain_admin", domain, f"/domains/{domain}", ["admin"])
    ensure(keystone, "role", {"name": "heat_stack_user"})

    for project, (kind, path) in cloud.CATALOG.items():
        add_service(admin, project, kind, path)

    # A second region, with Nova alone. Nothing that runs here asks for that interface.
    ensure(keystone, "region", {"id": "RegionTwo"})
    nova = {"service_id": ensure(keystone, "service", {"type": "compute"}), "interface": "admin"}
    ensure(keystone, "endpoint", nova, url=cloud.url("nova") + "/v2.1", region_id="RegionTwo")

    # Heat hands Keystone's admin endpoint to servers, and nothing else uses it.
    identity = ensure(keystone, "service", {"type": "identity"})
    endpoint = ensure(keystone, "endpoint", {"service_id": identity, "interface": "admin"})
    for_servers = {"url": cloud.url_for_servers("keystone")}
    keystone.patch(f"/endpoints/{endpoint}", json={"endpoint": for_servers})


def seed_cloud(admin: Login) -> None:
    add_images(admin, IMAGES)
    add_flavors(admin, FLAVORS)
    for name, cidr, kind in NETWORKS:
        network = ensure(admin.neutron, "network", {"name": name, kind: True})
        key = {"network_id": network, "cidr": cidr}
        ensure(admin.neutron, "subnet", key, name=name, ip_version=4, enable_dhcp=kind == "shared")

    nova_workers = {"nova-conductor", "nova-scheduler", "nova-compute"}
    await_workers(admin.nova, "/os-services", "state", nova_workers)
    await_workers(admin.cinder, "/os-services", "state", {"cinder-scheduler", "cinder-volume"})
    await_workers(admin.heat, "/services", "status", {"heat-engine"})


def seed_zones(admin: Login) -> None:
    """Each zone has one host. Nova keeps to the default zone only if that has an aggregate too."""
    hosts = {"nova": "lab"} | {zone: zone for zone in ZONES}
    for zone in hosts.keys() - {it["name"] for it in listing(admin.nova, "/os-aggregates")}:
        aggregate = {"aggregate": {"name": zone, "availability_zone": zone}}
        made = admin.nova.post("/os-aggregates", json=aggregate).json()["aggregate"]
        action = {"add_host": {"host": hosts[zone]}}
        admin.nova.post(f"/os-aggregates/{made['id']}/action", json=action)


def seed_octavia(admin: Login) -> None:
    add_service(admin, "octavia", "load-balancer")


if __name__ == "__main__":
    globals()[f"seed_{sys.argv[1]}"](Login("admin"))
