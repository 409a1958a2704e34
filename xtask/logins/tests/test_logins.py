"""heatgen picks the cloud, user, project, region and interface that the client does.

Both talk to a stand-in, which takes any login and notes what it is asked.
"""

import json
import os
import ssl
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path
from threading import Thread

import pytest

SECRET = "hunter2-hunter2"
CLIENT = [Path(sys.executable).with_name("openstack"), "network", "list"]
HEATGEN = [os.environ["HEATGEN"], "init", "--verbose", "--os-cloud"]


class Cloud(BaseHTTPRequestHandler):
    def do_GET(self):
        path, url = self.path.partition("?")[0].rstrip("/"), self.server.url
        if path.endswith("/v3"):
            links = [{"rel": "self", "href": f"{url}{path}/"}]
            return self.answer({"version": {"id": "v3.14", "status": "stable", "links": links}})
        if path.endswith("/v2.0/networks"):
            self.server.seen["networks"] = path
        elif "/network" in path:
            links = [{"rel": "self", "href": f"{url}{path.removesuffix('/v2.0')}/v2.0/"}]
            if "subnets" not in path:
                version = {"id": "v2.0", "status": "CURRENT", "links": links}
                return self.answer({"versions": [version]})
        return self.answer({it: [] for it in ("networks", "subnets", "images", "flavors")})

    def do_POST(self):
        body, seen = self.rfile.read(int(self.headers["Content-Length"] or 0)), self.server.seen
        if self.path == "/provider/token":
            return self.answer({"access_token": "from-the-provider", "token_type": "Bearer"})
        if "/OS-FEDERATION/" in self.path:
            seen["federated"] = self.path, self.headers["Authorization"]
            return self.answer({"token": self.token()})
        login = json.loads(body)["auth"]
        seen.setdefault("keystone", self.path)
        seen.setdefault("who", login["identity"])
        project = login.get("scope", {}).get("project", {"id": "p"})
        seen["project"] = project.get("id") or project
        catalog = [self.service(it) for it in ("orchestration", "compute", "image", "network")]
        domain = {"id": "default", "name": "Default"} | project.get("domain", {})
        project = {"id": "p", "name": "p"} | project | {"domain": domain}
        return self.answer({"token": self.token() | {"project": project, "catalog": catalog}})

    def token(self):
        user = {"id": "u", "name": "me", "domain": {"id": "default", "name": "Default"}}
        return {"expires_at": "2999-01-01T00:00:00Z", "user": user, "methods": ["password"]}

    def service(self, kind):
        endpoints = [
            {"id": "e", "interface": interface, "region": region, "region_id": region}
            | {"url": f"{self.server.url}/{region}/{interface}/{kind}"}
            for region, interface in product(("R1", "R2"), ("public", "internal"))
        ]
        return {"id": kind, "type": kind, "name": kind, "endpoints": endpoints}

    def answer(self, body):
        text = json.dumps(body).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.send_header("X-Subject-Token", "a-token")
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass


def serve(pem=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Cloud) as server:
        if pem:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(pem)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if pem else 'http'}://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def plain():
    yield from serve()


@pytest.fixture(scope="module")
def untrusted(tmp_path_factory):
    pem = tmp_path_factory.mktemp("tls") / "server.pem"
    issue = ["openssl", "req", "-x509", "-noenc", "-subj", "/CN=x", "-out", pem, "-keyout", pem]
    subprocess.run(issue, check=True, capture_output=True)
    yield from serve(pem)


URL = "auth_url: '@/v3'"
USER = f"username: me, password: {SECRET}, user_domain_name: D"
AUTH = f"auth: {{{URL}, {USER}, project_name: one, project_domain_name: D}}"
RC_FILE = {"AUTH_URL": "@/v3", "USERNAME": "me", "PASSWORD": SECRET, "CLOUD": ""}
APPLICATION = "auth_type: v3applicationcredential, auth: {" + URL
FEDERATED = "identity_provider: idp, protocol: openid, project_id: p1"


def case(cloud, files=(), **variables):
    return {"clouds.yaml": f"clouds: {{mine: {{{cloud}}}}}", **dict(files)}, variables


