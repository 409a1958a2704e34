"""The Python programs, where no boot shows the case. Those run here write no system file."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[3] / "fragments/boot/python"


def run(program, *arguments, given=""):
    """What it prints, or None if it fails."""
    command = [sys.executable, "-B", PROGRAMS / program, *arguments]
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    return None if done.returncode else done.stdout


def test_each_has_the_syntax_of_python_3_6_and_travels_unchanged(all_profiles):
    script = all_profiles["aio"]["ucp"][0].with_every_module().script
    script += all_profiles["with-databases"]["bastion"][0].script
    programs = list(PROGRAMS.glob("*.py"))
    assert programs
    for program in programs:
        source = ast.parse(program.read_text(), feature_version=(3, 6))
        sent = script.split(f"heatgen_keep {program.name} <<'EOF'\n")[1].split("\nEOF\n")[0]
        assert ast.dump(ast.parse(sent)) == ast.dump(source), program.name


def test_values_become_texts_and_a_purpose_means_its_first_nic():
    nics = [{"purpose": "plain", "mtu": 1400}, {"purpose": "plain", "mtu": 9000}]
    values = {"none": None, "flag": False, "list": ["a"], "text": "a\0b\n", "nics": nics}
    *fields, rest = run("read_values.py", given=json.dumps(values)).split("\0")
    read = dict(zip(fields[::2], fields[1::2], strict=True))
    assert rest == ""
    assert [read[it] for it in ("none", "flag", "list", "text")] == ["", "false", '["a"]', "ab\n"]
    assert [read[f"nic.{it}.mtu"] for it in ("plain", "0", "1")] == ["1400", "1400", "9000"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("storageDevices:", ""),
        ("storageDevices: [{name: vdb}, {name: /dev/sdc}]", "/dev/vdb\n/dev/sdc\n"),
        ("storageDevices: [{role: hdd}]", None),
    ],
)
def test_ceph_disks_are_named_by_their_paths(text, expected):
    assert run("ceph_disks.py", given=text) == expected


@pytest.mark.parametrize(
    ("tunnel", "expected"), [("10.16.4.0/22", "10.16.5.7/22\n"), ("10.16.4.0/24", None)]
)
def test_a_tunnel_address_keeps_its_place_beyond_the_last_byte(tunnel, expected):
    assert run("tunnel_address.py", "10.13.1.7", "10.13.0.0/23", tunnel) == expected


@pytest.mark.parametrize("version", ["/v3", "/v3/", "/v3/v3"])
def test_keystones_address_has_its_version_once(tmp_path, version):
    handle = {"user_id": "u", "password": "p", "project_id": "t", "alarm_url": "https://h/s"}
    given = json.dumps(handle | {"auth_url": f"https://k/identity{version}"})
    urls = run("keystone_login.py", tmp_path / "login", given=given)
    assert urls == "https://k/identity/v3/auth/tokens?nocatalog https://h/s\n"
