"""Follows the README and the tutorial, as a reader with a terminal and a cloud would."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from admin import Admin
from firewall import ADMIN
from operator_shell import NO_ORPHAN
from project import REPOSITORY

pytestmark = pytest.mark.bed(walled=False)

BLOCK = re.compile(r"^```(.+?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXAMPLE_ADDRESS = "198.51.100.7"
FILE_NAME = re.compile(r"# (\S+\.\S+)\n")


class Reader(Admin):
    """Has a cloud named `mine`, and confirms each plan."""

    def follow(self, page: str, *says: str) -> None:
        home = self.project.folder
        clouds = home / ".config/openstack/clouds.yaml"
        clouds.write_text(clouds.read_text().replace('"lab"', '"mine"', 1))
        (home / "bin/heatgen").symlink_to(Path(os.environ["HEATGEN"]).resolve())
        script = "".join(steps((REPOSITORY / page).read_text())).replace(EXAMPLE_ADDRESS, ADMIN)
        self.project.write("page.sh", f"mkdir empty\ncd empty\n{script}")
        questions = len(re.findall("^heatgen (?:deploy|destroy)", script, re.MULTILINE))
        # `init` asks for the external network and DNS servers. An empty line takes its choice.
        of_init = "\n\n" * len(re.findall("^heatgen init.*--os-cloud", script, re.MULTILINE))
        # The last answer declines to retry a failed node, so that a failure ends the run.
        self.run_on_terminal(page, of_init + "y\n" * questions + "n\n", *says)

    def start(self, line: str, stream: int | None = None) -> subprocess.Popen[str]:
        """Starts the page's script, in place of a single command."""
        home = self.project.folder
        return subprocess.Popen(
            [*NO_ORPHAN, "bash", "-ev", "page.sh"],
            cwd=home,
            env={"HOME": str(home), "PATH": f"{home}/bin:{os.defpath}"},
            stdin=stream,
            stdout=stream,
            stderr=stream,
            text=True,
        )


def steps(page: str) -> Iterator[str]:
    """Yields the page's commands, and a command that writes each of its files."""
    for language, block in BLOCK.findall(page):
        if file := FILE_NAME.match(block):
            yield f"install -Dm644 /dev/stdin {file[1]} <<'END'\n{block}END\n"
        elif language in ("sh", "sh cloud"):
            yield block


def test_readme(project, bed):
    bed.stack.name = "prod"
    listed = ("managers-2-prod   Ready", "workers-2-prod    Ready")
    Reader(project, bed).follow("README.md", "is ready, with 7 servers", *listed)
    assert (project.folder / "empty/cluster/kubeconfig").stat().st_mode & 0o777 == 0o600


def test_tutorial(project, bed):
    bed.stack.name = "prod"
    says = ("has what prod needs", "with 4 servers", "workers-1-prod    Ready", "with 5 servers")
    Reader(project, bed).follow("docs/tutorial.md", *says, "Servers: 1 to create", "is deleted")
    assert not bed.stack.exists()