CASES = {
    "plain": case(AUTH),
    "a region": case(f"{AUTH}, region_name: R2"),
    "a region in a variable": case(AUTH, REGION_NAME="R2"),
    "the first of regions": case(f"{AUTH}, regions: [R2, R1]"),
    "one of regions": case(f"{AUTH}, regions: [R1, R2]", REGION_NAME="R2"),
    "a region's own values": case(
        AUTH + ", regions: [{name: R2, values: {interface: internal, auth: {project_id: p2}}}]"
    ),
    "an interface in a variable": case(f"{AUTH}, interface: public", INTERFACE="internal"),
    "endpoint_type": case(f"{AUTH}, endpoint_type: internalURL"),
    "a list of interfaces": case(f"{AUTH}, interface: [admin, internal]"),
    "a list in another cloud": case(f"{AUTH}}}, other: {{interface: [admin, internal]"),
    "a service's interface": case(f"{AUTH}, network_interface: internal"),
    "a project in a variable": case(AUTH, PROJECT_NAME="two"),
    "tenant_name": case(f"auth: {{{URL}, {USER}, tenant_name: old, project_domain_id: d}}"),
    "one domain": case(
        f"auth: {{{URL}, username: me, password: {SECRET}, project_name: one, domain_name: D}}"
    ),
    "secure.yaml": case(
        f"auth: {{{URL}, username: me, user_domain_id: d, project_id: p1}}",
        {"secure.yaml": f"clouds: {{mine: {{auth: {{password: {SECRET}}}}}}}"},
    ),
    "a vendor's profile": case(
        f"profile: acme, auth: {{{USER}, project_id: p1}}",
        {"clouds-public.yaml": f"public-clouds: {{acme: {{auth: {{{URL}}}, regions: [R2]}}}}"},
    ),
    "an unknown profile": case(f"profile: acme, {AUTH}"),
    "{region_name}": case(AUTH.replace("@", "@/{region_name}") + ", region_name: R2"),
    "an endpoint of one's own": case(f"{AUTH}, network_endpoint_override: '@/own/network'"),
    "an RC file": case(
        "", **RC_FILE, PROJECT_ID="p1", USER_DOMAIN_NAME="D", ENDPOINT_TYPE="internalURL"
    ),
    "a token": case(
        "", CLOUD="", AUTH_URL="@/v3", AUTH_TYPE="token", TOKEN=SECRET, PROJECT_ID="p1"
    ),
    "a credential's id": case(
        f"{APPLICATION}, application_credential_id: c, application_credential_secret: {SECRET}}}"
    ),
    "a credential's name": case(
        f"{APPLICATION}, application_credential_name: c, application_credential_secret: {SECRET}, "
        "username: me, user_domain_name: D}"
    ),
    "an access token": case(
        f"auth_type: v3oidcaccesstoken, auth: {{{URL}, {FEDERATED}, access_token: {SECRET}}}"
    ),
    "client credentials": case(
        f"auth_type: v3oidcclientcredentials, auth: {{{URL}, {FEDERATED}, client_id: c, "
        f"client_secret: {SECRET}, access_token_endpoint: '@/provider/token'}}"
    ),
}


def picks(cloud, folder, files, variables):
    """What the cloud sees of the client and of heatgen, or None for one that gives up."""
    for name, text in files.items():
        (folder / name).write_text(text.replace("@", cloud.url))
    variables = {f"OS_{key}": it.replace("@", cloud.url) for key, it in variables.items()}
    env = {"HOME": str(folder), "OS_CLOUD": "mine"} | variables
    for command in CLIENT, HEATGEN:
        cloud.seen = {}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        print(done.stderr)
        assert SECRET not in done.stderr and "a-token" not in done.stderr
        yield None if done.returncode else cloud.seen


@pytest.mark.parametrize("name", CASES)
def test_both_go_to_the_same_place(plain, tmp_path, name):
    client, heatgen = picks(plain, tmp_path, *CASES[name])
    assert client and "networks" in client and heatgen == client


def test_an_endpoint_may_hold_the_project(plain, tmp_path):
    """The client takes this form only for services whose version it need not discover."""
    override = "network_endpoint_override: '@/%(project_id)s/network'"
    _, heatgen = picks(plain, tmp_path, *case(f"{AUTH}, {override}"))
    assert heatgen["networks"] == "/p/network/v2.0/networks"


@pytest.mark.parametrize("regions", ["region_name: R1", "regions: [R1]"])
def test_both_refuse_a_region_that_the_file_lacks(plain, tmp_path, regions):
    assert list(picks(plain, tmp_path, *case(f"{AUTH}, {regions}", REGION_NAME="R2"))) == [None] * 2


@pytest.mark.parametrize("trust", ["insecure: true", "verify: false", "verify: true"])
def test_both_check_a_certificate_unless_told_not_to(untrusted, tmp_path, trust):
    client, heatgen = picks(untrusted, tmp_path, *case(f"{AUTH}, {trust}"))
    assert heatgen == client and (client is None) == (trust == "verify: true")
