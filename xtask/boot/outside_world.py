"""One HTTPS server that is everything a node calls: Heat, and the sites it downloads from."""

import json
import re
import socketserver
import ssl
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

ADDRESS = "192.0.2.1"
HOSTS = [
    "heat.test",
    "mirror.test",
    "dl.k8s.io",
    "docs.k0sproject.io",
    "github.com",
    "repos.mirantis.com",
]
PACKAGED = Path(__file__).parent / "stand-ins" / "packaged"


@dataclass(frozen=True)
class Signal:
    url: str
    token: str
    body: dict[str, Any]


class World(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, folder: Path) -> None:
        super().__init__((ADDRESS, 443), Handler)
        self.signals: list[Signal] = []
        self.downloads: list[str] = []
        self.stable_k0s = "v1.36.3+k0s.2"
        # How often each host is yet to answer 503.
        self.outages: dict[str, int] = {}
        self.certificate, key = folder / "world.pem", folder / "world.key"
        names = ",".join(f"DNS:{host}" for host in HOSTS)
        request = [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ed25519",
            "-nodes",
            "-subj",
            "/CN=world",
            "-addext",
        ]
        files = ["-keyout", str(key), "-out", str(self.certificate)]
        subprocess.run(
            [*request, f"subjectAltName={names}", *files], check=True, capture_output=True
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate, key)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def file_at(self, url: str) -> str | None:
        url = url.removeprefix("mirror.test/")
        k0s = r"github\.com/k0sproject/k0s/releases/download/(v[\d.]+\+k0s\.\d+)/k0s-\1-\w+"
        if release := re.fullmatch(k0s, url):
            return (PACKAGED / "k0s").read_text().replace("@VERSION@", release[1])
        if re.fullmatch(r"dl\.k8s\.io/release/v[\d.]+/bin/linux/\w+/kubectl", url):
            return (PACKAGED / "kubectl").read_text()
        return {
            "docs.k0sproject.io/stable.txt": self.stable_k0s + "\n",
            "dl.k8s.io/release/stable.txt": "v1.37.0",
            "repos.mirantis.com/ubuntu/gpg": "a public key",
        }.get(url)


class Handler(BaseHTTPRequestHandler):
    server: World

    def do_GET(self) -> None:
        if self.is_up():
            self.server.downloads.append(self.url)
            self.reply(self.server.file_at(self.url))

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.is_up():
            self.server.signals.append(Signal(self.url, self.headers["X-Auth-Token"], body))
            self.reply("")

    @property
    def url(self) -> str:
        return f"{self.headers['Host']}{self.path}"

    def is_up(self) -> bool:
        if not self.server.outages.get(self.headers["Host"]):
            return True
        self.server.outages[self.headers["Host"]] -= 1
        self.send_error(503)
        return False

    def reply(self, text: str | None) -> None:
        if text is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())
