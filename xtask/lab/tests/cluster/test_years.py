"""Years of a cluster: new versions, settings, keys and add-ons, and the loss of its managers.

Each case must leave its cluster whole, so they share one. It starts a version behind.
"""

import json
import subprocess
import time

import pytest

from expect import same
from kubernetes_release import VERSION
from lab_settings import PROBES, ROLE_LABEL, WORKER_TAINT
from project import Failure
from shopkeeper import UPDATE, new_shopkeeper
from soundness import holds

OLDER = "1.33.4"
MANAGERS = [f"managers[{index}]" for index in range(3)]
NODES = [*MANAGERS, "workers[0]", "workers[1]"]
SECRET = 'hunter2: "$(hush)" \\ #1'
ADDON = f"""\
apiVersion: v1
kind: Secret
metadata: {{name: db}}
stringData: {{password: "${{db_password}}", padding: {"x" * 100_000}}}
"""


@pytest.fixture(scope="module")
def shared(lab, work):
    with new_shopkeeper("years", work, versions=[OLDER, VERSION]) as keeper:
        keeper.admin.choose("mstr3-wrkr2")
        keeper.admin.settings["kubernetes.version"] = OLDER
        keeper.open_shop()
        yield keeper


@pytest.fixture
def keeper(shared, request):
    failed_before = request.session.testsfailed
    yield shared
    if request.session.testsfailed > failed_before:
        shared.bed.save_logs()
    shared.check_whole()


def test_an_upgrade(keeper):
    admin, before = keeper.admin, keeper.admin.servers()
    with admin.trying({"kubernetes.version": "1.35.0"}):
        admin.deploy("", "one minor version at a time", status=1)
    admin.render({"kubernetes.version": VERSION})
    assert keeper.roll() == [UPDATE, *(f"upgrade {it} to {VERSION}" for it in NODES)]
    versions = {it["status"]["nodeInfo"]["kubeletVersion"] for it in keeper.cluster.get("nodes")}
    assert versions == {f"v{VERSION}"} and admin.servers() == before
    admin.run("status {stack}", "364 days", "has had no security fixes")


def test_a_restore(keeper):
    admin, cluster, folder = keeper.admin, keeper.cluster, keeper.admin.project.folder
    before, restore = admin.servers(), f"restore {admin.profile} %s --stack {{stack}} --yes"
    cluster.kubectl("create", "configmap", "kept")
    admin.run("backup {stack} -o whole.tar.gz")
    assert (folder / "whole.tar.gz").stat().st_mode & 0o777 == 0o600
    (folder / "cut.tar.gz").write_bytes((folder / "whole.tar.gz").read_bytes()[:-1])
    admin.run(restore % "cut.tar.gz", "cut short", status=2)
    admin.run(f"restore {admin.profile} whole.tar.gz --stack other", "another cluster", status=2)
    assert admin.servers() == before

    for manager in cluster.managers:
        admin.stack.tenant.user.nova.delete(f"/servers/{manager.server.id}")
    holds("they are gone", lambda: same("servers", len(admin.servers()), len(before) - 3), 60)
    admin.deploy("--allow-destructive", "heatgen restore", status=1)
    admin.run(restore % "whole.tar.gz", "anew from a backup")
    assert keeper.renewed_since(before) == [f"managers-{it}" for it in range(3)]
    assert cluster.kubectl("get", "configmap", "kept", "--output=name") == "configmap/kept\n"


def test_settings_and_addons(keeper):
    admin, cluster, project = keeper.admin, keeper.cluster, keeper.admin.project
    topology = json.loads((project.folder / "heatgen.yaml").read_text())
    topology["parameters"] = {"db_password": {"hidden": True, "roles": []}}
    project.write("heatgen.yaml", json.dumps(topology))
    project.write("addon.yaml", ADDON)
    changes = {
        "kubernetes.api_server_flags": "{audit-log-path: /var/log/kubernetes/audit.log}",
        "kubernetes.kubelet": "{maxPods: 60}",
        "kubernetes.manifests": f"[{PROBES.name}, addon.yaml]",
        "roles.workers.labels": json.dumps({ROLE_LABEL: "workers", "tier": "web"}),
        "roles.workers.taints": "[]",
    }
    admin.render(changes)
    outside = keeper.bed.private_key.with_name("db-password")
    outside.write_text(SECRET)
    steps = keeper.roll(f"--parameter-file db_password={outside}")
    assert steps == [UPDATE, *(f"give {it} the new settings" for it in NODES)]
    assert {it["status"]["capacity"]["pods"] for it in cluster.get("nodes")} == {"60"}
    labelled = cluster.get("nodes", "--selector=tier=web")
    assert [it["spec"].get("taints") for it in labelled] == [None, None]
    assert all(it.run("sudo head -c 99 /var/log/kubernetes/audit.log") for it in cluster.managers)

    # The cluster has kept the value.
    cluster.kubectl("delete", "secret", "db")
    admin.deploy("", "No change.")
    shown = "--output=go-template={{.data.password | base64decode}}"
    assert cluster.kubectl("get", "secret", "db", shown) == SECRET
    texts = [it.read_bytes() for it in project.folder.rglob("*") if it.is_file()]
    texts += [it.server.user_data for it in keeper.bed.nodes()]
    texts += [
        it.run("sudo journalctl; sudo grep -rs . /var/log/*.log").encode()
        for it in cluster.managers
    ]
    assert not [it for it in texts if b"hunter2" in it]

    admin.render({"roles.workers.taints": json.dumps([WORKER_TAINT])})
    admin.deploy()


def test_keys_and_credentials(keeper):
    admin, bed, folder = keeper.admin, keeper.bed, keeper.admin.project.folder
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / "ops"], check=True)
    own = admin.stack.public_key

    def opened_by_ops():
        def opens(node):
            ssh = [str(it).replace(str(bed.private_key), str(folder / "ops")) for it in node.ssh]
            return subprocess.run([*ssh, "true"], capture_output=True).returncode == 0

        return [opens(it) for it in bed.nodes()]

    with admin.trying({"ssh_keys": "[ops.pub]"}):
        admin.deploy("", "none of the keys that your ssh offers", status=1)
    admin.render({"ssh_keys": f"[{own}, ops.pub]"})
    admin.deploy()
    assert opened_by_ops() == [True] * 6
    admin.render({"ssh_keys": f"[{own}]"})
    admin.deploy()
    assert opened_by_ops() == [False] * 6
    assert {it.run("cat .ssh/authorized_keys") for it in bed.nodes()} == {f"{own}\n"}

    admin.run("kubeconfig {stack} -o brief --valid 20s")
    ends = time.monotonic() + 21
    whoami = ["--kubeconfig", str(folder / "brief"), "auth", "whoami"]
    assert admin.stack.tenant.user.name in keeper.cluster.kubectl(*whoami)
    assert (folder / "brief").stat().st_mode & 0o777 == 0o600
    time.sleep(ends - time.monotonic())
    with pytest.raises(Failure, match=r"Unauthorized|logged in"):
        keeper.cluster.kubectl(*whoami)
