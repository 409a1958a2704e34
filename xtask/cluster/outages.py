"""Asks the API and an app again and again while something happens, and says when they were away."""

import ssl
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from itertools import count, groupby
from threading import Event
from urllib.parse import urlsplit

from firewall import ADMIN
from progress import say
from testbed import Bed

APP_PORT = 30080
# Between two questions, and the time that each may take.
SECONDS = 1

Question = Callable[[], bool]


@dataclass
class Answers:
    """One for each second."""

    given: list[bool] = field(default_factory=list)

    @property
    def failures(self) -> int:
        return self.given.count(False)

    @property
    def longest_outage(self) -> int:
        runs = (len(list(run)) for is_up, run in groupby(self.given) if not is_up)
        return SECONDS * max(runs, default=0)


def api_at(bed: Bed, url: str) -> Question:
    address = (urlsplit(url).hostname or "", urlsplit(url).port or 443)
    # Only that it answers matters here. kubectl checks the certificate.
    tls = ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    return lambda: answers(bed, address, "/readyz", tls)


def app_at(bed: Bed, port: int = APP_PORT) -> Question:
    """Asks as a load balancer would: each worker in turn, from its first answer until it is off.

    A request is tried only once.
    """
    turns = count()
    proven: set[object] = set()

    def workers() -> Iterator[tuple[object, tuple[str, int]]]:
        for it in bed.hypervisor.reachable():
            if it.server.name.startswith("workers-"):
                yield (it.server.id, it.power), (str(it.server.nics[0].address.ip), port)

    def ask() -> bool:
        proven.update(
            boot for boot, at in workers() if boot not in proven and answers(bed, at, "/")
        )
        pool = [address for boot, address in workers() if boot in proven]
        return bool(pool) and answers(bed, pool[next(turns) % len(pool)], "/")

    return ask


def answers(
    bed: Bed, address: tuple[str, int], path: str, tls: ssl.SSLContext | None = None
) -> bool:
    web = HTTPConnection(*address)
    try:
        web.sock = bed.namespace.connect(ADMIN, address, SECONDS)
        if tls:
            web.sock = tls.wrap_socket(web.sock)
        web.request("GET", path)
        return web.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        web.close()


@contextmanager
def measuring(name: str, question: Question) -> Iterator[Answers]:
    """What it yields is filled when the block ends."""
    result, over = Answers(), Event()
    asked: list[Future[bool]] = []

    def keep_asking() -> None:
        start = time.monotonic()
        while not over.wait(start + SECONDS * len(asked) - time.monotonic()):
            asked.append(threads.submit(question))

    with ThreadPoolExecutor(8) as threads:
        asker = threads.submit(keep_asking)
        try:
            yield result
        finally:
            over.set()
            asker.result()
    result.given = [answer.result() for answer in asked]
    say(
        f"{name}: {result.failures} of {len(asked)} requests failed; "
        f"it was away for at most {result.longest_outage} s at a time"
    )
