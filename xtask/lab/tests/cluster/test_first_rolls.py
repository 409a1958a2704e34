"""Clusters that were made otherwise than the one in test_rolls.py get new servers."""

import os

from admin import KUBERNETES
from released import released_heatgen
from shopkeeper import Shopkeeper


def test_a_manager_with_a_root_volume_is_replaced(admin, stack):
    def volumes():
        return {it["id"] for it in stack.tenant.inventory().volumes}

    roles = KUBERNETES["roles"] | {"managers": {"root_volume_size": 10}}
    admin.choose("mstr3-wrkr1", KUBERNETES | {"roles": roles})
    keeper = Shopkeeper(admin)
    keeper.open_shop()
    servers, before = admin.servers(), volumes()
    admin.run(f"replace {{stack}} {keeper.cluster.managers[0].name} --yes", "is ready")
    assert keeper.renewed_since(servers) == ["managers-0"]
    assert (len(volumes()), len(volumes() & before)) == (3, 2)
    keeper.check_whole()


def test_a_stack_of_the_last_release_takes_its_first_roll(admin, stack, work, monkeypatch):
    def all_but_servers():
        owned = stack.tenant.inventory()
        return owned.identities() - {it["id"] for it in owned.servers}

    today, keeper = os.environ["HEATGEN"], Shopkeeper(admin)
    monkeypatch.setenv("HEATGEN", str(released_heatgen(work)))
    admin.choose("mstr3-wrkr2")
    keeper.open_shop()
    before = all_but_servers()

    monkeypatch.setenv("HEATGEN", today)
    admin.render({"image": "debian-12-new"})
    admin.deploy("--allow-destructive", "is ready, with 6 servers")
    assert {node.server.image for node in keeper.bed.nodes()} == {"debian-12-new"}
    assert before <= all_but_servers()
    keeper.check_whole()
