"""A folder and a cgroup that do not outlive the test, even if it is killed."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from cgroup import Cgroup
from project import Failure

SWEEP = Path(__file__).with_name("sweep")


@dataclass(frozen=True)
class Scratch:
    folder: Path
    cgroup: Cgroup | None
    """Not made yet. There is none on a host without the unified hierarchy."""


@contextmanager
def new_scratch() -> Iterator[Scratch]:
    folder, own = Path(mkdtemp(prefix="heatgen-nodes-")), Cgroup.own()
    cgroup = own.below(folder.name) if own else None
    command = [SWEEP, folder, *([cgroup.path] if cgroup else [])]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as sweeper:
        yield Scratch(folder, cgroup)
    if sweeper.returncode:
        raise Failure(f"{folder} or its cgroup could not be removed")
