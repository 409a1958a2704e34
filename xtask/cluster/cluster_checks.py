"""Judges the cluster from outside, with the kubeconfig of a manager."""

import base64
import json
from itertools import permutations

from cloud import Json
from expect import Faults, same
from lab_settings import CLUSTER_TYPES
from project import Failure
from running_guest import Guest
from testbed import Testbed
from user_data import values_of

MANAGER_TAINT = "node-role.kubernetes.io/control-plane:NoSchedule"
PROBE_SERVICE = "probe.default.svc.cluster.local"


class Cluster:
    def __init__(self, testbed: Testbed, roles: list[Json]) -> None:
        self._testbed = testbed
        by_name = {role["name"]: role for role in roles}
        everyone = ((it, by_name[values_of(it.server.shown)["role"]]) for it in testbed.guests)
        self.members = [(it, role) for it, role in everyone if role["node_type"] in CLUSTER_TYPES]
        self._manager = self.guests_of_type("first", "manager")[0]
        self.kubeconfig = testbed.scratch / "kubeconfig"
        self.kubeconfig.write_text(self._manager.run("sudo cat /root/.kube/config"))
        outputs = {it["output_key"]: it["output_value"] for it in testbed.stack.show()["outputs"]}
        self.url: str = outputs.get("api_url") or f"https://{outputs['ucp_ips']}:6443"
        """The public one. kubectl accepts only a certificate that is valid for it."""

    def guests_of_type(self, *node_types: str) -> list[Guest]:
        return [guest for guest, role in self.members if role["node_type"] in node_types]

    def kubectl(self, *arguments: str) -> str:
        return self._testbed.namespace.run(
            *("timeout", "90", self._testbed.kubectl, f"--kubeconfig={self.kubeconfig}"),
            *(f"--server={self.url}", f"--cache-dir={self._testbed.scratch / 'kubectl'}"),
            *arguments,
        )

    def identity(self) -> str:
        """Returns what no other cluster has."""
        return self.kubectl("get", "namespace", "kube-system", "--output=jsonpath={.metadata.uid}")

    def readiness_faults(self, role: str) -> Faults:
        nodes = self.get("nodes", f"--selector=lab-role={role}")
        ready = sorted(name_of(node) for node in nodes if is_ready(node))
        yield from same(
            "Ready", ready, sorted(it.name for it, of in self.members if of["name"] == role)
        )

    def etcd_faults(self) -> Faults:
        listed = json.loads(self._manager.run("sudo heatgen-boot call_etcd list {}"))["members"]
        voting = sorted(it["name"] for it in listed if not it.get("isLearner"))
        yield from same("members", voting, sorted(it.name for it in self.guests_of_type("manager")))

    def get(self, *arguments: str) -> list[Json]:
        return json.loads(self.kubectl("get", *arguments, "--output=json"))["items"]

    def bootstrap_secrets(self) -> list[str]:
        """Returns the secret half of each token with which kubeadm lets a node join."""
        kind = "--field-selector=type=bootstrap.kubernetes.io/token"
        tokens = self.get("secrets", "--namespace=kube-system", kind)
        return [base64.b64decode(token["data"]["token-secret"]).decode() for token in tokens]

    def node_faults(self) -> Faults:
        nodes = {node["metadata"]["name"]: node for node in self.get("nodes")}
        yield from same("nodes", sorted(nodes), sorted(guest.name for guest, _ in self.members))
        for guest, role in self.members:
            if node := nodes.get(guest.name):
                yield from (f"{guest.name}: {fault}" for fault in self._faults_of(node, role))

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
        return bool(values_of(self._manager.server.shown).get("single_node"))

    def pod_faults(self) -> Faults:
        for pod in self.get("pods", "--all-namespaces"):
            if not is_ready(pod):
                state = [it["state"] for it in pod["status"].get("containerStatuses", [])]
                yield f"pod {pod['metadata']['name']} is not ready: {state or pod['status']}"

    def manifest_faults(self) -> Faults:
        hosts = sorted(pod["spec"].get("nodeName", "") for pod in self._probes())
        yield from same("nodes with a probe", hosts, sorted(it.name for it, _ in self.members))

    def pod_to_pod_faults(self) -> Faults:
        for source, target in permutations(self._probes(), 2):
            answer = self._fetch(source, target["status"].get("podIP", ""))
            yield from same(f"the answer to {name_of(source)}", answer, name_of(target))

    def service_faults(self) -> Faults:
        probes = self._probes()
        for source in probes:
            if (answer := self._fetch(source, PROBE_SERVICE)) not in map(name_of, probes):
                yield f"{PROBE_SERVICE} answers {name_of(source)} with {answer!r}"

    def _probes(self) -> list[Json]:
        if not (pods := self.get("pods", "--selector=app=probe")):
            raise Failure("there is no pod of the manifest")
        return pods

    def _fetch(self, pod: Json, host: str) -> str:
        wget = ["timeout", "20", "wget", "-qO-", f"http://{host}/"]
        return self.kubectl("exec", name_of(pod), "--", *wget).strip()


def name_of(item: Json) -> str:
    return item["metadata"]["name"]


def is_ready(item: Json) -> bool:
    conditions = item["status"].get("conditions", [])
    return any((it["type"], it["status"]) == ("Ready", "True") for it in conditions)


def taint_text(taint: Json) -> str:
    value = f"={taint['value']}" if taint.get("value") else ""
    return f"{taint['key']}{value}:{taint['effect']}"
