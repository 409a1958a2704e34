"""Real Heat takes the steps of a roll as the rehearsal does. No server boots here."""

import json
import re

import pytest

import seed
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
    def begin(self, role, waits=True, **apps):
        seed.add_images(self.stack.tenant.admin, ["debian-12-new"])
        roles = {"apps": {"token": "app", "flavor": "m1.large", **role}}
        topology = SERVERS | {"wait_for_replacements": waits, "roles": roles}
        self.project.write("heatgen.yaml", json.dumps(topology))
        self.apps = apps
        self.edit()
        self.run(DEPLOY, "is ready")

    def edit(self, apps=(), **keys):
        profile = keys | {"roles": {"apps": self.apps | dict(apps)}}
        self.project.write("profiles/prod.yaml", json.dumps(profile))
        self.project.heatgen("render", "prod")

    def steps(self, flags="", *says, status=0):
        process = self.start(f"{DEPLOY} {flags}")
        plan, progress = process.communicate()
        print(plan, progress)
        assert process.returncode == status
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
    owner.steps("", "has not moved for 60 s", "--take-over", status=1)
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

    mend = f"replace {{stack}} apps-0-{stack.name} --yes"
    owner.run(mend, "is not well", status=1)
    assert owner.ids()[1] == unplugged
    assert owner.steps() == ["replace apps[1]"]
    owner.is_settled()
