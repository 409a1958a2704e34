"""A folder, a file system in memory and a cgroup that end with the test, even if it is killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import mkdtemp

from cgroup import Cgroup
from programs import Word
from project import Failure

SWEEP = Path(__file__).with_name("sweep")


@dataclass(frozen=True)
class Scratch:
    folder: Path
    cgroup: Cgroup | None
    """Not made yet. There is none on a host without the unified hierarchy."""
    sweeper: int

    @property
    def memory(self) -> Path:
        """A folder in memory, for commands that begin with `enter`."""
        return self.folder / "memory"

    @property
    def enter(self) -> list[str]:
        return ["nsenter", f"--target={self.sweeper}", "--mount"]

    def from_outside(self, path: Path) -> Path:
        return Path(f"/proc/{self.sweeper}/root{path}")


@contextmanager
def new_scratch() -> Iterator[Scratch]:
    folder, own = Path(mkdtemp(prefix="heatgen-nodes-")), Cgroup.own()
    cgroup = own.below(folder.name) if own else None
    command: list[Word] = ["unshare", "--mount", SWEEP, folder, *([cgroup.path] if cgroup else [])]
    with Popen(command, stdin=PIPE, stdout=PIPE, start_new_session=True) as sweeper:
        if not (sweeper.stdout and sweeper.stdout.readline()):
            raise Failure(f"cannot mount a file system in {folder}")
        yield Scratch(folder, cgroup, sweeper.pid)
    if sweeper.returncode:
        raise Failure(f"{folder} or its cgroup could not be removed")
