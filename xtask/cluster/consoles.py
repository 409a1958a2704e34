"""Passes on what the boot script says of its progress."""

import re
from collections import Counter
from collections.abc import Iterable

from progress import say
from running_guest import Guest

SCRIPT_MESSAGE = re.compile(r"heatgen: (.*)\n")


class Consoles:
    def __init__(self) -> None:
        self._reported: Counter[str] = Counter()

    def report(self, guests: Iterable[Guest]) -> None:
        for guest in guests:
            messages = SCRIPT_MESSAGE.findall(guest.console.read_text(errors="replace"))
            for message in messages[self._reported[guest.server.shown["id"]] :]:
                say(f"  {guest.name}: {message}")
            self._reported[guest.server.shown["id"]] = len(messages)
