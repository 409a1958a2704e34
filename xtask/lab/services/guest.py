"""Stands in for the guests that never boot: signals their wait conditions and deployments.

user_data is only searched as text, never executed. The token and the URL are taken from the
curl command or the user that Heat put there, and the URL must be a signal URL of this lab's Heat.
"""

import json
import re
import time
from collections.abc import Iterator
from typing import NoReturn

import requests
import yaml
from keystoneauth1 import session
from keystoneauth1.identity import v3

import cloud
import user_data
from cloud import Json
from consoles import console_file
from database import rows

CURL = re.compile(
    r"curl (?:--insecure )?-i -X POST -H 'X-Auth-Token: (?P<token>[\w=-]+)'"
    r"(?: -H '[^']*')* (?P<url>[^\s\"';]+)"
)
# A handle's attribute `signal`: JSON text, which is a string in the JSON of the boot values.
USER = re.compile(r'"\{[^{}]*\\"alarm_url\\"[^{}]*\}"')
OWN_SIGNAL_URL = re.compile(
    re.escape(cloud.url_for_servers("heat"))
    + r"(?P<path>/v1/\w+/stacks/\w[\w.-]*/[\w-]+/resources/\w[\w.-]*/signal)"
)
REASON = "step stand_in: the server's metadata asks for this"
# One empty file for each server that is dealt with, so a restart signals nothing twice.
BOOTED = cloud.LAB_DIR / "state" / "booted"


def strings_in(node: object) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from strings_in(child)


def handles_of(server: Json) -> dict[str, str]:
    """Returns the token for each URL that the server is told to signal."""
    documents = [user_data.cloud_config(part) or part for part in user_data.parts(server)]
    text = "\n".join(strings_in(documents))
    tokens = {command["url"]: command["token"] for command in CURL.finditer(text)}
    users = (json.loads(json.loads(quoted)) for quoted in USER.findall(text))
    return tokens | {user["alarm_url"]: token_of(user) for user in users}


def token_of(user: Json) -> str:
    login = v3.Password(
        auth_url=cloud.url("keystone") + "/v3",
        user_id=user["user_id"],
        password=user["password"],
        project_id=user["project_id"],
    )
    return session.Session(auth=login).get_token()


def boot(server: Json) -> bool:
    """Returns False if Heat does not wait for the server yet."""
    name = server["name"]
    status = server["metadata"].get("lab_signal", "SUCCESS")
    key = user_data.values_of(server).get("signal.key")
    if key and not is_awaited(server["id"], key):
        return False
    handles = handles_of(server)
    if status == "none" or not handles:
        print(f"{name}: nothing to signal")
        return True
    given = server["metadata"].get("lab_signal_data")
    data = json.loads(given) if given else {"hostname": name}
    body = {"status": status, "reason": REASON, "data": data}
    if key:
        body = {"data": json.dumps({"1": data})} if status == "SUCCESS" else {"failure": REASON}
    for url, token in handles.items():
        if not (own := OWN_SIGNAL_URL.fullmatch(url)):
            print(f"{name}: ignoring {url}, which is not a signal URL of this lab")
            continue
        path = own["path"].replace("wait_handle/signal", "ready/signal") if key else own["path"]
        reply = requests.post(
            cloud.url("heat") + path,
            json=body,
            headers={"X-Auth-Token": token},
            allow_redirects=False,
            timeout=120,
        )
        print(f"{name}: {status} to {path.split('/')[-2]}: HTTP {reply.status_code}")
        if not reply.ok:
            shown = f"curl: (22) The requested URL returned error: {reply.status_code}\n"
            shown += "heatgen: trying post_signal again in 1s\n"
            failure = "" if status == "SUCCESS" else f"heatgen: FAILURE: {REASON}\n"
            console_file(server["id"]).write_text(failure + shown)
    return True


def column(query: str, *values: str) -> set[str]:
    return {value for (value,) in rows(query, *values)}


def active_servers() -> set[str]:
    return column("SELECT uuid FROM nova.instances WHERE deleted = 0 AND vm_state = 'active'")


def is_awaited(server_id: str, key: str) -> bool:
    inputs = column("SELECT input_values FROM heat.software_deployment WHERE server_id = %s", key)
    return any(server_id in text for text in inputs)


def has_real_guest(admin: cloud.Login, server: Json) -> bool:
    project = admin.keystone.get(f"/projects/{server['tenant_id']}").json()["project"]
    return cloud.REAL_GUESTS_TAG in project["tags"]


def main() -> NoReturn:
    admin = cloud.Login("admin")
    while True:
        try:
            for uuid in active_servers() - {marker.name for marker in BOOTED.iterdir()}:
                server = admin.nova.get(f"/servers/{uuid}").json()["server"]
                try:
                    if not has_real_guest(admin, server) and not boot(server):
                        continue
                except (ValueError, yaml.YAMLError) as error:
                    print(f"{uuid}: cannot boot: {error}")
                (BOOTED / uuid).touch()
        except Exception as error:  # A service is restarting, or a server has just gone.
            print(f"will retry: {error!r}")
        time.sleep(0.5)


if __name__ == "__main__":
    main()
