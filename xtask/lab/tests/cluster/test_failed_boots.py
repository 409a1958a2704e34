"""A step that fails on a real node is named, and a second try ends with all that was asked for."""

import time

import pytest

from lab_settings import PROBES
from soundness import check_cluster, holds

MANIFEST = "{{apiVersion: v1, kind: {kind}, metadata: {{name: wanted}}}}"


def test_a_manifest_that_fails_is_applied_by_the_retry(admin, project):
    admin.choose("mstr3-wrkr1")
    project.write("wanted.yaml", MANIFEST.format(kind="ConfigMapp"))
    admin.render({"kubernetes.manifests": f"[wanted.yaml, {PROBES.name}]"})
    admin.deploy("", "step apply_manifests: Kubernetes refuses manifest 1 of 2", status=1)

    project.write("wanted.yaml", MANIFEST.format(kind="ConfigMap"))
    admin.render()
    admin.deploy("--allow-destructive")
    cluster = admin.cluster()
    assert cluster.kubectl("get", "configmap", "wanted", "--output=name") == "configmap/wanted\n"
    holds("etcd has each manager once", cluster.etcd_faults)
    check_cluster(cluster)


def test_a_download_with_a_wrong_checksum_fails_the_stack(admin, bed):
    bed.outside.mirror.tampered = "kubeadm"
    admin.choose("mstr1")
    admin.render()
    admin.deploy("", "step kubeadm: kubeadm v1.34.3 does not match its checksum", status=1)


@pytest.mark.bed(dns=False)
def test_a_node_with_no_dns_fails_with_that_cause(admin):
    admin.choose("mstr1")
    admin.render({"boot.timeout": 120})
    start = time.monotonic()
    admin.deploy("", "it has no DNS", "networks.control.dns", status=1)
    print(f"deploy took {time.monotonic() - start:.0f} s")
