"""What Heat does when it is left to itself, which is why `deploy` takes steps of its own.

The cloud in memory, in `crates/heatgen-fleet/tests/rolls/`, is held to the first five.
"""

import json
from dataclasses import dataclass

import pytest

import seed
from cloud import listing
from expect import holds, same
from progress import eventually
from stack import request

OLD, BROKEN = "debian-12", "debian-12-broken"
SERVERS = ["nodes/0/server", "nodes/1/server"]


def resource(kind, **properties):
    return {"type": kind, "properties": properties}


def template(resources, *parameters):
    declared = {name: {"type": "string"} for name in parameters}
    return {"heat_template_version": "queens", "parameters": declared, "resources": resources}


def port(name):
    subnets = [{"subnet": {"get_resource": "subnet"}}]
    return resource("OS::Neutron::Port", name=name, network=ON_NETWORK, fixed_ips=subnets)


def server(image, port):
    build = {"image": image, "flavor": "m1.small", "networks": [{"port": port}]}
    return resource("OS::Nova::Server", image_update_policy="REPLACE", **build)


ON_NETWORK = {"get_resource": "network"}
NETWORK = {
    "network": resource("OS::Neutron::Net"),
    "subnet": resource("OS::Neutron::Subnet", network=ON_NETWORK, cidr="10.0.0.0/24"),
}


@dataclass(frozen=True)
class Tree:
    """Two servers that are to be updated one at a time, each on a port that outlives it."""

    image: str = OLD
    image_in_fragment: str | None = None

    def member(self):
        """A server with the broken image fails once it is built, as a failed boot does."""
        image = self.image_in_fragment or {"get_param": "image"}
        boot = resource(
            "OS::Heat::TestResource",
            value={"get_resource": "server"},
            fail={"if": [{"equals": [image, BROKEN]}, True, False]},
            update_replace=True,
        )
        parts = {"server": server(image, {"get_param": "port"}), "boot": boot}
        return template(parts, "image", "port")

    def top(self):
        ports = {f"port{index}": port(f"port{index}") for index in range(2)}
        member = resource("member.yaml", image=self.image, port="port%index%")
        nodes = resource("OS::Heat::ResourceGroup", count=2, resource_def=member)
        in_turn = {"rolling_update": {"max_batch_size": 1}}
        nodes |= {"depends_on": [*ports], "update_policy": in_turn}
        return template(NETWORK | ports | {"nodes": nodes})

    def files(self, project):
        project.write("member.yaml", json.dumps(self.member()))
        project.write("top.yaml", json.dumps(self.top()))
        return project.folder / "top.yaml", [], {}


@pytest.fixture
def update(project, stack):
    seed.add_images(stack.tenant.admin, [BROKEN])
    stack.create_from(*Tree().files(project))
    return lambda tree: stack.update_from(*tree.files(project))


def servers(stack):
    """The image of each that Nova has, and whether it has a port."""
    owned = stack.tenant.inventory()
    plugged = {port["device_id"] for port in owned.ports}
    return sorted((owned.names[it["image"]["id"]], it["id"] in plugged) for it in owned.servers)


def soon(claim, found, wanted):
    eventually(lambda: holds(claim, same("found", found(), wanted)), 90)


def delete_first(stack, path):
    count = len(servers(stack))
    stack.tenant.user.nova.delete(f"/servers/{stack.snapshot()[path].physical_id}")
    soon("it is deleted", lambda: len(servers(stack)), count - 1)
    stack.mark_unhealthy(path)


@pytest.mark.parametrize("cause", ["an edited fragment", "marks"])
def test_an_update_takes_all_members_at_once(update, stack, cause):
    for path in SERVERS if cause == "marks" else ():
        stack.mark_unhealthy(path)
    stack.tenant.allow_servers(2)
    assert "Quota" in update(Tree(image_in_fragment=None if cause == "marks" else BROKEN)).error
    # One at a time, the first failure would have spared the other.
    soon("both are unplugged", lambda: servers(stack), [(OLD, False)] * 2)


def test_going_back_revives_the_old_server_unplugged(update, stack):
    before = stack.tenant.inventory().identities()
    stack.tenant.allow_servers(2)
    assert "Quota" in update(Tree(image=BROKEN)).error
    assert not update(Tree()).error
    assert stack.tenant.inventory().identities() == before
    assert servers(stack) == [(OLD, False), (OLD, True)]


def test_going_back_from_a_failed_boot_builds_a_third_server(update, stack):
    failed = update(Tree(image=BROKEN))
    assert failed.error and servers(stack) == [(OLD, False), (OLD, True), (BROKEN, True)]
    back = update(Tree())
    (path,) = failed.replaced() & set(SERVERS)
    assert len({it[path].physical_id for it in (failed.before, failed.after, back.after)}) == 3
    soon("both have their ports", lambda: servers(stack), [(OLD, True)] * 2)


def test_a_server_that_is_deleted_first_does_not_come_back(update, stack):
    for path in SERVERS:
        delete_first(stack, path)
    stack.tenant.allow_servers(0)
    assert "Quota" in update(Tree(image=BROKEN)).error
    stack.tenant.allow_servers(2)
    assert not update(Tree()).error
    soon("both have their ports", lambda: servers(stack), [(OLD, True)] * 2)


def test_after_a_check_any_update_replaces_a_stopped_server(update, stack):
    nova, stopped = stack.tenant.user.nova, stack.snapshot()[SERVERS[1]].physical_id
    nova.post(f"/servers/{stopped}/action", json={"os-stop": None})
    soon("it is off", lambda: nova.get(f"/servers/{stopped}").json()["server"]["status"], "SHUTOFF")
    stack.check()
    done = update(Tree())
    assert (done.error, done.replaced()) == (None, {SERVERS[1], "nodes/1/boot"})


def test_a_member_cannot_be_replaced_whole_while_its_port_is_outside(update, stack):
    stack.mark_unhealthy("nodes/0")
    assert "in use" in update(Tree()).error


def test_hooks_cannot_hold_a_replacement(project, stack):
    def files(image, *hooks):
        parts = NETWORK | {"port": port("port"), "server": server(image, {"get_resource": "port"})}
        hooked = {"server": {"hooks": hooks}} if hooks else {}
        project.write("top.yaml", json.dumps(template(parts)))
        project.write("env.yaml", json.dumps({"resource_registry": {"resources": hooked}}))
        return project.folder / "top.yaml", [project.folder / "env.yaml"], {}

    def is_paused():
        events = listing(stack.tenant.user.heat, f"{stack.path()}/events")
        return any("paused until Hook" in it["resource_status_reason"] for it in events)

    seed.add_images(stack.tenant.admin, [BROKEN])
    stack.create_from(*files(OLD))
    replacement = stack.update_from(*files(BROKEN, "pre-create", "pre-delete"))
    assert (replacement.error, replacement.replaced(), is_paused()) == (None, {"server"}, False)

    stack.tenant.user.heat.put(stack.path(), json=request(*files(BROKEN, "pre-update")))
    soon("a server that does not change is held up", is_paused, True)


def test_an_update_of_nothing_visits_every_member(update, stack):
    def stamps():
        nested = listing(stack.tenant.user.heat, "/stacks", show_nested=True)
        return [it["stack_status"] for it in nested]

    assert update(Tree()).replaced() == set()
    assert stamps() == ["UPDATE_COMPLETE"] * 4
