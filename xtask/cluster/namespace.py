"""A network namespace with no route out. It has no name, so it cannot outlive its processes."""

import ctypes
import os
import socket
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

    def spawn(self, *command: Word, log: Path) -> subprocess.Popen[bytes]:
        """Starts a process that cannot outlive this one."""
        bound = ["setpriv", "--pdeathsig=KILL", *command]
        with log.open("ab") as out:
            process = self.call(
                lambda: subprocess.Popen(bound, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
            )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process

    def start_daemon(self, *command: Word, log: Path) -> None:
        self._daemons[log] = self.spawn(*command, log=log)

    def connect(self, source: str, target: tuple[str, int], seconds: float) -> socket.socket:
        connection = self.call(socket.socket)
        try:
            connection.settimeout(seconds)
            connection.bind((source, 0))
            connection.connect(target)
        except OSError:
            connection.close()
            raise
        return connection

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
