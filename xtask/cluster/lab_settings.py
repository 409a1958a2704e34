"""Renders a profile for the guests. All that sets them apart is said in keys that users have."""

import json
from collections.abc import Sequence
from pathlib import Path

from cloud import Json
from container_images import REPOSITORY
from firewall import ADMINS
from kubernetes_release import VERSION
from project import Failure, Project, Rendering
from surroundings import DNS_ADDRESS, MIRROR, PROXY_URL, Surroundings

PROBES = Path(__file__).with_name("probes.yaml")
CLUSTER_TYPES = ("first", "manager", "worker")
WORKER_TAINT = "lab.test/dedicated=probes:NoSchedule"
BOOT_SECONDS = 2400


def render_for_guests(
    project: Project, profile: str, outside: Surroundings, chosen: Sequence[str]
) -> Rendering:
    """`chosen` are the caller's own settings, which win."""
    plan = project.render(profile, chosen).plan
    refuse_what_cannot_boot(plan["installer"], plan["quota"])
    project.write(PROBES.name, PROBES.read_text())
    (control,) = (it["name"] for it in plan["networks"] if it["purpose"] == "control")
    settings = {
        "boot.binary_base_url": f"https://{MIRROR}",
        "boot.timeout": BOOT_SECONDS,
        "ca_certificates": outside.ca.pem,
        "config_drive": "true",
        "kubernetes.image_repository": f"{MIRROR}/{REPOSITORY}",
        "kubernetes.manifests": f"[{PROBES.name}]",
        "kubernetes.version": VERSION,
        f"networks.{control}.dns": f"[{DNS_ADDRESS}]",
    }
    if plan["api"]:
        settings["admins"] = ADMINS
    else:
        settings["boot.first_node_timeout"] = BOOT_SECONDS
    if outside.proxy:
        settings["proxy.url"] = PROXY_URL
    in_use = {role["name"] for role in plan["roles"] if role["count"] or plan["api"]}
    for role in plan["roles"]:
        if role["name"] in in_use and role["node_type"] in CLUSTER_TYPES:
            settings[f"roles.{role['name']}.labels.lab-role"] = role["name"]
        if role["name"] in in_use and role["node_type"] == "worker":
            settings[f"roles.{role['name']}.taints"] = json.dumps([WORKER_TAINT])
    return project.render(profile, [*(f"{key}={it}" for key, it in settings.items()), *chosen])


def refuse_what_cannot_boot(installer: str, quota: Json) -> None:
    if installer != "kubeadm":
        raise Failure(f"the mirror has only kubeadm, and this profile's installer is {installer}")
    if quota["volumes"]:
        raise Failure("this profile has volumes, which guests cannot attach yet")
