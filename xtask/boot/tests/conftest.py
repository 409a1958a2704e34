import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from sandbox_cloud import Cloud, is_cut_off
from server_spec import Server

if not is_cut_off():
    pytest.exit("these tests run a boot script, so run them with `cargo xtask boot`", returncode=2)

WORK = Path(os.environ["BOOT_WORK"])


@pytest.fixture(scope="session")
def all_profiles():
    """The servers of each profile, by group."""
    resolved = json.loads((WORK / "servers.json").read_text())
    return {
        name: {
            group: [Server.from_json(server, profile["tree"]) for server in servers]
            for group, servers in profile["groups"].items()
        }
        for name, profile in resolved.items()
    }


@pytest.fixture(scope="session")
def profiles(all_profiles):
    """Those for which Heat picks the modules."""
    return {name: groups for name, groups in all_profiles.items() if "managers" not in groups}


@pytest.fixture(scope="session")
def alone(profiles):
    """The first server of a group, told to join nothing: its own steps need no cluster."""

    def server(profile, group, **values):
        return profiles[profile][group][0].having(**{"node_type": "plain"} | values)

    return server


@pytest.fixture(scope="session")
def slim(profiles):
    """A server with only its control network: the cluster's steps need no other."""

    def server(profile, group, index=0, **values):
        whole = profiles[profile][group][index]
        only_control = replace(whole, ports=whole.ports[:1])
        return only_control.having(nics=whole.values["nics"][:1], **values)

    return server


@pytest.fixture
def cloud(tmp_path):
    cloud = Cloud(tmp_path, WORK / "judges")
    yield cloud
    for node in cloud.nodes:
        print(f"--- journal of {node.name}\n{node.read('/var/log/journal')}")
    cloud.close()
    shutil.rmtree(tmp_path)
