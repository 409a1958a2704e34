"""Creates, grows and deletes a cluster of `--workers` in both forms, and prints the times."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from expect import holds, same
from progress import say
from project import Project, scratch_project
from stack import Stack, new_stack

TIMEOUT_MINUTES = 120
OTHER_SERVERS = 4


def seconds(action: Callable[[], object]) -> str:
    start = time.monotonic()
    action()
    taken = f"{time.monotonic() - start:.0f} s"
    say(f"that step took {taken}")
    return taken


def row(project: Project, stack: Stack, workers: int) -> str:
    def inputs(count: int) -> tuple[Path, list[Path], dict[str, str]]:
        rendering = project.render(f"mstr3-wrkr{count}")
        key = {"cluster_public_key": stack.public_key}
        if stack.name == "bundled":
            return rendering.bundle(), [], key
        return rendering.top, [rendering.env], key

    stack.timeout_minutes = TIMEOUT_MINUTES
    create = seconds(partial(stack.create_from, *inputs(workers)))
    before = {it["id"] for it in stack.made().servers}
    grow = seconds(partial(stack.try_update, *inputs(workers + 1)))
    after = {it["id"] for it in stack.made().servers}
    holds(
        f"the {stack.name} stack has grown by one server",
        same("servers", [len(before), len(after - before)], [workers + OTHER_SERVERS, 1]),
        same("status", stack.show()["stack_status"], "UPDATE_COMPLETE"),
        same("lost", before - after, set()),
    )
    return f"| {stack.name} | {create} | {grow} | {seconds(stack.delete)} |"


def test_large_stack(lab, pytestconfig):
    workers = pytestconfig.option.workers
    print(f"| {workers + OTHER_SERVERS} servers | Create | Add one | Delete |\n|---|--:|--:|--:|")
    for form in ("bundled", "nested"):
        with scratch_project() as project, new_stack(form) as stack:
            project.write("heatgen.yaml", "base: kubernetes\ndefaults: {admins: [198.19.128.0/24]}")
            print(row(project, stack, workers), flush=True)
