"""Judges a node by logging in to it."""

import re

import cloud
from expect import Faults, same
from node import Node
from surroundings import CLOUD, MIRROR, PROXY_URL

CLOUD_INIT_COMPLAINT = re.compile(r".*\[(?:DEPRECATED|WARNING|ERROR|CRITICAL)\].*")

# curl's exit statuses.
OK, NO_ANSWER, CUT_OFF, UNTRUSTED = "0", "52", "56", "60"


def boot_faults(node: Node) -> Faults:
    status = node.run("cloud-init status --wait --long || true")
    if "status: done" not in status:
        yield f"cloud-init status: {status}"
    yield from CLOUD_INIT_COMPLAINT.findall(node.run("sudo cat /var/log/cloud-init.log"))
    failed = node.run("systemctl list-units --failed --plain --no-legend")
    yield from (f"a unit has failed: {unit}" for unit in failed.splitlines())


def metadata_faults(node: Node) -> Faults:
    """It reads the rules. The test bed has no metadata service, and nothing is sent to one."""
    for tables, address in ("iptables", "169.254.169.254/32"), ("ip6tables", "fe80::a9fe:a9fe/128"):
        rules = node.run(f"sudo {tables} -t mangle -S POSTROUTING").splitlines()
        if not any(f"-d {address} " in rule and rule.endswith("-j DROP") for rule in rules):
            yield f"{tables} lets out what is sent to {address}"


def login_faults(node: Node) -> Faults:
    """A copy would not be renewed."""
    file = node.run("sudo realpath /root/.kube/config").strip()
    yield from same("/root/.kube/config", file, "/etc/kubernetes/admin.conf")


def cloud_access_faults(node: Node) -> Faults:
    """Keystone and Heat answer only over TLS, and only the private CA vouches for them."""
    public_only = "--capath /nonexistent --cacert <(cat /usr/share/ca-certificates/mozilla/*)"
    for api, port in cloud.PORTS_FOR_SERVERS.items():
        url = cloud.url_for_servers(api)
        yield from same(f"curl to {api}", curl(node, url), OK)
        yield from same(f"curl to {api}, with public CAs", curl(node, public_only, url), UNTRUSTED)
        if (status := curl(node, f"http://{CLOUD}:{port}")) not in (NO_ANSWER, CUT_OFF):
            yield f"curl to {api} without TLS ends with {status}"


def mirror_access_faults(node: Node) -> Faults:
    """The mirror answers only by way of the proxy."""
    for url in (f"http://{MIRROR}/", f"https://{MIRROR}/"):
        yield from same(f"curl to {url} by proxy", curl(node, "--proxy", PROXY_URL, url), OK)
        if (status := curl(node, url)) not in (NO_ANSWER, CUT_OFF):
            yield f"curl straight to {url} ends with {status}"


def curl(node: Node, *arguments: str) -> str:
    return node.run(f"curl -s -m 60 -o /dev/null {' '.join(arguments)}; echo $?").strip()
