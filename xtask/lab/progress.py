"""Says what is under way, and waits for what takes its time."""

import sys
import time
from collections.abc import Callable

from project import Failure

STARTED = time.monotonic()


def say(text: str) -> None:
    print(f"[{time.monotonic() - STARTED:4.0f}s] {text}", file=sys.stderr)


def eventually(check: Callable[[], object], seconds: float) -> None:
    """Repeats a check until it passes. When the time is up, its last failure stands."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            check()
        except Failure:
            if time.monotonic() > deadline:
                raise
            time.sleep(3)
        else:
            return
