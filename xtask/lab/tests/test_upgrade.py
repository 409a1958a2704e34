"""Updates stacks that the released heatgen made to today's templates, and then scales them out.

The project in `xtask/lab/released/` holds the tree that the release rendered, so this needs
neither the repository's history nor the old binary.
"""

import shutil
from collections.abc import Sequence

import pytest

import expect
import user_data
from project import REPOSITORY, Project, scratch_project
from stack import PRECIOUS, SERVER, Stack, Update

RELEASED = REPOSITORY / "xtask/lab/released"
TREE = "heat-templates"
PROFILE = "small"
OWN_STEP = "write_motd"

# The fragments of which a project keeps the released text as its own.
STORED_FRAGMENTS = {
    "generated-fragments": (),
    "stored-fragments": ("SrvInstancesVM.yaml", "SrvInstancesVMCephOSD.yaml"),
}


def store_fragment(project: Project, name: str) -> None:
    """Copies it as the manual says. The release renders the copy as it rendered the original."""
    _header, _, text = (RELEASED / TREE / "fragments" / name).read_text().partition("\n")
    project.write(f"fragments/{name}", text)


def harm_done(update: Update, new_servers: Sequence[str]) -> expect.Faults:
    resources = update.before | update.after

    def precious(paths: set[str]) -> list[str]:
        return sorted(path for path in paths if resources[path].type.startswith(PRECIOUS))

    if update.error:
        yield update.error
    yield from expect.same("replaced", precious(update.replaced()), [])
    yield from expect.same("deleted", precious(update.deleted()), [])
    yield from expect.same("Nova's actions", update.nova_actions(), {})
    created = sorted(path for path in update.created() if resources[path].type == SERVER)
    yield from expect.same("new servers", created, list(new_servers))


def servers_without_own_step(stack: Stack) -> expect.Faults:
    for server in stack.tenant.inventory().servers:
        if OWN_STEP not in "".join(user_data.parts(server)):
            yield f"{server['name']} lacks the project's own boot step"


def update_to_today(
    project: Project, stack: Stack, settings: Sequence[str], new_servers: Sequence[str]
) -> None:
    rendering = project.render(PROFILE, settings)
    update = stack.update(rendering)
    expect.holds(
        f"the update keeps every server, port and volume, and adds {new_servers or 'none'}",
        harm_done(update, new_servers),
        servers_without_own_step(stack),
    )
    expect.check(stack, rendering.plan, update.after)


@pytest.mark.parametrize("fragments", STORED_FRAGMENTS)
def test_upgrade(stack, fragments):
    with scratch_project(RELEASED) as project:
        for fragment in STORED_FRAGMENTS[fragments]:
            store_fragment(project, fragment)
        # Heat knows a nested template by its path, so both trees lie in one place, as a user's do.
        tree = shutil.copytree(RELEASED / TREE, project.folder / TREE)
        inputs = {"cluster_public_key": stack.public_key}
        stack.create_from(tree / "top.yaml", [tree / "env" / f"{PROFILE}.yaml"], inputs)
        update_to_today(project, stack, [], new_servers=[])
        update_to_today(project, stack, ["roles.workers.count=2"], new_servers=["workers/1/server"])
