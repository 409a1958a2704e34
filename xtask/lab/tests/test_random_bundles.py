"""A bundle gives the outputs of its tree, on trees that `bundle` was not fitted to."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random

import seed
from project import Failure, Project
from random_trees import SUBNET, write_tree
from stack import Stack

STACKS_AT_ONCE = 3


def outputs_of(stack, template, given):
    try:
        stack.create_from(template, [], given)
        return stack.outputs()
    except Failure as failure:
        return str(failure)
    finally:
        stack.remove()


def verdict(stack, folder, given):
    top, flat = folder / "top.yaml", folder / "flat.yaml"
    try:
        Project(folder).heatgen("bundle", f"--template={top}", f"--out={flat}")
    except Failure as refusal:
        assert "-->" in str(refusal) and not flat.exists()
        return "refused"
    nested = outputs_of(stack, top, given)
    if isinstance(nested, str) or "seen" not in nested:
        return "Heat fails on the tree"
    bundled = outputs_of(stack, flat, given)
    # To Python, 1 equals True.
    if json.dumps(nested, sort_keys=True) == json.dumps(bundled, sort_keys=True):
        return "same"
    (folder / "outputs").write_text(f"{given}\n{nested}\n{bundled}\n")
    return "different"


def test_random_bundles(stack, pytestconfig, tmp_path):
    neutron, wanted = stack.tenant.user.neutron, pytestconfig.option.count
    network = seed.ensure(neutron, "network", {"name": "read"})
    subnet = seed.ensure(neutron, "subnet", {"network_id": network}, ip_version=4, **SUBNET)
    stack.not_its_own |= {network, subnet}

    def judge(number):
        folder = tmp_path / str(number)
        folder.mkdir()
        random = Random(f"{pytestconfig.option.seed}/{number}")
        given = write_tree(random, folder / "top.yaml", subnet)
        told = verdict(Stack(stack.tenant, f"tree-{number}"), folder, given)
        print(folder, told)
        return told

    score, numbers = Counter(), count(1)
    with ThreadPoolExecutor(STACKS_AT_ONCE) as pool:
        while left := wanted - score["same"] - score["different"]:
            score.update(pool.map(judge, [next(numbers) for _ in range(left)]))
            assert score.total() < 5 * wanted + 20, f"too few can be compared: {score}"
    print(dict(score))
    neutron.delete(f"/networks/{network}")
    assert not score["different"]
