"""Reaches the guests by what heatgen prints, and has it take a worker away."""

import json
import os
import shlex
import shutil

from cluster_checks import Cluster
from container_images import REPOSITORY
from expect import Faults, same
from operator_shell import Operator
from programs import run
from project import Project
from surroundings import MIRROR
from testbed import Testbed


class Admin(Operator):
    """heatgen finds the lab's APIs on the host, and its `ssh` runs among the guests."""

    def __init__(self, project: Project, testbed: Testbed) -> None:
        folder = project.folder
        super().__init__(project, testbed.stack, {"PATH": f"{folder}/bin:{os.environ['PATH']}"})
        self.testbed = testbed
        self.own_ssh_config = (
            f"Host *\nIdentityFile {testbed.guests[0].private_key}\nIdentityAgent none\n"
            f"UserKnownHostsFile {folder}/.ssh/known_hosts\nKexAlgorithms curve25519-sha256\n"
        )
        project.write(".ssh/config", self.own_ssh_config)
        ssh = [*testbed.namespace.enter, str(shutil.which("ssh")), "-F", f"{folder}/.ssh/config"]
        project.write("bin/ssh", f'#!/bin/sh\nexec {shlex.join(ssh)} "$@"\n')
        (folder / "bin/ssh").chmod(0o755)

    def kubeconfig_faults(self, cluster: Cluster) -> Faults:
        file = self.project.folder / "kubeconfig"
        file.write_text(self.run("kubeconfig --stack {stack}", is_secret=True))
        own = (f"--kubeconfig={file}", f"--cache-dir={self.testbed.scratch / 'kubectl'}")
        nodes = self.testbed.namespace.run(self.testbed.kubectl, *own, "get", "nodes", "-oname")
        expected = sorted(f"node/{guest.name}" for guest, _ in cluster.members)
        yield from same("nodes", sorted(nodes.split()), expected)

    def ssh_faults(self) -> Faults:
        file = self.project.folder / "ssh_config"
        file.write_text(self.run("inventory --stack {stack} --format ssh") + self.own_ssh_config)
        for guest in self.testbed.guests:
            name = guest.server.shown["name"]
            answer = self.testbed.namespace.run("ssh", "-F", file, name, "hostname")
            yield from same(f"the answer of {name}", answer.strip(), guest.name)

    def ansible_faults(self) -> Faults:
        folder = self.project.folder
        self.project.write("hosts.yaml", self.run("inventory --stack {stack} --format ansible"))
        answers = run(
            *("env", f"HOME={folder}", f"PATH={self.variables['PATH']}", "LC_ALL=C.UTF-8"),
            # With no lasting connection, no ssh outlives the run.
            *("ANSIBLE_PIPELINING=1", "ANSIBLE_SSH_ARGS=-C", "ANSIBLE_TIMEOUT=120"),
            *("ansible", "--inventory", folder / "hosts.yaml", "--one-line", "-m", "ping", "all"),
        )
        reached = [line.split()[0] for line in answers.splitlines() if '"ping": "pong"' in line]
        yield from same("reached", sorted(reached), sorted(self.servers()))

    def drain_faults(self, cluster: Cluster, profile: str) -> Faults:
        """The rendered tree has no worker any more."""
        gone = {guest.name for guest in cluster.guests_of_type("worker")}
        placed = {"nodeSelector": {"lab-role": "workers"}, "tolerations": [{"operator": "Exists"}]}
        image = f"{MIRROR}/{REPOSITORY}/busybox:1"
        cluster.kubectl(
            *("create", "deployment", "work", f"--image={image}", "--replicas=0"),
            *("--", "sleep", "9999"),
        )
        patch = {"spec": {"replicas": 1, "template": {"spec": placed}}}
        cluster.kubectl("patch", "deployment", "work", f"--patch={json.dumps(patch)}")
        cluster.kubectl("rollout", "status", "deployment/work")
        line = f"deploy --profile {profile} --stack {{stack}} --yes --allow-destructive"
        says = ["evicting pod default/work-", *(f"node/{name} drained" for name in gone)]
        self.testbed.booting_servers(lambda: self.run(line, *says))
        nodes = {node["metadata"]["name"] for node in cluster.get("nodes")}
        yield from same("Nodes left behind", nodes & gone, set())
        yield from same("servers left behind", self.servers().keys() & gone, set())
