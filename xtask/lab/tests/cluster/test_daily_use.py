"""One small cluster, used as its owner would and as its workers should not."""

import json
import shlex

import pytest

from container_images import REPOSITORY
from lab_settings import ROLE_LABEL
from programs import run
from project import Failure
from released import released_heatgen
from soundness import check_cluster, holds
from surroundings import MIRROR

POLICY = """
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed}
spec: {podSelector: {}}
"""


def test_daily_use(admin):
    admin.choose("mstr1-wrkr1")
    admin.render()
    admin.deploy()
    cluster = admin.cluster()
    ssh_and_ansible_reach_every_server(admin)
    a_network_policy_is_refused(admin, cluster)
    a_worker_has_only_the_name_and_labels_that_the_stack_gives(cluster)
    a_removed_worker_is_drained_first(admin, cluster)


def ssh_and_ansible_reach_every_server(admin):
    folder, bed = admin.project.folder, admin.bed
    config = admin.run("inventory {stack} --format ssh") + admin.own_ssh_config
    admin.project.write("ssh_config", config)
    for node in bed.nodes():
        answer = bed.namespace.run("ssh", "-F", folder / "ssh_config", node.server.name, "hostname")
        assert answer.strip() == node.name

    admin.project.write("hosts.yaml", admin.run("inventory {stack} --format ansible"))
    answers = run(
        *("env", f"HOME={folder}", f"PATH={admin.variables['PATH']}", "LC_ALL=C.UTF-8"),
        # With no lasting connection, no ssh outlives the run.
        *("ANSIBLE_PIPELINING=1", "ANSIBLE_SSH_ARGS=-C", "ANSIBLE_TIMEOUT=120"),
        *("ansible", "--inventory", folder / "hosts.yaml", "--one-line", "-m", "ping", "all"),
    )
    reached = [line.split()[0] for line in answers.splitlines() if '"ping": "pong"' in line]
    assert sorted(reached) == sorted(admin.servers())


def a_network_policy_is_refused(admin, cluster):
    admin.project.write("policy.yaml", POLICY)
    create = ("create", f"--filename={admin.project.folder}/policy.yaml")
    with pytest.raises(Failure, match="routed enforces no NetworkPolicy"):
        cluster.kubectl(*create)


def a_worker_has_only_the_name_and_labels_that_the_stack_gives(cluster):
    (worker,), (manager,) = cluster.workers, cluster.managers
    voucher = worker.values["api.voucher"]

    def ask(question, **said):
        keys = "--cacert ca.pem --cert cert.pem --key key.pem"
        body = shlex.quote(json.dumps(said))
        curl = f"curl -fsS {keys} --data {body} https://{manager.address}:9451/{question}"
        return worker.run(f"sudo sh -c {shlex.quote(f'cd /etc/heatgen/worker && {curl}')}")

    ask("label", voucher=voucher, labels={ROLE_LABEL: "secrets"})
    holds("it has kept its labels", cluster.node_faults)
    for forged in [
        None,
        voucher | {"index": "0-other"},
        voucher | {"claim": voucher["claim"].replace("workers-#", "managers-#")},
        voucher | {"claim": voucher["claim"].replace(': "workers"', ': "secrets"')},
    ]:
        for question in "token", "label":
            with pytest.raises(Failure, match="error: 500"):
                ask(question, voucher=forged)
    assert not cluster.bootstrap_secrets()[1:], "only `kubeadm init` has made a token"


def a_removed_worker_is_drained_first(admin, cluster):
    (worker,) = cluster.workers
    image = f"--image={MIRROR}/{REPOSITORY}/busybox:1"
    cluster.kubectl(
        "create", "deployment", "work", image, "--", "sh", "-c", "trap exit TERM; sleep 9999 & wait"
    )
    cluster.kubectl("rollout", "status", "deployment/work")
    admin.render({"roles.workers.count": 0})
    admin.deploy("--allow-destructive", "evicting pod default/work-", f"node/{worker.name} drained")
    assert worker.name not in cluster.kubectl("get", "nodes")
    assert worker.name not in admin.servers()


def test_a_cluster_of_the_last_release_takes_new_nodes(admin, bed, work, monkeypatch):
    with monkeypatch.context() as then:
        then.setenv("HEATGEN", str(released_heatgen(work)))
        admin.choose("mstr3-wrkr1")
        admin.render()
        admin.deploy()
    before = admin.servers()

    admin.render({"roles.workers.count": 2})
    admin.deploy()
    assert before.items() < admin.servers().items()
    cluster = admin.cluster()
    holds("old managers admit a new worker", cluster.node_faults)
    holds("pods reach each other", cluster.pod_to_pod_faults, bed.patience)

    bed.stack.mark_unhealthy("managers/0/server")
    admin.deploy("--allow-destructive")
    holds("etcd has each manager once", cluster.etcd_faults)
    check_cluster(cluster)
