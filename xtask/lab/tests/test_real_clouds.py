"""What real clouds have: teams, regions, short tokens, flavors with no disk."""

import json
import os
import time
from pathlib import Path

import pytest

import cloud
import seed
from cloud import listing
from expect import holds, same
from operator_shell import Operator
from progress import eventually
from project import ADMINS, scratch_project
from released import released_heatgen

DEPLOY = "deploy prod --stack {stack} --yes --allow-destructive --no-drain"
START = f"init --os-cloud lab --admins {ADMINS} --template"


def edit(operator, **profile):
    operator.project.write("profiles/prod.yaml", json.dumps(profile))
    operator.project.heatgen("render", "prod")


def apps(count, **more):
    return {"apps": {"count": count, **more}}


@pytest.mark.parametrize("maker", ["today", "released"])
def test_two_members(project, stack, maker, monkeypatch):
    first, tenant = Operator(project, stack), stack.tenant
    seed.add_images(tenant.admin, ["debian-12-new"])
    with monkeypatch.context() as then:
        if maker == "released":
            then.setenv("HEATGEN", str(released_heatgen(Path(os.environ["CLUSTER_WORK"]))))
        first.run("init --os-cloud lab --template servers")
        edit(first, admins=[ADMINS], roles=apps(1))
        first.run("deploy prod --stack {stack} --yes")
    before = first.servers()

    with tenant.second_member() as member, scratch_project(project.folder) as clone:
        second = Operator(clone, stack, {"OS_USERNAME": member.name})
        edit(second, admins=[ADMINS], roles=apps(2))
        second.run(DEPLOY, "with 3 servers", f"cloud lab, project {tenant.user.name}, region")
        assert before.items() < second.servers().items()
        edit(second, admins=[ADMINS], roles=apps(2, image="debian-12-new"))
        second.run(DEPLOY, "Step 2. replace apps[1]", "is ready")
        assert listing(member.nova, "/os-keypairs") == []
        # Nova lets nobody else delete the first member's key pair.
        left = [it["keypair"]["name"] for it in stack.made().key_pairs]
        assert len(left) == (maker == "released")
        second.run("destroy {stack} --yes", *(f"openstack keypair delete {it}" for it in left))
        assert listing(member.nova, "/os-keypairs") == []
    for name in left:
        tenant.user.nova.delete(f"/os-keypairs/{name}")


def test_flavors_with_no_disk(project, stack):
    operator = Operator(project, stack)
    with stack.tenant.only_flavors_with_no_disk() as flavor:
        operator.run(f"{START} kubernetes", f"flavor of bastion: {flavor}", "boot from volumes")
        roles = {"managers": {"count": 1}, "workers": {"count": 2}}
        edit(operator, roles=roles, diskless_flavors=False)
        operator.run("preflight prod", "diskless_flavors: true", status=1)
        edit(operator, roles=roles | {"bastion": {"root_volume_size": 5}})
        operator.run("preflight prod", "a root volume has 5 GB", status=1)
        edit(operator, roles=roles)
        operator.run(DEPLOY, "is ready, with 4 servers")
        assert len(stack.made().volumes) == 4
        listed = json.loads(operator.run("inventory {stack} --format json"))["servers"]
        assert {it["user"] for it in listed} == {"debian"}

        edit(operator, roles=roles | {"workers": {"count": 2, "image": "debian-12"}})
        operator.run(DEPLOY, "Step 1. replace workers[0]", "Step 2. replace workers[1]", "is ready")
        assert len(stack.made().volumes) == 4
        stack.delete()


def test_no_public_network(project, stack):
    operator, neutron = Operator(project, stack), stack.tenant.user.neutron
    network = seed.ensure(neutron, "network", {"name": "corp"})
    subnet = {"name": "corp", "network_id": network, "cidr": "10.50.0.0/24"}
    subnet_id = seed.ensure(neutron, "subnet", subnet, ip_version=4)
    stack.not_its_own |= {network, subnet_id}

    def describe(cidr):
        control = {"cidr": cidr, "existing": {"network": "corp", "subnet": "corp"}}
        twice = [{"ports": 80, "from": it} for it in ("admins", ADMINS)]
        workers = {"allow": twice, "volumes": 1, "zonal_volumes": True, "zones": ["nova"]}
        topology = {"networks": {"control": control}, "roles": {"workers": workers}}
        project.write("heatgen.yaml", json.dumps({"base": "kubernetes"} | topology))
        roles = {"managers": {"count": 1}, "workers": {"count": 1}}
        edit(operator, public_network="", admins=[ADMINS, ADMINS], roles=roles)

    describe("10.51.0.0/24")
    operator.run(DEPLOY, "has the range 10.50.0.0/24", "--no-preflight", status=1)
    describe("10.50.0.0/24")
    operator.run(DEPLOY, "is ready, with 3 servers")
    assert stack.made().floating_ips == []
    assert [it["availability_zone"] for it in stack.made().volumes] == ["nova"]
    assert stack.outputs()["api_url"].startswith("https://10.50.0.")
    assert operator.run("inventory {stack} --format ssh").count("ProxyJump bastion-") == 2
    stack.delete()
    neutron.delete(f"/networks/{network}")


