"""Someone with a login to the lab and nothing but heatgen, which talks to the cloud itself."""

import json
import os
import pty
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from io import FileIO

from project import Failure, Project
from stack import Stack

# Or else a `deploy` would go on watching its stack after the test was killed.
NO_ORPHAN = ("/usr/bin/setpriv", "--pdeathsig=KILL")


@dataclass
class Terminal:
    process: subprocess.Popen[str]
    screen: FileIO

    def type(self, keys: str) -> None:
        self.screen.write(keys.encode())

    def read(self, until: str | None = None) -> str:
        """Returns what is shown, up to that text or else to the end."""
        shown = b""
        # A terminal ends with an error, once nobody writes to it any more.
        with suppress(OSError):
            while not (until and until.encode() in shown) and (more := self.screen.read(4096)):
                shown += more
        return shown.decode(errors="replace")


@dataclass
class Operator:
    project: Project
    stack: Stack
    variables: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        domains = ("user_domain_name", "project_domain_name")
        names = ("auth_url", "username", "password", "project_name", *domains)
        login = self.stack.tenant.environment()
        auth = {name: login[f"OS_{name.upper()}"] for name in names}
        clouds = json.dumps({"clouds": {"lab": {"auth": auth}}})
        self.project.write(".config/openstack/clouds.yaml", clouds)
        self.project.write(".ssh/id_ed25519.pub", self.stack.public_key + "\n")

    def start(self, line: str, stream: int | None = None) -> subprocess.Popen[str]:
        """`{stack}` in the line stands for the stack's name."""
        home = self.project.folder
        return subprocess.Popen(
            [*NO_ORPHAN, os.environ["HEATGEN"], *line.format(stack=self.stack.name).split()],
            cwd=home,
            env={"HOME": str(home), "OS_CLOUD": "lab", "PATH": "", **self.variables},
            stdin=stream or subprocess.DEVNULL,
            stdout=stream or subprocess.PIPE,
            stderr=stream or subprocess.PIPE,
            text=True,
        )

    def run(self, line: str, *says: str, status: int = 0, is_secret: bool = False) -> str:
        """Returns stdout. Fails unless it ends so, and says all of that on either stream."""
        process = self.start(line)
        result, notes = process.communicate()
        judge(line, process.returncode, notes if is_secret else notes + result, says, status)
        return result

    def run_on_terminal(self, line: str, answers: str, *says: str, status: int = 0) -> None:
        terminal = self.start_on_terminal(line)
        terminal.type(answers)
        shown = terminal.read()
        judge(line, terminal.process.wait(), shown, says, status)

    def start_on_terminal(self, line: str) -> Terminal:
        screen, terminal = pty.openpty()
        process = self.start(line, terminal)
        os.close(terminal)
        return Terminal(process, FileIO(screen, "r+"))

    def servers(self) -> dict[str, str]:
        """Returns each server's id by its name, as Nova has them."""
        return {it["name"]: it["id"] for it in self.stack.tenant.inventory().servers}


def judge(line: str, ended: int, output: str, says: tuple[str, ...], status: int) -> None:
    print(f"$ heatgen {line}\n{output}", flush=True)
    if ended != status:
        raise Failure(f"FAILED: `heatgen {line}` exits with {ended}, not {status}")
    if missing := [text for text in says if text not in output]:
        raise Failure(f"FAILED: `heatgen {line}` does not say {missing}")
