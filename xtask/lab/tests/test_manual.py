"""Follows the README and the tutorial, as a reader with a terminal and a cloud would.

No server of the lab boots, so `ssh` and `kubectl` are stand-ins, which record what they are asked.
`cargo xtask cluster --commands` has the real ones.
"""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
import yaml

from expect import holds, same
from operator_shell import Operator
from project import REPOSITORY

pytestmark = pytest.mark.gate

BLOCK = re.compile(r"^```(.+?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\S+\.\S+)\n")

STAND_INS = {
    "ssh": """grep -qx 'cat /root/.kube/config'
echo 'clusters: [{cluster: {server: "https://10.0.0.1:6443"}}]'""",
    "kubectl": """test "$1 $3 $4" = '--kubeconfig get nodes'
cp -p "$2" ~/given-to-kubectl""",
}


class Reader(Operator):
    """Has a cloud named `mine`, and confirms each plan."""

    def follow(self, page: str, *says: str) -> None:
        home = self.project.folder
        clouds = home / ".config/openstack/clouds.yaml"
        clouds.write_text(clouds.read_text().replace('"lab"', '"mine"', 1))
        for name, script in STAND_INS.items():
            self.project.write(f"bin/{name}", f"#!/bin/sh -e\n{script}\n")
            (home / "bin" / name).chmod(0o755)
        (home / "bin/heatgen").symlink_to(Path(os.environ["HEATGEN"]).resolve())
        script = "".join(steps((REPOSITORY / page).read_text()))
        self.project.write("page.sh", f"mkdir empty\ncd empty\n{script}")
        questions = len(re.findall("^heatgen (?:deploy|destroy)", script, re.MULTILINE))
        # The last answer declines to retry a failed node, so that a failure ends the run.
        self.run_on_terminal(page, "y\n" * questions + "n\n", *says)

    def start(self, line: str, stream: int | None = None) -> subprocess.Popen[str]:
        """Starts the page's script, in place of a single command."""
        home = self.project.folder
        return subprocess.Popen(
            ["bash", "-ev", "page.sh"],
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


def test_readme(project, stack):
    stack.name = "mstr1-wrkr2"
    reader = Reader(project, stack)
    reader.follow("README.md", "is ready, with 4 servers")
    outputs = {it["output_key"]: it["output_value"] for it in stack.show()["outputs"]}
    kubeconfig = project.folder / "given-to-kubectl"
    (cluster,) = yaml.safe_load(kubeconfig.read_text())["clusters"]
    holds(
        "the README leaves a stack, and a private kubeconfig for its API",
        same("servers", len(reader.servers()), 4),
        same("the API", cluster["cluster"]["server"], outputs["api_url"]),
        same("the mode", kubeconfig.stat().st_mode & 0o777, 0o600),
    )


def test_tutorial(project, stack):
    stack.name = "prod"
    says = ("has what prod needs", "with 4 servers", "Servers: 1 to create", "with 5 servers")
    Reader(project, stack).follow("docs/tutorial.md", *says, "workers-1-prod", "is deleted")
    holds("the tutorial leaves no stack", same("stack", stack.exists(), False))
