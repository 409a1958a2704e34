"""Real Heat takes the steps of a roll as the rehearsal does. No server boots here."""

import json
import re

import pytest

import seed
from cloud import listing
from database import rows
from expect import holds, same
from operator_shell import Operator
from progress import eventually

DEPLOY = "deploy prod --stack {stack} --yes --allow-destructive"
SERVERS = {
    "base": "none",
    "port_security": True,
    "floating_ip": False,
    "defaults": {"image": "debian-12", "public_network": "public", "availability_zone": ""},
    "networks": {"control": {"cidr": "10.10.0.0/24", "dns": []}},
}


class Owner(Operator):
    def begin(self, role, **how):
        self.describe(role, **how)
        self.run(DEPLOY, "is ready")

    def describe(self, role, waits=True, **apps):
        seed.add_images(self.stack.tenant.admin, ["debian-12-new"])
        roles = {"apps": {"token": "app", "flavor": "m1.large", **role}}
        topology = SERVERS | {"wait_for_replacements": waits, "roles": roles}
        self.project.write("heatgen.yaml", json.dumps(topology))
        self.apps = apps
        self.edit()

    def edit(self, apps=(), **keys):
        profile = keys | {"roles": {"apps": self.apps | dict(apps)}}
        self.project.write("profiles/prod.yaml", json.dumps(profile))
        self.project.heatgen("render", "prod")

    def steps(self, flags="", *says, status=0):
        process = self.start(f"{DEPLOY} {flags}")
        plan, progress = process.communicate()
        print(plan, progress)
        assert process.returncode == status
        assert status or flags == "--take-over" or "1 failed" not in progress
        assert not [text for text in says if text not in plan + progress]
        return re.findall(r"^Step \d+\. (.*)", progress, re.MULTILINE)

    def ids(self):
        return [it for _, it in sorted(self.servers().items())]

    def images(self):
        owned = self.stack.tenant.inventory()
        by_name = sorted(owned.servers, key=lambda it: it["name"])
        return [owned.names[it["image"]["id"]] for it in by_name]

    def is_settled(self):
        self.run("status {stack}")
        self.run("diff --stack {stack} --profile prod --fail-on any", "No change")
        files = self.stack.tenant.user.heat.get(f"{self.stack.path()}/files").text
        assert "heatgen_builds" not in files


@pytest.fixture
def owner(project, stack):
    return Owner(project, stack)


def test_the_first_goes_alone_and_volumes_stay(owner, stack):
    owner.begin({"volumes": 1, "root_volume_size": 2}, waits=False, count=3, max_unavailable=2)
    before, owned = owner.ids(), stack.tenant.inventory()
    data = {it["id"] for it in owned.volumes if it["size"] != 2}
    owner.edit({"root_volume_size": 3})
    assert owner.steps("--dry-run", "Servers: 3 to replace", "2. replace apps[1], apps[2]") == []
    assert owner.steps() == ["replace apps[0]", "replace apps[1], apps[2]"]
    after = stack.tenant.inventory()
    assert not set(before) & set(owner.ids())
    assert {it["id"] for it in after.ports} == {it["id"] for it in owned.ports}
    assert {it["id"] for it in after.volumes if it["size"] != 3} == data
    assert {it["status"] for it in after.volumes} == {"in-use"}
    owner.is_settled()


def test_a_failed_roll_stops_and_goes_back(owner):
    owner.begin({}, count=3)
    before = owner.ids()
    owner.edit({"metadata": {"lab_signal": "FAILURE"}}, image="debian-12-new")
    assert owner.steps("", "failed in step stand_in", status=1)[-1] == "replace apps[0]"
    assert owner.ids()[1:] == before[1:]
    owner.run("status {stack}", "it failed to boot", status=1)

    owner.edit()
    assert owner.steps() == ["replace apps[0]"]
    assert (owner.ids()[1:], owner.images()) == (before[1:], ["debian-12"] * 3)
    owner.is_settled()


def test_a_killed_roll_goes_on_and_a_stuck_one_is_taken_over(owner):
    owner.begin({}, count=2)
    before = owner.ids()
    owner.edit(image="debian-12-new")
    killed = owner.start(DEPLOY)
    next(line for line in killed.stderr if line.startswith("Step 2."))
    killed.kill()
    killed.communicate()
    first = owner.ids()[0]
    assert owner.steps() == ["replace apps[1]"]
    assert owner.ids()[0] == first != before[0]

    owner.edit({"metadata": {"lab_signal": "none"}}, boot={"timeout": 60})
    owner.steps("", "it was silent for the 60 s of `boot.timeout`", status=1)
    stuck = owner.start(DEPLOY)
    next(line for line in stuck.stderr if "1 booting" in line)
    stuck.kill()
    stuck.communicate()
    owner.edit(image="debian-12-new")
    assert owner.steps("--take-over")[0] == "replace apps[0]"
    assert owner.images() == ["debian-12-new"] * 2
    owner.is_settled()


