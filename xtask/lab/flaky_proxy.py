"""An HTTP proxy to the lab's APIs, and to nothing else, that fails in the ways real ones do."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import cloud

LAB = {cloud.address(api) for api in ("keystone", *cloud.CATALOG)}
FAULTS = ["busy", "drop", "lose the answer", "expire the token"]


class FlakyProxy(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults: Counter[str] = Counter()
        self.changes: Counter[str] = Counter()
        """The requests to change a stack that reached Heat, by method."""
        self._tries: Counter[str] = Counter()
        self._dice = random.Random(1)

    def fault_for(self, method: str, *, is_change: bool, has_token: bool) -> str | None:
        if is_change:
            # The worst case: Heat acts on it, and the client cannot know.
            self._tries[method] += 1
            return "busy" if self._tries[method] == 1 else "lose the answer"
        kinds = FAULTS if has_token else FAULTS[:-1]
        return self._dice.choice(kinds) if self._dice.random() < 0.25 else None


class Relay(BaseHTTPRequestHandler):
    server: FlakyProxy

    def relay(self) -> None:
        url = urlsplit(self.path)
        target = str(url.hostname), url.port or 80
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if target not in LAB:
            self.send_error(403)
            return
        is_change = self.command != "GET" and target == cloud.address("heat")
        has_token = "X-Auth-Token" in self.headers and target != cloud.address("keystone")
        fault = self.server.fault_for(self.command, is_change=is_change, has_token=has_token)
        self.server.faults[fault or "none"] += 1
        if fault == "busy":
            self.answer(503, [("Retry-After", "1")], b"")
        elif fault == "expire the token":
            self.answer(401, [], b"")
        elif fault != "drop":
            self.server.changes[self.command] += is_change
            with closing(HTTPConnection(*target)) as api:
                api.request(self.command, f"{url.path}?{url.query}", body, dict(self.headers))
                reply = api.getresponse()
                content = reply.read()
            if not fault:
                self.answer(reply.status, reply.getheaders(), content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def answer(self, status: int, headers: list[tuple[str, str]], content: bytes) -> None:
        self.send_response(status)
        for name, value in headers:
            if name.lower() not in ("connection", "content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def flaky_proxy() -> Iterator[FlakyProxy]:
    with FlakyProxy() as proxy:
        Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
