"""Judges the cluster from outside, with kubectl."""

import base64
import json
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from cloud import Json
from expect import Faults, same
from lab_settings import CLUSTER_TYPES, ROLE_LABEL
from node import Node
from project import Failure
from testbed import Bed

MANAGER_TAINT = "node-role.kubernetes.io/control-plane:NoSchedule"
PROBE_SERVICE = "probe.default.svc.cluster.local"


@dataclass(frozen=True)
class Cluster:
    bed: Bed
    kubeconfig: Path
    roles: list[Json]

    @property
    def members(self) -> list[tuple[Node, Json]]:
        """The nodes that run now and belong in Kubernetes, each with its role."""
        by_name = {role["name"]: role for role in self.roles}
        everyone = ((node, by_name[node.values["role"]]) for node in self.bed.nodes())
        return [(node, role) for node, role in everyone if role["node_type"] in CLUSTER_TYPES]

    @property
    def managers(self) -> list[Node]:
        return [node for node, role in self.members if role["node_type"] != "worker"]

    @property
    def workers(self) -> list[Node]:
        return [node for node, role in self.members if role["node_type"] == "worker"]

    @property
    def url(self) -> str:
        return self.kubectl("config", "view", "--output=jsonpath={.clusters[0].cluster.server}")

    def kubectl(self, *arguments: str, seconds: int = 90) -> str:
        return self.bed.namespace.run(
            *("timeout", str(seconds), self.bed.kubectl, f"--kubeconfig={self.kubeconfig}"),
            f"--cache-dir={self.kubeconfig.with_name('.kube')}",
            *arguments,
        )

    def identity(self) -> str:
        """Returns what no other cluster has."""
        return self.kubectl("get", "namespace", "kube-system", "--output=jsonpath={.metadata.uid}")

    def readiness_faults(self, role: str) -> Faults:
        nodes = self.get("nodes", f"--selector={ROLE_LABEL}={role}")
        ready = sorted(name_of(node) for node in nodes if is_ready(node))
        yield from same("Ready", ready, [it.name for it, of in self.members if of["name"] == role])

    def etcd_members(self) -> list[Json]:
        listed = self.managers[0].run("sudo heatgen-boot call_etcd list {}")
        return json.loads(listed)["members"]

    def etcd_faults(self) -> Faults:
        members = [(it.get("name", ""), "isLearner" in it) for it in self.etcd_members()]
        yield from same("members", sorted(members), [(it.name, False) for it in self.managers])

    def get(self, *arguments: str) -> list[Json]:
        return json.loads(self.kubectl("get", *arguments, "--output=json"))["items"]

    def bootstrap_secrets(self) -> list[str]:
        """Returns the secret half of each token with which kubeadm lets a node join."""
        kind = "--field-selector=type=bootstrap.kubernetes.io/token"
        tokens = self.get("secrets", "--namespace=kube-system", kind)
        return [base64.b64decode(token["data"]["token-secret"]).decode() for token in tokens]

    def node_faults(self) -> Faults:
        nodes = {node["metadata"]["name"]: node for node in self.get("nodes")}
        yield from same("nodes", sorted(nodes), sorted(member.name for member, _ in self.members))
        for member, role in self.members:
            if node := nodes.get(member.name):
                yield from (f"{member.name}: {fault}" for fault in self._faults_of(node, role))

    def _faults_of(self, node: Json, role: Json) -> Faults:
        yield from same("Ready", is_ready(node), True)
        labels = node["metadata"]["labels"]
        yield from same("labels", {key: labels.get(key) for key in role["labels"]}, role["labels"])
        is_dedicated_manager = role["node_type"] != "worker" and not self._is_all_in_one()
        taints = role["taints"] + [MANAGER_TAINT] * is_dedicated_manager
        yield from same(
            "taints", sorted(map(taint_text, node["spec"].get("taints", []))), sorted(taints)
        )

    def _is_all_in_one(self) -> bool:
        return bool(self.managers[0].values.get("single_node"))

    def pod_faults(self) -> Faults:
        for pod in self.get("pods", "--all-namespaces"):
            if not is_ready(pod):
                state = [it["state"] for it in pod["status"].get("containerStatuses", [])]
                yield f"pod {pod['metadata']['name']} is not ready: {state or pod['status']}"

    def manifest_faults(self) -> Faults:
        hosts = sorted(pod["spec"].get("nodeName", "") for pod in self.probes())
        yield from same("nodes with a probe", hosts, sorted(it.name for it, _ in self.members))
        text = self.kubectl(
            "get", "service/probe", "--output=jsonpath={.metadata.annotations.text}"
        )
        yield from same("its text", text, "%index%")

    def pod_to_pod_faults(self) -> Faults:
        for source, target in permutations(self.probes(), 2):
            answer = self._fetch(source, target["status"].get("podIP", ""))
            yield from same(f"the answer to {name_of(source)}", answer, name_of(target))

    def service_faults(self) -> Faults:
        probes = self.probes()
        for source in probes:
            if (answer := self._fetch(source, PROBE_SERVICE)) not in map(name_of, probes):
                yield f"{PROBE_SERVICE} answers {name_of(source)} with {answer!r}"

    def name_faults(self, pod: Json) -> Faults:
        lookup = ["timeout", "3", "nslookup", "-type=a", PROBE_SERVICE]
        answer = self.kubectl("exec", name_of(pod), "--", *lookup, seconds=6)
        if f"Name:\t{PROBE_SERVICE}" not in answer:
            yield f"the answer to {name_of(pod)}: {answer}"

    def dns_spread_faults(self) -> Faults:
        pods = self.get("pods", "--namespace=kube-system", "--selector=k8s-app=kube-dns")
        hosts = {pod["spec"]["nodeName"] for pod in pods if is_ready(pod)}
        yield from same("nodes that serve DNS", len(hosts), min(2, len(self.members)))

    def probes(self) -> list[Json]:
        """Returns those on the nodes that run."""
        names = [member.name for member, _ in self.members]
        pods = self.get("pods", "--selector=app=probe")
        if not (found := [pod for pod in pods if pod["spec"].get("nodeName") in names]):
            raise Failure("there is no pod of the manifest")
        return found

    def _fetch(self, pod: Json, host: str) -> str:
        wget = ["timeout", "10", "wget", "-qO-", f"http://{host}/"]
        return self.kubectl("exec", name_of(pod), "--", *wget).strip()


def name_of(item: Json) -> str:
    return item["metadata"]["name"]


def is_ready(item: Json) -> bool:
    conditions = item["status"].get("conditions", [])
    return any((it["type"], it["status"]) == ("Ready", "True") for it in conditions)


def taint_text(taint: Json) -> str:
    value = f"={taint['value']}" if taint.get("value") else ""
    return f"{taint['key']}{value}:{taint['effect']}"
