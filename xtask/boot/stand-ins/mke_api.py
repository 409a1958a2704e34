"""Stands in for the two calls of MKE's API that fetch the admin's client bundle."""

import io
import json
import os
import socketserver
import ssl
import zipfile
from http.server import BaseHTTPRequestHandler

TOKEN = "MKE-SESSION"
ADMIN = {"username": os.environ["UCP_ADMIN_USER"], "password": os.environ["UCP_ADMIN_PASSWORD"]}


class Api(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        login = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        allowed = self.path == "/auth/login" and login == ADMIN
        self.reply(allowed, json.dumps({"auth_token": TOKEN}).encode())

    def do_GET(self) -> None:
        bundle = io.BytesIO()
        with zipfile.ZipFile(bundle, "w") as archive:
            archive.writestr("kube.yml", "ADMIN-KUBECONFIG\n")
        logged_in = self.headers["Authorization"] == f"Bearer {TOKEN}"
        self.reply(logged_in and self.path == "/api/clientbundle", bundle.getvalue())

    def reply(self, allowed: bool, body: bytes) -> None:
        if not allowed:
            return self.send_error(401)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("/var/mke.pem", "/var/mke.key")
server = socketserver.TCPServer(("", 443), Api)
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()
