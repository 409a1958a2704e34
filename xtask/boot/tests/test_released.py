"""What worked with the release in xtask/lab/released/ still does."""

import os
import re

import pytest
from released_boot import FILES, FUNCTIONS, functions_of, steps_of
from render_projects import render, write
from server_spec import scripts_of

ONE_SERVER = {"profiles/one.yaml": "extends: aio"}


def script_with(own_steps, folder):
    """The script that a project with these files gets, with its marks, and what heatgen said."""
    project = ONE_SERVER | {f"fragments/boot/{k}": v for k, v in own_steps.items()}
    said = render(os.environ["BOOT_HEATGEN"], write(project, folder / "project"), folder / "tree")
    return (folder / "tree/scripts/instance_boot.sh").read_text(), said


def test_each_released_file_name_still_replaces_its_step(tmp_path):
    script, said = script_with(FILES, tmp_path)
    assert "warning" not in said
    assert steps_of(script) == steps_of("".join(FILES.values())) != []
    assert not [file for file in FILES if f"heatgen_keep {file}" in script]
    assert not [step for step in steps_of(script) if f"#@{step}@" in script]


def test_each_released_step_has_its_name_and_its_place(profiles):
    released = steps_of("".join(FILES.values()))
    today = steps_of(profiles["every-name"]["workers"][0].script)
    assert [it for it in today if it in released] == released and len(released) == 23


def test_an_own_step_can_call_each_released_function(profiles, tmp_path):
    """Every node then has it, and all that it calls in turn."""
    server = profiles["every-name"]["workers"][0]
    bodies = dict(re.findall(r"^(\w+)\(\) ([{(] .*|[{(]\n(?s:.*?)^[})])", server.script, re.M))
    assert bodies.keys() >= set(FUNCTIONS) and len(FUNCTIONS) > 80
    # They are called only with `ironic_mt_enabled`, for which Heat adds their module.
    guarded = {"address_ironic_tunnel", "tunnel_ironic_vlans"}
    for name in set(FUNCTIONS) - set(functions_of(scripts_of(server.tree)[0])):
        script, _ = script_with({"65-own.sh": f"step own {name}"}, tmp_path / name)
        needed, reached = set(), {name}
        while reached := (reached & bodies.keys()) - needed:
            needed |= reached
            reached = set(re.findall(r"(?<!/)\b\w+", " ".join(bodies[it] for it in reached)))
            reached -= guarded
        assert not needed - set(functions_of(script)), name


def test_an_override_can_call_each_released_function(cloud, slim):
    node = cloud.boot(slim("every-name", "frrs"))
    assert node.read("/var/defined").split() == FUNCTIONS
    assert not {"lvm", "kubectl"} & set(node.steps)
    assert node.calls("vgcreate") == ["vgcreate scratch /dev/loop1"]
    assert node.path("/usr/local/bin/kubectl").exists()


@pytest.mark.parametrize("kept", ["frame", "steps", "even", "odd", "fragment"])
def test_a_project_with_copies_of_released_files_becomes_a_cluster(cloud, profiles, slim, kept):
    first = cloud.boot(profiles[f"released-{kept}"]["ucp"][0])
    cloud.reboot(first)
    assert first.links()["veth-br"]["master"] == "br-public"
    worker = cloud.boot(slim(f"released-{kept}", "workers"))
    assert (cloud.cluster / "patches" / worker.name).exists()
    for node in first, worker:
        calls = re.findall(r"^heatgen: step .*", node.log, re.MULTILINE)
        assert len(calls) == len(set(calls)) > 0
    if kept == "fragment":
        assert first.read("/etc/motd") == "Welcome"
