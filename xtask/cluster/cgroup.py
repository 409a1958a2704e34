"""Cgroups of the unified hierarchy, below the test's own. No other one is ever changed."""

import time
from dataclasses import dataclass
from pathlib import Path

from programs import run


@dataclass(frozen=True)
class Cgroup:
    path: Path

    @staticmethod
    def own() -> "Cgroup | None":
        mounts = (line.split() for line in Path("/proc/self/mounts").read_text().splitlines())
        roots = [point for _, point, kind, *_ in mounts if kind == "cgroup2"]
        _, is_in_one, within = Path("/proc/self/cgroup").read_text().partition("0::/")
        return Cgroup(Path(roots[0], within.strip())) if roots and is_in_one else None

    def below(self, name: str) -> "Cgroup":
        return Cgroup(self.path / name)

    @property
    def enter(self) -> list[str]:
        """Put before a command, this runs it in the cgroup."""
        return ["sh", "-ec", 'echo $$ >"$0"; exec "$@"', str(self.path / "cgroup.procs")]

    def make_for(self, owner: int) -> None:
        """The owner can make cgroups below it, and cannot change its limits."""
        self.path.mkdir()
        delegated = (self.path / f"cgroup.{it}" for it in ("procs", "threads", "subtree_control"))
        run("chown", f"{owner}:{owner}", self.path, *delegated)

    def remove(self) -> None:
        """With all that runs in it."""
        (self.path / "cgroup.kill").write_text("1")
        while "populated 1" in (self.path / "cgroup.events").read_text():
            time.sleep(0.05)
        run("find", self.path, "-depth", "-type", "d", "-delete")
