"""Values stay text, and functions_override is the one way for a value to be code."""

import json
import os
import re
import subprocess
import tomllib

import pytest
from render_projects import LONG_LINES
from server_spec import Server

MKE = "mstr3-wrkr3-cmp2"
AWKWARD = (
    'it\'s "quoted" $(touch /ran) `touch /ran` ${HOME} \\n * %s caf\u00e9 @SCRIPT@ @VALUES@\n'
    "EOF\n--==heatgen==--\n'; touch /ran; '\n"
)
KNOWN_FUNCTIONS = [
    "prepare_metadata_files",
    "disable_rp_filter",
    "network_config",
    "prepare_network",
    "update_docker_network",
    "install_required_packages",
    "workaround_default_forward_policy",
    "install_docker",
    "swarm_init",
    "create_ucp_config",
    "install_ucp",
    "rm_ucp_config",
    "download_bundles",
    "join_node",
    "install_kubectl",
    "wait_for_node",
    "set_node_labels",
    "collect_ceph_metadata",
    "wait_condition_send",
]


def test_awkward_text_passes_through_heat_and_the_script_unchanged(cloud):
    metadata = {"labels": {"a": "b"}, "annotations": {"note": AWKWARD}}
    parameters = {
        "ucp_license": f"licence {AWKWARD}",
        "admin_password": f"pw {AWKWARD}.",
        "ucp_metadata": metadata,
    }
    resolver = [os.environ["BOOT_HEAT_PYTHON"], "-B", "resolve_user_data.py", "../../golden"]
    resolved = subprocess.check_output(
        [*resolver, "--profile", MKE, "--parameters", json.dumps(parameters)],
        env={"PYTHONPATH": "../lab"},
    )
    profile = json.loads(resolved)[MKE]
    server = Server.from_json(profile["groups"]["ucp"][0], profile["tree"])

    # The templates constrain these two, but a project's own might not.
    node = cloud.boot(server.having(ucp_audit_log_level=AWKWARD, role=AWKWARD + "."))
    config = tomllib.loads(node.read("/var/mke-config.toml"))
    assert node.read("/var/licence") == parameters["ucp_license"]
    assert config["audit_log_configuration"]["level"] == AWKWARD
    assert json.loads((cloud.cluster / "patches" / node.name).read_text()) == {"metadata": metadata}
    assert AWKWARD in node.signal["reason"]
    assert not node.path("/ran").exists()


@pytest.mark.parametrize(
    "name",
    [
        "node_type",
        "huge_pages",
        "lvm_loop_device_size",
        "boot_timeout",
        "docker_ee_release",
        "k0s_version",
        "kubectl_version",
        "ntp_servers",
        "proxy.url",
    ],
)
def test_awkward_text_where_a_word_belongs_is_refused(cloud, slim, name):
    value = [AWKWARD] if name == "ntp_servers" else f"a[$(touch /ran)] {AWKWARD}"
    server = slim(MKE if name.startswith("docker") else "k0s", "ucp", **{name: value})
    node = cloud.create(server.with_every_module())
    assert name in node.failure()
    assert not node.path("/ran").exists()


def test_the_known_functions_are_defined_and_called(profiles):
    script = profiles[MKE]["ucp"][0].with_every_module().script
    assert not [name for name in KNOWN_FUNCTIONS if f"\n{name}() {{" not in script]
    assert not [name for name in KNOWN_FUNCTIONS if not re.search(rf"\b{name}\b(?!\()", script)]


def test_an_override_replaces_functions_and_adds_steps(cloud, slim):
    override = """\
disable_rp_filter() { echo replaced >/var/replaced; }
function leave_note {
  cat >>/var/note <<EOF
$(value colour)
EOF
}
step note 'on_every_boot leave_note'
echo once >>/var/top-level
"""
    values = {"functions_override": override.replace("\n", "\r\n"), "colour": "$(teal)"}
    node = cloud.boot(slim(MKE, "masters", node_type="plain", **values))
    cloud.reboot(node)
    assert node.read("/var/replaced") == "replaced\n"
    assert not node.path("/etc/sysctl.d").exists()
    assert node.read("/var/note") == "$(teal)\n" * 2
    assert node.read("/var/top-level") == "once\n"


def test_an_override_that_exits_is_a_failure(cloud, slim):
    node = cloud.create(slim(MKE, "ucp", functions_override="prepare_network() { exit 0; }"))
    assert node.failure() == "step host: the script ended early"


def test_a_script_that_is_too_long_is_packed_and_still_runs_at_each_boot(cloud, profiles):
    [server] = profiles["packed"]["apps"]
    assert "gunzip" in server.script
    node = cloud.boot(server)
    cloud.reboot(node)
    assert node.read("/var/long").splitlines() == LONG_LINES * 2


def test_an_own_step_runs_once_and_its_functions_on_every_boot(cloud, alone):
    override = 'note() { echo "overridden: $1" >>/var/notes; }'
    node = cloud.boot(alone("own-step", "ucp", functions_override=override))
    cloud.reboot(node)
    assert node.read("/var/top-level") == "once\n"
    notes = "overridden: in place of a built-in function\noverridden: an own function\n"
    assert node.read("/var/notes") == notes * 2
    # The function of the step `lvm`, which this node does not run.
    assert "lvm" not in node.steps
    assert node.calls("vgchange") == ["vgchange --activate y scratch"]
    assert node.mode("/opt/heatgen/project.sh") == 0o600