@pytest.mark.octavia
def test_destroy_names_what_a_cluster_has_made(project, stack):
    operator, user = Operator(project, stack), stack.tenant.user
    seed.add_project(stack.tenant.admin, user.name, ["load-balancer_member"])
    operator.run(f"{START} servers")
    edit(operator, roles=apps(0))
    operator.run(DEPLOY)
    (subnet,) = stack.made().subnets
    service = {"name": "kube_service", "vip_subnet_id": subnet["id"]}
    balancer = seed.ensure(user.octavia, "loadbalancer", service)
    claim = {"name": "pvc-1", "metadata": {"cinder.csi.openstack.org/cluster": stack.name}}
    volume = seed.ensure(user.cinder, "volume", claim, size=1)

    kept, removal = f"the volume pvc-1 ({volume})", f"loadbalancer delete --cascade {balancer}"
    operator.run("destroy {stack} --yes", kept, removal, "nothing was deleted", status=1)
    assert stack.show()["stack_status"] == "CREATE_COMPLETE"

    def remove_balancer():
        user.octavia.delete(f"/loadbalancers/{balancer}", raise_exc=False)
        holds("it is gone", same("load balancers", listing(user.octavia, "/loadbalancers"), []))

    eventually(remove_balancer, 60)
    operator.run("destroy {stack} --yes", kept, "is deleted")
    user.cinder.delete(f"/volumes/{volume}")


def test_an_update_that_outlasts_its_token(project, stack):
    operator = Operator(project, stack)
    operator.run(f"{START} servers")
    edit(operator, roles=apps(1))
    # Later tokens last as usual, since a slow host would get nowhere with such brief ones.
    with stack.tenant.tokens_that_last(seconds=9):
        deploy = operator.start(DEPLOY)
        assert any("has ended before its work did" in line for line in deploy.stderr)
    result, notes = deploy.communicate()
    assert deploy.returncode == 0 and "is ready, with 2 servers" in result, result + notes


@pytest.mark.gate
def test_an_application_credential_is_told_of_the_trust(project, stack):
    operator, user = Operator(project, stack), stack.tenant.user
    path = f"/users/{user.user_id}/application_credentials"
    made = user.keystone.post(path, json={"application_credential": {"name": "deployer"}})
    operator.variables = {
        "OS_CLOUD": "",
        "OS_AUTH_URL": cloud.url("keystone"),
        "OS_USERNAME": user.name,
        "OS_APPLICATION_CREDENTIAL_NAME": "deployer",
        "OS_APPLICATION_CREDENTIAL_SECRET": made.json()["application_credential"]["secret"],
    }
    operator.run(f"init --template servers --admins {ADMINS} --os-cloud")
    edit(operator, roles=apps(0))
    start = time.monotonic()
    operator.run(DEPLOY, "Heat needs a trust", "log in with a password", status=1)
    print(f"told after {time.monotonic() - start:.0f} s")
    assert not stack.exists()


def test_regions_and_stacks_that_take_no_update(project, stack):
    operator = Operator(project, stack)
    operator.run(f"{START} servers")
    edit(operator, roles=apps(0))
    operator.run(DEPLOY, "region RegionOne")
    operator.variables = {"OS_REGION_NAME": "RegionTwo"}
    operator.run("destroy {stack} --yes", "in the region `RegionTwo`", status=2)
    operator.variables = {}

    asking = operator.start_on_terminal("destroy {stack}")
    assert "region RegionOne)? [y/N]" in asking.read(until="[y/N]")
    edit(operator, roles=apps(1))
    operator.run(DEPLOY)
    asking.type("y\n")
    assert "has changed since it was listed" in asking.read() and asking.process.wait() == 1

    stack.suspend()
    operator.run(DEPLOY, "is SUSPEND_COMPLETE", "stack resume", status=1)
    operator.run("status {stack}", "stack resume", status=1)
