"""One web server for apt's packages, the downloads and the container images."""

import re
import shutil
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from io import SEEK_END, BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote, urlsplit

from container_images import MANIFEST_TYPE, REPOSITORY

# The sites that it can stand for, and where it keeps what they have.
ORIGINS = {
    "dl.k8s.io": (r"^", "/dl.k8s.io"),
    "registry.k8s.io": (r"^/v2/(coredns/)?", f"/v2/{REPOSITORY}/"),
}


@dataclass
class Mirror:
    sections: Mapping[str, Path]
    """The folder behind each first part of a path."""
    only_client: str | None
    """If set, every other address is turned away."""
    log: Path
    tampered: str | None = None
    """The name of a file to serve with one byte changed."""
    served: set[str] = field(default_factory=set)
    """The sections from which something was fetched."""
    turned_away: set[str] = field(default_factory=set)

    def handle(self, client: socket.socket) -> None:
        address = client.getpeername()
        if self.only_client in (None, address[0]):
            Request(client, address, self)
        else:
            self.turned_away.add(address[0])

    def open(self, path: str) -> BinaryIO | None:
        section, *rest = path.removeprefix("/").split("/")
        if section not in self.sections or ".." in rest:
            return None
        file = self.sections[section].joinpath(*rest)
        if not file.is_file():
            return None
        self.served.add(section)
        if file.name != self.tampered:
            return file.open("rb")
        content = file.read_bytes()
        return BytesIO(content[:-1] + bytes([content[-1] ^ 1]))


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def __init__(self, client: socket.socket, address: Any, mirror: Mirror) -> None:
        self.mirror = mirror
        super().__init__(client, address, server=None)  # type: ignore[arg-type]

    def do_GET(self) -> None:
        # By way of the proxy, a request has the whole URL in place of a path.
        path = unquote(urlsplit(self.path).path)
        if origin := ORIGINS.get(self.headers["Host"]):
            path = re.sub(*origin, path)
        found = self.mirror.open(path)
        with found or BytesIO() as content:
            self.send_response(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND)
            self.send_header("Content-Length", str(content.seek(0, SEEK_END)))
            if "/manifests/" in path:
                self.send_header("Content-Type", MANIFEST_TYPE)
            self.end_headers()
            if self.command == "GET":
                content.seek(0)
                shutil.copyfileobj(content, self.wfile)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        with self.mirror.log.open("a") as log:
            print(self.log_date_time_string(), self.address_string(), format % args, file=log)
