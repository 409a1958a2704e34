"""The owner of a stack on the test bed, with the real heatgen, ssh and kubectl."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import seed
from cluster import Cluster
from lab_settings import PROBES, lab_settings
from operator_shell import Operator
from project import ADMINS, Project
from testbed import Bed

APP_RULE = {"ports": "30000-32767", "from": ADMINS}
KUBERNETES = {
    "base": "kubernetes",
    "defaults": {"admins": [ADMINS]},
    "roles": {"workers": {"allow": [APP_RULE]}},
}


class Admin(Operator):
    """heatgen finds the lab's APIs on the host, and `ssh` and `kubectl` run among the nodes."""

    plan: Mapping[str, Any]
    """What `heatgen show` promises of the last rendering."""

    def __init__(self, project: Project, bed: Bed) -> None:
        folder = project.folder
        super().__init__(project, bed.stack, {"PATH": f"{folder}/bin:{os.environ['PATH']}"})
        self.bed = bed
        self.settings: dict[str, object] = {}
        self.own_ssh_config = (
            f"Host *\nIdentityFile {bed.private_key}\nIdentityAgent none\n"
            f"UserKnownHostsFile {folder}/.ssh/known_hosts\nKexAlgorithms curve25519-sha256\n"
        )
        project.write(".ssh/config", self.own_ssh_config)
        self._among_the_nodes("ssh", str(shutil.which("ssh")), "-F", f"{folder}/.ssh/config")
        self._among_the_nodes("kubectl", str(bed.kubectl))
        project.write(PROBES.name, PROBES.read_text())

    def _among_the_nodes(self, name: str, *command: str) -> None:
        line = shlex.join([*self.bed.namespace.enter, *command])
        self.project.write(f"bin/{name}", f'#!/bin/sh\nexec {line} "$@"\n')
        (self.project.folder / "bin" / name).chmod(0o755)

    def choose(self, profile: str, topology: Mapping[str, object] = KUBERNETES) -> None:
        self.project.write("heatgen.yaml", json.dumps(topology))
        self.profile = profile
        self.settings = lab_settings(self.project.render(profile).plan, self.bed.outside)

    def render(self, changes: Mapping[str, object] = {}) -> None:
        """Each change is a `--set`, and stays for later renderings."""
        self.settings |= changes
        settings = [f"{key}={value}" for key, value in self.settings.items()]
        self.plan = self.project.render(self.profile, settings).plan
        seed.add_images(self.stack.tenant.admin, (role["image"] for role in self.plan["roles"]))

    @contextmanager
    def trying(self, changes: Mapping[str, object]) -> Iterator[None]:
        """Renders with these changes, and afterwards without them."""
        before = dict(self.settings)
        self.render(changes)
        try:
            yield
        finally:
            self.settings = before
            self.render()

    def deploy(self, flags: str = "", *says: str, status: int = 0) -> None:
        self.run(self._deploy_line(flags), *says, status=status)

    def start_deploy(self, flags: str) -> subprocess.Popen[str]:
        return self.start(self._deploy_line(flags))

    def _deploy_line(self, flags: str) -> str:
        return f"deploy {self.profile} --stack {{stack}} --yes {flags}"

    def cluster(self) -> Cluster:
        """Returns it as the kubeconfig that heatgen fetches now shows it."""
        kubeconfig = self.project.folder / "kubeconfig"
        kubeconfig.write_text(self.run("kubeconfig {stack}", is_secret=True))
        return Cluster(self.bed, kubeconfig, self.plan["roles"])
