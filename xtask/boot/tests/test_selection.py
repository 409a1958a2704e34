"""Heat gives each server the modules that it needs, and those are few."""

import base64
import json
import re

from node_image import SCRIPT

INSTALLERS = {
    "ucp": {"docker", "forwarding", "mke", "mke_join", "mke_taints"},
    "k0s": {"k0s"},
    "kubeadm": {
        "members",
        "kubeadm_runtime",
        "kubeadm_node",
        "routed_pods",
        "kubeadm_init",
        "kubeadm_join",
    },
}
# In place of `main`. Two modules add no step, and act as they are loaded.
REPORT = """\
trap - EXIT
lines "${STEPS[@]}" /usr/local/share/ca-certificates/*
declare -f post_signal
"""


def every_server(profiles):
    """Of the trees in which Heat chooses the modules."""
    servers = (it for groups in profiles.values() for group in groups.values() for it in group)
    return [it for it in servers if (it.tree / "scripts/instance_boot.sh").exists()]


def one_of_each_kind(profiles):
    """Servers are of a kind if they agree in their script, and in each value that a guard names."""
    whole = profiles["aio"]["ucp"][0].with_every_module().script
    guards = re.sub(r"(?s)\S+ <<'EOF'\n.*?\nEOF\n", "", whole)
    named = {*re.findall(r"[\w.]+", guards), "node_type", "kubernetes_installer", "baremetal"}

    def kind(server):
        values = {name: value for name, value in server.values.items() if name in named}
        values["nics"] = [nic["purpose"] for nic in server.values["nics"]]
        return server.script, is_osd(server), json.dumps(values, sort_keys=True)

    return {kind(server): server for server in every_server(profiles)}.values()


def is_osd(server):
    return server.values["metadata"].get("labels", {}).get("role") == "ceph-osd-node"


def plan(node, server):
    """What the script would do, by its own guards."""
    assert server.script.endswith("\nmain\n")
    node.write(server.values_file["path"], server.values_file["content"])
    node.write(SCRIPT, server.script.removesuffix("main\n") + REPORT)
    return node.run(f"rm -rf /usr/local/share; PATH=/usr/sbin:/usr/bin {SCRIPT}").splitlines()


def test_the_chosen_modules_do_what_all_of_them_would(cloud, profiles):
    node = cloud.create(profiles["aio"]["ucp"][0])
    for server in one_of_each_kind(profiles):
        expected = plan(node, server.with_every_module())
        assert "host prepare_network" in expected
        # That step does nothing on a node without this label.
        if not is_osd(server) and "collect_ceph_metadata" not in server.script:
            expected.remove("ceph collect_ceph_metadata")
        # A fragment of format 1 fills in no module.
        if "#@closed_node@" in server.script:
            expected = [it for it in expected if not it.startswith("metadata ")]
        assert plan(node, server) == expected, f"{server.name} of {server.tree.name}"


def test_the_profiles_have_every_module_both_chosen_and_left_out(profiles):
    servers = [it for it in every_server(profiles) if not it.values["functions_override"]]
    every = profiles["aio"]["ucp"][0].with_every_module().modules
    assert every > set().union(*INSTALLERS.values())
    assert set().union(*(server.modules for server in servers)) == every
    assert not set.intersection(*(server.modules for server in servers))


def test_no_server_has_the_modules_of_another_installer(profiles):
    for server in every_server(profiles):
        values = server.values
        installer = values.get("kubernetes_installer")
        allowed = {installer} if values["node_type"] in ("ucp", "master", "worker") else set()
        if values["functions_override"] and installer != "kubeadm":
            allowed |= {"ucp", "k0s"}
        held = {name for name, modules in INSTALLERS.items() if modules & server.modules}
        assert held <= allowed, f"{server.name} of {server.tree.name}"


def as_a_real_cloud_signals(server):
    url = "https://heat.test/v1/".ljust(220, "u")
    headers = "-H 'Content-Type: application/json' -H 'Accept: application/json'"
    return server.having(signal=f"curl -i -X POST -H 'X-Auth-Token: {'t' * 250}' {headers} {url}")


def size(server):
    return len(base64.b64encode(as_a_real_cloud_signals(server).user_data.encode()))


def test_a_kubeadm_workers_user_data_leaves_half_of_novas_limit(profiles):
    assert size(profiles["kubeadm"]["workers"][0]) < 65_535 / 2


def test_user_data_fits_nova(profiles):
    assert max(map(size, every_server(profiles))) <= 65_535
