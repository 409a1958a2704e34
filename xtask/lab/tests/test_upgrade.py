"""Updates stacks that the released heatgen made to today's templates, and then scales them out.

The project in `xtask/lab/released/` holds the tree that the release of format 1 rendered. That of
format 2 is built from the repository's history.
"""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import pytest

import expect
import user_data
from project import ADMINS, REPOSITORY, Project, scratch_project
from released import released_heatgen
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
    # `show` cannot know that a project's own fragment leaves its ports open.
    if not (project.folder / "fragments/SrvInstancesVM.yaml").exists():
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


FORMAT_2 = {
    "lab": ("mstr1-wrkr1-tsrv0", "base: lab", "SrvInstancesVM.yaml"),
    "none": (
        "app1-web1",
        "base: none\nnetworks: {control: {cidr: 10.10.0.0/24}}\nroles:\n"
        "  apps: {token: app, flavor: m1.small, volumes: 1}\n"
        "  webs: {token: web, flavor: m1.small, peers: {role: apps}}",
        None,
    ),
    "kubernetes": (
        "mstr1-wrkr1",
        f"base: kubernetes\ndefaults: {{admins: [{ADMINS}]}}\n"
        "roles: {one: {like: workers, count: 1}, two: {like: workers, count: 1}}",
        "NetworkControl.yaml",
    ),
}


def test_upgrade_with_root_volumes(project, stack, monkeypatch):
    sizes = "{managers: {root_volume_size: 20}, workers: {root_volume_size: 20, volumes: 1}}"
    project.write(
        "heatgen.yaml", f"base: kubernetes\ndefaults: {{admins: [{ADMINS}]}}\nroles: {sizes}"
    )
    with monkeypatch.context() as then:
        then.setenv("HEATGEN", str(released_heatgen(Path(os.environ["CLUSTER_WORK"]))))
        stack.create(project.render("mstr1-wrkr1"))
    assert len(stack.made().volumes) == 3
    update = stack.update(project.render("mstr1-wrkr2"))
    expect.holds("every server and volume stays", harm_done(update, ["workers/1/server"]))
    assert len(stack.made().volumes) == 5


def guarded_servers(stack: Stack) -> list[str]:
    """Those whose floating IP leads to a port with security."""
    owned = stack.made()
    public = {it["port_id"] for it in owned.floating_ips}
    guarded = {
        it["device_id"] for it in owned.ports if it["id"] in public and it["port_security_enabled"]
    }
    return sorted(it["name"].split("-")[0] for it in owned.servers if it["id"] in guarded)


@pytest.mark.parametrize("base", FORMAT_2)
def test_upgrade_of_format_2(project, stack, base, monkeypatch):
    profile, topology, fragment = FORMAT_2[base]
    project.write("heatgen.yaml", topology)
    project.write("fragments/boot/65-motd.sh", f"{OWN_STEP}() {{ :; }}\nstep motd {OWN_STEP}\n")
    with monkeypatch.context() as then:
        then.setenv("HEATGEN", str(released_heatgen(Path(os.environ["CLUSTER_WORK"]))))
        rendering = project.render(profile)
        if fragment:
            text = (rendering.tree / "fragments" / fragment).read_text().partition("\n")[2]
            project.write(f"fragments/{fragment}", text)
        stack.create(project.render(profile))

    update = stack.update(project.render(profile, [f"admins={ADMINS}"]))
    # The lab's first node is of the project's own fragment.
    closed = {"lab": ["workers"], "none": ["apps", "webs"], "kubernetes": ["bastion"]}[base]
    expect.holds(
        "the update keeps every server, port and volume, and closes the generated ports",
        harm_done(update, []),
        expect.same("guarded", guarded_servers(stack), closed),
    )
    if base != "kubernetes":
        project.write("heatgen.yaml", f"{topology}\nport_security: false")
        update = stack.update(project.render(profile))
        expect.holds(
            "`port_security: false` opens them again",
            (it for it in harm_done(update, []) if "access.perimeter" not in it),
            expect.same("guarded", guarded_servers(stack), []),
            expect.same("groups", stack.made().security_groups, []),
        )
