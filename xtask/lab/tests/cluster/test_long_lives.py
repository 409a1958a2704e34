"""The cases of a cluster's long life that each need a cluster of their own."""

import signal
import time

import pytest

from expect import same
from kubernetes_release import VERSION
from progress import eventually
from released import released_heatgen
from shopkeeper import Shopkeeper
from soundness import check_cluster, holds

# kubeadm dates a certificate five minutes back, so these are renewed after some 4 minutes.
BRIEF_CERTIFICATES = """
if declare -F kubeadm_cluster; then eval "usual_$(declare -f kubeadm_cluster)"; fi
kubeadm_cluster() { usual_kubeadm_cluster | jq '.certificateValidityPeriod = "8m"'; }
mkdir -p /etc/systemd/system/heatgen-upkeep.timer.d
lines '[Timer]' OnActiveSec=1 OnUnitInactiveSec=10 AccuracySec=1 \\
  >/etc/systemd/system/heatgen-upkeep.timer.d/often.conf
"""
HAS_ENDED = "sudo openssl x509 -in /etc/kubernetes/pki/apiserver.crt -noout -checkend 0 || true"


def test_certificates_are_renewed_and_mended(admin):
    admin.choose("mstr3")
    admin.render({"boot.functions_override": BRIEF_CERTIFICATES})
    admin.deploy()
    first = admin.cluster()
    identity = first.identity()
    time.sleep(7.5 * 60)
    admin.render({"roles.workers.count": 1})
    # A manager may be renewing when `deploy` ends, which then says that it is not well.
    assert "UPDATE_COMPLETE" in admin.start_deploy("").communicate()[1]
    # A kubeconfig ends with the certificates that it was made among.
    eventually(lambda: admin.cluster().kubectl("get", "node", f"workers-0-{admin.stack.name}"), 90)
    renewals = "sudo journalctl -o short-unix -u heatgen-upkeep | grep 'heatgen-renewal.* .*ed'"
    turns = sorted(
        (float(line.split()[0]), "created" in line)
        for manager in first.managers
        for line in manager.run(renewals).splitlines()
        if "exists" not in line
    )
    assert len(turns) >= 6 and all(it[1] == (at % 2 == 0) for at, it in enumerate(turns)), turns
    for manager in first.managers:
        assert "daily-" in manager.run("sudo ls /var/lib/heatgen/backups")
        manager.run("sudo systemctl stop heatgen-upkeep.timer")

    def ended():
        return ["not expire" not in it.run(HAS_ENDED) for it in first.managers]

    holds("they have ended", lambda: same("ended", ended(), [True] * 3), 9 * 60)
    admin.run("status {stack}", "its certificates have ended", status=1)
    admin.deploy("", "renew the certificates of managers[0], managers[1], managers[2]")
    assert admin.cluster().identity() == identity
    check_cluster(admin.cluster())


def test_an_only_manager_takes_a_new_image(admin):
    def kept_backups():
        return list(admin.project.folder.glob(".local/state/heatgen/*"))

    keeper = Shopkeeper(admin)
    admin.choose("mstr1-wrkr1")
    admin.settings["kubernetes.kubelet"] = "{maxPods: 50}"
    keeper.open_shop()
    before = admin.servers()
    admin.render({"roles.managers.image": "debian-12-new"})
    admin.deploy("--allow-destructive", "the API is away for", "the data is in")
    assert keeper.renewed_since(before) == ["managers-0"]
    assert {it["status"]["capacity"]["pods"] for it in keeper.cluster.get("nodes")} == {"50"}
    assert not kept_backups()
    keeper.check_whole()

    # With the old manager gone, the kept backup is all that is left of the cluster.
    before = admin.servers()
    admin.render({"roles.managers.image": "debian-12"})
    interrupted = keeper.start_deploy("--allow-destructive", until="the data is in")
    holds("the manager is gone", lambda: same("gone", bool(keeper.renewed_since(before)), True), 90)
    interrupted.send_signal(signal.SIGINT)
    interrupted.communicate()
    assert interrupted.returncode != 0 and len(kept_backups()) == 1
    admin.deploy("--allow-destructive", "The backup is of")
    assert not kept_backups()
    keeper.check_whole()


@pytest.mark.bed(versions=["1.32.3", "1.33.4", VERSION])
def test_a_cluster_of_the_last_release_goes_up_two_versions(admin, work, monkeypatch):
    keeper = Shopkeeper(admin)
    with monkeypatch.context() as then:
        then.setenv("HEATGEN", str(released_heatgen(work)))
        admin.choose("mstr3-wrkr1")
        admin.settings["kubernetes.version"] = "1.32.3"
        keeper.open_shop()
    # With one worker, the shop's budget would let no drain end.
    keeper.cluster.kubectl("delete", "poddisruptionbudgets", "--all")

    admin.render({"kubernetes.version": "1.33.4", "kubernetes.kubelet": "{maxPods: 60}"})
    killed = keeper.start_deploy("", until="upgrade managers[1]")
    time.sleep(25)
    killed.kill()
    killed.communicate()
    admin.run("status {stack}", "another version", status=1)
    admin.deploy("", "upgrade workers[0] to 1.33.4")
    for manager in keeper.cluster.managers:
        assert manager.run("systemctl is-active heatgen-upkeep.timer") == "active\n"
        assert manager.run("sudo grep -c send_advert /etc/keepalived/keepalived.conf") == "1\n"
    admin.render({"kubernetes.version": VERSION})
    admin.deploy()
    admin.run(f"replace {{stack}} {keeper.cluster.managers[0].name} --yes", "is ready")
    nodes = [it["status"] for it in keeper.cluster.get("nodes")]
    assert {(it["nodeInfo"]["kubeletVersion"], it["capacity"]["pods"]) for it in nodes} == {
        (f"v{VERSION}", "60")
    }
    admin.run("backup {stack} -o backup.tar.gz")
