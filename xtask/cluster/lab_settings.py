"""All that sets a profile for the test bed apart. It is said in keys that users have."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from container_images import REPOSITORY
from kubernetes_release import VERSION
from surroundings import MIRROR, PROXY_URL, Surroundings

PROBES = Path(__file__).with_name("probes.yaml")
CLUSTER_TYPES = ("first", "manager", "worker")
WORKER_TAINT = "lab.test/dedicated=probes:PreferNoSchedule"
# A kubelet may not give itself such a label, so it shows that a manager has.
ROLE_LABEL = "node-restriction.kubernetes.io/role"


def lab_settings(plan: Mapping[str, Any], outside: Surroundings) -> dict[str, object]:
    settings: dict[str, object] = {
        "kubernetes.manifests": f"[{PROBES.name}]",
        "kubernetes.version": VERSION,
    }
    if outside.proxy:
        settings |= {
            "boot.binary_base_url": f"https://{MIRROR}",
            "ca_certificates": outside.ca.pem,
            "kubernetes.image_repository": f"{MIRROR}/{REPOSITORY}",
            "proxy.url": PROXY_URL,
        }
    for role in plan["roles"]:
        if role["node_type"] in CLUSTER_TYPES and (role["count"] or plan["api"]):
            settings[f"roles.{role['name']}.labels"] = json.dumps({ROLE_LABEL: role["name"]})
            if role["node_type"] == "worker":
                settings[f"roles.{role['name']}.taints"] = json.dumps([WORKER_TAINT])
    return settings
