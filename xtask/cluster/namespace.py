"""A network namespace with no route out. It has no name, so it cannot outlive its processes."""

import ctypes
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from programs import Word, run
from project import Failure

CLONE_NEWNET = 0x4000_0000

T = TypeVar("T")


class Namespace:
    """One thread lives in it. The sockets and processes which that thread makes do too."""

    def __init__(self, resident: ThreadPoolExecutor, cleanup: ExitStack) -> None:
        self._resident, self._cleanup = resident, cleanup
        self._daemons: dict[Path, subprocess.Popen[bytes]] = {}
        thread = self.call(leave_host_network)
        self.enter = ["nsenter", f"--net=/proc/{os.getpid()}/task/{thread}/ns/net"]
        """Put before a command, this runs it in the namespace."""
        self.ip("link set lo up")

    def call(self, function: Callable[[], T]) -> T:
        return self._resident.submit(function).result()

    def run(self, *command: Word) -> str:
        return run(*self.enter, *command)

    def ip(self, arguments: str) -> None:
        self.run("ip", *arguments.split())

    def start(self, *command: Word, log: Path) -> Callable[[], None]:
        """Starts a daemon, and returns what stops it. It cannot outlive this process."""
        bound = ["setpriv", "--pdeathsig=KILL", *command]
        with log.open("wb") as out:
            daemon = self.call(
                lambda: subprocess.Popen(bound, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
            )
        self._cleanup.enter_context(daemon)
        self._cleanup.callback(daemon.kill)
        self._daemons[log] = daemon

        def stop() -> None:
            del self._daemons[log]
            daemon.kill()
            daemon.wait()

        return stop

    def check_daemons(self) -> None:
        for log, daemon in self._daemons.items():
            if daemon.poll() is not None:
                raise Failure(f"{log.stem} exited with {daemon.returncode}:\n{log.read_text()}")


def leave_host_network() -> int:
    """Moves the calling thread into a new namespace, and returns the thread's id."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET):
        raise Failure(f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}")
    return threading.get_native_id()


@contextmanager
def new_namespace() -> Iterator[Namespace]:
    with ThreadPoolExecutor(max_workers=1) as resident, ExitStack() as cleanup:
        yield Namespace(resident, cleanup)
