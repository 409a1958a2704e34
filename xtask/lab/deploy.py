"""Creates each profile's stack on the lab, checks it against the profile, and deletes it."""

import argparse
import sys
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import yaml

import expect
from project import Failure, Project, Rendering, run_chore, scratch_project
from stack import Snapshot, new_stack

HEADING = """\
| Profile | Servers | Ports | Heat resources | Create | Delete | Result |
|---|--:|--:|--:|--:|--:|---|"""


@dataclass
class Trial:
    profile: str
    quota: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    fragments: dict[str, bool] = field(default_factory=dict)
    """Each fragment of the tree, and whether the stack used it."""
    passed: bool = False

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        print(f"{self.profile}: {name}", file=sys.stderr)
        start = time.monotonic()
        yield
        self.seconds[name] = time.monotonic() - start

    def row(self) -> str:
        counts = [self.quota.get(kind, "") for kind in ("servers", "ports", "heat_resources")]
        times = [
            f"{self.seconds[it]:.0f} s" if it in self.seconds else "" for it in ("create", "delete")
        ]
        cells = [self.profile, *counts, *times, "ok" if self.passed else "FAILED"]
        return f"| {' | '.join(map(str, cells))} |"


def fragment_use(rendering: Rendering, snapshot: Snapshot) -> dict[str, bool]:
    registry = yaml.safe_load(rendering.env.read_text())["resource_registry"]
    used = {Path(registry.get(it.type, it.type)).name for it in snapshot.values()}
    return {file.name: file.name in used for file in (rendering.tree / "fragments").iterdir()}


def deploy(project: Project, trial: Trial, args: argparse.Namespace, as_printed: bool) -> None:
    rendering = project.render(trial.profile, args.set)
    trial.quota = rendering.plan["quota"]
    with new_stack(trial.profile, keep=args.keep) as stack:
        with trial.stage("create"):
            (stack.create_as_printed if as_printed else stack.create)(rendering)
        snapshot = stack.snapshot()
        trial.fragments = fragment_use(rendering, snapshot)
        expect.check(stack, rendering.plan, snapshot)
        if not args.keep:
            with trial.stage("delete"):
                stack.delete()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*")
    parser.add_argument("--project", type=Path)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", action="store_true")
    parser.add_argument("--every-fragment", action="store_true")
    args = parser.parse_args()
    with scratch_project(args.project) as project:
        trials = [Trial(profile) for profile in args.profiles or project.profiles()]

    def attempt(trial: Trial) -> None:
        try:
            with scratch_project(args.project) as project:
                # The `openstack` command is slow to start, so only the first stack pays for it.
                deploy(project, trial, args, as_printed=trial is trials[0])
            trial.passed = True
        except Failure as failure:
            print(f"{trial.profile} FAILED:\n{failure}", file=sys.stderr)
        except Exception:
            # A fault of the lab, which should not cost the other profiles their turn.
            traceback.print_exc()
        print(f"{trial.profile}: {trial.row()}", file=sys.stderr)

    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(attempt, trials))
    print(HEADING, *(trial.row() for trial in trials), sep="\n")

    uses = [use for trial in trials for use in trial.fragments.items()]
    unused = {name for name, _ in uses} - {name for name, used in uses if used}
    if args.every_fragment and unused:
        print(f"none of these profiles uses {', '.join(sorted(unused))}", file=sys.stderr)
        return 1
    return 0 if all(trial.passed for trial in trials) else 1


if __name__ == "__main__":
    run_chore(main)
