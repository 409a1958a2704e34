"""Holds `base: kubernetes` and the template `servers` to what the manual promises of them."""

import pytest

import expect
import seed
import user_data
from cloud import Json, Login, listing
from expect import Faults, holds, same
from project import Project, new_public_key
from stack import SERVER, Stack, Update

ADMINS = "defaults: {admins: [198.19.128.0/24]}"
IN_WHAT_EXISTS = f"""\
base: kubernetes
{ADMINS}
key_pair: ops
networks:
  control: {{cidr: 10.50.0.0/24, existing: {{network: corp, subnet: corp-v4}}}}
roles:
  managers: {{zones: [{", ".join(seed.ZONES)}]}}
  workers: {{zones: [{", ".join(seed.ZONES)}]}}
"""
WITH_DATA = f"""\
base: kubernetes
{ADMINS}
networks:
  control: {{ipv6_cidr: "fd00:10::/64"}}
  storage: {{cidr: 10.60.0.0/24, ipv6_cidr: "fd00:60::/64", port_security: false}}
roles:
  bastion: null
  dbs:
    token: db
    node_type: plain
    flavor: m1.large
    image: debian-12
    networks: [control, storage]
    volumes: 1
    volume_type: __DEFAULT__
    keep_volumes: true
    peers: [{{role: dbs, network: storage}}, {{role: managers}}]
    allow: [{{ports: 5432, from: managers}}, {{protocol: icmp, from: "2001:db8::/32"}}]
parameters:
  db_password: {{hidden: true, roles: [dbs]}}
outputs:
  database: {{value: "postgres://{{dbs}}/shop"}}
"""
PASSWORD = "only-for-the-databases"


def create(project: Project, stack: Stack, profile: str) -> None:
    rendering = project.render(profile)
    stack.create(rendering)
    expect.check(stack, rendering.plan, stack.snapshot())


def update(project: Project, stack: Stack, profile: str, *settings: str) -> Update:
    rendering = project.render(profile, settings)
    done = stack.update(rendering)
    if not done.error:
        expect.check(stack, rendering.plan, done.after)
    return done


def touches(done: Update, **expected: list[str]) -> Faults:
    """`expected` has the servers that are created, replaced and deleted."""
    resources = done.before | done.after
    yield from same("error", done.error, None)
    yield from same("Nova's actions", done.nova_actions(), {})
    for what in "created", "replaced", "deleted":
        servers = sorted(at for at in getattr(done, what)() if resources[at].type == SERVER)
        yield from same(what, servers, expected.get(what, []))


def fails_at_a_node(done: Update) -> Faults:
    if not (done.error or "").startswith("UPDATE_FAILED") or "step stand_in" not in str(done.error):
        yield f"the update ends with: {done.error}"


def openings(stack: Stack) -> Faults:
    owned = stack.made()
    for port in owned.ports:
        if not port["port_security_enabled"] and port["device_owner"] != "network:router_interface":
            yield f"the port {port['name']} has no port security"
    for group in owned.security_groups:
        for rule in group["security_group_rules"]:
            sender = rule["remote_group_id"] or rule["remote_ip_prefix"] or "/0"
            if rule["direction"] == "ingress" and sender.endswith("/0"):
                yield f"{group['name']} admits everyone"


def test_kubernetes_starter(project, stack):
    project.heatgen("init", "--template", "kubernetes")
    create(project, stack, "mstr3-wrkr3")
    counts = stack.made().counts()
    of_a_worker = [at for at in stack.snapshot() if f"{at}/".startswith("workers/0/")]
    holds(
        "the starter has 2 floating IPs, 1 network and no open port, and a worker is 5 resources",
        same("floating IPs and networks", (counts["floating_ips"], counts["networks"]), (2, 1)),
        openings(stack),
        same("resources of a worker", len(of_a_worker), 5),
    )
    done = update(project, stack, "mstr3-wrkr3")
    holds("the same update again touches no server", touches(done))
    done = update(project, stack, "mstr3-wrkr1", "roles.managers.removed=[0]")
    holds(
        "the first manager can make way for a fourth",
        touches(
            done,
            created=["managers/3/server"],
            deleted=["managers/0/server", "workers/1/server", "workers/2/server"],
        ),
    )


def make_network_and_key(user: Login) -> None:
    def make(kind: str, **fields: object) -> str:
        return seed.ensure(user.neutron, kind, {"name": fields.pop("name")}, **fields)

    network = make("network", name="corp")
    subnet = make("subnet", name="corp-v4", network_id=network, cidr="10.50.0.0/24", ip_version=4)
    public = {"network_id": make("network", name="public")}
    router = make("router", name="corp", external_gateway_info=public)
    user.neutron.put(f"/routers/{router}/add_router_interface", json={"subnet_id": subnet})
    user.nova.post(
        "/os-keypairs", json={"keypair": {"name": "ops", "public_key": new_public_key()}}
    )


