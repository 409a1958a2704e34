"""A node's disk as cloud-init leaves it, just before it runs the script."""

import json
import shutil
from pathlib import Path

import outside_world
import yaml
from server_spec import Port, Server

SCRIPT = "/var/lib/cloud/instance/scripts/instance_boot.sh"
GIB = 1 << 30


def disk(name: str, gigabytes: int, mounted_at: str | None = None) -> dict[str, object]:
    """A disk as lsblk describes it. If it is mounted, then through a partition."""
    whole: dict[str, object] = {"name": name, "type": "disk", "size": gigabytes * GIB}
    partition = whole | {"name": f"{name}1", "type": "part", "mountpoint": mounted_at}
    return whole | {"mountpoint": None} | ({"children": [partition]} if mounted_at else {})


def write_image(root: Path, server: Server, nics: dict[str, Port], authority: Path) -> None:
    values = server.values
    volumes = [
        disk(f"vd{letter}", values["volume_size"])
        for letter in "cdefghij"[: values.get("num_volumes", 0)]
    ]
    ethernets = {name: ethernet(name, port) for name, port in nics.items()}
    files = {
        # networkd changes to its own user, and the sandbox has only one.
        "/etc/passwd": "root:x:0:0::/root:/bin/bash\nsystemd-network:x:0:0::/:/bin/false\n",
        "/etc/group": "root:x:0:\nsystemd-network:x:0:\n",
        "/etc/machine-id": "1" * 32 + "\n",
        "/etc/hosts": f"{outside_world.ADDRESS} {' '.join(outside_world.HOSTS)}\n",
        "/etc/ssl/certs/ca-certificates.crt": authority.read_text(),
        "/etc/ca-certificates.conf": "",
        "/etc/ssl/openssl.cnf": Path("/etc/ssl/openssl.cnf").read_text(),
        "/etc/netplan/50-cloud-init.yaml": yaml.safe_dump(
            {"network": {"version": 2, "ethernets": ethernets}}
        ),
        "/etc/systemd/enabled": "",
        "/var/lib/cloud/data/instance-id": server.instance_id + "\n",
        "/var/log/calls": "",
        "/var/log/journal": "",
        "/var/disks.json": json.dumps(
            {"blockdevices": [disk("vda", 40, "/"), disk("vdb", 17), *volumes]}
        ),
        server.values_file["path"]: server.values_file["content"],
        SCRIPT: server.script,
    }
    for name, text in files.items():
        path = root / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o700 if name == SCRIPT else 0o600)
    shutil.copytree("/etc/alternatives", root / "etc/alternatives", symlinks=True)


def ethernet(name: str, port: Port) -> dict[str, object]:
    """As from a config drive: an address on every NIC, and a default route for every gateway."""
    routes = [{"to": "0.0.0.0/0", "via": port.gateway}] if port.gateway else []
    return {
        "match": {"macaddress": port.mac},
        "set-name": name,
        "addresses": [port.with_length],
        "routes": routes,
    }
