"""All that a node can reach beyond its router: DNS, Keystone and Heat, a proxy and a mirror."""

import json
import shlex
import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import cloud
from cloud import Json
from mirror import ORIGINS, Mirror
from namespace import Namespace
from private_ca import PrivateCa
from tcp import relay_to, serving
from web_proxy import WebProxy

CLOUD = cloud.NAME_FOR_SERVERS
MIRROR = "mirror.lab.test"
PROXY, PROXY_PORT = "proxy.lab.test", 3128
PROXY_URL = f"http://{PROXY}:{PROXY_PORT}"

# RFC 5737 reserves these for documentation, so they overlap no network of a stack.
DNS_ADDRESS = "192.0.2.53"
ADDRESSES = {CLOUD: "192.0.2.10", PROXY: "192.0.2.20", MIRROR: "192.0.2.30"}

DNSMASQ = [
    *("dnsmasq", "--keep-in-foreground", "--conf-file=/dev/null", "--pid-file", "--log-facility=-"),
    # A change of user would cancel the signal that ends it with its parent.
    *("--user=root", "--group=root"),
    *("--no-resolv", "--no-hosts", "--bind-interfaces"),
]


@dataclass(frozen=True)
class Surroundings:
    ca: PrivateCa
    mirror: Mirror
    proxy: WebProxy | None
    """Only a walled cloud has one."""

    def vendor_data(self) -> Json:
        """Outside walls, nodes trust the mirror and the cloud with no setting of the profile's."""
        # `ca_certs` would take seconds to hash every certificate again.
        stores = "/usr/local/share/ca-certificates/lab.crt /etc/ssl/certs/ca-certificates.crt"
        trust = {"bootcmd": [f"echo {shlex.quote(self.ca.pem)} | tee -a {stores} >/dev/null"]}
        return {} if self.proxy else {"cloud-init": f"#cloud-config\n{json.dumps(trust)}"}


@contextmanager
def surroundings(
    namespace: Namespace,
    ca: PrivateCa,
    content: Mapping[str, Path],
    logs: Path,
    *,
    walled: bool,
    dns: bool,
) -> Iterator[Surroundings]:
    """Behind walls the mirror answers only the proxy. Without, it also has upstream's names."""
    for address in (DNS_ADDRESS, *ADDRESSES.values()):
        namespace.ip(f"address add {address}/32 dev lo")
    names = ADDRESSES | dict.fromkeys(() if walled else ORIGINS, ADDRESSES[MIRROR])
    records = (f"--host-record={name},{address}" for name, address in names.items() if dns)
    namespace.start_daemon(
        *(*DNSMASQ, f"--listen-address={DNS_ADDRESS}", "--address=/#/", *records),
        log=logs / "dns.log",
    )

    def connect_to_mirror(port: int) -> socket.socket:
        return namespace.connect(ADDRESSES[PROXY], (ADDRESSES[MIRROR], port), 300)

    mirror = Mirror(content, ADDRESSES[PROXY] if walled else None, logs / "mirror.log")
    proxy = WebProxy(MIRROR, connect_to_mirror) if walled else None
    mirror_tls = ca.server_context(MIRROR, *ORIGINS)
    services = [
        serving(namespace, (ADDRESSES[MIRROR], 80), mirror.handle),
        serving(namespace, (ADDRESSES[MIRROR], 443), mirror.handle, mirror_tls),
    ]
    if proxy:
        services.append(serving(namespace, (ADDRESSES[PROXY], PROXY_PORT), proxy.handle))
    cloud_tls = ca.server_context(CLOUD)
    for api, port in cloud.PORTS_FOR_SERVERS.items():
        relay = relay_to(cloud.address(api))
        services.append(serving(namespace, (ADDRESSES[CLOUD], port), relay, cloud_tls))

    with ExitStack() as running:
        for service in services:
            running.enter_context(service)
        yield Surroundings(ca, mirror, proxy)
