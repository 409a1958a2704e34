"""Everything that a node calls: one HTTPS server for Heat, Keystone and the sites, and a proxy."""

import hashlib
import json
import re
import select
import socket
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
    "keystone.test",
    "mirror.test",
    "dl.k8s.io",
    "docs.k0sproject.io",
    "github.com",
    "repos.mirantis.com",
]
PROXY = f"http://{ADDRESS}:3128"
LOGIN_TOKEN = "KEYSTONE-TOKEN"
PACKAGED = Path(__file__).parent / "stand-ins" / "packaged"


@dataclass(frozen=True)
class Signal:
    url: str
    token: str
    body: dict[str, Any]


def new_certificate(folder: Path) -> tuple[Path, Path]:
    """Returns the files of a certificate for all the hosts, and of its key."""
    certificate, key = folder / "world.pem", folder / "world.key"
    names = ",".join(f"DNS:{host}" for host in HOSTS)
    request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=world"]
    request += ["-addext", f"subjectAltName={names}", "-keyout", str(key), "-out", str(certificate)]
    subprocess.run(request, check=True, capture_output=True)
    return certificate, key


class World(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, folder: Path) -> None:
        super().__init__((ADDRESS, 443), Handler)
        self.signals: list[Signal] = []
        self.downloads: list[str] = []
        self.logins: list[Any] = []
        # Files that a test adds or replaces, by host and path.
        self.files: dict[str, str] = {}
        # The inputs of the software deployments that Heat has under each key.
        self.deployments: dict[str, list[dict[str, str]]] = {}
        self.stable_k0s = "v1.36.3+k0s.2"
        # How often each host is yet to answer 503.
        self.outages: dict[str, int] = {}
        self.certificate, key = new_certificate(folder)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate, key)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def file_at(self, url: str) -> str | None:
        return self.files.get(url) or self.published(url.removeprefix("mirror.test/"))

    def published(self, url: str) -> str | None:
        if url.endswith(".sha256") and (file := self.published(url.removesuffix(".sha256"))):
            return hashlib.sha256(file.encode()).hexdigest()
        k0s = r"github\.com/k0sproject/k0s/releases/download/(v[\d.]+\+k0s\.\d+)/k0s-\1-\w+"
        if release := re.fullmatch(k0s, url):
            return (PACKAGED / "k0s").read_text().replace("@VERSION@", release[1])
        kubernetes = r"dl\.k8s\.io/release/(v[\d.]+)/bin/linux/\w+/(kubeadm|kubectl|kubelet)"
        if release := re.fullmatch(kubernetes, url):
            if release[2] == "kubelet":
                return f"kubelet {release[1]}"
            return (PACKAGED / release[2]).read_text().replace("@VERSION@", release[1])
        return {
            "docs.k0sproject.io/stable.txt": self.stable_k0s + "\n",
            "dl.k8s.io/release/stable.txt": "v1.37.0",
            "repos.mirantis.com/ubuntu/gpg": "a public key",
        }.get(url)


class Handler(BaseHTTPRequestHandler):
    server: World

    def do_GET(self) -> None:
        _, is_of_heat, key = self.url.partition("heat.test/v1/software_deployments/metadata/")
        if is_of_heat and self.headers["X-Auth-Token"].startswith(LOGIN_TOKEN):
            self.reply(json.dumps({"metadata": self.server.deployments.get(key, [])}))
        elif self.is_up():
            self.server.downloads.append(self.url)
            self.reply(self.server.file_at(self.url))

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.is_up():
            return
        if self.url == "keystone.test/v3/auth/tokens?nocatalog":
            self.server.logins.append(body)
            self.send_response(201)
            self.send_header("X-Subject-Token", f"{LOGIN_TOKEN}-{len(self.server.logins)}")
            self.send_header("Content-Length", "0")
            self.end_headers()
        else:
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


class Proxy(socketserver.ThreadingTCPServer):
    """Tunnels every CONNECT to the world, and notes the host that was asked for."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__((ADDRESS, 3128), Tunnel)
        self.hosts: list[str] = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()


class Tunnel(BaseHTTPRequestHandler):
    server: Proxy

    def do_CONNECT(self) -> None:
        self.server.hosts.append(self.path.removesuffix(":443"))
        self.send_response(200)
        self.end_headers()
        with socket.create_connection((ADDRESS, 443)) as world:
            other_end = {self.connection: world, world: self.connection}
            while True:
                source = select.select(other_end, [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                other_end[source].sendall(data)
