"""Connections to the lab's APIs."""

import os
from pathlib import Path
from typing import Any

from keystoneauth1 import adapter, session
from keystoneauth1.identity import v3

Json = dict[str, Any]

LAB_DIR = Path(os.environ["LAB_DIR"])
PASSWORD = (LAB_DIR / "password").read_text()

# Each project's service type, and the path of its endpoint.
CATALOG = {
    "glance": ("image", ""),
    "placement": ("placement", ""),
    "nova": ("compute", "/v2.1"),
    "neutron": ("network", ""),
    "cinder": ("volumev3", "/v3/%(project_id)s"),
    "heat": ("orchestration", "/v1/%(project_id)s"),
}

# Where Heat tells servers to find Keystone and itself; heat.conf repeats the second. The name
# exists only in the namespace of `cargo xtask cluster`, which relays these ports to the lab.
NAME_FOR_SERVERS = "cloud.lab.test"
PORTS_FOR_SERVERS = {"keystone": 5000, "heat": 8004}

# The servers of a project with this tag really boot, so the stand-in leaves them alone.
REAL_GUESTS_TAG = "real-guests"


def url_for_servers(project: str) -> str:
    return f"https://{NAME_FOR_SERVERS}:{PORTS_FOR_SERVERS[project]}"


def address(project: str) -> tuple[str, int]:
    return "127.0.0.1", int(os.environ[f"LAB_PORT_{project.upper()}"])


def url(project: str) -> str:
    host, port = address(project)
    return f"http://{host}:{port}"


class Login:
    """The APIs as one user sees them, by default in the project of the same name."""

    def __init__(self, name: str, project: str | None = None) -> None:
        self.name = name
        password = v3.Password(
            auth_url=url("keystone") + "/v3",
            username=name,
            password=PASSWORD,
            project_name=project or name,
            user_domain_id="default",
            project_domain_id="default",
        )
        self._session = session.Session(auth=password, timeout=300)
        self.project_id: str = self._session.get_project_id()
        self.user_id: str = self._session.get_user_id()
        self.keystone = self._api("keystone", "/v3")
        self.glance = self._api("glance", "/v2")
        self.neutron = self._api("neutron", "/v2.0")
        self.cinder = self._api("cinder", f"/v3/{self.project_id}")
        self.heat = self._api("heat", f"/v1/{self.project_id}")
        self.octavia = self._api("octavia", "/v2/lbaas")
        # Nova shows user_data from microversion 2.3 on, and to administrators only.
        self.nova = self._api("nova", "/v2.1", {"X-OpenStack-Nova-API-Version": "2.3"})

    def _api(self, project: str, path: str, headers: dict[str, str] | None = None) -> Any:
        endpoint = url(project) + path
        return adapter.Adapter(
            self._session, endpoint_override=endpoint, additional_headers=headers
        )


def listing(api: Any, path: str, **query: object) -> list[Json]:
    """Fetches a collection, which OpenStack wraps in a key of the same name."""
    name = path.removesuffix("/detail").rpartition("/")[2].removeprefix("os-").replace("-", "_")
    return api.get(path, params=query).json()[name]
