"""Follows the manual out of two mishaps: an update with another key, and a failed first node."""

import subprocess
from dataclasses import replace

import pytest

import expect
from expect import holds
from project import Failure, Project, new_public_key
from stack import SERVER, Stack, Update

PROFILE = "kubeadm"
FAILING = ["roles.ucp.metadata.lab_signal=FAILURE"]


def workers(count: int) -> list[str]:
    return [f"roles.workers.count={count}"]


def servers_made(update: Update, expected: list[str]) -> expect.Faults:
    new = update.created() | update.replaced()
    yield from expect.same("error", update.error, None)
    yield from expect.same(
        "new servers", sorted(at for at in new if update.after[at].type == SERVER), expected
    )


def retry_the_first_node(project: Project, stack: Stack) -> None:
    with pytest.raises(Failure, match=r"^CREATE_FAILED"):
        stack.create(project.render(PROFILE, workers(0) + FAILING))
    mark = ["openstack", "stack", "resource", "mark", "unhealthy", stack.name, "ucp"]
    subprocess.run(mark, env=stack.tenant.environment(), check=True)
    rendering = project.render(PROFILE, workers(0))
    update = stack.update(rendering)
    holds("a failed first node is made again", servers_made(update, ["ucp/server"]))
    expect.check(stack, rendering.plan, update.after)


def update_with_another_key(project: Project, stack: Stack) -> None:
    update = replace(stack, public_key=new_public_key()).update(project.render(PROFILE, workers(1)))
    holds(
        "an update with another key is refused, and touches nothing",
        expect.same("names the key", "cluster_public_key" in (update.error or ""), True),
        expect.same("resources", update.after, update.before),
    )
    update = stack.update(project.render(PROFILE, workers(1)))
    holds("the stack still scales out", servers_made(update, ["workers/0/server"]))


def test_recovery(project, stack):
    retry_the_first_node(project, stack)
    update_with_another_key(project, stack)