def test_a_new_flavor_and_a_new_script_take_turns(owner):
    owner.begin({}, count=2)
    before = owner.ids()
    owner.edit({"flavor": "m1.small"})
    assert owner.steps() == ["resize apps[0]", "resize apps[1]"]
    assert owner.ids() == before
    boot = {"on_script_change": "replace", "ntp_servers": ["192.0.2.1"]}
    owner.edit({"flavor": "m1.small"}, boot=boot)
    assert owner.steps() == ["replace apps[0]", "replace apps[1]"]
    assert not set(before) & set(owner.ids())
    owner.is_settled()


def test_a_server_that_is_gone_or_unplugged_is_noticed(owner, stack):
    owner.begin({}, count=2)
    nova, (gone, unplugged) = stack.tenant.user.nova, owner.ids()
    (port,) = (it["id"] for it in stack.tenant.inventory().ports if it["device_id"] == unplugged)
    nova.delete(f"/servers/{gone}")
    nova.delete(f"/servers/{unplugged}/os-interface/{port}")
    troubles = ("apps[0]: Nova no longer has it", "it has lost a port")
    eventually(lambda: owner.run("status {stack}", *troubles, status=1), 60)
    owner.run("inventory {stack}", *troubles)

    stack.tenant.allow_servers(1)
    owner.run(DEPLOY, "too little quota of servers: this takes 1", status=1)
    stack.tenant.allow_servers(2)

    mend = f"replace {{stack}} apps-0-{stack.name} --yes"
    owner.run(mend, "is not well", status=1)
    assert owner.ids()[1] == unplugged
    assert owner.steps() == ["replace apps[1]"]
    owner.is_settled()


def test_a_volume_that_is_gone_is_noticed(owner, stack):
    owner.begin({"volumes": 1}, count=1)
    user, (server,) = stack.tenant.user, owner.ids()
    (volume,) = (it["id"] for it in stack.tenant.inventory().volumes)
    user.nova.delete(f"/servers/{server}/os-volume_attachments/{volume}")

    def delete():
        user.cinder.delete(f"/volumes/{volume}", raise_exc=False)
        holds("the volume is gone", same("volumes", stack.tenant.inventory().volumes, []))

    eventually(delete, 60)
    trouble = "Cinder no longer has this volume"
    owner.run(DEPLOY, trouble, "is not well", status=1)
    owner.run("inventory {stack}", trouble)


def test_after_a_check_only_what_heat_replaces_is_planned(owner, stack):
    owner.begin({}, count=2)
    kept, stopped = owner.ids()
    stack.tenant.user.nova.post(f"/servers/{stopped}/action", json={"os-stop": None})
    eventually(lambda: owner.run("status {stack}", "it is stopped", status=1), 60)
    stack.check()
    assert owner.steps("", "Servers: 1 to replace") == ["replace apps[1]"]
    assert owner.ids()[0] == kept
    owner.is_settled()


def test_of_two_updates_at_once_the_overwritten_one_is_not_ready(owner, project, stack):
    owner.begin({}, count=1)
    owner.edit({"count": 2, "metadata": {"lab_signal": "none"}})
    first = owner.start(DEPLOY)
    eventually(lambda: holds("it hangs", same("servers", len(owner.ids()), 2)), 120)
    owner.edit()
    stack.update(project.render("prod"))
    said = "".join(first.communicate())
    assert (first.returncode, "has overwritten this one" in said) == (1, True), said


def test_of_two_stacks_of_one_name_none_is_ready_and_destroy_leaves_nothing(owner, stack):
    owner.describe({}, count=1)
    heat = stack.tenant.user.heat
    empty = {"stack_name": "twin", "template": {"heat_template_version": "wallaby"}}
    twin = heat.post("/stacks", json=empty).json()["stack"]["id"]
    deploy = owner.start(DEPLOY)
    eventually(lambda: holds("Heat has begun", same("there", stack.exists(), True)), 120)
    # Heat lets a second stack of a name in only within the first one's second, and then by chance.
    rows("UPDATE heat.stack SET name = %s WHERE id = %s", stack.name, twin)
    said = "".join(deploy.communicate())
    assert deploy.returncode != 0 and "2 stacks are named" in said, said
    owner.run("status {stack}", "2 stacks are named", status=2)
    twins = listing(heat, "/stacks", name=stack.name)
    owner.run("destroy {stack} --yes", *(f"({it['id']}) is deleted" for it in twins))
    assert not stack.exists()
