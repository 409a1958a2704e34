"""A heatgen project in a scratch folder, driven through the built binary."""

import base64
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

REPOSITORY = Path(__file__).parents[2]
# RFC 2544 reserves this range for tests.
ADMINS = "198.19.128.0/24"
PROJECT_FILES = ("heatgen.yaml", "heatgen.yml", "profiles", "fragments")


class Failure(Exception):
    """Something under test did not do what it should. The message says all there is to say."""


def run_chore(main: Callable[[], int | None]) -> NoReturn:
    """Exits with the status that `main` returns, or with the message of its `Failure`."""
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(str(failure))


def new_public_key() -> str:
    """Returns an SSH key that Nova accepts and whose private half nobody has."""
    blob = b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + os.urandom(32)
    return f"ssh-ed25519 {base64.b64encode(blob).decode()} lab"


@dataclass(frozen=True)
class Project:
    folder: Path

    def write(self, path: str, text: str) -> None:
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def heatgen(self, *args: str) -> str:
        command = [os.environ["HEATGEN"], *args]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            raise Failure(f"`heatgen {' '.join(args)}` failed:\n{done.stderr}")
        return done.stdout

    def profiles(self) -> list[str]:
        """Names the project's own profiles, or the built-in ones if it has none."""
        with TemporaryDirectory() as out:
            self.heatgen("render", "--all", "--out", out)
            return sorted(file.stem for file in Path(out, "env").iterdir())

    def render(
        self, profile: str, settings: Sequence[str] = (), out: str = "heat-templates"
    ) -> "Rendering":
        """Renders into `out`, which is emptied first. Each setting is one `--set`."""
        choice = ["--profile", profile, *(f"--set={setting}" for setting in settings)]
        shutil.rmtree(self.folder / out, ignore_errors=True)
        command = self.heatgen("render", *choice, "--out", out)
        return Rendering(self, profile, choice, self.folder / out, command)


@dataclass(frozen=True)
class Rendering:
    project: Project
    profile: str
    choice: list[str]
    tree: Path
    command: str
    """The `openstack stack create` command that heatgen printed."""

    @property
    def top(self) -> Path:
        return self.tree / "top.yaml"

    @property
    def env(self) -> Path:
        return self.tree / "env" / f"{self.profile}.yaml"

    def bundle(self) -> Path:
        """Writes the same profile as one file. Do so before the project changes again."""
        file = self.tree.with_suffix(".yaml")
        self.project.heatgen("render", *self.choice, "--bundle", str(file))
        return file

    @cached_property
    def plan(self) -> Mapping[str, Any]:
        """What `heatgen show` promises. Read it before the project changes again."""
        return json.loads(self.project.heatgen("show", *self.choice, "--format", "json"))


@contextmanager
def scratch_project(source: Path | None = None) -> Iterator[Project]:
    """Yields an empty project, or a copy of the one in `source`."""
    with TemporaryDirectory(prefix="heatgen-") as folder:
        for item in (source / name for name in PROJECT_FILES) if source else ():
            if item.exists():
                (shutil.copytree if item.is_dir() else shutil.copy)(item, Path(folder, item.name))
        yield Project(Path(folder))
