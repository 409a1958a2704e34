"""Changes a running stack as its operators would, and sees which servers each change touches."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import expect
import user_data
from stack import PRECIOUS, SERVER, Stack, Update

NEW_STEP = "fragments/boot/65-extra.sh.hbs"
NEW_STEP_TEXT = "echo 'added on day two'\n"
NEW_ROLE = """\
networks:
  backup: {cidr: 10.30.0.0/24}
roles:
  dbs: {token: db, like: workers, networks: [control, backup], flavor: m1.large}
"""


@dataclass(frozen=True)
class Step:
    """One edit, on top of those before it, and all that it may do to nodes such as `cmps/2`."""

    name: str
    profile: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    created: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    resized: tuple[str, ...] = ()
    with_new_step: tuple[str, ...] = ()
    """The nodes that hold the edited boot script afterwards."""


FIRST_PROFILE = "mstr3-wrkr3-cmp2"
STEPS = [
    Step("scale up", profile="mstr3-wrkr3-cmp3", created=("cmps/2",)),
    Step("scale down", profile="mstr3-wrkr3-cmp1", deleted=("cmps/1", "cmps/2")),
    Step(
        "remove a named node",
        profile="mstr3-wrkr2-cmp1",
        settings={"roles.workers.removed": "[1]"},
        deleted=("workers/1",),
    ),
    Step("change a label", settings={"roles.workers.labels.rack": "r1"}),
    Step(
        "change a flavor",
        settings={"roles.workers.flavor": "m1.xlarge"},
        resized=("workers/0", "workers/2"),
    ),
    Step("edit the script", files={NEW_STEP: NEW_STEP_TEXT}),
    Step(
        "add a role",
        profile="mstr3-wrkr2-cmp1-db1",
        files={"heatgen.yaml": NEW_ROLE},
        created=("dbs/0",),
        with_new_step=("dbs/0",),
    ),
]


def node_at(path: str) -> str:
    return path.rpartition("/")[0]


def faults(step: Step, update: Update, stack: Stack) -> expect.Faults:
    resources = update.before | update.after

    def nodes(paths: Iterable[str]) -> list[str]:
        return sorted(node_at(path) for path in paths if resources[path].type == SERVER)

    def precious(paths: Iterable[str]) -> list[str]:
        return sorted(path for path in paths if resources[path].type.startswith(PRECIOUS))

    yield from expect.same("created", nodes(update.created()), list(step.created))
    yield from expect.same("deleted", nodes(update.deleted()), list(step.deleted))
    yield from expect.same("replaced", precious(update.replaced()), [])
    members = tuple(f"{node}/" for node in step.deleted)
    others = (path for path in update.deleted() if not path.startswith(members))
    yield from expect.same("also deleted", precious(others), [])

    actions = {node_at(path): log for path, log in update.nova_actions().items()}
    resizes = dict.fromkeys(step.resized, ("resize", "confirmResize"))
    yield from expect.same("Nova's actions", actions, resizes)

    servers = stack.tenant.inventory().servers
    edited = {it["id"] for it in servers if NEW_STEP_TEXT in "".join(user_data.parts(it))}
    holders = nodes(path for path, it in update.after.items() if it.physical_id in edited)
    yield from expect.same("nodes with the edited script", holders, list(step.with_new_step))


def test_day_two(project, stack):
    profile, settings = FIRST_PROFILE, {}
    stack.name = profile
    rendering = project.render(profile)
    stack.create_as_printed(rendering)
    expect.check(stack, rendering.plan, stack.snapshot())

    for step in STEPS:
        profile, settings = step.profile or profile, settings | step.settings
        for path, text in step.files.items():
            project.write(path, text)
        rendering = project.render(profile, [f"{key}={value}" for key, value in settings.items()])
        update = stack.update(rendering)
        assert not update.error, step.name
        expect.holds(f"{step.name} touches only what it should", faults(step, update, stack))
        expect.check(stack, rendering.plan, update.after)