@pytest.mark.zones
def test_existing_network_and_zones(project, stack):
    make_network_and_key(stack.tenant.user)
    before = stack.tenant.inventory()
    stack.not_its_own = before.identities()
    project.write("heatgen.yaml", IN_WHAT_EXISTS)
    create(project, stack, "mstr3-wrkr3")
    managers = (it for it in stack.made().servers if it["name"].startswith("managers"))
    zones = sorted(server["OS-EXT-AZ:availability_zone"] for server in managers)
    holds("each zone has one manager", same("zones", zones, list(seed.ZONES)))
    done = update(project, stack, "mstr3-wrkr4")
    holds("a fourth worker moves no server", touches(done, created=["workers/3/server"]))
    stack.delete()
    holds(
        "the network, the subnet and the key pair are left as they were",
        same("the tenant", stack.tenant.inventory(), before),
    )


def test_role_with_data(project, stack):
    project.write("heatgen.yaml", WITH_DATA)
    stack.secrets["db_password"] = PASSWORD
    create(project, stack, "mstr1-db2")
    servers = {it["name"].removesuffix(f"-{stack.name}"): it for it in stack.made().servers}
    values = {name: user_data.values_of(server) for name, server in servers.items()}
    addresses = [
        ",".join(values[f"dbs-{it}"]["nics"][nic]["address"] for it in "01") for nic in (0, 1)
    ]
    outputs = stack.outputs()
    entrusted = sorted(
        name for name, it in servers.items() if PASSWORD in "".join(user_data.parts(it))
    )
    holds(
        "a role alone gets its secret, knows its own members, and is in the project's output",
        same("servers with the secret", entrusted, ["dbs-0", "dbs-1"]),
        same("its peers", values["dbs-0"]["peers.dbs.storage"], addresses[1]),
        same("the output", outputs["database"], f"postgres://{addresses[0]}/shop"),
    )

    def volumes() -> dict[str, list[str]]:
        owned = stack.made()
        names = {server["id"]: server["name"] for server in owned.servers}
        return {
            it["id"]: [names[at["server_id"]] for at in it["attachments"]] for it in owned.volumes
        }

    before = volumes()
    done = update(project, stack, "mstr1-db2", "roles.dbs.image=ubuntu-24.04")
    holds(
        "a replaced server gets its volume back",
        touches(done, replaced=["dbs/0/server", "dbs/1/server"]),
        same("volumes", volumes(), before),
    )
    done = update(project, stack, "mstr1-db2", "roles.dbs.metadata.lab_signal=FAILURE")
    holds("a replaced server that signals FAILURE fails the update", fails_at_a_node(done))
    stack.not_its_own = set(before)
    stack.delete()
    kept: list[Json] = stack.tenant.inventory().volumes
    holds("the volumes outlive the stack", same("volumes", {it["id"] for it in kept}, set(before)))


def test_servers_starter(project, stack):
    project.heatgen("init", "--template", "servers")
    create(project, stack, "app1")
    holds("the template `servers` has no open port", openings(stack))
    stack.mark_unhealthy("apps/0/server")
    done = update(project, stack, "app1", "roles.apps.metadata.lab_signal=FAILURE")
    holds("a replaced server that signals FAILURE fails the update", fails_at_a_node(done))
    stack.mark_unhealthy("apps/0/server")
    done = update(project, stack, "app1")
    holds("it can be tried again", touches(done, replaced=["apps/0/server"]))


@pytest.mark.octavia
def test_octavia(project, stack):
    admin, user = stack.tenant.admin, stack.tenant.user
    seed.add_project(admin, user.name, ["load-balancer_member"])
    project.write("heatgen.yaml", f"base: kubernetes\n{ADMINS}\napi: {{endpoint: octavia}}")

    def balancer_faults() -> Faults:
        (balancer,) = listing(user.octavia, "/loadbalancers")
        (listener,) = listing(user.octavia, "/listeners")
        members = listing(user.octavia, f"/pools/{listener['default_pool_id']}/members")
        outputs = stack.outputs()
        floating = {it["port_id"]: it["floating_ip_address"] for it in stack.made().floating_ips}
        yield from same("status", balancer["provisioning_status"], "ACTIVE")
        yield from same(
            "URL", outputs["api_url"], f"https://{floating[balancer['vip_port_id']]}:6443"
        )
        yield from same(
            "admitted", set(listener["allowed_cidrs"]), {"198.19.128.0/24", "10.10.0.0/24"}
        )
        yield from same("members", {it["address"] for it in members}, set(outputs["managers_ips"]))

    stack.create(project.render("mstr3-wrkr1"))
    holds("a load balancer has the API's address, and the managers behind it", balancer_faults())
    done = stack.update(project.render("mstr3-wrkr1", ["roles.managers.removed=[0]"]))
    holds(
        "its members follow the managers",
        touches(done, created=["managers/3/server"], deleted=["managers/0/server"]),
        balancer_faults(),
    )
